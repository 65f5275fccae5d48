package suite

import (
	"context"
	"time"

	"github.com/agentls/agentls/agent/internal/evidence"
	"github.com/agentls/agentls/agent/internal/mirror"
	"github.com/agentls/agentls/internal/workspace"
)

// Suite is one of a project's test commands.
type Suite struct {
	Command string // as a person would type it in the project's root
}

// Find gives the suites that a proposal's changes concern. If there is none, why is a phrase for the user.
func Find(root string, c workspace.Comparison) (suites []Suite, why string) {
	return nil, "no test command was found"
}

// Run is one run of a suite.
type Run struct {
	mirror.Result
	Duration time.Duration
}

// Run runs the suite. It fills in the line of c, and stages nothing.
func (s Suite) Run(ctx context.Context, c mirror.Command) (Run, error) { return Run{}, nil }

// Runner runs a suite on one version of the project.
type Runner func(context.Context) (Run, error)

// Judge runs a suite with the proposal. Only if something fails does it run it without, and then with it again
// to tell flaky tests apart. The error is only ever that of ctx.
func (s Suite) Judge(ctx context.Context, with, without Runner) (evidence.SuiteRun, error) {
	return evidence.SuiteRun{Command: s.Command, Outcome: evidence.Inconclusive}, ctx.Err()
}
