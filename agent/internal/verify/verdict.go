package verify

import (
	"slices"
	"sync"

	"github.com/agentls/agentls/agent/internal/evidence"
	"github.com/agentls/agentls/agent/internal/policy"
	"github.com/agentls/agentls/internal/workspace"
)

// Verdict is what is known of a proposal as it stands.
type Verdict string

// The verdicts.
const (
	Untested Verdict = "untested"
	Passed   Verdict = "passed"
	NoWorse  Verdict = "no_worse"
	Failed   Verdict = "failed"
	Stale    Verdict = "stale"
)

// Assessment is the evidence on a proposal, seen from the present.
type Assessment struct {
	Results []Result // one for each command that ran

	report      *evidence.Report // may be nil
	reportStale bool
}

// Result is a command that ran.
type Result struct {
	evidence.Check
	Stale bool // a file has changed since
}

// Assess finds out which evidence is stale. Changes by other programs take a walk of the tree to find,
// so while a task runs they are looked for only where the verdict depends on them.
func Assess(checks []evidence.Check, report *evidence.Report, stage *workspace.Stage, survey *workspace.Survey, running bool) Assessment {
	states := make([]workspace.State, len(checks), len(checks)+1)
	for i, check := range checks {
		states[i] = check.State
	}
	if report != nil {
		states = append(states, report.State)
	}
	differs := stage.Differs(states...)
	onDisk := sync.OnceValue(func() []workspace.Surveyed { return survey.Files(stage.Root) })

	a := Assessment{Results: make([]Result, len(checks)), report: report}
	a.reportStale = report != nil && (differs[len(checks)] || report.State.DiskDiffers(onDisk()))
	laterIsStale := false
	for i, check := range slices.Backward(checks) {
		counts := check.Role != "" // It is judged on its own, since the text that it ran on may have returned.
		stale := laterIsStale && !counts || differs[i] || (counts || !running) && check.State.DiskDiffers(onDisk())
		laterIsStale = laterIsStale || stale
		a.Results[i] = Result{check, stale}
	}
	return a
}

// LastCheck gives the last run of the setting check on the present text, or else its last run of all.
func LastCheck(results []Result) (last Result, found bool) {
	for _, result := range results {
		if result.Role == evidence.RoleCheck && (!found || last.Stale || !result.Stale) {
			last, found = result, true
		}
	}
	return last, found
}

// Problems gives those of the present text.
func (a Assessment) Problems() []evidence.Problem {
	if a.report == nil || a.reportStale {
		return nil
	}
	return a.report.Problems
}

// Verdict gives what the evidence adds up to.
func (a Assessment) Verdict() Verdict {
	byCheck, byReport := a.judgeCheck(), judgeReport(a.report)
	switch {
	case byCheck == Failed:
		return Failed
	case a.reportStale && byReport != Untested && (byCheck != Passed || len(a.report.Problems) > 0):
		return Stale // A check that passes does not show that the problems are gone.
	case a.reportStale, byReport == Untested:
		return byCheck
	}
	return byReport
}

func (a Assessment) judgeCheck() Verdict {
	result, found := LastCheck(a.Results)
	switch {
	case !found, result.Exit == 0 && policy.PipeHidesStatus(result.Command):
		return Untested
	case result.Stale:
		return Stale
	case result.Exit != 0, result.TimedOut:
		return Failed
	}
	return Passed
}

// judgeReport gives the verdict on the text that a report is about. Of several suites, the worst decides.
func judgeReport(report *evidence.Report) Verdict {
	has := func(outcome evidence.Outcome) bool {
		return slices.ContainsFunc(report.Suites, func(run evidence.SuiteRun) bool { return run.Outcome == outcome })
	}
	switch {
	case report == nil:
		return Untested
	case len(report.Problems) > 0, has(evidence.Failed):
		return Failed
	case len(report.Suites) == 0, has(evidence.Inconclusive):
		return Untested
	case has(evidence.NoWorse):
		return NoWorse
	}
	return Passed
}
