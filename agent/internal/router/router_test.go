package router

import (
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

type example struct {
	route  Route
	prompt string
}

// examples reads a file of testdata, in which "=route " at the start of a line opens each prompt.
func examples(t testing.TB, name string) []example {
	text, err := os.ReadFile("testdata/" + name + ".txt")
	if err != nil {
		t.Fatal(err)
	}
	var all []example
	for _, entry := range regexp.MustCompile(`(?m)^=\b`).Split(string(text), -1)[1:] {
		route, prompt, _ := strings.Cut(strings.TrimSpace(entry), " ")
		all = append(all, example{Route(route), prompt})
	}
	return all
}

// score counts verdicts by what chose them.
type score struct{ right, total map[string]int }

func measure(all []example, ask func(context.Context, string, string) (string, error)) score {
	s := score{map[string]int{}, map[string]int{}}
	for _, e := range all {
		v := Decide(context.Background(), e.prompt, ask)
		for _, by := range []string{v.By, "all"} {
			s.total[by]++
			if v.Route == e.route {
				s.right[by]++
			}
		}
	}
	return s
}

func (s score) percent(by string) int { return 100 * s.right[by] / s.total[by] }

func (s score) String() (text string) {
	for _, by := range []string{"all", "rule", "model", "default"} {
		text += fmt.Sprintf(" %s %d/%d", by, s.right[by], s.total[by])
	}
	return text
}

// The held-out prompts give only totals, so that nobody tunes on them by accident.
func TestAccuracy(t *testing.T) {
	short, long := examples(t, "heldout-short"), examples(t, "heldout-long")
	t.Log("held-out short", measure(short, nil))
	t.Log("held-out long", measure(long, nil))
	for name, all := range map[string][]example{"tuning": examples(t, "tuning"), "held-out": append(short, long...), "blind": examples(t, "blind")} {
		s := measure(all, nil)
		t.Log(name, s)
		if s.percent("all") <= 90 || s.percent("rule") < 95 {
			t.Errorf("%s: want over 90%% in all and 95%% by rule", name)
		}
	}
	for _, e := range examples(t, "tuning") {
		if v := Decide(t.Context(), e.prompt, nil); v.Route != e.route {
			t.Logf("want %s, got %v: %q", e.route, v, e.prompt)
		}
	}
}

func TestFormMakesNoDifference(t *testing.T) {
	forms := map[string]func(string) string{
		"upper case": strings.ToUpper,
		"lower case": strings.ToLower,
		"CRLF":       func(s string) string { return strings.ReplaceAll(s+"\n", "\n", "\r\n") },
		"BOM":        func(s string) string { return "\ufeff" + s },
		"indented":   func(s string) string { return "    " + strings.ReplaceAll(s, "\n", "\n    ") },
		"curly":      func(s string) string { return strings.ReplaceAll(s, "'", "’") },
		"decomposed": norm.NFD.String,
		"after code": func(s string) string { return "```\n" + strings.Repeat("fix the plan. why?\n", 5000) + "```\n" + s },
	}
	for _, e := range examples(t, "tuning") {
		want := Decide(t.Context(), e.prompt, nil)
		for name, form := range forms {
			if got := Decide(t.Context(), form(e.prompt), nil); got != want {
				t.Errorf("%s: %q gives %v, want %v", name, e.prompt, got, want)
			}
		}
	}
}

func TestRulesSpareTheModel(t *testing.T) {
	for prompt, route := range map[string]Route{
		"Why does add() remove the first item?": Chat,
		"Can you rename it?":                    Code,
		"Split this work into tasks":            Plan,
	} {
		got := Decide(t.Context(), prompt, func(context.Context, string, string) (string, error) {
			t.Errorf("%q went to the model", prompt)
			return "", nil
		})
		if want := (Verdict{route, "rule"}); got != want {
			t.Errorf("%q gives %v, want %v", prompt, got, want)
		}
	}
}

const unclear = "The login page is blank on Safari. "

func TestModelVerdicts(t *testing.T) {
	fallback := Verdict{Chat, "default"}
	for reply, want := range map[string]Verdict{
		"code":              {Code, "model"},
		" **Plan**.\r\n":    {Plan, "model"},
		`{"route": "chat"}`: {Chat, "model"},
		"":                  fallback,
		"encode":            fallback,
		"code or plan":      fallback,
		"Sure! Here is the code that you need" + strings.Repeat(" and more", 10): fallback,
	} {
		got := Decide(t.Context(), unclear, func(context.Context, string, string) (string, error) { return reply, nil })
		if got != want {
			t.Errorf("reply %q gives %v, want %v", reply, got, want)
		}
	}
	if got := Decide(t.Context(), unclear, func(context.Context, string, string) (string, error) { return "code", errors.New("cut off") }); got != fallback {
		t.Errorf("an error gives %v", got)
	}
}

func TestSlowModel(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		got := Decide(t.Context(), unclear, func(ctx context.Context, _, _ string) (string, error) {
			<-ctx.Done()
			return "code", ctx.Err()
		})
		if waited := time.Since(start); got != (Verdict{Chat, "default"}) || waited != patience {
			t.Errorf("got %v after %v", got, waited)
		}
	})
}

func TestModelGetsBothEndsOfALongPrompt(t *testing.T) {
	var sent string
	Decide(t.Context(), unclear+strings.Repeat("Страница пустая. ", 500)+"The end.", func(_ context.Context, _, user string) (string, error) {
		sent = user
		return "", nil
	})
	if len(sent) > maxAsked+30 || !utf8.ValidString(sent) || !strings.Contains(sent, unclear) || !strings.Contains(sent, "The end.") {
		t.Errorf("sent %q", sent)
	}
}

func TestVocabularyIsWellFormed(t *testing.T) {
	valid := regexp.MustCompile(`^(|#.*|[a-z]{2}: ([^{}|]|\{[^{},]+\})+)$`)
	for line := range strings.Lines(vocabularyText) {
		line = strings.TrimSpace(line)
		if !strings.HasPrefix(line, "[") {
			if !valid.MatchString(line) {
				t.Errorf("malformed line: %s", line)
			}
			continue
		}
		for _, name := range strings.Fields(strings.Trim(line, "[]")) {
			if _, ok := classNames[name]; !ok {
				t.Errorf("unknown class %q", name)
			}
		}
	}
}

func FuzzDecide(f *testing.F) {
	for _, seed := range []string{"", " ", "```", "- ", "1.", "\xff\xfe", "fix \"a", "?,.", "请", "a.\n\tb"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, prompt string) {
		v := Decide(t.Context(), prompt, nil)
		if byRule := v.By == "rule" && routeName.MatchString(string(v.Route)); !byRule && v != (Verdict{Chat, "default"}) {
			t.Errorf("%q gives %v", prompt, v)
		}
	})
}

func BenchmarkDecide(b *testing.B) {
	sets := map[string][]example{
		"short":     examples(b, "heldout-short"),
		"long":      examples(b, "heldout-long"),
		"1MB-prose": {{prompt: strings.Repeat("Yesterday the importer stalled again, and nobody could say why. ", 1<<14)}},
		"1MB-log":   {{prompt: strings.Repeat("2024-03-01 12:00:02 ERROR failed to connect to db.internal:5432\n", 1<<14)}},
	}
	loadVocabulary()
	for name, all := range sets {
		b.Run(name, func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				Decide(b.Context(), all[i%len(all)].prompt, nil)
			}
		})
	}
}

func BenchmarkLoad(b *testing.B) {
	for b.Loop() {
		parseVocabulary()
	}
}
