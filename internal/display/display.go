// Package display makes text from models, commands and files safe to show.
package display

import (
	"fmt"
	"strings"
	"unicode"
)

// Text drops the characters by which text could drive a terminal or reorder what is shown around it.
// Line feeds and tabs stay.
func Text(text string) string {
	return strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			return -1
		}
		return r
	}, text)
}

// Line is Text on one line.
func Line(text string) string { return strings.Join(strings.Fields(Text(text)), " ") }

// Usage words a task's tokens, and its cost if there is one.
func Usage(input, output int, cost float64) string {
	text := fmt.Sprintf("%d tokens in and %d out", input, output)
	if cost > 0 {
		text += fmt.Sprintf(", $%.4f", cost)
	}
	return text
}
