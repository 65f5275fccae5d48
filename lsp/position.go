package lsp

import (
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"go.lsp.dev/protocol"

	"github.com/agentls/agentls/internal/diff"
)

// encoding is the unit in which positions count characters. Its methods are the only place that converts them.
type encoding string

func chooseEncoding(offered []encoding) encoding {
	if i := slices.IndexFunc(offered, func(e encoding) bool { return e == "utf-8" || e == "utf-16" || e == "utf-32" }); i >= 0 {
		return offered[i]
	}
	return "utf-16"
}

// point and span are a position and a range as clients send them, which may be out of bounds either way.
type (
	point struct {
		Line      int `json:"line"`
		Character int `json:"character"`
	}
	span struct {
		Start point `json:"start"`
		End   point `json:"end"`
	}
)

func (e encoding) width(r rune) int {
	switch e {
	case "utf-8":
		return utf8.RuneLen(r)
	case "utf-32":
		return 1
	}
	return utf16.RuneLen(r)
}

// nextLine gives the offset at which a text's second line starts, or -1. LSP ends lines at LF, CRLF or CR.
func nextLine(text string) int {
	for i := range len(text) {
		if text[i] == '\n' || text[i] == '\r' && !strings.HasPrefix(text[i+1:], "\n") {
			return i + 1
		}
	}
	return -1
}

// offset gives the byte offset of a point, or of the nearest place that the text has.
func (e encoding) offset(text string, at point) int {
	start := 0
	for range at.Line {
		next := nextLine(text[start:])
		if next < 0 {
			return len(text)
		}
		start += next
	}
	for i, r := range text[start:] {
		if at.Character -= e.width(r); at.Character < 0 || r == '\n' || r == '\r' {
			return start + i
		}
	}
	return len(text)
}

// offsets gives the byte offsets of a span's ends, in order.
func (e encoding) offsets(text string, of span) (start, end int) {
	start, end = e.offset(text, of.Start), e.offset(text, of.End)
	return min(start, end), max(start, end)
}

// textChange replaces a range, or without one the whole text.
type textChange struct {
	Range *span
	Text  string
}

// apply makes changes in order. It works on lines, so that the thousands of a "replace all" do not each cost the whole text.
func (e encoding) apply(text string, changes []textChange) string {
	lines := splitLines(text)
	for _, change := range changes {
		if change.Range == nil {
			lines = splitLines(change.Text)
			continue
		}
		// The line above is taken along, since its CR may come to meet an LF.
		at, last := *change.Range, len(lines)-1
		from := min(max(min(at.Start.Line, at.End.Line), 1)-1, last)
		to := min(max(at.Start.Line, at.End.Line, 0), last)
		at.Start.Line, at.End.Line = max(at.Start.Line, 0)-from, max(at.End.Line, 0)-from
		old := strings.Join(lines[from:to+1], "")
		start, end := e.offsets(old, at)
		new := splitLines(old[:start] + change.Text + old[end:])
		if to < last {
			new = new[:len(new)-1]
		}
		lines = slices.Replace(lines, from, to+1, new...)
	}
	return strings.Join(lines, "")
}

// splitLines gives a text's lines with their endings. The last has none, and may be empty.
func splitLines(text string) []string {
	lines := make([]string, 0, strings.Count(text, "\n")+2)
	for next := nextLine(text); next >= 0; next = nextLine(text) {
		lines, text = append(lines, text[:next]), text[next:]
	}
	return append(lines, text)
}

// advance gives the position that lies just after text, if text starts at from.
func (e encoding) advance(from protocol.Position, text string) protocol.Position {
	for next := nextLine(text); next >= 0; next = nextLine(text) {
		from, text = protocol.Position{Line: from.Line + 1}, text[next:]
	}
	for _, r := range text {
		from.Character += uint32(e.width(r))
	}
	return from
}

// textEdits gives the smallest edits, within changed lines, that turn before into after.
func (e encoding) textEdits(before, after string) (edits []protocol.TextDocumentEditElement) {
	// Neovim adds a blank line when an edit ends a text with a line feed, unless its range runs past the end.
	// Nor does it insert rightly after the last line, so a final ending that stays is left out.
	endsAnew := strings.HasSuffix(after, "\n")
	if endsAnew && before[len(withoutEnding(before)):] == after[len(withoutEnding(after)):] {
		before, after, endsAnew = withoutEnding(before), withoutEnding(after), false
	}
	lines, line := diff.Lines(before), 0
	var at protocol.Position
	for _, edit := range diff.Compute(before, after) {
		old, new := strings.Join(lines[edit.Start:edit.End], ""), strings.Join(edit.New, "")
		head, tail := diff.Shared(old, new)
		for head > 0 && (!isBoundary(old, head) || !isBoundary(new, head)) {
			head--
		}
		for tail > 0 && (!isBoundary(old, len(old)-tail) || !isBoundary(new, len(new)-tail)) {
			tail--
		}
		at = e.advance(at, strings.Join(lines[line:edit.Start], ""))
		replaced := protocol.Range{Start: e.advance(at, old[:head]), End: e.advance(at, old[:len(old)-tail])}
		if endsAnew && edit.End == len(lines) && tail == 0 && !strings.HasSuffix(before, "\n") {
			replaced.End = protocol.Position{Line: replaced.End.Line + 1}
		}
		edits, line = append(edits, &protocol.TextEdit{Range: replaced, NewText: new[head : len(new)-tail]}), edit.Start
	}
	return edits
}

func withoutEnding(text string) string {
	return strings.TrimSuffix(strings.TrimSuffix(text, "\n"), "\r")
}

// isBoundary reports whether an offset splits neither a character nor a CRLF.
func isBoundary(text string, at int) bool {
	return at == 0 || at == len(text) || utf8.RuneStart(text[at]) && text[at-1:at+1] != "\r\n"
}
