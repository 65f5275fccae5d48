package agent

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/agentls/agentls/agent/internal/history"
	"github.com/agentls/agentls/internal/config"
	"github.com/agentls/agentls/internal/e2e"
	"github.com/agentls/agentls/internal/model"
)

// scriptedAgent gives an agent on a new project, with the user's folders out of reach.
func scriptedAgent(t testing.TB, m *e2e.Model, files map[string]string, settings map[string]any, tools ...Tool) *Agent {
	for _, variable := range []string{"HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME"} {
		t.Setenv(variable, t.TempDir())
	}
	options := Options{Root: t.TempDir(), Settings: m.Settings(), Tools: tools}
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(options.Root, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	for key, value := range settings {
		options.Settings[key] = value
	}
	a, err := New(options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		a.Close()
		if m.Close(); len(m.Faults()) > 0 {
			t.Error(m.Faults())
		}
	})
	return a
}

func finished(t testing.TB, s *Session, request Request) Status {
	t.Helper()
	if err := s.Ask(request); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), e2e.Patience)
	defer cancel()
	status := s.Wait(ctx)
	if status.State != Done {
		t.Fatalf("the task is %s: %s", status.State, status.Error)
	}
	return status
}

func lastSent(m *e2e.Model) string {
	requests := m.Requests()
	return fmt.Sprint(requests[len(requests)-1].Messages)
}

func taskOf(r e2e.Request) string {
	_, task, _ := strings.Cut(string(r.Messages[1].Content), "Task: ")
	return task
}

// meeting gives a function that returns only once it has been called twice.
func meeting() func() {
	var both sync.WaitGroup
	both.Add(2)
	return func() { both.Done(); both.Wait() }
}

func TestReadsRunSideBySideAndEditsInOrder(t *testing.T) {
	meet := meeting()
	m := e2e.NewModel(`call wait {} && wait {} && edit_file {"path": "f", "old": "a", "new": "x"} && read_file {"path": "f"} && edit_file {"path": "f", "old": "b", "new": "y"}`)
	s := scriptedAgent(t, m, map[string]string{"f": "a\nb\n"}, nil, Tool{
		Name: "wait", ReadOnly: true, Run: func(context.Context, json.RawMessage) (string, error) { meet(); panic("oops") },
	}).NewSession()
	finished(t, s, Request{Prompt: "go"})
	if text, _ := s.Proposed("f"); text != "x\ny\n" || !strings.Contains(lastSent(m), "x\nb\n") || !strings.Contains(lastSent(m), "error: wait broke down") {
		t.Errorf("got %q after %s", text, lastSent(m))
	}
}

func TestDelegatesRunSideBySideAndCannotDelegate(t *testing.T) {
	m, meet := e2e.NewModel(""), meeting()
	m.Reply = func(r e2e.Request) string {
		switch task := taskOf(r); {
		case strings.Contains(task, "errand") && len(r.Messages) == 2:
			return `call delegate {"task": "left"} && delegate {"task": "right"}`
		case len(r.Messages) == 2:
			meet()
			return `call delegate {"task": "deeper"} && write_file {"path": "` + task + `", "content": "x"}`
		case strings.Contains(string(r.Messages[3].Content), `no tool "delegate"`):
			return "say Did " + task
		}
		return "say Done."
	}
	status := finished(t, scriptedAgent(t, m, nil, map[string]any{"tools": "all"}).NewSession(), Request{Prompt: "The errand."})
	if sent := lastSent(m); len(status.Hunks) != 2 || !strings.Contains(sent, "Did left") || strings.Contains(sent, "deeper") {
		t.Errorf("got %v after %s", status.Hunks, sent)
	}
}

