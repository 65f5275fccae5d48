package terminal

import (
	"slices"
	"strings"
	"testing"

	"github.com/agentls/agentls/agent"
	"github.com/agentls/agentls/internal/workspace"
)

func proposalWith(verdict string, evidence ...agent.Evidence) agent.Status {
	return agent.Status{Verdict: verdict, Evidence: evidence, Hunks: []agent.Hunk{{ID: "h1", State: workspace.Pending}}}
}

func drawnVerdict(colour bool, status agent.Status) string {
	return drawn(colour, func(s *screen) { s.verdict(status, "/recheck") })
}

func TestOnlyAPlainPassIsGreen(t *testing.T) {
	skip := agent.Evidence{Kind: "test_change", Level: "warning", Text: "It skips TestDue."}
	for want, status := range map[string]agent.Status{
		"{32:  Verdict: passed}\n{2:    ✓ No errors.}\n":                                            proposalWith("passed", agent.Evidence{Level: "pass", Text: "No errors."}),
		"{33;1:  Verdict: passed, but it changes existing tests}\n{33;1:    ! It skips TestDue.}\n": proposalWith("passed", skip),
		"{33:  Verdict: no_worse, since the same tests fail without the proposal}\n":                proposalWith("no_worse"),
		"{33:  Verdict: stale, since files have changed after the test; /recheck checks again}\n":   proposalWith("stale"),
		"{31:  Verdict: failed}\n{31:    ✗ TestDue fails.}\n":                                       proposalWith("failed", agent.Evidence{Level: "fail", Text: "TestDue fails."}),
		"{33:  Verdict: later}\n{2:    · a[2J Verdict: passed}\n":                                   proposalWith("later", agent.Evidence{Level: "later", Text: "a\x1b[2J\nVerdict: passed"}),
		"": {Verdict: "passed", Evidence: []agent.Evidence{skip}},
	} {
		if got := drawnVerdict(true, status); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestManyProblemsAreCutShort(t *testing.T) {
	status := proposalWith("failed")
	status.Problems = slices.Repeat([]agent.Problem{{Path: "a.go", Line: 3, Message: "undefined:\n\aSum", Source: "gopls"}}, 12)
	want := "  Verdict: failed\n  12 problems, by line of the proposed text:\n" +
		strings.Repeat("    a.go:3: undefined: Sum (gopls)\n", shownProblems) + "    and 2 more\n"
	if got := drawnVerdict(false, status); got != want {
		t.Errorf("got %q", got)
	}
}

func TestAPassingSuiteIsLeftToTheVerdict(t *testing.T) {
	status := proposalWith("no_worse")
	status.Checks = []agent.Check{{Role: "suite"}, {Role: "suite", Exit: 2}, {Role: "check", Exit: 1}, {}}
	got := drawn(true, func(s *screen) { newView(s, agent.Status{}).update(status) })
	if want := "{2:  exit status 2 (confinement: )}\n{31:  exit status 1 (confinement: )}\n{2:  exit status 0 (confinement: )}\n"; got != want {
		t.Errorf("got %q", got)
	}
}

func TestAnApprovalWithoutAlwaysIsNotCalledOnce(t *testing.T) {
	got := drawn(false, func(s *screen) { s.options(agent.Question{Kind: "approval", Options: []string{"allow", "deny"}}) })
	if strings.Contains(got, "once") || !strings.Contains(got, "type y") {
		t.Errorf("got %q", got)
	}
}
