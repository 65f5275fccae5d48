package suite

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/agentls/agentls/agent/internal/evidence"
	"github.com/agentls/agentls/agent/internal/sandbox"
	"github.com/agentls/agentls/internal/display"
)

// report gives the outcome. The first case that applies decides.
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

// toldOffline is what a tool says that has been told not to try the network.
var toldOffline = regexp.MustCompile(`(?i)offline mode|--offline was specified|network (connectivity is|was) disabled`)

// gradleIsBarred is what Gradle or its wrapper says when it cannot write to its home or open a UDP socket.
var gradleIsBarred = regexp.MustCompile(`Gradle could not start your build|gradle-\S+\.zip\.lck`)

// remarks are phrases on what else a reader of the outcome should know: the likely cause of a failure,
// or what a pass leaves open.
func (t trial) remarks(r evidence.SuiteRun) (phrases []string) {
	if r.Outcome == evidence.Passed || r.Outcome == evidence.NoWorse {
		if len(t.setup) > 0 {
			phrases = append(phrases, "the proposal changes how the tests are run, in "+someOf(t.setup))
		}
		if t.leftOut != "" {
			phrases = append(phrases, "other tests did not run, since "+t.leftOut)
		}
	}
	if !t.now.fails() {
		return phrases
	}
	text := r.Detail
	if r.Outcome != evidence.Failed {
		text = t.now.Output + describe(r.OldFailures, t.now.results)
	}
	if t.now.offline && (toldOffline.MatchString(text) || t.now.LacksNetwork(text)) {
		phrases = append(phrases, "the network is off")
	}
	if t.now.Sandbox == string(sandbox.Landlock) && gradleIsBarred.MatchString(text) {
		phrases = append(phrases, "Gradle cannot start under Landlock, and needs the sandbox with namespaces")
	}
	// A file that no failure names is a likely cause only if nothing works.
	withheld := slices.DeleteFunc(slices.Clone(t.now.Withheld), func(name string) bool {
		return !strings.Contains(text, path.Base(name))
	})
	if len(withheld) == 0 && r.Outcome == evidence.Inconclusive && r.Passed == 0 && t.now.stopped == "" {
		withheld = t.now.Withheld
	}
	if len(withheld) > 0 {
		phrases = append(phrases, "private files are withheld from the tests: "+someOf(withheld))
	}
	return phrases
}

func someOf(names []string) string {
	const shown = 3
	text := display.Line(strings.Join(names[:min(len(names), shown)], ", "))
	if len(names) > shown {
		text += fmt.Sprintf(" and %d more", len(names)-shown)
	}
	return text
}

func isEmpty(text string) bool { return text == "" }
