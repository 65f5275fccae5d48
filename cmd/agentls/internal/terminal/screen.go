package terminal

import (
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"

	"golang.org/x/term"

	"github.com/agentls/agentls/internal/display"
)

// style is the parameters of an SGR escape sequence. The colours are those of the terminal's own palette.
type style string

const (
	plain   style = ""
	bold    style = "1"
	dim     style = "2"
	italic  style = "3"
	reverse style = "7"
	red     style = "31"
	green   style = "32"
	yellow  style = "33"
	cyan    style = "36"
)

func (s style) with(other style) style { return style(strings.Trim(string(s+";"+other), ";")) }

const (
	eraseLine = "\r\x1b[K"
	wrapOff   = "\x1b[?7l"
	wrapOn    = "\x1b[?7h"
)

// screen is where all output goes. It lets no escape code through but its own, and never wraps or redraws
// a finished line, so the terminal can lay the text out anew when its size changes.
type screen struct {
	out     io.Writer
	live    bool // out is a terminal that takes escape codes
	colour  bool
	breaks  int  // the line feeds that the output ends with
	passing bool // the current line is one that the next output erases
}

func newScreen(file *os.File) *screen {
	live := isTerminal(file) && os.Getenv("TERM") != "dumb" && enableEscapes(file)
	return &screen{out: file, live: live, colour: live && os.Getenv("NO_COLOR") == "", breaks: 2}
}

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

func (s *screen) paint(look style, text string) string {
	if !s.colour || look == plain || text == "" {
		return text
	}
	return "\x1b[" + string(look) + "m" + text + "\x1b[0m"
}

func (s *screen) write(look style, text string) {
	if text = display.Text(text); text == "" {
		return
	}
	s.erase()
	body := strings.TrimRight(text, "\n")
	if body != "" {
		s.breaks = 0
	}
	s.breaks += len(text) - len(body)
	text = s.paint(look, body) + text[len(body):]
	if s.live { // The terminal may be in raw mode.
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	_, _ = io.WriteString(s.out, text)
}

// exact writes text that the user must judge. It spells out each character that would not be seen.
func (s *screen) exact(look style, text string) {
	start := 0
	text = strings.ToValidUTF8(text, "\uFFFD")
	for i, r := range text {
		if !unicode.IsPrint(r) && r != '\t' || unicode.In(r, unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector) {
			s.write(look, text[start:i])
			s.write(look.with(reverse), fmt.Sprintf("<%U>", r))
			start = i + len(string(r))
		}
	}
	s.write(look, text[start:])
}

// line writes text on a line of its own.
func (s *screen) line(look style, text string) {
	s.endLine()
	s.write(look, text+"\n")
}

func (s *screen) endLine() { s.pad(1) }

// gap leaves one empty line.
func (s *screen) gap() { s.pad(2) }

func (s *screen) pad(breaks int) {
	s.erase()
	s.write(plain, strings.Repeat("\n", max(0, breaks-s.breaks)))
}

// pass shows a few words until the next output, if the cursor is on an empty line of a terminal.
// They are cut off at the edge, since only one row is erased.
func (s *screen) pass(text string) {
	if s.live && s.breaks > 0 {
		_, _ = io.WriteString(s.out, eraseLine+wrapOff+s.paint(dim, text)+wrapOn+"\r")
		s.passing = true
	}
}

func (s *screen) erase() {
	if s.passing {
		_, _ = io.WriteString(s.out, eraseLine)
		s.passing = false
	}
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
