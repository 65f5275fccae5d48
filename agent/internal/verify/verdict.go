// Package verify runs the check on a proposal, and says what the commands that ran prove about it.
package verify

import (
	"sync"

	"github.com/agentls/agentls/agent/internal/evidence"
	"github.com/agentls/agentls/agent/internal/policy"
	"github.com/agentls/agentls/internal/workspace"
)

// Verdict is what is known of a proposal as it stands. Only a command with a role counts towards one.
type Verdict string

// The verdicts.
const (
	Untested Verdict = "untested"
	Passed   Verdict = "passed"
	Failed   Verdict = "failed"
	Stale    Verdict = "stale"
)

// Result is a command that ran, seen from the present.
type Result struct {
	Command string
	Role    evidence.Role
	Exit    int
	Stale   bool // a file has changed since
}

// Results finds out which checks are stale. Changes by other programs take a walk of the tree to find,
// so while a task runs they are looked for only where the verdict depends on them.
func Results(checks []evidence.Check, stage *workspace.Stage, survey *workspace.Survey, running bool) []Result {
	states := make([]workspace.State, len(checks))
	for i, check := range checks {
		states[i] = check.State
	}
	differs := stage.Differs(states...)
	onDisk := sync.OnceValue(func() []workspace.Surveyed { return survey.Files(stage.Root) })

	results := make([]Result, len(checks))
	laterIsStale := false
	for i := len(checks) - 1; i >= 0; i-- {
		check := checks[i]
		counts := check.Role != "" // It is judged on its own, since a try that was taken back may have returned.
		stale := laterIsStale && !counts || differs[i] || (counts || !running) && check.State.DiskDiffers(onDisk())
		laterIsStale = laterIsStale || stale
		results[i] = Result{check.Command, check.Role, check.Exit, stale}
	}
	return results
}

// Decisive gives the last command with a role that ran on the present text, or else the last that ran at all.
func Decisive(results []Result) (last Result, found bool) {
	for _, result := range results {
		if result.Role != "" && (!found || last.Stale || !result.Stale) {
			last, found = result, true
		}
	}
	return last, found
}

// Judge gives the verdict that some results add up to.
func Judge(results []Result) Verdict {
	result, found := Decisive(results)
	switch {
	case !found, result.Exit == 0 && policy.PipeHidesStatus(result.Command):
		return Untested
	case result.Stale:
		return Stale
	case result.Exit != 0:
		return Failed
	}
	return Passed
}
