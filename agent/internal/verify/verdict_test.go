package verify

import (
	"strings"
	"testing"

	"github.com/agentls/agentls/agent/internal/evidence"
)

func TestTheVerdictIsNoBetterThanItsEvidence(t *testing.T) {
	check := func(exit int, stale bool) []Result {
		return []Result{{evidence.Check{Command: "make check", Role: evidence.RoleCheck, Exit: exit}, stale}}
	}
	report := func(problems int, outcomes ...evidence.Outcome) *evidence.Report {
		r := &evidence.Report{Problems: make([]evidence.Problem, problems)}
		for _, outcome := range outcomes {
			r.Suites = append(r.Suites, evidence.SuiteRun{Outcome: outcome})
		}
		return r
	}
	for name, tc := range map[string]struct {
		Assessment
		want Verdict
	}{
		"nothing ran":                   {Assessment{}, Untested},
		"only the servers ran":          {Assessment{nil, report(0), false}, Untested},
		"and then the user typed":       {Assessment{nil, report(0), true}, Untested},
		"problems without tests":        {Assessment{nil, report(1), false}, Failed},
		"problems of an earlier text":   {Assessment{nil, report(1), true}, Stale},
		"problems beside a pass":        {Assessment{nil, report(1, evidence.Passed), false}, Failed},
		"one suite of two is no worse":  {Assessment{nil, report(0, evidence.Passed, evidence.NoWorse), false}, NoWorse},
		"one suite of two timed out":    {Assessment{nil, report(0, evidence.Passed, evidence.Inconclusive), false}, Untested},
		"and the other failed":          {Assessment{nil, report(0, evidence.Failed, evidence.Inconclusive), false}, Failed},
		"a pass on an earlier text":     {Assessment{nil, report(0, evidence.Passed), true}, Stale},
		"the check passes":              {Assessment{check(0, false), report(0), false}, Passed},
		"but there are problems":        {Assessment{check(0, false), report(1), false}, Failed},
		"or there were a moment before": {Assessment{check(0, false), report(1), true}, Stale},
		"the check fails":               {Assessment{check(1, false), report(0, evidence.Passed), false}, Failed},
		"a check from earlier settings": {Assessment{check(1, true), report(0, evidence.Passed), false}, Passed},
	} {
		if got := tc.Verdict(); got != tc.want {
			t.Errorf("%s: got %s, want %s", name, got, tc.want)
		}
	}
}

func TestACountAtTheLimitIsNotExact(t *testing.T) {
	problems := make([]evidence.Problem, evidence.MaxProblems)
	for _, text := range []string{serverFact(evidence.ServerRun{}, problems).Text, listProblems("", problems)} {
		if !strings.Contains(text, "at least") {
			t.Errorf("got %q", text)
		}
	}
}

func TestAnAttemptMustFaceWhatTheFirstFailed(t *testing.T) {
	first := evidence.Report{Problems: []evidence.Problem{{Source: "gopls"}}}
	checked, silent := evidence.ServerRun{Name: "gopls"}, evidence.ServerRun{Name: "gopls", Unchecked: "it crashed"}
	if !evades(evidence.Report{Servers: []evidence.ServerRun{silent}}, first) {
		t.Error("a dead server counts as clean")
	}
	if evades(evidence.Report{Servers: []evidence.ServerRun{checked, silent}}, first) {
		t.Error("one skipped file counts as no answer")
	}
}
