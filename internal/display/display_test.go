package display

import (
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

func FuzzText(f *testing.F) {
	f.Add("a\x1b[2J\r\n\tb\u202e\u009b\x9b\u2028é 👩\u200d💻")
	f.Fuzz(func(t *testing.T, given string) {
		text, line := Text(given), Line(given)
		if !utf8.ValidString(text) || strings.ContainsAny(text, "\x00\a\b\r\x1b\x7f\u009b\u202e\u2066") || Text(text) != text {
			t.Errorf("Text(%q) is %q", given, text)
		}
		if strings.ContainsAny(line, "\n\t\u2028") || Line(line) != line {
			t.Errorf("Line(%q) is %q", given, line)
		}
		if want := visible(given); visible(text) != want || visible(line) != want {
			t.Errorf("%q loses characters: %q, %q", given, text, line)
		}
	})
}

func visible(text string) string {
	return strings.Join(strings.FieldsFunc(string([]rune(text)), func(r rune) bool { return !unicode.IsGraphic(r) || unicode.IsSpace(r) }), "")
}
