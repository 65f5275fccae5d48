package verify

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/agentls/agentls/agent/internal/evidence"
	"github.com/agentls/agentls/agent/internal/suite"
	"github.com/agentls/agentls/agent/internal/tool"
)

// test runs the project's own suites once in a round, unless the setting check stands in for them.
// It words their new failures for the model.
func (v *Verifier) test(ctx context.Context) (faults string, err error) {
	r := v.round
	if r == nil || r.tested || v.Commands.Check != "" {
		return "", nil
	}
	r.tested = true
	suites, why := suite.Find(v.stage().Root, r.comparison)
	var commands []string
	for _, s := range suites {
		commands = append(commands, s.Command)
	}
	if len(suites) > 0 {
		why = v.Permit(ctx, commands)
	}
	if r.report.NoTests = why; why != "" {
		suites = nil
	}

	// The runs are published together, since one that has passed must not stand for all.
	defer v.publish()
	var runs []evidence.SuiteRun
	for _, s := range suites {
		run, err := v.judge(ctx, s)
		if err != nil {
			break
		}
		runs = append(runs, run)
		if run.Outcome == evidence.Failed {
			faults += fmt.Sprintf("`%s` fails with your changes. Mend the cause.\n%s\n", s.Command, cmp.Or(run.Detail, run.Reason))
		}
	}
	if ctx.Err() != nil {
		r.report.NoTests = "the task was cancelled"
		return "", ctx.Err()
	}
	r.report.Suites = runs
	return tool.Clip(strings.TrimSpace(faults), v.Commands.Files.Budget.Result), nil
}

// judge runs one suite. What it writes stays out of the proposal.
func (v *Verifier) judge(ctx context.Context, s suite.Suite) (evidence.SuiteRun, error) {
	r, events, runs := v.round, v.Commands.Events, 0
	v.clearBackground()
	with := func(ctx context.Context) (suite.Run, error) {
		command := v.Commands.On(r.comparison.After.Raw)
		if runs++; runs == 1 {
			events.Notice("Checking with %s", s.Command)
		} else {
			events.Notice("Running it again, to see whether the new failures are flaky.")
			command.Output = nil
		}
		run, err := s.Run(ctx, command)
		if err == nil {
			v.Log.Add(evidence.Check{
				Command: s.Command, Role: evidence.RoleSuite, Exit: run.Exit, Seconds: evidence.Seconds(run.Duration),
				Sandbox: run.Sandbox, Withheld: tool.Withheld(run.Result), State: r.report.State,
			})
		}
		return run, err
	}
	without := func(ctx context.Context) (suite.Run, error) { return v.baseline(ctx, r, s.Command, s.Run) }
	return s.Judge(ctx, with, without)
}
