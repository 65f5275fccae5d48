// Package diff compares, merges and prints texts line by line.
//
// Lines that differ only in their ending (LF or CRLF) are equal, and a new line takes the ending of
// the place where it lands. Editors disagree on which endings they report, and models always send LF.
package diff

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/sergi/go-diff/diffmatchpatch"
)

// Edit replaces the lines from Start up to End, counted from 0, with New.
type Edit struct {
	Start int      `json:"start"`
	End   int      `json:"end"`
	New   []string `json:"-"` // not always UTF-8
}

// Growth is the number of lines by which the edit lengthens a text.
func (e Edit) Growth() int { return len(e.New) - (e.End - e.Start) }

// Shift moves the edit down by a number of lines.
func (e Edit) Shift(lines int) Edit { return Edit{e.Start + lines, e.End + lines, e.New} }

// Equal reports whether both edits put the same lines in the same place.
func (e Edit) Equal(other Edit) bool {
	return e.Start == other.Start && e.End == other.End && slices.EqualFunc(e.New, other.New, sameLine)
}

// Touches reports whether two edits of one text overlap or meet.
func (e Edit) Touches(other Edit) bool { return e.Start <= other.End && other.Start <= e.End }

// Lines splits a text after each line feed.
func Lines(text string) []string {
	return slices.AppendSeq(slices.Grow([]string(nil), LineCount(text)), strings.Lines(text))
}

// LineCount is the length of Lines.
func LineCount(text string) int {
	if text == "" {
		return 0
	}
	return 1 + strings.Count(text[:len(text)-1], "\n")
}

// Same reports whether two texts are equal but for their line endings.
func Same(a, b string) bool { return a == b || slices.EqualFunc(Lines(a), Lines(b), sameLine) }

// Shared counts the bytes that two texts have in common at their start, and then at their end.
func Shared(a, b string) (start, end int) {
	for start < min(len(a), len(b)) && a[start] == b[start] {
		start++
	}
	for end < min(len(a), len(b))-start && a[len(a)-1-end] == b[len(b)-1-end] {
		end++
	}
	return start, end
}

func sameLine(a, b string) bool { return a == b || withEnding(a, "\n") == withEnding(b, "\n") }

func withEnding(line, ending string) string {
	if ending == "" || endingOf(line) == "" || endingOf(line) == ending {
		return line
	}
	return strings.TrimRight(line, "\r\n") + ending
}

func endingOf(line string) string {
	switch {
	case strings.HasSuffix(line, "\r\n"):
		return "\r\n"
	case strings.HasSuffix(line, "\n"):
		return "\n"
	}
	return ""
}

// Compute gives the edits that turn before into after, in order. No two of them touch.
func Compute(before, after string) []Edit {
	if before == after {
		return nil
	}
	return compute(Lines(before), Lines(after))
}

func compute(before, lines []string) (edits []Edit) {
	old, rest := 0, before // What lies outside a keystroke needs no symbols.
	for len(rest) > 0 && len(lines) > 0 && sameLine(rest[0], lines[0]) {
		old, rest, lines = old+1, rest[1:], lines[1:]
	}
	for len(rest) > 0 && len(lines) > 0 && sameLine(rest[len(rest)-1], lines[len(lines)-1]) {
		rest, lines = rest[:len(rest)-1], lines[:len(lines)-1]
	}
	symbols := alphabet{}
	parts := diffmatchpatch.New().DiffMainRunes(symbols.spell(rest), symbols.spell(lines), false)
	if len(symbols) > maxSymbols {
		return []Edit{{old, old + len(rest), lines}}
	}
	for _, part := range parts {
		count := utf8.RuneCountInString(part.Text)
		if part.Type == diffmatchpatch.DiffEqual {
			old, lines = old+count, lines[count:]
			continue
		}
		if len(edits) == 0 || edits[len(edits)-1].End < old {
			edits = append(edits, Edit{Start: old, End: old})
		}
		edit := &edits[len(edits)-1]
		if part.Type == diffmatchpatch.DiffDelete {
			old += count
			edit.End = old
		} else {
			edit.New, lines = append(edit.New, lines[:count]...), lines[count:]
		}
	}
	return slideDown(edits, before)
}

// slideDown moves each edit that only inserts or only deletes as far down as equal lines allow, as git does.
// One change is then the same edit, whatever else has changed in the text.
func slideDown(edits []Edit, lines []string) (slid []Edit) {
	for i, e := range edits {
		if last := len(slid) - 1; last >= 0 && slid[last].End == e.Start {
			e, slid = Edit{slid[last].Start, e.End, slices.Concat(slid[last].New, e.New)}, slid[:last]
		}
		limit := len(lines)
		if i+1 < len(edits) {
			limit = edits[i+1].Start
		}
		for ; e.End < limit; e = e.Shift(1) {
			if e.Start == e.End && sameLine(e.New[0], lines[e.End]) {
				e.New = append(e.New[1:], e.New[0])
			} else if len(e.New) > 0 || !sameLine(lines[e.Start], lines[e.End]) {
				break
			}
		}
		slid = append(slid, e)
	}
	return slid
}

// Distance counts the characters by which two texts differ.
func Distance(a, b string) (distance int) {
	lines, differ := Lines(a), diffmatchpatch.New()
	for _, e := range Compute(a, b) {
		distance += differ.DiffLevenshtein(differ.DiffMain(strings.Join(lines[e.Start:e.End], ""), strings.Join(e.New, ""), false))
	}
	return distance
}

// alphabet gives each distinct line a rune, so that a diff of characters is a diff of lines.
type alphabet map[string]rune

const (
	firstSymbol = 0xE000 // past the surrogates, which a string cannot hold
	maxSymbols  = utf8.MaxRune - firstSymbol
)

func (a alphabet) spell(lines []string) []rune {
	runes := make([]rune, len(lines))
	for i, line := range lines {
		line = withEnding(line, "\n")
		symbol, known := a[line]
		if !known {
			symbol = firstSymbol + rune(len(a))
			a[line] = symbol
		}
		runes[i] = symbol
	}
	return runes
}

// Apply makes edits, which are in order and do not overlap, to a text.
func Apply(text string, edits []Edit) string {
	if len(edits) == 0 {
		return text
	}
	lines, next := Lines(text), 0
	var out strings.Builder
	for _, edit := range edits {
		out.WriteString(strings.Join(lines[next:edit.Start], ""))
		ending := endingNear(lines, edit.Start)
		for _, line := range edit.New {
			out.WriteString(withEnding(line, ending))
		}
		next = edit.End
	}
	out.WriteString(strings.Join(lines[next:], ""))
	return out.String()
}

func endingNear(lines []string, at int) string {
	for i := min(at, len(lines)-1); i >= 0; i-- {
		if ending := endingOf(lines[i]); ending != "" {
			return ending
		}
	}
	return ""
}
