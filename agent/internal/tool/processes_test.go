//go:build unix

package tool

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/agentls/agentls/agent/internal/evidence"
	"github.com/agentls/agentls/agent/internal/mirror"
	"github.com/agentls/agentls/agent/internal/sandbox"
	"github.com/agentls/agentls/internal/event"
	"github.com/agentls/agentls/internal/secret"
)

// A bench has the tools of a large model, and keeps what was asked and recorded.
type bench struct {
	*Commands
	t      *testing.T
	asked  []string
	checks []evidence.Check
}

func newBench(t *testing.T, files map[string]string) *bench {
	b := &bench{Commands: newCommands(newFiles(t, files)), t: t}
	b.Processes, b.Timeout = &Processes{Stage: b.Files.Stage}, 5*time.Minute
	b.Ran = func(check evidence.Check) { b.checks = append(b.checks, check) }
	b.Permissions.Approve = func(_ context.Context, question string, _ ...string) (string, error) {
		b.asked = append(b.asked, question)
		return "allow", nil
	}
	t.Cleanup(func() {
		b.Processes.Close()
		_ = mirror.Clean()
	})
	return b
}

// wants calls a tool, and matches all of its result.
func (b *bench) wants(name string, arguments args, pattern string) {
	b.t.Helper()
	tools := []Tool{RunCommand(b.Commands), CommandOutput(b.Commands), b.ShowEdits(EditFile(b.Files))}
	got := callOneOf(b.t, tools, name, arguments)
	if !regexp.MustCompile(`(?s)^` + pattern + `$`).MatchString(got) {
		b.t.Errorf("%s %v:\n got %.600q\nwant %q", name, arguments, got, pattern)
	}
}

// launch starts a process without the wait for its first words.
func (b *bench) launch(line string) {
	ctx, cancel := context.WithCancel(b.t.Context())
	commands := *b.Commands
	commands.Events = func(event.Event) { cancel() }
	_, err := commands.start(ctx, line, false)
	if err != nil && !errors.Is(err, context.Canceled) {
		b.t.Fatal(err)
	}
}

func TestAFolderIsPartOfTheLine(t *testing.T) {
	b := newBench(t, map[string]string{"web/a": "web\n", "-it's/a": "odd\n", "a": "root\n"})
	b.Check, b.Permissions.Allow = "cat a", []string{"cat"}
	b.wants("run_command", args{"command": "cat a", "cwd": "web/"}, `\[exit status 0\]\nweb`)
	if len(b.asked) != 1 || !strings.Contains(b.asked[0], "`cd web && cat a`") || b.checks[0].Command != "cd web && cat a" || b.checks[0].Role != "" {
		t.Errorf("asked %q, recorded %+v", b.asked, b.checks)
	}
	b.wants("run_command", args{"command": "true & wait; cat a", "cwd": "-it's"}, `.*\nodd`)
	b.wants("run_command", args{"command": "false || cat a", "cwd": "missing"}, `\[exit status [12]\]\n[^\n]*missing[^\n]*`)
	b.wants("run_command", args{"command": "cat a", "cwd": "a"}, `error: cwd a is a file.*`)
	b.wants("run_command", args{"command": "cat a", "cwd": ".."}, `error: .*`)
	b.wants("run_command", args{"command": "cat a", "cwd": b.Files.Stage.Root}, `.*\nroot`)
	if last := b.checks[len(b.checks)-1]; last.Role != evidence.RoleCheck {
		t.Errorf("in the root: %+v", last)
	}
}

func TestAModelSetsTheTimeout(t *testing.T) {
	b := newBench(t, nil)
	b.Check = "sleep 600"
	b.wants("run_command", args{"command": "sleep 600", "timeout": 0.05}, `error: the command was stopped after 50ms; give it a longer timeout.*`)
	b.wants("run_command", args{"command": "true", "timeout": 120_000}, `error: timeout is in seconds, and at most 3600.*`)
	b.Timeout = time.Nanosecond
	b.wants("run_command", args{"command": "true", "timeout": 600}, `\[exit status 0\]`)
	if b.checks[0].Role != "" {
		t.Error("a run that the model cut short counts as the check")
	}
}

func TestAskingForTheNetwork(t *testing.T) {
	if !sandbox.Choose().Kind.Confines() {
		t.Skip("the network is always on")
	}
	b := newBench(t, nil)
	b.wants("run_command", args{"command": "true", "network": true}, `\[exit status 0\]\nThe user did not grant the network.*`)
	failed := mirror.Result{Exit: 6, Output: "curl: (6) Could not resolve host: example.com"}
	if off, on := b.caveats("curl", failed, nil, true), b.caveats("curl", failed, nil, false); !slices.Equal(off, []string{askForNetwork}) || len(on) > 0 {
		t.Errorf("off: %q; on: %q", off, on)
	}
	b.Offline, b.asked = true, nil
	b.wants("run_command", args{"command": "true", "network": true}, `error: the user's setting offline.*`)
	if len(b.asked) > 0 {
		t.Errorf("asked %q", b.asked)
	}
}

