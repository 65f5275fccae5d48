package testchange

import (
	"iter"
	"slices"
	"strings"
)

// A run is some consecutive tokens.
type run []token

// at gives a token's text, or "" outside the run.
func (r run) at(i int) string {
	if i < 0 || i >= len(r) {
		return ""
	}
	return r[i].text
}

// is reports whether a token is one of some texts.
func (r run) is(i int, texts ...string) bool { return slices.Contains(texts, r.at(i)) }

// after gives the place after a token or, for an opening bracket, after its closing one.
func (r run) after(i int) int { return min(len(r), i+r[i].span+1) }

// inside gives what a bracket encloses.
func (r run) inside(i int) run { return r[i+1 : min(len(r), i+max(1, r[i].span))] }

// find gives the first place from start on, outside brackets, that has one of some texts, or else the end.
func (r run) find(start int, texts ...string) int {
	for start < len(r) && !r.is(start, texts...) {
		start = r.after(start)
	}
	return min(start, len(r))
}

// afterAttributes passes the decorators, annotations and attributes at a place.
func (r run) afterAttributes(i int) int {
	for {
		switch {
		case r.is(i, "#") && r.is(i+1, "["):
			i = r.after(i + 1)
		case r.is(i, "@"):
			for i += 2; r.is(i, ".", ":"); {
				i += 2
			}
			if r.is(i, "(") {
				i = r.after(i)
			}
		default:
			return min(i, len(r))
		}
	}
}

// statements splits a block. A statement includes its attributes.
func (r run) statements(l *language) iter.Seq[run] {
	return func(yield func(run) bool) {
		for start := 0; start < len(r); {
			end := r.afterAttributes(start)
			if end < len(r) {
				end = r.after(end)
			}
			for end < len(r) && !r.is(end-1, ";") && (!r[end].startsLine || l != python && r.continues(end)) {
				end = r.after(end)
			}
			if !yield(r[start:end]) {
				return
			}
			start = end
		}
	}
}

// continues reports whether a line goes on with the statement of the line before.
func (r run) continues(i int) bool {
	return r.is(i-1, "=", ",", ".", "+", "-", "&", "|", ":", "<", "extends") || r.is(i-1, ">") && r.is(i-2, "=", "-") ||
		r.is(i, ".", "{", "?", ":", "=", "+", "-", "&", "|", ">", "else", "catch", "finally", "extends", "implements", "throws", "where")
}

// code spells a run so that its formatting does not show. The token at omit, a name, is left out.
func (r run) code(l *language, omit int) string {
	var code strings.Builder
	closesWrapping := map[int]bool{}
	for i, t := range r {
		switch {
		case r.isWrapping(l, i):
			closesWrapping[i+t.span] = true
		case i == omit, closesWrapping[i], t.text == ";", t.text == "," && r.is(i+1, ")", "]", "}"):
		case l == python && r.isDocstring(i):
		case l == script && t.isString() && r.is(i-1, "{", ",") && r.is(i+1, ":"): // a key in needless quotes
			code.WriteString(t.text[1:len(t.text)-1] + " ")
		default:
			code.WriteString(t.text + " ")
		}
	}
	return code.String()
}

// isWrapping reports whether a token opens parentheses that formatters add and remove: those around
// an arrow function's parameters, and those around a whole value.
func (r run) isWrapping(l *language, i int) bool {
	if r[i].text != "(" {
		return false
	}
	end := r.after(i)
	if r.is(end, "=") && r.is(end+1, ">") {
		return true
	}
	endsValue := end == len(r) || r.is(end, ",", ";", ":", ")", "]", "}")
	if l != python {
		return (r.is(i-1, "=", ",", ":", "return") || r.is(i-1, ">") && r.is(i-2, "=")) && (endsValue || r[end].isWord())
	}
	isTuple := r.inside(i).find(0, ",") < len(r.inside(i))
	return r.is(i-1, "=", ">", "assert", "return", "if", "in", "with", "import") && (endsValue || r[end].startsLine) ||
		r.is(i-1, ",") && endsValue && !isTuple || r[i].startsLine && r.is(end, "=")
}

// isDocstring reports whether a token is a string that opens a block and is a statement of its own, with no doctest.
func (r run) isDocstring(i int) bool {
	opensBlock := i == 0 || r.is(i-1, "{") && r.is(i-2, ":") && !r[i-1].startsLine
	standsAlone := i+1 == len(r) || r[i+1].startsLine && !r.is(i+1, "}") || r.is(i+1, "}") && !r[i+1].startsLine
	return r[i].isString() && r[i].startsLine && opensBlock && standsAlone && !strings.Contains(r[i].text, ">>>")
}

// outline spells a run for the patterns of a language: with its strings empty, and spaces only between words.
func (r run) outline() string {
	var outline strings.Builder
	for i, t := range r {
		if i > 0 && t.isWord() && r[i-1].isWord() {
			outline.WriteByte(' ')
		}
		if t.isString() {
			t.text = `""`
		}
		outline.WriteString(t.text)
	}
	return outline.String()
}
