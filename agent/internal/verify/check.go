package verify

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"github.com/agentls/agentls/agent/internal/mirror"
	"github.com/agentls/agentls/agent/internal/policy"
	"github.com/agentls/agentls/agent/internal/suite"
)

// checker runs the command of the setting check. It is a gate, so it also runs for a proposal that an earlier turn has made.
type checker struct {
	Config
	start   uint64 // the stage's TextHash when the attempt began
	checked uint64 // and when the check last ran
	failure string // the report of that run, if it failed
}

func newChecker(c Config) *checker {
	return &checker{Config: c, start: c.Commands.Files.Stage.TextHash()}
}

// runIfDue runs the check, unless there is nothing new for it to judge.
func (c *checker) runIfDue(ctx context.Context) (faults string, err error) {
	stage := c.Commands.Files.Stage
	if c.Commands.Check == "" || !stage.HasPending() {
		return "", ctx.Err()
	}
	if hash := stage.TextHash(); hash == c.checked || hash == c.start && c.hasJudged() {
		return "", ctx.Err()
	}
	return c.run(ctx)
}

// run runs the check, and words a failure for the model.
func (c *checker) run(ctx context.Context) (faults string, err error) {
	line, events := c.Commands.Check, c.Commands.Events
	if policy.PipeHidesStatus(line) {
		c.Warn("A pipe hides the check's exit status, so its success proves nothing. Start it with `set -o pipefail;`.")
	}
	c.clearBackground()
	events.Notice("Checking with %s", line)
	report, exit, err := c.Commands.Run(ctx, line, false)
	c.checked, c.failure = c.Commands.Files.Stage.TextHash(), ""
	switch {
	case ctx.Err() != nil:
		return "", ctx.Err()
	case err != nil:
		firstLine, _, _ := strings.Cut(err.Error(), "\n")
		events.Notice("The check did not finish: %s", firstLine)
		c.failure = err.Error()
	case exit != 0:
		c.failure = report
	default:
		return "", nil
	}
	return fmt.Sprintf("The check `%s` fails with your changes. Mend the cause.\n%s", line, c.failure), nil
}

// hasJudged reports whether this very check has run on the present text.
func (c *checker) hasJudged() bool {
	checks, _ := c.Log.Get()
	last, _ := LastCheck(Assess(checks, nil, c.Commands.Files.Stage, c.Commands.Survey, true).Results)
	return last.Command == c.Commands.Check && !last.Stale
}

// addedLines counts the lines of the failed check's report that it does not print without the proposal.
func (c *checker) addedLines(ctx context.Context, r *round) (count int) {
	without, _ := c.baseline(ctx, r, c.Commands.Check, func(ctx context.Context, command mirror.Command) (suite.Run, error) {
		command.Line = c.Commands.Check
		result, err := mirror.Run(ctx, command)
		return suite.Run{Result: result}, err
	})
	old := map[string]bool{}
	for _, line := range linesWithoutNumbers(without.Output) {
		old[line] = true
	}
	for _, line := range linesWithoutNumbers(c.failure) {
		if !old[line] {
			count++
		}
	}
	return count
}

var digits = regexp.MustCompile(`\d+`)

// linesWithoutNumbers serves to compare two runs, in which times and line numbers differ.
func linesWithoutNumbers(report string) []string {
	return strings.Split(digits.ReplaceAllString(report, ""), "\n")
}
