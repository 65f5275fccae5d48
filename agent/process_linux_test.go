package agent

import (
	"strings"
	"sync/atomic"
	"testing"

	"github.com/agentls/agentls/agent/internal/sandbox/sandboxtest"
	"github.com/agentls/agentls/internal/e2e"
)

func inBackground(sleep sandboxtest.Sleeper) string {
	return `run_command {"background": true, "command": "echo up; ` + string(sleep) + `"}`
}

func TestAProcessIsShownUntilTheSessionRests(t *testing.T) {
	sleep := sandboxtest.NewSleeper()
	m := e2e.NewModel("call " + inBackground(sleep))
	a := scriptedAgent(t, m, nil, map[string]any{"allow": []string{"sleep", "echo"}})
	var shown atomic.Bool
	a.options.OnEvent = func(e Event) {
		if e.Status != nil && len(e.Status.Processes) == 1 && e.Status.Processes[0] == (Process{ID: "1", Command: "echo up; " + string(sleep)}) {
			shown.Store(true)
		}
	}
	status := finished(t, a.NewSession(), Request{Prompt: "Serve."})
	if !shown.Load() || len(status.Processes) > 0 || sleep.Count() > 0 || !strings.Contains(lastSent(m), "[process 1: running") {
		t.Errorf("shown: %v; at rest: %v and %d processes; sent %s", shown.Load(), status.Processes, sleep.Count(), lastSent(m))
	}
}

func TestAProcessEndsBeforeTheCheckOnStopAndOnCancel(t *testing.T) {
	first, second, third := sandboxtest.NewSleeper(), sandboxtest.NewSleeper(), sandboxtest.NewSleeper()
	m := e2e.NewModel(`call write_file {"path": "a", "content": "new"} && ` + inBackground(first) + "\nsay Done.\n" +
		"call " + inBackground(second) + "\ncall " + inBackground(third) + "\nhold")
	s := scriptedAgent(t, m, nil, map[string]any{"allow": []string{"sleep", "echo"}, "check": "false"}).NewSession()
	err := s.Ask(Request{Prompt: "Serve.", Mode: "code"})
	if err != nil {
		t.Fatal(err)
	}
	second.Await(t, 1)
	if first.Count() > 0 || !strings.Contains(lastSent(m), "[process 1: stopped so that your changes could be verified") {
		t.Errorf("after the check, %d processes are left; sent %s", first.Count(), lastSent(m))
	}
	for second.Count() > 0 { // It is listed a moment after it has started.
		_ = s.Stop("2")
	}
	third.Await(t, 1)
	s.Cancel()
	if third.Count() > 0 || len(s.Status().Processes) > 0 || !strings.Contains(lastSent(m), "[process 2: stopped by the user]") {
		t.Errorf("after the cancel, %d processes are left; sent %s", third.Count(), lastSent(m))
	}
}
