package chatfile

import (
	"slices"
	"strings"
	"testing"

	"github.com/agentls/agentls/agent"
	"github.com/agentls/agentls/internal/workspace"
)

// verified is a proposal that passes by skipping a test.
func verified() agent.Status {
	return agent.Status{
		State: agent.Done, Verdict: agent.VerdictPassed, Diff: "diff --git a/a b/a\n@@ -1 +1 @@ h1\n",
		Hunks:  []agent.Hunk{{ID: "h1", Path: "a", State: workspace.Pending}},
		Checks: []agent.Check{{Command: "make test", Role: "suite"}, {Command: "ls", Sandbox: "none"}},
		Evidence: []agent.Evidence{
			{Kind: "suite", Level: "pass", Text: "The tests pass."},
			{Kind: "test_change", Level: "warning", Text: "It skips\n# ![x](y)."},
		},
	}
}

func TestATaskEndsWithItsEvidenceOnce(t *testing.T) {
	written := emptyTranscript()
	for range 2 {
		written.addStatus(agent.Status{State: agent.Running, Verdict: agent.VerdictPassed, Checks: verified().Checks}, nil)
		written.addStatus(verified(), nil)
	}
	const done = "\n\n**Done**. Hunks: 1 pending. Verdict: passed, but it changes existing tests. Pick the code action Review."
	want := "# agentls s\n\n- `ls` exited with 0 (confinement: none)" + done + "\n\n    ✓ The tests pass.\n    ! WARNING: It skips # ![x](y)." + done
	if got := written.page.String(); got != want {
		t.Errorf("got %q", got)
	}
}

func TestADiffFileFollowsItsVerdict(t *testing.T) {
	const head = "# Verdict: passed, but it changes existing tests.\n#   ✓ The tests pass.\n#   ! WARNING: It skips # ![x](y).\n# `ls` exited"
	fresh := diffFile(verified())
	if !strings.HasPrefix(fresh, head) {
		t.Fatalf("got %q", fresh)
	}
	mark := func(text string, status agent.Status) string {
		var now proposal
		now.update(status, nil)
		return markDecisions(text, now)
	}
	typed := verified()
	typed.Verdict, typed.Evidence = agent.VerdictStale, typed.Evidence[1:]
	stale := mark(fresh, typed)
	if !strings.HasPrefix(stale, "# Verdict: stale, since files have changed after the test.\n#   (outdated) ✓ The tests pass.\n#   ! WARNING") {
		t.Errorf("after typing: %q", stale)
	}
	rechecked := verified()
	rechecked.Evidence[0].Text = "The tests pass again."
	if got := mark(stale, rechecked); got != diffFile(rechecked) {
		t.Errorf("after a recheck: %q", got)
	}
	for _, verdict := range []string{agent.VerdictPassed, agent.VerdictNoWorse} {
		grown := verified()
		grown.Verdict, grown.Hunks = verdict, append(grown.Hunks, agent.Hunk{ID: "h2", State: workspace.Pending})
		if got := mark(stale, grown); !strings.HasPrefix(got, "# Verdict: stale") {
			t.Errorf("with a hunk that the file lacks: %q", got)
		}
	}
}

func TestManyProblemsAreCutShort(t *testing.T) {
	problem := agent.Problem{Path: "a.go", Line: 3, Message: "undefined:\nSum", Source: "gopls"}
	got := evidenceLines(agent.Status{Problems: slices.Repeat([]agent.Problem{problem}, shownProblems+2)})
	want := append(slices.Repeat([]string{"✗ a.go, proposed line 3: undefined: Sum (gopls)"}, shownProblems), "✗ and 2 more")
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
