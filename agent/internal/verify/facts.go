package verify

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/agentls/agentls/agent/internal/evidence"
	"github.com/agentls/agentls/agent/internal/policy"
	"github.com/agentls/agentls/internal/display"
)

// Fact is one line of evidence, in words for the user. docs/protocol.md lists the kinds.
type Fact struct {
	Kind  string
	Level Level
	Text  string
}

// Level says how a fact bears on the proposal.
type Level string

// The levels.
const (
	Pass    Level = "pass"
	Fail    Level = "fail"
	Warning Level = "warning"
	Info    Level = "info"
)

func fact(kind string, level Level, format string, args ...any) Fact {
	return Fact{kind, level, display.Line(fmt.Sprintf(format, args...))}
}

// Facts words the evidence: the tests, the servers, what the proposal does to tests, and the attempts.
func (a Assessment) Facts() (facts []Fact) {
	if check, found := LastCheck(a.Results); found {
		facts = outdated(check.Stale, checkFact(check.Check))
	}
	r := a.report
	if r == nil {
		return facts
	}
	var found []Fact
	for _, run := range r.Suites {
		found = append(found, suiteFacts(run, r.Files)...)
	}
	if r.NoTests != "" {
		found = append(found, fact("suite", Info, "No tests ran: %s.", r.NoTests))
	}
	for _, run := range r.Servers {
		found = append(found, serverFact(run, r.Problems))
	}
	if len(r.Doubts) > 0 {
		d := r.Doubts[0]
		found = append(found, fact("index", Warning, "The index doubts at least %s, such as %s:%d: %s", count(len(r.Doubts), "use"), d.Path, d.Line, d.Message))
	}
	facts = append(facts, outdated(a.reportStale, append(found, testChangeFacts(r.TestChanges)...)...)...)
	if r.Attempts.Made > 1 {
		facts = append(facts, attemptsFact(r.Attempts))
	}
	return facts
}

// outdated keeps facts about an earlier text from passing for present ones.
func outdated(stale bool, facts ...Fact) []Fact {
	for i := 0; stale && i < len(facts); i++ {
		facts[i].Text = "Before the last change: " + facts[i].Text
		if facts[i].Level != Warning {
			facts[i].Level = Info
		}
	}
	return facts
}

func checkFact(check evidence.Check) Fact {
	switch {
	case check.TimedOut:
		return fact("check", Fail, "The check `%s` did not end within command_timeout, and was stopped after %s.", check.Command, duration(check.Seconds))
	case check.Exit < 0:
		return fact("check", Fail, "The check `%s` could not be run.", check.Command)
	case check.Exit > 0:
		return fact("check", Fail, "The check `%s` failed with exit status %d after %s.", check.Command, check.Exit, duration(check.Seconds))
	case policy.PipeHidesStatus(check.Command):
		return fact("check", Warning, "The check `%s` proves nothing, since a pipe hides its exit status.", check.Command)
	}
	return fact("check", Pass, "The check `%s` passed in %s.", check.Command, duration(check.Seconds))
}

func suiteFacts(run evidence.SuiteRun, files int) []Fact {
	ran := fmt.Sprintf("`%s` ran for %s with the %s", run.Command, duration(run.Seconds), count(files, "changed file"))
	var parts []string
	if len(run.NewFailures) > 0 {
		parts = append(parts, fmt.Sprintf("%d newly failed (%s)", len(run.NewFailures), some(run.NewFailures)))
	}
	if run.Passed > 0 {
		parts = append(parts, fmt.Sprint(run.Passed, " passed"))
	}
	if run.Skipped > 0 {
		parts = append(parts, fmt.Sprint(run.Skipped, " skipped"))
	}
	if len(run.OldFailures) > 0 {
		parts = append(parts, fmt.Sprintf("%d failed as without the proposal (%s)", len(run.OldFailures), some(run.OldFailures)))
	}
	if len(run.Missing) > 0 {
		parts = append(parts, fmt.Sprintf("%d no longer ran (%s)", len(run.Missing), some(run.Missing)))
	}
	text, level := ran+": "+cmp.Or(strings.Join(parts, ", "), "it passed")+".", Warning
	switch {
	case run.Outcome == evidence.Inconclusive:
		text = strings.TrimSuffix(ran+", and gives no verdict: "+run.Reason+"; "+strings.Join(parts, ", "), "; ") + "."
	case run.Outcome == evidence.Failed:
		text, level = ran+": "+strings.Trim(strings.Join(parts, ", ")+"; "+run.Reason, "; ")+".", Fail
	case run.Reason != "":
		text += " But " + run.Reason + "."
	case run.Outcome == evidence.Passed:
		level = Pass
	}
	facts := []Fact{fact("suite", level, "%s", text)}
	if len(run.Flaky) > 0 {
		facts = append(facts, fact("suite", Warning, "Flaky, and not blamed on the proposal: %s failed, and passed when run again.", some(run.Flaky)))
	}
	return facts
}

func serverFact(run evidence.ServerRun, problems []evidence.Problem) Fact {
	if run.Unchecked != "" {
		return fact("server", Warning, "Not checked by %s: %s.", run.Name, run.Unchecked)
	}
	found := 0
	for _, problem := range problems {
		if problem.Source == run.Name {
			found++
		}
	}
	scope := count(run.Files, "file")
	if run.Whole {
		scope = "the project"
	}
	text, level := fmt.Sprintf("%s checked %s in %s: no new errors.", run.Name, scope, duration(run.Seconds)), Pass
	if found > 0 {
		text, level = strings.Replace(text, "no new errors", atLeast(found)+count(found, "new error"), 1), Fail
	}
	if run.Unasked > 0 {
		text += fmt.Sprintf(" Not checked: %d more that depend on the changes.", run.Unasked)
	}
	return fact("server", level, "%s", text)
}

func testChangeFacts(changes []evidence.TestChange) (facts []Fact) {
	for _, kind := range []evidence.TestChangeKind{evidence.Deletes, evidence.Skips, evidence.Changes} {
		var names []string
		for _, change := range changes {
			if change.Kind == kind {
				names = append(names, strings.TrimPrefix(change.Name+" in "+change.Path, " in "))
			}
		}
		if len(names) > 0 {
			facts = append(facts, fact("test_change", Warning, "The proposal %s existing tests: %s.", kind, some(names)))
		}
	}
	return facts
}

func attemptsFact(a evidence.Attempts) Fact {
	cost := count(a.Tokens, "token")
	if a.Cost > 0 {
		cost += fmt.Sprintf(" and $%.4f", a.Cost)
	}
	return fact("attempts", Info, "This is attempt %d of %d. Together they took %s.", a.Chosen, a.Made, cost)
}

func duration(seconds float64) string { return fmt.Sprintf("%.1f s", max(seconds, 0.1)) }

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// atLeast qualifies a number of problems that may have been cut off.
func atLeast(problems int) string {
	if problems >= evidence.MaxProblems {
		return "at least "
	}
	return ""
}

func some(names []string) string {
	const shown = 3
	var parts []string
	for _, name := range names[:min(len(names), shown)] {
		parts = append(parts, fmt.Sprintf("%.160s", name))
	}
	if len(names) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(parts, ", "), len(names)-shown)
	}
	return strings.Join(parts, ", ")
}