func TestTheFixedPromptIsSmallAndHistoryOnlyGrows(t *testing.T) {
	m := e2e.NewModel("call list_files {}\nsay One.\ncall list_files {}")
	servers := map[string]any{"notes": map[string]any{"command": "go", "extensions": []string{"txt"}}} // It is never started.
	s := scriptedAgent(t, m, map[string]string{"a.txt": ""}, map[string]any{"language_servers": servers}).NewSession()
	finished(t, s, Request{Prompt: "Explain this"})
	finished(t, s, Request{Prompt: "Fix that"})
	requests := m.Requests()
	if !strings.Contains(fmt.Sprintf("%s", requests[0].Tools), `"rename"`) {
		t.Error("rename is not among the tools")
	}
	if fixed, _ := json.Marshal([]any{requests[0].Messages[0].Content, requests[0].Tools}); len(fixed) > 5000 {
		t.Errorf("the fixed prompt has %d bytes", len(fixed))
	}
	for i, later := range requests[1:] {
		earlier := requests[i]
		if fmt.Sprint(later.Tools, later.Messages[:len(earlier.Messages)]) != fmt.Sprint(earlier.Tools, earlier.Messages) {
			t.Errorf("request %d does not go on from the one before", i+2)
		}
	}
}

func TestALongTaskKeepsWhatMattersInASmallWindow(t *testing.T) {
	m, steps, summaries, window := e2e.NewModel(""), 0, 0, 0
	m.Reply = func(r e2e.Request) string {
		tools := len(fmt.Sprintf("%s", r.Tools))
		window = max(window, 3100+tools/3) // The room for messages stays the same, whatever tools there are.
		if len(fmt.Sprint(r.Messages))+tools > window*4 {
			return fmt.Sprintf(`fail 400 {"error": {"message": "maximum context length is %d tokens", "code": "context_length_exceeded"}}`, window)
		}
		if len(r.Tools) == 0 {
			summaries++
			return "say The gist."
		}
		switch steps++; {
		case steps == 1:
			return `call plan {"steps": [{"title": "Count them all", "status": "running"}]}`
		case steps < 30:
			return fmt.Sprintf(`call write_file {"path": "n%d", "content": "%s"} && read_file {"path": "big", "start_line": %d}`, steps, strings.Repeat("x", 900), steps)
		}
		return "say Done."
	}
	s := scriptedAgent(t, m, map[string]string{"big": strings.Repeat("a row of words\n", 400)}, map[string]any{"tools": "all"}).NewSession()
	finished(t, s, Request{Prompt: "Count the aardvarks."})
	for _, want := range []string{"The gist.", "Count the aardvarks.", "[~] Count them all", "n2, n20", "lines 29-"} {
		if !strings.Contains(lastSent(m), want) {
			t.Errorf("%q is lost", want)
		}
	}
	before := summaries
	finished(t, s, Request{Prompt: "/compact"})
	if got := s.store.Get().Messages; summaries != before+1 || len(got) != 1 || !strings.Contains(got[0].Text, "Count the aardvarks.") || before > steps/2 {
		t.Errorf("after %d summaries and /compact: %v", before, got)
	}
}

// smallWindow makes a model refuse what is over a number of tokens, and give an empty summary.
func smallWindow(tokens int, reply string) *e2e.Model {
	m := e2e.NewModel("")
	m.Reply = func(r e2e.Request) string {
		switch {
		case len(fmt.Sprint(r.Messages))+len(fmt.Sprintf("%s", r.Tools)) > tokens*4:
			return fmt.Sprintf(`fail 400 {"error": {"message": "maximum context length is %d tokens"}}`, tokens)
		case len(r.Tools) == 0:
			return "say "
		}
		return reply
	}
	return m
}

func ended(s *Session, prompt string) Status {
	_ = s.Ask(Request{Prompt: prompt})
	return s.Wait(context.Background())
}

