package terminal

import (
	"io"
	"path/filepath"
	"strings"
	"testing"

	"github.com/reeflective/readline"

	"github.com/agentls/agentls/agent"
)

func TestLeaves(t *testing.T) {
	for _, message := range []string{"/quit", "/q", "/Q", "exit", " Stop ", "/exit", "/qiut", "/quti", "/qui", "/quitt", "/wuit", "/exti"} {
		if !leaves(message) {
			t.Errorf("%q does not leave", message)
		}
	}
	for _, message := range []string{"", "/", "stop the server", "exit codes?", "/edit", "/quiz", "/git", "/init", "/undo", "quilt"} {
		if leaves(message) {
			t.Errorf("%q leaves", message)
		}
	}
}

func TestCompletions(t *testing.T) {
	for line, want := range map[string]string{
		"/mo": "/mode /model", "/acc": "/accept", "/accept r": "review", "/mode c": "chat code", "see /d": "", "": "", "word": "",
		"/re": "/recheck /redo /reject /remember /resume /retry /review /rewind", "/f": "/fork", "/t": "/turns",
	} {
		if got := strings.Join(completions(line), " "); got != want {
			t.Errorf("%q gave %q, want %q", line, got, want)
		}
	}
}

func TestChoose(t *testing.T) {
	approval := agent.Question{Kind: "approval", Options: []string{"allow", "always", "deny"}}
	for typed, want := range map[string]string{"Y": "allow", "2": "always", " DENY": "deny", "no": "deny", "": "", "4": "", "online": "", "al": ""} {
		if got := choose(approval, typed); got != want {
			t.Errorf("%q approves as %q, want %q", typed, got, want)
		}
	}
	question := agent.Question{Kind: "question", Options: []string{"2", "many"}}
	for typed, want := range map[string]string{"1": "2", "2": "2", "7": "7", "y": "y"} {
		if got := choose(question, typed); got != want {
			t.Errorf("%q answers %q, want %q", typed, got, want)
		}
	}
}

func TestOnlyADenialTakesAReason(t *testing.T) {
	approval := agent.Question{Kind: "approval", Options: []string{"allow", "always", "deny"}}
	for typed, want := range map[string]agent.Reply{
		"n": {Answer: "deny"}, "No,  use Make": {Answer: "deny", Reason: "use Make"}, "3 too slow": {Answer: "deny", Reason: "too slow"},
		"y": {Answer: "allow"}, "y but not in src": {}, "not now": {},
	} {
		if got := parseReply(approval, typed); got != want {
			t.Errorf("%q gave %+v, want %+v", typed, got, want)
		}
	}
	if got := parseReply(agent.Question{Kind: "question"}, "deny them all"); got != (agent.Reply{Answer: "deny them all"}) {
		t.Errorf("the model's own question got %+v", got)
	}
}

func TestAQuestionIsPutOnce(t *testing.T) {
	ended, front := make(chan struct{}), New(false)
	f := follower{Terminal: front, view: newView(&screen{out: io.Discard}, agent.Status{}), ended: ended}
	waiting := func(id string) agent.Event {
		return agent.Event{Kind: "status", Status: &agent.Status{Question: &agent.Question{ID: id, Text: "Run it?"}}}
	}
	for _, id := range []string{"first", "second"} {
		front.Receive(waiting(id))
		if got := f.follow(); got == nil || got.ID != id {
			t.Fatalf("got %+v, want the question %s", got, id)
		}
	}
	front.Receive(waiting("second"))
	go func() {
		front.arrived <- struct{}{} // There is room for it once follow has taken the event's own signal.
		close(ended)
	}()
	if got := f.follow(); got != nil {
		t.Errorf("%+v was put again", got)
	}
}

func TestPick(t *testing.T) {
	status := agent.Status{Hunks: []agent.Hunk{
		{ID: "h1", Path: "a.go", State: "accepted"}, {ID: "h2", Path: "a.go", State: "pending"},
		{ID: "h3", Path: "doc/my notes.md", State: "pending"}, {ID: "h4", Path: "docs.md", State: "conflict"},
	}}
	for typed, want := range map[string]string{
		"": "h2 h3 h4", "all": "h2 h3 h4", "H4, 2": "h2 h4", "./a.go": "h2", "doc/": "h3", "doc/my notes.md": "h3",
		"h1": "", "h2 h9": "", "/": "", ",": "",
	} {
		hunks, err := pick(status, strings.Fields(typed))
		if got := strings.Join(ids(hunks), " "); got != want || (err != nil) != (want == "") {
			t.Errorf("%q picks %q, %v; want %q", typed, got, err, want)
		}
	}
}

func TestHistoryKeepsPastesWhole(t *testing.T) {
	file, paste := filepath.Join(t.TempDir(), "history"), strings.Repeat("line\n", 50)
	open := func() history {
		stored, _ := readline.NewHistoryFromFile(file)
		return history{stored, &pastes{}}
	}
	first := open()
	for _, text := range []string{strings.Repeat("<", 20_000), "/quit", paste} {
		if _, err := first.Write(first.pastes.fold(text)); err != nil {
			t.Fatal(err)
		}
	}
	later := open()
	line, _ := later.GetLine(0)
	if later.Len() != 1 || line != "[paste 1: 50 lines]" || later.pastes.unfold(line) != strings.TrimSpace(paste) {
		t.Errorf("%d entries, the first %q", later.Len(), line)
	}
}

func TestReflowed(t *testing.T) {
	text := strings.Repeat("語", 50)
	if got := reflowed("> ", text, 80, 30); got != rowUp+rowUp {
		t.Errorf("narrower: %q", got)
	}
	if got := reflowed("> ", text+"\nb", 80, 120); got != rowDown {
		t.Errorf("wider: %q", got)
	}
}
