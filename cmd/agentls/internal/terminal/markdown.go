package terminal

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agentls/agentls/internal/display"
)

// maxSpan is the most bytes that are held back to see whether a mark such as ** is ever closed.
const maxSpan = 200

// markdown styles a reply as it arrives. It holds back only what the next characters could restyle, so
// the result does not depend on how the text was cut into pieces. Without colour the marks stay.
type markdown struct {
	screen *screen
	held   string
	begun  bool   // the current line's kind is known
	look   style  // of the current line
	last   rune   // the character of this line before held
	fence  string // what opened the code block that the line is in
}

func (m *markdown) write(text string) {
	if !m.screen.colour {
		m.screen.write(plain, text)
		return
	}
	for piece := range strings.Lines(display.Text(text)) {
		piece, ended := strings.CutSuffix(piece, "\n")
		m.held += piece
		if m.advance(ended); ended {
			m.screen.write(plain, "\n")
			m.begun = false
		}
	}
}

// end writes what is held back, and makes ready for another reply.
func (m *markdown) end() {
	m.advance(true)
	*m = markdown{screen: m.screen}
}

// advance writes as much of the line as is certain, which is all of it if it is whole.
func (m *markdown) advance(whole bool) {
	if !m.begun {
		if !whole && m.undecided() {
			return
		}
		m.begin()
	}
	if m.fence != "" {
		m.emit(cyan, len(m.held))
	}
	for m.held != "" && m.inline(whole) {
	}
}

// undecided reports whether the line so far could still become a fence, a heading or a bullet.
func (m *markdown) undecided() bool {
	text := strings.TrimLeft(m.held, " \t")
	return strings.Trim(text, "#*+-`~ ") == "" || fenceOf(text) != ""
}

func fenceOf(line string) string {
	for _, mark := range []string{"`", "~"} {
		if rest := strings.TrimLeft(line, mark); len(line)-len(rest) >= 3 && !strings.Contains(rest, "`") {
			return line[:len(line)-len(rest)]
		}
	}
	return ""
}

// begin finds the kind of the line, and writes its mark.
func (m *markdown) begin() {
	m.begun, m.look, m.last = true, plain, ' '
	text := strings.TrimLeft(m.held, " \t")
	m.emit(plain, len(m.held)-len(text))
	mark, rest, spaced := strings.Cut(text, " ")
	switch fence := fenceOf(text); {
	case m.fence == "" && fence != "":
		m.fence = fence
		m.emit(dim, len(text))
	case m.fence != "" && strings.HasPrefix(fence, m.fence) && strings.TrimSpace(text) == fence:
		m.fence = ""
		m.emit(dim, len(text))
	case m.fence != "":
	case strings.HasPrefix(text, ">"):
		m.look = italic
		m.emit(dim, 1)
	case spaced && len(mark) <= 6 && strings.Trim(mark, "#") == "":
		m.look, m.held = bold, rest
	case spaced && (mark == "-" || mark == "*" || mark == "+"):
		m.screen.write(plain, "• ")
		m.held = rest
	}
}

func (m *markdown) emit(look style, size int) {
	if size > 0 {
		m.screen.write(look, m.held[:size])
		m.last, _ = utf8.DecodeLastRuneInString(m.held[:size])
		m.held = m.held[size:]
	}
}

// inline writes the next run of text or the next span, and reports false if it must see more first.
func (m *markdown) inline(whole bool) bool {
	if start := strings.IndexAny(m.held+"*", "`*"); start > 0 {
		m.emit(m.look, start)
		return true
	}
	mark := leadingRun(m.held)
	rest := m.held[len(mark):]
	if rest == "" && !whole {
		return false
	}
	end := -1
	if mark[0] == '`' || opensEmphasis(m.last, mark, rest) {
		if end = closer(rest, mark, whole); end < 0 && !whole && len(rest) <= maxSpan+len(mark) {
			return false
		}
	}
	if end < 0 {
		m.emit(m.look, len(mark))
		return true
	}
	if mark[0] == '`' {
		m.screen.write(m.look.with(cyan), rest[:end])
	} else {
		emphasis := []style{italic, bold, bold.with(italic)}[len(mark)-1]
		inner := markdown{screen: m.screen, held: rest[:end], begun: true, look: m.look.with(emphasis), last: ' '}
		inner.end()
	}
	m.held, m.last = rest[end+len(mark):], rune(mark[0])
	return true
}

func leadingRun(text string) string { return text[:len(text)-len(strings.TrimLeft(text, text[:1]))] }

// opensEmphasis is stricter than CommonMark, so that products, pointers and globs keep their stars.
func opensEmphasis(before rune, mark, rest string) bool {
	next, _ := utf8.DecodeRuneInString(rest)
	return len(mark) <= 3 && !isWordy(before) && before != '\\' && (isWordy(next) || strings.ContainsRune("`\"[", next))
}

// closer gives the place of the mark that ends a span, or -1 if there is none so far.
func closer(text, mark string, whole bool) int {
	for i := 1; i < len(text) && i <= maxSpan; i++ {
		if text[i] != mark[0] || text[i-1] == mark[0] || leadingRun(text[i:]) != mark {
			continue
		}
		next, size := utf8.DecodeRuneInString(text[i+len(mark):])
		if (size > 0 || whole) && (mark[0] == '`' || text[i-1] != ' ' && !isWordy(next)) {
			return i
		}
	}
	return -1
}

func isWordy(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
