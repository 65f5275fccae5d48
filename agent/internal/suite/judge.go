package suite

import (
	"context"
	"maps"
	"slices"

	"github.com/agentls/agentls/agent/internal/evidence"
)

// Runner runs a suite on one version of the project.
type Runner func(context.Context) (Run, error)

// Judge runs a suite with the proposal. Only if something fails, or if the proposal changes how the tests are run,
// does it run it without. After a new failure it runs it with the proposal again, to tell flaky tests apart.
// The error is only ever that of ctx.
func (s Suite) Judge(ctx context.Context, with, without Runner) (evidence.SuiteRun, error) {
	t := trial{Suite: s, now: attempt(ctx, with)}
	if ctx.Err() == nil && t.now.stopped == "" && (t.now.fails() || s.changesSetup() && !t.now.ranNothing()) {
		t.before = attempt(ctx, without)
	}
	if ctx.Err() == nil && t.mayBeFlaky() {
		t.takeRerun(attempt(ctx, with))
	}
	if ctx.Err() != nil {
		return evidence.SuiteRun{Command: s.Command, Outcome: evidence.Inconclusive}, ctx.Err()
	}
	return t.report(), nil
}

func (s Suite) changesSetup() bool { return s.rewritten || len(s.setup) > 0 }

// A try is a run, which may have been cut short.
type try struct {
	Run
	stopped string // why, as a phrase
}

func attempt(ctx context.Context, run Runner) try {
	r, err := run(ctx)
	switch {
	case err != nil:
		return try{r, "the tests could not run: " + err.Error()}
	case r.TimedOut:
		return try{r, "the tests took longer than command_timeout"}
	case r.Flooded:
		return try{r, "the tests printed too much, and were ended"}
	}
	return try{Run: r}
}

// A trial is the runs of one suite. before is empty if it was not needed.
type trial struct {
	Suite
	now, before try
	flaky       []string
}

// newFailures are the failures that the proposal is blamed for.
func (t trial) newFailures() []string {
	if t.now.stopped != "" || t.nothingCanRun() {
		return nil
	}
	return t.now.names(func(now test) bool {
		was := t.before.tests[now.name].status
		if t.before.stopped != "" { // Only what it got to is known.
			return now.status.fails() && (was == passed || was == group && now.status == broken)
		}
		return now.status.fails() && !was.fails()
	})
}

// nothingCanRun reports whether the suite is out of order whatever the proposal does.
func (t trial) nothingCanRun() bool {
	return t.now.ranNothing() && t.before.ranNothing() && t.before.fails()
}

// newlyExits reports whether the proposal is blamed for a failure that names no test: the command passed before,
// or got as far as the tests and now does not.
func (t trial) newlyExits() bool {
	if !t.now.unexplained || t.now.stopped != "" || t.before.stopped != "" || t.before.unexplained {
		return false
	}
	return t.before.Exit == 0 || !t.before.fails() || t.now.count(status.ran) == 0 && t.before.count(status.ran) > 0
}

func (t trial) mayBeFlaky() bool {
	failures := t.newFailures()
	if len(failures) == 0 {
		return t.newlyExits() && !t.now.ranNothing()
	}
	return slices.ContainsFunc(failures, func(name string) bool { return t.now.tests[name].status == failed })
}

// takeRerun clears the new failures that pass in a second run, and adds the tests that a crash hid from the first.
func (t *trial) takeRerun(again try) {
	if again.stopped != "" {
		return
	}
	tests := map[string]test{}
	maps.Copy(tests, again.tests)
	maps.Copy(tests, t.now.tests)
	for _, name := range t.newFailures() {
		if second := again.tests[name]; second.status == passed || second.status == group || !again.fails() && !again.named {
			t.flaky, tests[name] = append(t.flaky, name), second
		}
	}
	if t.now.unexplained && !again.unexplained {
		t.now.unexplained = false
		if len(t.flaky) == 0 {
			t.flaky = []string{t.Command}
		}
	}
	t.now.tests, t.now.named = tests, t.now.named || again.named
	t.now.unexplained = t.now.unexplained || again.unexplained && len(t.flaky) > 0
}

// missing are the tests that passed before and do not run now. Where the proposal changes which tests run,
// so are those that failed, since to leave them out is the cheap way to pass.
func (t trial) missing() []string {
	return t.before.names(func(was test) bool {
		now := t.now.tests[was.name].status
		return (was.status == passed || was.status == failed && t.changesSetup()) && (now == absent || now == skipped)
	})
}
