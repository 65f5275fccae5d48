package terminal

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/agentls/agentls/agent"
)

func TestYesAnswersOnlyWhereAllowIsAnOption(t *testing.T) {
	f := follower{Terminal: New(true)}
	f.screen, f.input = &screen{out: io.Discard}, newScript(strings.NewReader("run\n"), nil)
	for options, want := range map[string]string{"allow always online deny": "allow", "run skip": ""} {
		reply, err := f.put(t.Context(), agent.Question{Kind: "approval", Options: strings.Fields(options)})
		if reply.Answer != want || err != nil {
			t.Errorf("%s: got %+v, %v", options, reply, err)
		}
	}
}

func TestAShortAnswerIsOneOfTheOptions(t *testing.T) {
	const learn = "always in this project: CI=1 npm test"
	command, effect := []string{"allow", "always", "online", "deny", learn}, []string{"run", "skip"}
	for _, test := range []struct {
		options     []string
		typed, want string
	}{
		{command, "p", learn}, {command, "5", learn}, {command, "Always in this project", learn}, {command, "always", "always"},
		{command[:4], "p", ""}, {effect, "y", "run"}, {effect, "No", "skip"}, {effect, "allow", ""},
	} {
		if got := parseReply(agent.Question{Kind: "approval", Options: test.options}, test.typed).Answer; got != test.want {
			t.Errorf("%q among %q gave %q", test.typed, test.options, got)
		}
	}
}

func TestOnlyATypedStopLeavesTheKeysForTheNextMessage(t *testing.T) {
	var ahead typeahead
	paste := pasteStart + "a\r/stop\r" + pasteEnd
	ahead.add([]byte("first\r/stip\x7f\x7fop p1\r" + paste + "\r/sto"))
	begun, stops := ahead.command()
	if rest := ahead.take(); begun != "/sto" || !slices.Equal(stops, []string{"/stop p1"}) || rest != "first\r"+paste+"\r/sto" {
		t.Errorf("begun %q, stops %q, and the rest %q", begun, stops, rest)
	}
}

func TestAProcessIsShownAtItsStartAndEnd(t *testing.T) {
	got := drawn(false, func(s *screen) {
		v, running := newView(s, agent.Status{}), agent.Status{Processes: []agent.Process{{ID: "p1", Command: "npm run\ndev"}}}
		v.takesStop = true
		v.update(running)
		v.update(running)
		v.update(agent.Status{})
	})
	if want := "  Background process p1: npm run dev (/stop p1 ends it)\n  Background process p1 has ended.\n"; got != want {
		t.Errorf("got %q", got)
	}
}

func TestACommitAndEffectsAreShownAsText(t *testing.T) {
	got := drawn(false, func(s *screen) {
		s.commit(&agent.Commit{Message: "Add\x1b a thing\n\nIt was missing.\n"})
		s.effects([]agent.Effect{{Command: "npm i\u202e\nls"}})
	})
	if !strings.HasPrefix(got, "  Proposed commit: Add a thing\n    It was missing.\n") || !strings.HasSuffix(got, "  $ npm i<U+202E>\n  > ls\n") {
		t.Errorf("got %q", got)
	}
}

func TestLongOutputKeepsWholeLinesAtBothEnds(t *testing.T) {
	kept := &ends{}
	for i := range 100_000 {
		fmt.Fprintf(kept, "\x1b[1mline %d.\n", i)
	}
	text := kept.String()
	if len(text) > keptHead+keptTail || !strings.HasPrefix(text, "line 0.\n") || !strings.HasSuffix(text, "line 99999.\n") ||
		!strings.Contains(text, ".\n[") || !strings.Contains(text, " bytes are left out]\nline ") {
		t.Errorf("got %q", text)
	}
}

func TestOutputThatComesByteByByteIsShownWhole(t *testing.T) {
	const text = "é語😀\n"
	got := drawn(false, func(s *screen) {
		shown := &shownOutput{screen: s}
		for _, b := range []byte(text) {
			_, _ = shown.Write([]byte{b})
		}
	})
	if got != text {
		t.Errorf("got %q", got)
	}
}

func TestAFoldedPasteIsNoCommand(t *testing.T) {
	var p pastes
	if got := p.unfold(p.fold("!" + strings.Repeat("x", 900))); !strings.HasPrefix(got, " !") {
		t.Errorf("got %.9q", got)
	}
}
