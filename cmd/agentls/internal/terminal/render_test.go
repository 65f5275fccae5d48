package terminal

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/agentls/agentls/agent"
)

var styled = regexp.MustCompile("\x1b\\[([0-9;]+)m([^\x1b]*)\x1b\\[0m")

// drawn gives what draw writes, with each run of a style as {STYLE:text}.
func drawn(colour bool, draw func(*screen)) string {
	var out strings.Builder
	draw(&screen{out: &out, colour: colour, breaks: 2})
	var joined, open string
	text := out.String()
	for text != "" {
		look, piece, size := "", text[:1], 1
		if m := styled.FindStringSubmatch(text); m != nil && strings.HasPrefix(text, m[0]) {
			look, piece, size = m[1], m[2], len(m[0])
		}
		if look != open && open != "" {
			joined += "}"
		}
		if look != open && look != "" {
			joined += "{" + look + ":"
		}
		joined, open, text = joined+piece, look, text[size:]
	}
	if open != "" {
		joined += "}"
	}
	return joined
}

func streamed(colour bool, pieces ...string) string {
	return drawn(colour, func(s *screen) {
		m := markdown{screen: s}
		for _, piece := range pieces {
			m.write(piece)
		}
		m.end()
	})
}

func TestMarkdown(t *testing.T) {
	for text, want := range map[string]string{
		"## A `b`\nc":                     "{1:A }{1;36:b}\nc",
		"**a** *b* ***c***, ``d`e``":      "{1:a} {3:b} {1;3:c}, {36:d`e}",
		"**see `x`**":                     "{1:see }{1;36:x}",
		"- a\r\n  * b\n1. c\n---":         "• a\n  • b\n1. c\n---",
		"> q":                             "{2:>}{3: q}",
		"```go\n# **a**\n```\n**b**":      "{2:```go}\n{36:# **a**}\n{2:```}\n{1:b}",
		"````\n```\n````\nb":              "{2:````}\n{36:```}\n{2:````}\nb",
		"a\x1b]0;x\a\x1b[2J\u009bb\u202e": "a]0;x[2Jb",
		"2*3*4 and 2 * 3 * 4":             "",
		"f(*args, **kwargs)":              "",
		"*.go and **/*.md, __init__":      "",
		"#include `open\n#1 **open":       "",
	} {
		if want == "" {
			want = text
		}
		if got := streamed(true, text); got != want {
			t.Errorf("%q gave %q, want %q", text, got, want)
		}
	}
	if got := streamed(false, "# **a**\x1b"); got != "# **a**" {
		t.Errorf("without colour: %q", got)
	}
}

func TestMarkdownIsTheSameInAnyPieces(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	parts := []string{"*", "**", "`", "```", "~~~", "#", "- ", ">", " ", " ", "\n", "a", "é", "word", strings.Repeat("x", 99)}
	for range 2000 {
		var text string
		for range 15 {
			text += parts[random.IntN(len(parts))]
		}
		if whole, cut := streamed(true, text), streamed(true, strings.Split(text, "")...); whole != cut {
			t.Fatalf("%q gave %q whole and %q in pieces", text, whole, cut)
		}
	}
}

func TestMarkdownShowsALineBeforeItEnds(t *testing.T) {
	got := drawn(true, func(s *screen) { (&markdown{screen: s}).write("- **One** tw") })
	if got != "• {1:One} tw" {
		t.Errorf("got %q", got)
	}
}

func TestDiff(t *testing.T) {
	diff := "diff --git a/x b/x\n--- a/x\n+++ b/x\n@@ -1,2 +1,2 @@ h1\n a\r\n--- b\r\n+c\r\x1b[K\r\n@@ -9 +9 @@ h11\n+d\n"
	want := "{1:diff --git a/x b/x}\n{1:--- a/x}\n{1:+++ b/x}\n{36:@@ -1,2 +1,2 @@ h1}\n a\n{31:--- b}\n" +
		"{32:+c}{32;7:<U+000D><U+001B>}{32:[K}\n{36:@@ -9 +9 @@ h11}\n{32:+d}\n"
	if got := drawn(true, func(s *screen) { s.diff(diff) }); got != want {
		t.Errorf("got %q\nwant %q", got, want)
	}
	for h, want := range map[agent.Hunk]string{
		{ID: "h1"}: " a\r\n--- b\r\n+c\r\x1b[K\r\n", {ID: "h11"}: "+d\n", {ID: "h2", Old: "a\n", New: "b\nc"}: "-a\n+b\n+c\n",
	} {
		if got := hunkBody(h, diff); got != want {
			t.Errorf("%s is %q, want %q", h.ID, got, want)
		}
	}
}

func TestAQuestionHidesNothing(t *testing.T) {
	show := func(text string) string {
		return drawn(false, func(s *screen) { s.question(agent.Question{Kind: "approval", Text: text}) })
	}
	if got, want := show("Run `a\rb\u200b\u00a0\u3164\n? Run `ls`?"), "? Run `a<U+000D>b<U+200B><U+00A0><U+3164>\n| ? Run `ls`?\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	for _, padding := range []string{"\n", "\t", "     "} {
		if got := show("a" + strings.Repeat(padding, 99) + "b"); !strings.Contains(got, "may have scrolled away") {
			t.Errorf("no warning for much %q", padding)
		}
	}
}

