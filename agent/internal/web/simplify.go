package web

import (
	"slices"
	"strconv"

	"github.com/go-shiori/dom"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

const (
	maxNesting = 10
	maxCells   = 200_000 // of all tables, once they are filled out to rectangles
)

// nesting are the elements that make the converter go over all of their content again.
var nesting = []atom.Atom{atom.Blockquote, atom.Ul, atom.Ol, atom.Table, atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6}

// simplify turns into plain blocks the elements by which a small page could take minutes or gigabytes to convert.
func simplify(node *html.Node, depth int, cells *float64) {
	if slices.Contains(nesting, node.DataAtom) {
		if node.DataAtom == atom.Table && depth < maxNesting {
			*cells += area(node)
		}
		if depth++; depth > maxNesting || node.DataAtom == atom.Table && *cells > maxCells {
			node.Data, node.DataAtom = "div", atom.Div
		}
	}
	for child := range node.ChildNodes() {
		simplify(child, depth, cells)
	}
}

// area is at least the number of cells that a table has in Markdown, where none spans others.
func area(table *html.Node) float64 {
	span := func(cell *html.Node, name string) float64 {
		n, _ := strconv.Atoi(dom.GetAttribute(cell, name))
		return float64(max(n, 1))
	}
	var rows, widest, overhang, tallest float64
	for _, row := range dom.GetElementsByTagName(table, "tr") {
		width := 0.0
		for _, cell := range dom.Children(row) {
			columns, height := span(cell, "colspan"), span(cell, "rowspan")
			if width, tallest = width+columns, max(tallest, height); height > 1 {
				overhang += columns
			}
		}
		rows, widest = rows+1, max(widest, width)
	}
	return (rows + tallest) * (widest + overhang)
}
