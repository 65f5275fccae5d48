package index

import (
	"path"
	"strings"
)

func isNotebook(name string) bool { return strings.EqualFold(path.Ext(name), ".ipynb") }

// withoutPictures empties the lines of a notebook that hold encoded data, for which the whole file would be skipped.
func withoutPictures(name, text string) string {
	const longestWord = 400
	if !isNotebook(name) {
		return text
	}
	var kept strings.Builder
	for line := range strings.Lines(text) {
		if len(line) > longestWord && !strings.Contains(line[len(line)-longestWord:], " ") {
			line = "\n"
		}
		kept.WriteString(line)
	}
	return kept.String()
}
