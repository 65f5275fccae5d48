package verify

import (
	"context"
	"fmt"
	"strings"

	"github.com/agentls/agentls/agent/internal/evidence"
	"github.com/agentls/agentls/agent/internal/policy"
	"github.com/agentls/agentls/agent/internal/tool"
)

// Checker runs the check on the proposal of one turn.
type Checker struct {
	commands *tool.Commands
	options  Options
	start    uint64 // the stage's TextHash when the turn began
	checked  uint64 // and when the check last ran
	reminded int
	suite    *command // nil until the user has been asked about the project's suite
}

// Options are what a Checker needs beside the commands.
type Options struct {
	// Earlier gives the commands that have run in the session.
	Earlier func() []evidence.Check
	// Suite, if set, names the project's usual test command, to run when the settings have no check and the user allows it.
	Suite func() string
	// Warn tells the user something once in a session.
	Warn func(string)
}

// command is a line that may run. It is empty if there is none.
type command struct {
	line   string
	online bool
}

// Failure is a check that did not pass.
type Failure struct {
	Command, Report string
	Finished        bool // it ran to its end, with a status other than 0
}

// NewChecker gives the checker for a turn that begins now.
func NewChecker(commands *tool.Commands, options Options) *Checker {
	return &Checker{commands: commands, options: options, start: commands.Files.Stage.TextHash()}
}

// Check runs the check, unless there is nothing new for it to judge. It gives nil unless that fails.
func (c *Checker) Check(ctx context.Context) (*Failure, error) {
	stage, events := c.commands.Files.Stage, c.commands.Events
	changed := stage.TextHash() != c.start
	check := c.choose(ctx, changed)
	if check.line == "" || !stage.HasPending() || !changed && c.hasJudged(check.line) {
		return nil, ctx.Err()
	}
	if policy.PipeHidesStatus(check.line) {
		c.options.Warn("A pipe hides the check's exit status, so its success proves nothing. Start it with `set -o pipefail;`.")
	}
	events.Notice("Checking with %s", check.line)
	report, exit, err := c.commands.Run(ctx, check.line, check.online)
	c.checked = stage.TextHash()
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err != nil:
		firstLine, _, _ := strings.Cut(err.Error(), "\n")
		events.Notice("The check did not finish: %s", firstLine)
		return &Failure{check.line, err.Error(), false}, nil
	case exit != 0:
		return &Failure{check.line, report, true}, nil
	}
	return nil, nil
}

// Baseline runs the check that Check last chose when no try is in place, and gives its report.
// It runs as an ordinary command, so that it never counts towards the verdict on a try.
func (c *Checker) Baseline(ctx context.Context) string {
	check, ordinary := c.choose(ctx, false), *c.commands
	ordinary.Check, ordinary.Suite = "", ""
	report, _, _ := ordinary.Run(ctx, check.line, check.online)
	return report
}

// Retries is how often a model gets another go after a failed check.
const Retries = 3

// FollowUp checks the proposal if it has changed since the last time, and words a failure that the model may still mend.
func (c *Checker) FollowUp(ctx context.Context) (string, error) {
	if c.commands.Files.Stage.TextHash() == c.checked {
		return "", nil
	}
	failure, err := c.Check(ctx)
	if failure == nil || c.reminded == Retries {
		return "", err
	}
	c.reminded++
	return fmt.Sprintf("The check `%s` fails with your changes. Mend the cause.\n%s", failure.Command, failure.Report), nil
}

// choose gives the check of the settings, or else the project's suite. The user is asked about that
// once, when the turn first has a change to test.
func (c *Checker) choose(ctx context.Context, changed bool) command {
	if c.commands.Check != "" || c.options.Suite == nil {
		return command{line: c.commands.Check}
	}
	if c.suite == nil && changed {
		c.suite = c.approveSuite(ctx)
		c.commands.Suite = c.suite.line
	}
	if c.suite == nil {
		return command{}
	}
	return *c.suite
}

func (c *Checker) approveSuite(ctx context.Context) *command {
	line := c.options.Suite()
	if line == "" {
		return &command{}
	}
	online, err := c.commands.Approve(ctx, line)
	if err != nil {
		return &command{}
	}
	return &command{line, online}
}

// hasJudged reports whether the verdict on the present text is from this very line.
func (c *Checker) hasJudged(line string) bool {
	last, _ := Decisive(Results(c.options.Earlier(), c.commands.Files.Stage, c.commands.Survey, true))
	return last.Command == line && !last.Stale
}
