package terminal

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/agentls/agentls/agent"
	"github.com/agentls/agentls/internal/display"
)

// shownProblems is how many problems are listed under a verdict.
const shownProblems = 10

// PrintVerdict says on standard error what is known of a proposal, and shows the commit that comes with it.
func PrintVerdict(status agent.Status) {
	screen := newScreen(os.Stderr)
	screen.commit(status.Commit)
	screen.verdict(status, "agentls run --resume "+status.Session+" /recheck")
}

// verdict shows what is known of a proposal that waits for a decision. recheck is what the user types to check it again.
func (s *screen) verdict(status agent.Status, recheck string) {
	if status.Verdict == "" || len(undecided(status)) == 0 {
		return
	}
	look, meaning := yellow, "" // An unknown verdict is shown as its word.
	switch status.Verdict {
	case agent.VerdictPassed:
		look = green
		if changesTests(status) {
			look, meaning = yellow.with(bold), ", but it changes existing tests"
		}
	case agent.VerdictNoWorse:
		meaning = ", since the same tests fail without the proposal"
	case agent.VerdictFailed:
		look = red
	case agent.VerdictStale:
		meaning = ", since files have changed after the test; " + recheck + " checks again"
	}
	s.line(look, "  Verdict: "+display.Line(status.Verdict)+meaning)
	for _, fact := range status.Evidence {
		s.evidence(fact)
	}
	s.problems(status.Problems)
}

func changesTests(status agent.Status) bool {
	return slices.ContainsFunc(status.Evidence, func(e agent.Evidence) bool { return e.Kind == "test_change" && e.Level == "warning" })
}

var (
	levelMarks = map[string]string{"pass": "✓", "fail": "✗", "warning": "!"}
	levelLooks = map[string]style{"pass": dim, "fail": red, "warning": yellow.with(bold)}
)

func (s *screen) evidence(fact agent.Evidence) {
	s.line(cmp.Or(levelLooks[fact.Level], dim), "    "+cmp.Or(levelMarks[fact.Level], "·")+" "+display.Line(fact.Text))
}

func (s *screen) problems(problems []agent.Problem) {
	if len(problems) == 0 {
		return
	}
	s.line(red, "  "+count(len(problems), "problem")+", by line of the proposed text:")
	for _, p := range problems[:min(len(problems), shownProblems)] {
		s.line(plain, "    "+display.Line(fmt.Sprintf("%s:%d: %.300s (%s)", p.Path, p.Line, p.Message, p.Source)))
	}
	if left := len(problems) - shownProblems; left > 0 {
		s.line(dim, fmt.Sprintf("    and %d more", left))
	}
}

// leftToEvidence reports whether a command's end needs no line of its own, since the verdict will tell of it.
func leftToEvidence(check agent.Check, status agent.Status) bool {
	return check.Role != "" && check.Exit == 0 && status.Verdict != ""
}

// describeCheck gives only a command's exit status, since most commands test nothing.
func describeCheck(check agent.Check) string {
	text := fmt.Sprintf("exit status %d (confinement: %s)", check.Exit, check.Sandbox)
	if len(check.Withheld) > 0 {
		text += "; it ran without the private " + display.Line(strings.Join(check.Withheld, ", "))
	}
	return text
}

// checkPassed reports whether the setting check has passed on the present text, whatever else has failed.
func checkPassed(status agent.Status) bool {
	return slices.ContainsFunc(status.Checks, func(c agent.Check) bool { return c.Role == "check" && c.Exit == 0 && !c.Stale })
}