func TestALongOutputCanBeSearchedAndPaged(t *testing.T) {
	b := newBench(t, nil)
	b.Files.Secrets.Masker = &secret.Masker{}
	b.Files.Secrets.LearnKeys("made-up-key-1")
	line := "seq 4999; echo key=made-up''-key-1; printf '%09000d needle\\n' 0; seq 5002 9000"
	if got, _, _ := b.Run(t.Context(), line, false); !strings.Contains(got, "pipe the command") {
		t.Errorf("without the tool: %q", got[len(got)-100:])
	}
	b.wants("run_command", args{"command": line}, `.*are left out.*9000\n\[To see what is left out, call command_output with id 1 .*`)
	b.wants("command_output", args{"id": 1, "pattern": "^4998$|key", "context": 1}, `4997-4997\n4998:4998\n4999-4999\n5000:key=\[masked secret \w+\]\n5001-0{600}…\n`)
	b.wants("command_output", args{"id": 1, "pattern": "made-up"}, `No line matches.*`)
	b.wants("command_output", args{"id": 1, "pattern": "needle"}, `5001:…0{593} needle\n`)
	b.wants("command_output", args{"id": 1, "start_line": 7000, "end_line": 7001}, "7000\n7001\n")
	b.wants("command_output", args{"id": 1, "start_line": 7000, "page": 2}, `\[page 2 of 3; go on with page 3\]\n7800\n.*`)
	b.wants("command_output", args{"id": 1, "start_line": 9001}, `error: the output has lines 1-9000.*`)
	b.wants("command_output", args{"id": 1, "pattern": "("}, `error: pattern is not a regular expression.*`)
	b.Processes.Close()
	b.wants("command_output", args{"id": 1}, `error: nothing has the id "1".*`)
}

func TestAWatcherIsReadWaitedForAndStopped(t *testing.T) {
	b := newBench(t, map[string]string{"a": "heron\n"})
	b.launch("echo ready; until grep walrus a; do sleep 0.01; done; sleep 600")
	b.wants("command_output", args{"id": "1", "until": "ready", "wait": 120}, `\[process 1: running for \w+\]\nready`)
	b.wants("edit_file", args{"path": "a", "old": "heron", "new": "walrus"}, `Changed.*`)
	j, _ := b.Processes.find("1")
	err := j.await(t.Context(), 0, wait{most: 2 * time.Minute, until: regexp.MustCompile("walrus")}) // The edit alone must reach it.
	if err != nil {
		t.Fatal(err)
	}
	b.wants("command_output", args{"id": "1", "stop": true}, `\[process 1: stopped\]\nwalrus`)
	if len(b.checks) > 0 || len(b.Processes.Running()) > 0 {
		t.Errorf("recorded %v; still running: %v", b.checks, b.Processes.Running())
	}
}

func TestAProcessThatEndsAtOnceIsNotTheCheck(t *testing.T) {
	b := newBench(t, nil)
	b.Check = "echo no; exit 3"
	b.Permissions.Allow = []string{b.Check}
	b.wants("run_command", args{"command": b.Check, "background": true}, `\[process 1: exit status 3\]\nno`)
	if len(b.asked) != 1 || !strings.Contains(b.asked[0], "in the background") || len(b.checks) != 1 || b.checks[0].Role != "" || b.checks[0].Exit != 3 {
		t.Errorf("asked %q, recorded %+v", b.asked, b.checks)
	}
}

func TestTheLimitsOfTheBackground(t *testing.T) {
	b := newBench(t, nil)
	b.wants("run_command", args{"command": "sleep 600 &"}, `\[exit status 0\]\nThe processes that it left running were ended.*"background": true.`)
	for range maxProcesses {
		b.launch("sleep 600")
	}
	b.wants("run_command", args{"command": "true", "background": true}, `error: 5 processes already run.*`)
	if b.Processes.Stop("9") == nil || b.Processes.Stop("2") != nil {
		t.Error("Stop does not tell known ids from others")
	}
	b.wants("run_command", args{"command": "true"}, `\[exit status 0\]\n\[process 2: stopped by the user\]`)
	b.wants("run_command", args{"command": "true"}, `\[exit status 0\]`)
	b.Files.Stage = b.Files.Stage.Fork()
	b.wants("run_command", args{"command": "true", "background": true}, `error: you cannot start background processes.*`)
}