func TestAFullWindow(t *testing.T) {
	files := map[string]string{"big": strings.Repeat("a row of words\n", 4000), "n.txt": "attached words"}
	m := smallWindow(8192, `call read_file {"path": "big"}`)
	if status := ended(scriptedAgent(t, m, files, nil).NewSession(), "go"); !strings.Contains(status.Error, "repeating") || len(m.Requests()) > 12 {
		t.Errorf("compaction hid a loop: %q after %d requests", status.Error, len(m.Requests()))
	}

	m = smallWindow(4096, "say "+strings.Repeat("x", 900))
	s := scriptedAgent(t, m, files, nil).NewSession()
	if status := ended(s, files["big"]); !strings.Contains(status.Error, "does not fit") {
		t.Errorf("got %q", status.Error)
	}
	for i := range 12 {
		prompt := fmt.Sprint("Explain @n.txt, part ", i)
		if finished(t, s, Request{Prompt: prompt}); !strings.Contains(lastSent(m), "attached words\n\nTask: "+prompt) {
			t.Fatalf("the attachment is lost: %s", lastSent(m))
		}
	}
	if sent := lastSent(m); !strings.Contains(sent, "so far:\n") || strings.Contains(sent, "so far:\n\n") {
		t.Errorf("an empty summary should give way to an excerpt: %s", sent)
	}
}

func TestAFailedTaskCanGoOn(t *testing.T) {
	const key = "key-from-a-command"
	m := e2e.NewModel(`call read_file {"path": "notes"} && write_file {"path": "n", "content": "x"}`)
	a := scriptedAgent(t, m, map[string]string{"notes": key}, map[string]any{"api_key_command": "false"})
	s := a.NewSession()
	ended(s, "the real errand")
	settings := m.Settings()
	settings["api_key_command"], settings["max_steps"], settings["check"] = "echo "+key, 1, "true"
	a.Configure(settings)
	ended(s, "go on")
	status := finished(t, s, Request{Prompt: "and on"})
	if sent := lastSent(m); !strings.Contains(sent, "the real errand") || strings.Contains(sent, key) || len(status.Checks) != 1 {
		t.Errorf("got the checks %v after %s", status.Checks, sent)
	}
}

func TestCodeInPlaceOfAnEdit(t *testing.T) {
	const reply = "say ```go\\nfunc A() int {\\n    return 2\\n}\\n```"
	files := map[string]string{"a.go": "package a\n\nfunc A() int {\n\treturn 1\n}\n"}
	request := Request{Prompt: "Make A return 2.", Mode: "code", Path: "a.go", Line: 4}

	m := e2e.NewModel(reply + "\nagain")
	status := finished(t, scriptedAgent(t, m, files, nil).NewSession(), request)
	if len(m.Requests()) != 3 || status.Hunks != nil || !strings.Contains(lastSent(m), "Code in a reply changes nothing") {
		t.Errorf("with tools, the model should be reminded twice: %s", lastSent(m))
	}

	m = e2e.NewModel(reply + "\nagain")
	a := scriptedAgent(t, m, files, map[string]any{"tools": "none"})
	status = finished(t, a.NewSession(), request)
	if len(m.Requests()) != 1 || m.Requests()[0].Tools != nil || !strings.Contains(status.Diff, "-\treturn 1\n+\treturn 2\n") {
		t.Errorf("without tools, the block should be the edit: %+v", status)
	}
	if status = finished(t, a.NewSession(), Request{Prompt: "Explain how A works", Mode: "chat"}); status.Hunks != nil {
		t.Errorf("in the mode chat, code is no edit: %+v", status)
	}
}

func TestAnImageGoesToTheModel(t *testing.T) {
	m := e2e.NewModel("")
	s := scriptedAgent(t, m, map[string]string{"shot.PNG": "\x89PNG\r\n\x1a\n\x00"}, nil).NewSession()
	finished(t, s, Request{Prompt: "What is wrong in @shot.PNG?"})
	if sent := lastSent(m); !strings.Contains(sent, "data:image/png;base64,") {
		t.Errorf("got %s", sent)
	}
}

// longSession stores a session of a number of messages.
func longSession(a *Agent, messages int) *Session {
	s := a.NewSession()
	_ = s.review(func() error {
		for i := 0; i < messages; i += 2 {
			id := fmt.Sprint("call", i)
			s.store.Update(func(data *history.Session) {
				data.Title = "long"
				data.Messages = append(data.Messages, model.Message{Role: model.Assistant, Calls: []model.Call{{ID: id, Name: "grep", Arguments: []byte(`{"pattern":"x"}`)}}},
					model.Message{Role: model.Result, CallID: id, Text: strings.Repeat("a line of output\n", 30)})
			})
			s.store.Save()
		}
		return nil
	})
	return s
}

