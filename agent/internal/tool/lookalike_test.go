package tool

import (
	"strings"
	"testing"
)

func TestALookAlikeLandsOrIsNamed(t *testing.T) {
	for name, c := range map[string]struct{ text, old, new, want string }{
		"curly quotes":       {`s = "say “hi” – it’s"`, `"say "hi" - it's"`, `"say "bye" - it's"`, `s = "say “bye” – it’s"`},
		"curly in old":       {`f("a", 1)`, `f(“a”, 1)`, `f(“a”, 2)`, `f("a", 2)`},
		"spaces":             {"a\u00a0b\u200bc = 1\n", "a bc = 1", "a bc = 2\nd", "a\u00a0b\u200bc = 2\nd\n"},
		"accents apart":      {"cafe\u0301 = 1", "café = 1", "café = 2", "cafe\u0301 = 2"},
		"an ellipsis":        {"wait… a", "wait... a", "wait... b", "wait… b"},
		"half an ellipsis":   {"wait… a", "wait... a", "wait. a", "error: U+2026"},
		"more curly in new":  {`s = "plain"`, `s = “plain”`, "s = “other”\nt = “new”", "s = \"other\"\nt = \"new\""},
		"half a pair in old": {`f('a')`, `f(‘a`, `f(‘b’, ‘a`, `f('b', 'a')`},
		"another kind stays": {`f("a")`, `f(“a”)`, `f(“it’s”)`, `f("it’s")`},
		"dashes and spaces":  {"a - b", "a\u00a0–\u00a0b", "a\u00a0–\u00a0b\u00a0–\u00a0c", "a - b - c"},
		"more accents":       {"cafe\u0301", "café", "café thé", "cafe\u0301 the\u0301"},
		"more plain in new":  {`say “go”.`, `say "go".`, `say "go" or "stop".`, "error: U+201C"},
		"a dash or a minus":  {"a — b", "a - b", "a - b\nn -= 1", "error: U+2014"},
		"more dots":          {"wait… a", "wait... a", "wait... a...", "error: U+2026"},
		"curly for both":     {`"a “b”"`, `“a “b””`, `“a “b”” + “c”`, "error: U+201C"},
		"a plain space":      {"a\u00a0b", "a b", "a b c", "a\u00a0b c"},
		"twice":              {"‘a’\n‘a’\n", "'a'", "'b'", "error: at lines 1, 2"},
		"exact comes first":  {"‘a’\n'a'\n", "'a'", "'b'", "‘a’\n'b'\n"},
		"another alphabet":   {"x\nif p\u0430ss == 1:\n", "pass == 1", "pass == 2", "error: Line 2 has U+0430 'а' (cyrillic small letter a) where old has 'a'"},
		"no accent":          {"café = 1", "cafe = 1", "x", "error: U+00E9"},
	} {
		got, err := replace(c.text, c.old, c.new, false)
		if words, refused := strings.CutPrefix(c.want, "error: "); refused && (err == nil || !strings.Contains(err.Error(), words)) || !refused && got != c.want {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
	if got, err := replace("‘a’ “x” ’a‘", "'a'", "'b'", true); got != "‘b’ “x” ’b‘" {
		t.Errorf("all: got %q, %v", got, err)
	}
	if err := sameTextError("x\ns = “a”\n", `s = "a"`); !strings.Contains(err.Error(), "Line 2 has U+201C") {
		t.Error(err)
	}
}

// FuzzLookAlikes checks that an edit which lands reads as the one that was sent.
func FuzzLookAlikes(f *testing.F) {
	f.Add("a “b”\u200b… c", `"b"... c`, `"x"... d`)
	f.Fuzz(func(t *testing.T, text, old, new string) {
		text, old, new = Plain(text), Plain(old), Plain(new)
		got, found, err := replaceLookAlikes(text, old, new, false)
		if found && err == nil && isASCII(new) && !strings.Contains(fold(got).text, new) {
			t.Errorf("got %q", got)
		}
		nameLookAlike(strings.Split(text, "\n"), strings.Split(old, "\n"), 1)
	})
}
