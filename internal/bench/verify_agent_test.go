//go:build unix

package bench

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/agentls/agentls/agent"
	"github.com/agentls/agentls/internal/e2e"
)

// A proposer has agentls propose changes to one project. Its model makes a change in one step, and then only says "Done.".
type proposer struct {
	agent *agent.Agent
	calls chan string
}

func startProposer(b *testing.B, root string) proposer {
	// Go would otherwise follow the XDG folders, and lose its settings and its build cache.
	for _, name := range []string{"GOENV", "GOCACHE"} {
		b.Setenv(name, strings.TrimSpace(string(runPeer(b, ".", "go", "env", name))))
	}
	for _, name := range []string{"XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_STATE_HOME", "XDG_DATA_HOME"} {
		b.Setenv(name, b.TempDir())
	}
	model, calls := e2e.NewModel(""), make(chan string, 1)
	b.Cleanup(model.Close)
	model.Reply = func(e2e.Request) string {
		select {
		case line := <-calls:
			return line
		default:
			return "say Done."
		}
	}
	settings := model.Settings()
	settings["context_window"], settings["command_timeout"] = 200_000, 60
	a, err := agent.New(agent.Options{Root: root, Settings: settings, AllowTests: true})
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { a.Close() })
	return proposer{a, calls}
}

// propose makes a change in a new session, and gives the status at the task's end.
func (p proposer) propose(b *testing.B, c change) (agent.Status, time.Duration) {
	ctx, cancel := context.WithTimeout(b.Context(), 10*time.Minute)
	defer cancel()
	p.calls <- "call " + strings.Join(toolCalls(c), " && ")
	session, start := p.agent.NewSession(), time.Now()
	if err := session.Ask(agent.Request{Prompt: "Make the change.", Mode: "code"}); err != nil {
		b.Fatal(err)
	}
	status, took := session.Wait(ctx), time.Since(start)
	if status.State != agent.Done {
		b.Fatalf("the task is %s: %s %+v", status.State, status.Error, status.Question)
	}
	for name, file := range c.texts {
		proposed, err := session.Proposed(name)
		if err != nil || proposed != file.after {
			b.Fatalf("%s is not proposed as the judge saw it: %v\n%s", name, err, status.Diff)
		}
	}
	if err := p.agent.Delete(session.ID()); err != nil {
		b.Fatal(err)
	}
	return status, took
}

func toolCalls(c change) (calls []string) {
	call := func(tool string, arguments object) {
		encoded, _ := json.Marshal(arguments)
		calls = append(calls, tool+" "+string(encoded))
	}
	for _, from := range slices.Sorted(maps.Keys(c.moves)) {
		call("move_file", object{"path": from, "to": c.moves[from]})
	}
	for _, name := range slices.Sorted(maps.Keys(c.texts)) {
		switch file := c.texts[name]; file.before {
		case file.after:
		case "":
			call("write_file", object{"path": name, "content": file.after})
		default:
			span := file.changedSpan()
			call("edit_file", object{"path": name, "old": span.before, "new": span.after})
		}
	}
	return calls
}

// changedSpan gives the lines from the first that differs to the last, with enough around them to occur only once.
func (t texts) changedSpan() texts {
	before, after := strings.SplitAfter(t.before, "\n"), strings.SplitAfter(t.after, "\n")
	shorter, head, tail := min(len(before), len(after)), 0, 0
	for head < shorter && before[head] == after[head] {
		head++
	}
	for head+tail < shorter && before[len(before)-1-tail] == after[len(after)-1-tail] {
		tail++
	}
	for {
		head, tail = max(head-1, 0), max(tail-1, 0)
		span := texts{strings.Join(before[head:len(before)-tail], ""), strings.Join(after[head:len(after)-tail], "")}
		if strings.Count(t.before, span.before) == 1 {
			return span
		}
	}
}
