package suite

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/agentls/agentls/agent/internal/evidence"
)

// madeUp gives a run from words: a name after + (passed), - (failed), ! (broken) or ~ (skipped), or a fact about the run.
func madeUp(words string) (r Run, err error) {
	l := log{named: true}
	for word := range strings.FieldsSeq(words) {
		switch word {
		case "unnamed":
			l.named = false
		case "exit":
			r.Exit, r.Output = 2, "the end\n"
		case "steps":
			l.stopsEarly = true
		case "timeout":
			r.TimedOut = true
		case "flood":
			r.Flooded = true
		case "error":
			err = errors.New("no room")
		case "offline":
			r.offline, r.Output = true, "dial tcp: no such host"
		case "gradle":
			r.Sandbox, r.Output = "landlock", "Gradle could not start your build.\n> Could not initialize native services."
		case "withheld":
			r.Withheld = []string{".env"}
		default:
			l.add(word[1:], map[byte]status{'+': passed, '-': failed, '!': broken, '~': skipped}[word[0]], "why "+word[1:])
		}
	}
	r.results = l.results(strings.Clone)
	r.unexplained = r.Exit != 0
	if r.hasFailures() {
		r.Exit = 1
	}
	return r, err
}

// judge fails the test unless exactly the runs are made, in the order with, without, with.
func judge(t *testing.T, s Suite, runs string) evidence.SuiteRun {
	t.Helper()
	script, made := strings.Split(runs, "|"), 0
	runner := func(turn int) Runner {
		return func(context.Context) (Run, error) {
			if made >= len(script) || made%2 != turn {
				t.Fatalf("%s: run %d is not wanted", runs, made+1)
			}
			made++
			return madeUp(script[made-1])
		}
	}
	s.Command = "test"
	r, err := s.Judge(t.Context(), runner(0), runner(1))
	must(t, err)
	if made != len(script) {
		t.Errorf("%s: only %d runs were made", runs, made)
	}
	return r
}

func TestOutcomes(t *testing.T) {
	plain, setup := Suite{packages: []string{"mine"}}, Suite{setup: []string{"pytest.ini"}}
	rewritten := Suite{setup: []string{"Makefile"}, rewritten: true}
	for _, c := range []struct {
		suite              Suite
		runs, want, reason string
	}{
		{plain, "+a ~b", "passed", ""},
		{plain, "unnamed", "passed", ""},
		{plain, "", "inconclusive", "no test ran"},
		{plain, "~a", "inconclusive", "no test ran"},
		{plain, "-a -b | +a -b | -a -b", "failed new[a] old[b]", ""},
		{plain, "-a | | -a", "failed new[a]", ""},
		{plain, "-a -a | +a -a | -a -a", "failed new[a #2] old[a]", ""},
		{plain, "!p | +a", "failed new[p]", ""},
		{plain, "+a -b | +a -b", "no_worse old[b]", ""},
		{plain, "-a | +a +b | +a +b", "passed flaky[a]", ""},
		{plain, "-a | +a +b | +a -b", "failed new[b] flaky[a]", ""},
		{plain, "-a -b | +a -b | +a -b", "no_worse old[b] flaky[a]", ""},
		{plain, "-a | +a | timeout", "failed new[a]", ""},
		{plain, "~a -c | +a +b -c", "inconclusive old[c] missing[a, b]", "do not run with it: a, b"},
		{plain, "!p !q | !p", "inconclusive old[p]", "no test could run"},
		{plain, "+a !other | +a !other", "no_worse old[other]", ""},
		{plain, "+a !mine | +a !mine", "inconclusive old[mine]", "neither with nor without them: mine"},
		{Suite{changed: []string{"src/tax.py"}}, "+a !t/test_tax.py | +a !t/test_tax.py", "inconclusive old[t/test_tax.py]", "not tested"},
		{plain, "+a -b steps | +a -b", "inconclusive old[b]", "may stop before"},

		{plain, "+a exit | +a | +a exit", "failed", "exits with 2"},
		{plain, "+a exit | +a | +a", "passed flaky[test]", ""},
		{plain, "+a exit | +a exit", "inconclusive", "fails with and without"},
		{plain, "+a +b exit | +a -b", "inconclusive", "fails with and without"},
		{plain, "exit | +a -b", "failed", "exits with 2"},
		{plain, "unnamed exit | unnamed | unnamed exit", "failed", "exits with 2"},
		{plain, "-a | +a | +a exit", "failed flaky[a]", "exits with"},

		{plain, "-a timeout", "inconclusive", "command_timeout"},
		{plain, "flood", "inconclusive", "printed too much"},
		{plain, "error", "inconclusive", "no room"},
		{plain, "-a | timeout", "inconclusive", "without the proposal, the tests took longer"},
		{plain, "-a -b | +a timeout | -a -b", "failed new[a]", ""},
		{plain, "exit offline | exit", "inconclusive", "the network is off"},
		{plain, "exit gradle | exit", "inconclusive", "Gradle cannot start under Landlock"},
		{plain, "exit withheld | exit", "inconclusive", "withheld from the tests: .env"},
		{plain, "-a withheld | +a | -a", "failed new[a]", ""},

		{setup, "+a +b | +a -b", "passed", "changes how the tests are run, in pytest.ini"},
		{setup, "+a | +a -b", "inconclusive missing[b]", "do not run"},
		{setup, "+a | +a !b", "passed", "pytest.ini"},
		{setup, "+a | error", "inconclusive", "no room"},
		{rewritten, "+a | +a", "passed", "Makefile"},
		{rewritten, "+a | unnamed", "inconclusive", "changes the test command"},
		{rewritten, "unnamed | unnamed exit", "inconclusive", "changes the test command"},
		{Suite{leftOut: "pnpm is not installed"}, "+a", "passed", "other tests did not run, since pnpm"},
	} {
		r := judge(t, c.suite, c.runs)
		if summary(r) != c.want || !strings.Contains(r.Reason, c.reason) || c.reason == "" && r.Reason != "" {
			t.Errorf("%s:\n got %s (%s)\nwant %s (%s)", c.runs, summary(r), r.Reason, c.want, c.reason)
		}
	}
}

func TestDetailHasOnlyNewFailuresAndIsShort(t *testing.T) {
	if r := judge(t, Suite{}, "-a -b | -b | -a -b"); r.Detail != "FAIL a\n  why a\n" {
		t.Errorf("got %q", r.Detail)
	}
	var l log
	for i := range 50 {
		l.add(fmt.Sprint("test ", i), failed, strings.Repeat(fmt.Sprintln(i, strings.Repeat("é", 2500), "\nmore"), 1+60*max(1-i, 0)))
	}
	r := l.results(strings.Clone)
	detail := describe(r.names(func(test) bool { return true }), r)
	if len(detail) > detailSize+100 || !strings.HasSuffix(detail, " more\n") {
		t.Errorf("got %d bytes:\n%s", len(detail), detail)
	}
}

func TestCancellingIsTheOnlyError(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	run := func(context.Context) (Run, error) {
		cancel()
		return madeUp("-a")
	}
	r, err := Suite{}.Judge(ctx, run, nil)
	if !errors.Is(err, context.Canceled) || r.Outcome != evidence.Inconclusive {
		t.Errorf("got %+v, %v", r, err)
	}
}