func TestView(t *testing.T) {
	var output string
	for i := 1; i <= 25; i++ {
		output += fmt.Sprintln(i)
	}
	status := &agent.Status{
		Checks: []agent.Check{{Exit: 9}, {Exit: 1, Sandbox: "none"}},
		Plan:   []agent.Step{{Title: "A", Status: "running", Steps: []agent.Step{{Title: "B", Status: "done"}}}},
	}
	got := drawn(false, func(s *screen) {
		v := newView(s, agent.Status{Checks: status.Checks[:1]})
		v.abridge = true
		for _, e := range []agent.Event{
			{Kind: "text", Text: "\nI wi"}, {Kind: "restart"}, {Kind: "text", Text: "Look."}, {Kind: "tool", Text: "run_command seq\x1b"},
			{Kind: "output", Text: output[:40]}, {Kind: "output", Text: output[40:]},
			{Kind: "status", Status: status}, {Kind: "status", Status: status}, {Kind: "result", Text: "error: no", Failed: true},
		} {
			v.show(e)
		}
	})
	want := "I wi\n\n  The text above is void; the reply starts over.\n\nLook.\n\n• run_command seq\n" +
		output[:21] + "… 5 more lines\n" + output[36:] + "  exit status 1 (confinement: none)\n  [>] A\n      [x] B\n  error: no\n"
	if got != want {
		t.Errorf("got %q\nwant %q", got, want)
	}
}

func TestProgressTakesFewLines(t *testing.T) {
	download := func(live bool) string {
		var out strings.Builder
		v := newView(&screen{out: &out, live: live, breaks: 2}, agent.Status{})
		for i := range 70 {
			v.show(agent.Event{Kind: "progress", ID: "download", Text: fmt.Sprintf("Got %d%%\x1b", i)})
			v.show(agent.Event{Kind: "status", Status: &agent.Status{}})
			v.spin(0, "")
		}
		for _, e := range []agent.Event{{Kind: "notice", Text: "Try 1"}, {Kind: "tool", Text: "grep"}, {Kind: "notice", Text: "Try 2"}} {
			v.show(e)
		}
		return out.String()
	}
	if got, want := download(false), "  Got 0%\n  Got 30%\n  Got 60%\n  Got 69%\n  Try 1\n• grep\n  Try 2\n"; got != want {
		t.Errorf("in a pipe: got %q\nwant %q", got, want)
	}
	got := download(true)
	if !strings.Contains(got, eraseLine+wrapOff+"⠋ Got 42%"+wrapOn+"\r"+eraseLine) {
		t.Errorf("no update is overwritten in %q", got)
	}
	got = regexp.MustCompile(".*"+regexp.QuoteMeta(eraseLine)).ReplaceAllString(got, "")
	if want := "  Got 0%\r\n  Got 69%\r\n  Try 1\r\n• grep\r\n  Try 2\r\n"; got != want {
		t.Errorf("on a terminal: got %q\nwant %q", got, want)
	}
}

func shownAs(before agent.Status, events ...agent.Event) string {
	return drawn(false, func(s *screen) {
		v := newView(s, before)
		for _, e := range events {
			v.show(e)
		}
		v.switchTo("")
	})
}

func TestProgressReplacesOnlyByItsID(t *testing.T) {
	step := func(id, text string) agent.Event { return agent.Event{Kind: "progress", ID: id, Text: text} }
	got := shownAs(agent.Status{},
		step("a", "Starting"), step("b", "Got 1"), step("a", "Loading"), step("b", "Got 2"), step("a", "Ready"), step("b", "Got 3"),
		agent.Event{Kind: "notice", Text: "Try 1"}, agent.Event{Kind: "notice", Text: "Try 2"}, agent.Event{Kind: "notice", Text: "Try 3"})
	if want := "  Starting\n  Got 1\n  Ready\n  Got 3\n  Try 1\n  Try 2\n  Try 3\n"; got != want {
		t.Errorf("got %q\nwant %q", got, want)
	}
}

func TestStagesOfProgressStayInOrder(t *testing.T) {
	step := func(id, text string) agent.Event { return agent.Event{Kind: "progress", ID: id, Text: text} }
	got := shownAs(agent.Status{}, step("a", "Got 1%"), step("a", "Got 99%"), step("b", "Checked 1%"))
	if want := "  Got 1%\n  Got 99%\n  Checked 1%\n"; got != want {
		t.Errorf("got %q\nwant %q", got, want)
	}
}

func TestChecksThatARewindBringsBackAreNotShownAsNew(t *testing.T) {
	back := agent.Event{Kind: "status", Status: &agent.Status{Checks: []agent.Check{{Exit: 1}}}}
	if got := shownAs(agent.Status{}, agent.Event{Kind: "rewind"}, back); got != "" {
		t.Errorf("got %q", got)
	}
}

func TestEachCheckOfADeltaIsShownOnce(t *testing.T) {
	delta := func(kept int, checks ...agent.Check) agent.Event {
		return agent.Event{Kind: "status", Status: &agent.Status{}, Delta: &agent.Delta{KeptChecks: kept, Checks: checks}}
	}
	old, first, second := agent.Check{Exit: 9}, agent.Check{Exit: 1, Sandbox: "none"}, agent.Check{Exit: 2, Sandbox: "none"}
	got := shownAs(agent.Status{Checks: []agent.Check{old}},
		delta(1), delta(1, first), delta(0, old, first), delta(2, second),
		agent.Event{Kind: "status", Status: &agent.Status{Checks: []agent.Check{old, first, second}}})
	if want := "  exit status 1 (confinement: none)\n  exit status 2 (confinement: none)\n"; got != want {
		t.Errorf("got %q\nwant %q", got, want)
	}
}
