package turn

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/agentls/agentls/agent/internal/evidence"
	"github.com/agentls/agentls/agent/internal/history"
	"github.com/agentls/agentls/agent/internal/langserver"
	"github.com/agentls/agentls/agent/internal/loop"
	"github.com/agentls/agentls/agent/internal/policy"
	"github.com/agentls/agentls/agent/internal/question"
	"github.com/agentls/agentls/agent/internal/sandbox"
	"github.com/agentls/agentls/agent/internal/tool"
	"github.com/agentls/agentls/agent/internal/verify"
	"github.com/agentls/agentls/internal/model"
	"github.com/agentls/agentls/internal/workspace"
)

// Recheck verifies the session's proposal as it stands, and asks no model. It reports false if there is none.
func Recheck(ctx context.Context, c Config) (bool, error) {
	if c.Index == nil {
		return false, nil
	}
	j, files, log := job{Config: c, mode: Auto, requests: &requester{}, rechecking: true}, c.Files(), c.evidenceLog()
	files.Budget.Result = loop.ResultBudget(model.DefaultWindow)
	c.Baselines.Forget()
	c.Events.Status()
	return j.verifier(newCommands(j, files, log), log, 0).Again(ctx)
}

// evidenceLog gives the session's evidence as a log whose changes reach the session and the user.
func (c Config) evidenceLog() *evidence.Log {
	data := c.Store.Get()
	return evidence.NewLog(data.Checks, data.Report, func(checks []evidence.Check, report *evidence.Report) {
		c.Store.Update(func(data *history.Session) { data.Checks, data.Report = checks, report })
		c.Events.Status()
	})
}

// verifier gives the one for the stage that commands run on. mends is how often it tells the model of faults.
func (j job) verifier(commands *tool.Commands, log *evidence.Log, mends int) *verify.Verifier {
	return verify.New(verify.Config{
		Commands: commands, Log: log, Servers: j.Servers, Project: j.serverProject(), Baselines: j.Baselines,
		Permit: j.permitTests, Warn: j.Warn, Mends: mends,
		Settled: func() []workspace.Hunk {
			data := j.Store.Get()
			present, _ := data.Find("") // Without a turn, nothing is settled.
			return present.Before.Hunks
		},
	})
}

func (j job) serverProject() langserver.Project {
	return langserver.Project{
		Root: j.Store.Stage.Root, Settings: j.Settings, Keys: j.keys(), Secrets: j.Secrets, Index: j.Index,
		Progress: func(text string) { j.Events.Progress("server", text) },
		Approve: func(ctx context.Context, name, line string) bool {
			text := fmt.Sprintf("Programs are not confined here, and a language server can run the project's code. Start %s as `%s` unconfined?", name, line)
			allowed, _, _ := j.User.Once(ctx, question.Consent{Text: text, Insist: j.rechecking})
			return allowed
		},
	}
}

// permitTests gives the reason why the project's tests may not run, or else "". The user is asked once for each project.
func (j job) permitTests(ctx context.Context, commands []string) (refusal string) {
	covers := func(rules []string) bool {
		return !slices.ContainsFunc(commands, func(line string) bool { return !policy.Allows(rules, line) })
	}
	switch {
	case j.Settings.RunTests == "never":
		return `the setting run_tests is "never"`
	case j.Settings.RunTests == "always", j.AllowTests, covers(j.Settings.Allow):
		return ""
	}
	root, lines := j.Store.Stage.Root, "`"+strings.Join(commands, "`, `")+"`"
	consent := question.Consent{Insist: j.rechecking}
	if sandbox.Choose().Kind.Confines() {
		learned, _ := policy.LearnedIn(root).Rules() // The approval of a command reports damage.
		consent.File, consent.Implied = question.TestsFile(root), covers(append(learned, j.Settings.Allow...))
		consent.Text = "Test each proposal for this project with its own tests, on a confined copy? For this one that is " + lines + "."
	} else {
		consent.File = question.UnconfinedTestsFile(root, lines)
		consent.Text = "Commands are not confined here: they can change any of your files and use the network. Run " + lines + " unconfined on each proposal for this project?"
	}
	allowed, answered, err := j.User.Once(ctx, consent)
	if err != nil {
		j.Warn(fmt.Sprintf("Your answer holds only for this session, since it cannot be stored: %v", err))
	}
	switch {
	case allowed:
		return ""
	case answered:
		return "you have declined them for this project; /recheck asks again"
	}
	return "nobody was there to approve " + lines
}
