package workspace

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/agentls/agentls/internal/diff"
)

// notebookEdits cuts the change of a Jupyter notebook so that any choice of the edits gives a valid notebook, in which each cell
// is wholly old or wholly new. An edit holds all changes to a cell, or a reordering. A change beyond the cells, such as of the
// format's version, may bear on them all, and so makes the whole one edit.
func notebookEdits(before, after string) []diff.Edit {
	from, to := parseNotebook(before), parseNotebook(after)
	if !from.sameFrame(to) {
		return differing(from.lines, to.lines, 0)
	}
	var parts []diff.Edit
	var start cut
	for _, end := range cuts(from.keys, to.keys) {
		parts = append(parts, differing(from.span(start.from, end.from), to.span(start.to, end.to), from.starts[start.from])...)
		start = end
	}
	if len(parts) > maxHunks {
		return []diff.Edit{join(from.lines, parts)}
	}
	var edits []diff.Edit
	for first, i := 0, 1; i <= len(parts); i++ {
		if i == len(parts) || !parts[i-1].Touches(parts[i]) { // Hunks that touch would conflict.
			edits, first = append(edits, join(from.lines, parts[first:i])), i
		}
	}
	return edits
}

// differing gives one edit from the first line that differs to the last, or none. The old lines begin at line start.
func differing(old, lines []string, start int) []diff.Edit {
	for len(old) > 0 && len(lines) > 0 && diff.Same(old[0], lines[0]) {
		start, old, lines = start+1, old[1:], lines[1:]
	}
	for len(old) > 0 && len(lines) > 0 && diff.Same(old[len(old)-1], lines[len(lines)-1]) {
		old, lines = old[:len(old)-1], lines[:len(lines)-1]
	}
	if len(old)+len(lines) == 0 {
		return nil
	}
	return []diff.Edit{{Start: start, End: start + len(old), New: slices.Clone(lines)}}
}

// A cut is a number of old cells, and the number of new cells that take their place.
type cut struct{ from, to int }

// cuts gives the places at which two lists of cells can be divided with no cell on both sides. The last is the end of both.
func cuts(from, to []string) (all []cut) {
	inTo, inFrom := partners(from, to), partners(to, from)
	for at := (cut{}); at.from < len(from) || at.to < len(to); all = append(all, at) {
		start := at
		for at.from < len(from) && inTo[at.from] < 0 {
			at.from++
		}
		for at.to < len(to) && inFrom[at.to] < 0 {
			at.to++
		}
		if count := at.from - start.from; count == at.to-start.to { // Cells without ids, each changed in its place.
			for i := 1; i < count; i++ {
				all = append(all, cut{start.from + i, start.to + i})
			}
		}
		if at != start {
			continue
		}
		for end := (cut{at.from + 1, at.to + 1}); at != end; { // One cell, or all that a reordering spans.
			if at.from < end.from {
				end.to, at.from = max(end.to, inTo[at.from]+1), at.from+1
			} else {
				end.from, at.to = max(end.from, inFrom[at.to]+1), at.to+1
			}
		}
	}
	// Only the last cell has no comma after it, so the last cells of both lists go together.
	all = slices.DeleteFunc(all, func(c cut) bool { return c.from == len(from) || c.to == len(to) })
	return append(all, cut{len(from), len(to)})
}

// partners gives the index in others of each key, or -1. The repeats of a key are paired in order.
func partners(keys, others []string) []int {
	free := map[string][]int{}
	for i, key := range others {
		free[key] = append(free[key], i)
	}
	indexes := make([]int, len(keys))
	for i, key := range keys {
		indexes[i] = -1
		if len(free[key]) > 0 {
			indexes[i], free[key] = free[key][0], free[key][1:]
		}
	}
	return indexes
}

// A notebookLayout tells where the cells are in a notebook's lines.
type notebookLayout struct {
	lines  []string
	keys   []string // each cell's id, or else its JSON; nil unless the JSON is valid and each cell has lines of its own
	starts []int    // each cell's first line, and then the line after the last cell
}

func parseNotebook(text string) *notebookLayout {
	n := &notebookLayout{lines: diff.Lines(text)}
	decoder := json.NewDecoder(strings.NewReader(text))
	if !json.Valid([]byte(text)) || !enterCells(decoder) {
		return n
	}
	var keys []string
	line, offset := 0, int(decoder.InputOffset())
	for decoder.More() {
		var raw json.RawMessage
		var cell struct{ ID string }
		_ = decoder.Decode(&raw)
		_ = json.Unmarshal(raw, &cell) // An id that is no string counts as none.
		end := int(decoder.InputOffset())
		gap := text[offset : end-len(raw)]
		if !strings.Contains(gap[strings.IndexByte(gap, ',')+1:], "\n") {
			return n
		}
		n.starts = append(n.starts, line+strings.Count(gap, "\n"))
		keys = append(keys, cmp.Or(cell.ID, strings.ReplaceAll(string(raw), "\r", "")))
		line, offset = line+strings.Count(text[offset:end], "\n"), end
	}
	if strings.HasPrefix(strings.TrimLeft(text[offset:], " \t\r"), "\n") {
		n.keys, n.starts = keys, append(n.starts, line+1)
	}
	return n
}

// enterCells reads valid JSON up to the first item of its member "cells", and reports whether there is such a list.
func enterCells(decoder *json.Decoder) bool {
	opening, _ := decoder.Token()
	for opening == json.Delim('{') && decoder.More() {
		key, _ := decoder.Token()
		if key == "cells" {
			opening, _ = decoder.Token()
			return opening == json.Delim('[')
		}
		_ = decoder.Decode(new(json.RawMessage))
	}
	return false
}

// sameFrame reports whether both notebooks have cells on lines of their own, and the same lines around those.
func (n *notebookLayout) sameFrame(other *notebookLayout) bool {
	if n.keys == nil || other.keys == nil {
		return false
	}
	return n.starts[0] == other.starts[0] && diff.Same(n.frame(), other.frame())
}

func (n *notebookLayout) frame() string {
	return strings.Join(slices.Concat(n.lines[:n.starts[0]], n.lines[n.starts[len(n.keys)]:]), "")
}

// span gives the lines of the cells from first up to end.
func (n *notebookLayout) span(first, end int) []string { return n.lines[n.starts[first]:n.starts[end]] }
