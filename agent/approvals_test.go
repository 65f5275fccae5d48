package agent

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/agentls/agentls/agent/internal/policy"
	"github.com/agentls/agentls/agent/internal/question"
)

func TestTheAnswersOnTestsAreListedAndRevoked(t *testing.T) {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	a, err := New(Options{Root: t.TempDir(), Settings: map[string]any{"allow": []string{"go"}}})
	if err != nil {
		t.Fatal(err)
	}
	defer a.Close()
	root := a.project.Root
	if err := policy.LearnedIn(root).Add("go test"); err != nil {
		t.Fatal(err)
	}
	for file, answer := range map[string]string{question.TestsFile(root): "deny\n", question.UnconfinedTestsFile(root, "make"): "allow\n"} {
		if err := os.WriteFile(file, []byte(answer), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	listed, _ := a.Approvals()
	if len(listed) != 3 || !strings.Contains(listed[1].String(), "declined") || !listed[2].Allowed || !listed[2].Unconfined {
		t.Errorf("listed %q", listed)
	}
	news, err := a.Revoke("tests")
	if listed, _ = a.Approvals(); news != "Revoked: tests." || len(listed) != 1 {
		t.Errorf("%q, %v, and then %q", news, err, listed)
	}
	if got := fmt.Sprint(a.Revoke("go  test")); !strings.Contains(got, "The setting allow still covers: go test.") {
		t.Error(got)
	}
}
