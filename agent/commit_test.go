//go:build unix

package agent

import (
	"os/exec"
	"testing"

	"github.com/agentls/agentls/internal/e2e"
)

func TestTheProposedCommitIsThatOfTheChosenAttempt(t *testing.T) {
	attempt := func(word string) string {
		return `call write_file {"path": "new", "content": "` + word + `\n"} && run_command {"command": "git add new"} && run_command {"command": "git commit -m ` + word + `"}` + "\n"
	}
	m := e2e.NewModel(attempt("wrong") + "say a\nsay b\n" + attempt("right"))
	a := scriptedAgent(t, m, nil, map[string]any{"attempts": 2, "check": "grep -q right new", "allow": []string{"git add", "git commit"}})
	if out, err := exec.Command("git", "init", "-q", a.project.Root).CombinedOutput(); err != nil {
		t.Fatal(err, string(out))
	}
	s := a.NewSession()
	status := finished(t, s, Request{Prompt: "Write it"})
	fork, err := s.Fork("")
	if err != nil || status.Commit == nil || status.Commit.Message != "right" || fork.Status().Commit == nil {
		t.Fatalf("got %+v, %v", status, err)
	}
	if err := s.Reject(); err != nil || s.Status().Commit != nil {
		t.Errorf("the commit outlasts its hunks: %v", err)
	}
}
