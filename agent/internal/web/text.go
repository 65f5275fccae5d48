package web

import (
	"bytes"
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"strings"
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

// maxScored is the number of elements up to which a page is searched for its article, which takes time and memory.
const maxScored = 10_000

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
	return markdownOf(text, address)
}

func markdownOf(source string, address *url.URL) (string, error) {
	page, err := html.Parse(strings.NewReader(source))
	if err != nil {
		return "", err
	}
	title := ""
	if element := dom.QuerySelector(page, "head > title"); element != nil {
		title = display.Line(dom.TextContent(element))
	}
	markdown, err := converter.NewConverter(converter.WithPlugins(
		base.NewBasePlugin(), commonmark.NewCommonmarkPlugin(),
		table.NewTablePlugin(table.WithCellPaddingBehavior(table.CellPaddingBehaviorMinimal), table.WithNewlineBehavior(table.NewlineBehaviorPreserve)),
	)).ConvertNode(mainPart(page, address), converter.WithDomain(address.String()))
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
