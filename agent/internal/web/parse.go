package web

import (
	"fmt"
	"regexp"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// HTML's parser repeats a formatting element that is left open in every later paragraph, so that a small page can
// grow to gigabytes. A mark after their names hides those elements from it.
const (
	mark    = "\ufdd0"                        // Unicode keeps it for such use.
	endLink = "</a" + mark + " " + mark + ">" // A link still ends where the next begins.
)

var unmark = strings.NewReplacer(endLink, "", mark, "")

var formatting = regexp.MustCompile(`(</?(?i:a|b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u))([\s/>])`)

// parse gives a tree whose size is in proportion to the source's.
func parse(source string) (*html.Node, error) {
	source = formatting.ReplaceAllString(source, "${1}"+mark+"${2}")
	source = strings.NewReplacer("<a"+mark, endLink+"<a"+mark, "<A"+mark, endLink+"<A"+mark).Replace(source)
	page, err := html.Parse(strings.NewReader(source))
	if err != nil {
		return nil, fmt.Errorf("its elements are nested too deeply (%w)", err)
	}
	for node := range page.Descendants() {
		if node.Data = unmark.Replace(node.Data); node.Type == html.ElementNode {
			node.DataAtom = atom.Lookup([]byte(node.Data))
		}
		for i, attribute := range node.Attr {
			node.Attr[i].Val = unmark.Replace(attribute.Val)
		}
	}
	return page, nil
}