func BenchmarkListing1000Sessions(b *testing.B) {
	a := scriptedAgent(b, e2e.NewModel(""), nil, nil)
	for range 1000 {
		longSession(a, 10)
	}
	for b.Loop() {
		if other, _ := New(a.options); len(other.Sessions()) != 1000 {
			b.Fatal("sessions are missing")
		}
	}
}

func BenchmarkResuming1000Messages(b *testing.B) {
	a := scriptedAgent(b, e2e.NewModel(""), nil, nil)
	id := longSession(a, 1000).ID()
	for b.Loop() {
		if s, err := a.storedSession(id); err != nil || len(s.store.Get().Messages) != 1000 {
			b.Fatal(err)
		}
	}
}

func TestOldSessionsLeaveMemoryAndComeBack(t *testing.T) {
	m := e2e.NewModel("say One.\nhold")
	a := scriptedAgent(t, m, nil, nil)
	old := finished(t, a.NewSession(), Request{Prompt: "first"}).Session
	held, running := a.NewSession(), a.NewSession().ID()
	if s, _ := a.Session(running); s.Ask(Request{Prompt: "second"}) != nil {
		t.Fatal("it did not start")
	}
	for range 2 * keptSessions {
		a.NewSession()
	}
	runtime.GC()
	if inMemory := len(a.sessions.all()); inMemory != keptSessions+2 || a.sessions.get(running) == nil {
		t.Errorf("%d sessions are in memory", inMemory)
	}
	if again, _ := a.Session(held.ID()); again != held {
		t.Error("a session that its caller holds has a double")
	}
	if s, err := a.Session(old); err != nil || s.Status().Answer != "One." {
		t.Errorf("the old session is lost: %v", err)
	}
}

// FuzzSlashCommands checks that a prompt is either a command, which the model never gets, or reaches it unchanged.
func FuzzSlashCommands(f *testing.F) {
	for _, seed := range []string{"/help", "/MODE\r\nchat", "/mode\u00a0plan", "/usr/bin is full", "/nonsense", "/", "/model a b c", "a /help"} {
		f.Add(seed)
	}
	a := scriptedAgent(f, e2e.NewModel(""), nil, nil)
	f.Fuzz(func(t *testing.T, prompt string) {
		prompt = strings.TrimSpace(prompt)
		s := a.NewSession()
		got, err := slash{s, s.turnConfig(config.Settings{})}.resolve(t.Context(), history.Request{Prompt: prompt})
		first := append(strings.Fields(prompt), "")[0]
		name, slashed := strings.CutPrefix(strings.ToLower(first), "/")
		switch _, known := builtInCommands()[name]; {
		case slashed && known:
			if got.Prompt != "" || err == nil && s.Status().Answer == "" {
				t.Errorf("the command was not carried out: %q", got.Prompt)
			}
		case got.Prompt != prompt || err != nil && (!slashed || strings.ContainsAny(name, "/.")):
			t.Errorf("it became %q (%v)", got.Prompt, err)
		}
	})
}

func TestResultsThatShareASmallWindowAreCutOnce(t *testing.T) {
	var rows strings.Builder
	for n := range 2000 {
		fmt.Fprintln(&rows, "row", n+1)
	}
	m := e2e.NewModel(`call read_file {"path": "a"} && read_file {"path": "b"} && run_command {"command": "seq 3000; echo THE'' END"}`)
	settings := map[string]any{"context_window": 8192, "allow": []string{"seq", "echo"}}
	finished(t, scriptedAgent(t, m, map[string]string{"a": rows.String(), "b": rows.String()}, settings).NewSession(), Request{Prompt: "go"})
	sent := lastSent(m)
	headers := regexp.MustCompile(`lines 1-(\d+) of 2000`).FindAllStringSubmatch(sent, -1)
	if len(headers) != 2 || strings.Count(sent, "row "+headers[0][1]+"\n") != 2 || !strings.Contains(sent, "3000\nTHE END") || strings.Contains(sent, "cut off") {
		t.Errorf("got %s", sent)
	}
}
