package chatfile

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/agentls/agentls/agent"
	"github.com/agentls/agentls/internal/display"
)

// RecheckAction is the title of the code action that sends /recheck.
const RecheckAction = "Check the proposal again"

// shownProblems is how many problems a file lists.
const shownProblems = 10

// DescribeVerdict says in a sentence what is known of a proposal. An unknown verdict is shown as its word.
func DescribeVerdict(status agent.Status) string {
	meaning := ""
	switch {
	case status.Verdict == agent.VerdictStale:
		meaning = ", since files have changed after the test"
	case status.Verdict == agent.VerdictNoWorse:
		meaning = ", since the same tests fail without the proposal"
	case status.Verdict == agent.VerdictPassed && ChangesTests(status):
		meaning = ", but it changes existing tests"
	}
	return "Verdict: " + status.Verdict + meaning + "."
}

// ChangesTests reports whether the evidence warns that a proposal deletes, skips or changes a test.
func ChangesTests(status agent.Status) bool {
	return slices.ContainsFunc(status.Evidence, func(e agent.Evidence) bool { return e.Kind == "test_change" && e.Level == "warning" })
}

// levelMarks start the lines of evidence. With no colours, a warning needs a word to stand out.
var levelMarks = map[string]string{"pass": "✓", "fail": "✗", "warning": "! WARNING:"}

// evidenceLines gives what a verdict rests on, and then the first problems.
func evidenceLines(status agent.Status) (lines []string) {
	for _, fact := range status.Evidence {
		lines = append(lines, display.Line(cmp.Or(levelMarks[fact.Level], "·")+" "+fact.Text))
	}
	for _, p := range status.Problems[:min(len(status.Problems), shownProblems)] {
		lines = append(lines, display.Line(fmt.Sprintf("✗ %s, proposed line %d: %.300s (%s)", p.Path, p.Line, p.Message, p.Source)))
	}
	if left := len(status.Problems) - shownProblems; left > 0 {
		lines = append(lines, fmt.Sprintf("✗ and %d more", left))
	}
	return lines
}

// toldByEvidence reports whether a verdict's evidence says all that there is to say of a command.
func toldByEvidence(check agent.Check) bool {
	return check.Role != "" && len(check.Withheld) == 0 && len(check.Lost) == 0
}
