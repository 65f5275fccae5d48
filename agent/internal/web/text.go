package web

import (
	"bytes"
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"runtime/debug"
	"strings"
	"sync"
	"unicode/utf8"

	"codeberg.org/readeck/go-readability/v2"
	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/base"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/commonmark"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/table"
	"github.com/andybalholm/cascadia"
	"github.com/go-shiori/dom"
	"golang.org/x/net/html"
	"golang.org/x/net/html/charset"

	"github.com/agentls/agentls/internal/display"
	"github.com/agentls/agentls/internal/workspace"
)

// A parsed page takes twenty times its size in memory, so these bound it, and one is converted at a time.
const (
	maxTags   = 60_000
	maxScored = 10_000 // elements up to which a page is searched for its article
	largePage = 256 << 10
)

var converting sync.Mutex

// textOf gives a body as text, or as Markdown if it is HTML.
func textOf(body []byte, contentType string, address *url.URL) (string, error) {
	sniffed := http.DetectContentType(body)
	// A page that names no charset would be taken for Windows-1252. A cut can fall within a character.
	if encoding, _, named := charset.DetermineEncoding(body, contentType); named || !utf8.Valid(bytes.TrimRight(body, string(utf8.RuneError))) {
		body, _ = encoding.NewDecoder().Bytes(body) // Bad input is replaced, not refused.
	}
	text := workspace.Decode(body)
	if workspace.IsBinary(text) || sniffed == "application/pdf" {
		return "", fmt.Errorf("it is a binary file (%s), not text", cmp.Or(contentType, sniffed))
	}
	if !strings.Contains(strings.ToLower(cmp.Or(contentType, sniffed)), "html") {
		return strings.ReplaceAll(text, "\r\n", "\n"), nil
	}
	converting.Lock()
	defer converting.Unlock()
	if len(text) > largePage {
		defer debug.FreeOSMemory()
	}
	note := ""
	if pieces := strings.SplitN(text, "<", maxTags+1); len(pieces) > maxTags {
		text, note = text[:len(text)-len(pieces[maxTags])-1], fmt.Sprintf("[The page is cut off at the limit of %d tags.]\n", maxTags)
	}
	markdown, err := markdownOf(text, address)
	return note + markdown, err
}

func markdownOf(source string, address *url.URL) (string, error) {
	page, err := parse(source)
	if err != nil {
		return "", err
	}
	title := ""
	if element := dom.QuerySelector(page, "head > title"); element != nil {
		title = display.Line(dom.TextContent(element))
	}
	main := mainPart(page, address)
	simplify(main, 0, new(float64))
	markdown, err := converter.NewConverter(converter.WithPlugins(
		base.NewBasePlugin(), commonmark.NewCommonmarkPlugin(),
		table.NewTablePlugin(table.WithCellPaddingBehavior(table.CellPaddingBehaviorMinimal), table.WithNewlineBehavior(table.NewlineBehaviorPreserve)),
	)).ConvertNode(main, converter.WithDomain(address.String()))
	text := cmp.Or(string(markdown), "[The page has no text; it may need JavaScript.]")
	if title != "" && !strings.HasPrefix(text, "# ") {
		text = "# " + title + "\n\n" + text
	}
	return text, err
}

const clutter = `script, style, noscript, template, svg, nav, [role=navigation], body > footer, [hidden], img[src^="data:"]`

// mainPart trusts a page that marks its main part. Readability is made for prose and drops much of a reference
// or a list of links, so its choice counts only if it keeps half of the text.
func mainPart(page *html.Node, address *url.URL) *html.Node {
	dom.RemoveNodes(cascadia.QueryAll(page, cascadia.MustCompile(clutter)), nil)
	if main := dom.QuerySelector(page, "main, [role=main]"); main != nil && textSize(main) > 0 {
		return main
	}
	parser := readability.NewParser()
	parser.MaxElemsToParse, parser.KeepClasses = maxScored, true // Classes name the language of code.
	if article, err := parser.ParseDocument(page, address); err == nil && article.Node != nil && textSize(article.Node) > textSize(page)/2 {
		return article.Node
	}
	return page
}

func textSize(root *html.Node) (size int) {
	for node := range root.Descendants() {
		if node.Type == html.TextNode {
			size += len(strings.TrimSpace(node.Data))
		}
	}
	return size
}
