package notebook

import (
	"fmt"
	"hash/fnv"
	"regexp"
	"strings"
)

var pictureLabel = regexp.MustCompile(`;base64,<picture [0-9a-f]{16}>`)

// shownSource gives a cell's source with line feeds, and a label in place of each picture that is pasted into it.
func shownSource(source string) string {
	return inlinePicture.ReplaceAllStringFunc(strings.ReplaceAll(source, "\r\n", "\n"), labelOf)
}

func labelOf(picture string) string {
	sum := fnv.New64a()
	sum.Write([]byte(picture))
	return fmt.Sprintf(";base64,<picture %016x>", sum.Sum64())
}

// restorePictures puts the notebook's pictures back in the place of their labels.
func (n *Notebook) restorePictures(source string) (string, error) {
	if !pictureLabel.MatchString(source) {
		return source, nil
	}
	for _, c := range n.cells {
		for _, picture := range inlinePicture.FindAllString(c.source, -1) {
			source = strings.ReplaceAll(source, labelOf(picture), picture)
		}
	}
	if label := pictureLabel.FindString(source); label != "" && !strings.Contains(n.text, label) {
		return "", fmt.Errorf("%q stands for no picture of this notebook, so nothing was changed; copy such a label exactly", label)
	}
	return source, nil
}
