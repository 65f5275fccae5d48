package suite

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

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
		return t.newlyExits()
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

// brokenChanges are the packages and files that do not build, and that the proposal changes or that test what it changes.
func (t trial) brokenChanges() []string {
	return t.now.names(func(unit test) bool {
		if unit.status != broken {
			return false
		}
		return slices.Contains(t.packages, unit.name) || slices.ContainsFunc(t.changed, func(name string) bool {
			return len(t.packages) == 0 && (strings.Contains(unit.detail, name) || subject(unit.name) == subject(name))
		})
	})
}

// subject is what a file is about: "tax" for src/tax.py, tests/test_tax.py and tax.test.js.
func subject(name string) string {
	stem, _, _ := strings.Cut(path.Base(name), ".")
	return strings.TrimSuffix(strings.TrimPrefix(stem, "test_"), "_test")
}

func (t trial) report() evidence.SuiteRun {
	r := evidence.SuiteRun{Command: t.Command, Outcome: evidence.Inconclusive, Seconds: t.now.Duration.Seconds()}
	r.Passed = t.now.count(func(s status) bool { return s == passed })
	r.Skipped = t.now.count(func(s status) bool { return s == skipped })
	r.NewFailures, r.Flaky = t.newFailures(), t.flaky
	r.OldFailures = t.now.names(func(now test) bool { return now.status.fails() && t.before.tests[now.name].status.fails() })
	r.Missing = t.missing()
	unbuilt := t.brokenChanges()
	switch {
	case t.now.stopped != "":
		r.Reason = t.now.stopped
	case len(r.NewFailures) > 0:
		r.Outcome, r.Detail = evidence.Failed, describe(r.NewFailures, t.now.results)
		if t.now.tests[r.NewFailures[0]].detail == "" {
			r.Detail = clipMiddle(r.Detail, leastShare) + endOf(t.now.Output)
		}
		r.Missing = nil // A failed build or a crash hides tests, and is the thing to mend.
	case t.newlyExits():
		r.Outcome, r.Detail, r.Missing = evidence.Failed, endOf(t.now.Output), nil
		r.Reason = fmt.Sprintf("the command exits with %d, and names no test that newly fails", t.now.Exit)
	case t.before.stopped != "" && (t.now.fails() || t.changesSetup()):
		r.Reason = "without the proposal, " + t.before.stopped
	case t.now.ranNothing() && !t.now.fails():
		r.Reason = "no test ran"
	case t.now.ranNothing() && t.before.ranNothing():
		r.Reason = "no test could run, with or without the proposal"
	case t.now.unexplained:
		r.Reason = "the command fails with and without the proposal, and not only in tests that it names"
	case len(r.Missing) > 0:
		r.Reason = "tests that run without the proposal do not run with it: " + someOf(r.Missing)
	case t.now.ranNothing():
		r.Reason = "no test could run"
	case len(unbuilt) > 0:
		r.Reason = "the changes are not tested, since this builds neither with nor without them: " + someOf(unbuilt)
	case t.now.fails() && t.now.stopsEarly:
		r.Reason = "the command fails with and without the proposal, and may stop before its other tests"
	case t.rewritten && (!t.now.named || !t.before.named && t.before.Exit == 0):
		r.Reason = "the proposal changes the test command itself"
	case t.now.fails():
		r.Outcome = evidence.NoWorse
	default:
		r.Outcome = evidence.Passed
	}
	r.Reason = strings.Join(slices.DeleteFunc(append([]string{r.Reason}, t.remarks(r)...), isEmpty), "; ")
	return r
}
