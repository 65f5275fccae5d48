package turn

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"

	"github.com/agentls/agentls/agent/internal/evidence"
	"github.com/agentls/agentls/agent/internal/history"
	"github.com/agentls/agentls/agent/internal/mirror"
	"github.com/agentls/agentls/agent/internal/tool"
	"github.com/agentls/agentls/internal/event"
	"github.com/agentls/agentls/internal/model"
	"github.com/agentls/agentls/internal/workspace"
)

// DueEffects gives the commands, oldest first, whose effects the user's project still lacks.
// They are due once the whole proposal is decided.
func DueEffects(data history.Session, hunks []workspace.Hunk) (due []evidence.Check) {
	for _, at := range dueChecks(data, hunks) {
		due = append(due, data.Checks[at])
	}
	return due
}

// dueChecks gives their places in data.Checks. Of a command that comes several times in a row, it gives the last.
func dueChecks(data history.Session, hunks []workspace.Hunk) (due []int) {
	if slices.ContainsFunc(hunks, func(h workspace.Hunk) bool { return h.Undecided() }) {
		return nil
	}
	for i, check := range data.Checks {
		if check.Offer == nil || isUnwanted(check.Offer, turnsHunks(data, i, hunks)) || allRemoved(check.Offer.Made, data.Checks[i+1:]) {
			continue
		}
		if last := len(due) - 1; last >= 0 && data.Checks[due[last]].Command == check.Command {
			due = due[:last]
		}
		due = append(due, i)
	}
	return due
}

// isUnwanted reports whether the user has rejected all hunks of a command's turn, or one in a file that it would edit again.
func isUnwanted(offer *evidence.Offer, hunks []workspace.Hunk) bool {
	rejected := slices.DeleteFunc(slices.Clone(hunks), func(h workspace.Hunk) bool { return h.State != workspace.Rejected })
	return len(hunks) > 0 && len(rejected) == len(hunks) ||
		slices.ContainsFunc(rejected, func(h workspace.Hunk) bool { return slices.Contains(offer.Edited, h.Path) })
}

// allRemoved reports whether later commands have removed each of some files, as a model does with its scratch files.
func allRemoved(made []string, later []evidence.Check) bool {
	return len(made) > 0 && !slices.ContainsFunc(made, func(name string) bool {
		return !slices.ContainsFunc(later, func(check evidence.Check) bool { return slices.Contains(check.Removed, name) })
	})
}

// turnsHunks gives those of the hunks that were open during the turn in which a check ran.
func turnsHunks(data history.Session, check int, hunks []workspace.Hunk) []workspace.Hunk {
	atStart, atEnd := []workspace.Hunk(nil), hunks
	for _, t := range data.Branch() {
		if len(t.Before.Checks) > check {
			atEnd = t.Before.Hunks
			break
		}
		atStart = t.Before.Hunks
	}
	open := map[string]bool{}
	for _, h := range atEnd {
		open[h.ID] = true
	}
	for _, h := range atStart {
		open[h.ID] = open[h.ID] && h.Undecided()
	}
	return slices.DeleteFunc(slices.Clone(hunks), func(h workspace.Hunk) bool { return !open[h.ID] })
}

// RunEffects asks the user about each command that is due, runs it in the project itself, and says what came of them.
// It stops at one that fails or gets no answer, since later ones may depend on it.
func RunEffects(ctx context.Context, c Config) (report string, err error) {
	data := c.Store.Get()
	due := dueChecks(data, c.Store.Stage.Hunks())
	if len(due) == 0 {
		return "No command waits to be run. One is offered only when every hunk is accepted or rejected.", nil
	}
	var lines []string
	for _, at := range due {
		check := data.Checks[at]
		answer := c.User.Choose(ctx, effectQuestion(check), "run", "skip")
		switch answer {
		case "run":
			err = c.runEffect(ctx, check.Command)
			if err != nil {
				return "", fmt.Errorf("%w\n/effects offers it again", err)
			}
			lines = append(lines, "Ran `"+check.Command+"` in your project.")
			c.settleEffect(at, "The user ran `%s` in their project.")
		case "skip":
			lines = append(lines, "Skipped `"+check.Command+"`.")
			c.settleEffect(at, "The user chose not to run `%s` in their project, which lacks its effects.")
		default:
			return strings.Join(append(lines, "Nobody was there to approve `"+check.Command+"`."), "\n"), ctx.Err()
		}
	}
	return strings.Join(lines, "\n"), nil
}

// effectQuestion warns on both sides of the line, since a front end may show only one end of a long question.
func effectQuestion(check evidence.Check) string {
	text := "The proposal could not carry " + strings.Join(check.Lost, "; ") + ". "
	if edited := check.Offer.Edited; len(edited) > 0 {
		text += "The command also changed " + tool.Clip(strings.Join(edited, ", "), 300) + ", and may do so again. "
	}
	return "For your real project: " + text + "Run `" + check.Command + "` there, unconfined and with the network on?"
}

func (c Config) runEffect(ctx context.Context, line string) error {
	stage := c.Store.Stage
	for _, h := range stage.Hunks() {
		if h.State != workspace.Accepted || stage.IsLegacy(h.Path) {
			continue
		}
		err := stage.CheckSaved(h.Path)
		if err != nil {
			return fmt.Errorf("`%s` was not run, since it would not see your text of %s: %w", line, h.Path, err)
		}
	}
	call := "effect-" + rand.Text()[:8]
	c.Events(event.Event{Kind: event.Tool, Text: "run_command " + history.Headline(line), Call: call})
	result, err := mirror.RunInProject(ctx, mirror.Command{
		Root: stage.Root, Line: line, Keys: c.Settings.Keys(), Secrets: c.Secrets, Output: c.Events.Output, Limit: 2000,
	})
	c.Survey.Expire()
	c.Events(event.Event{Kind: event.Result, Text: fmt.Sprintf("[exit status %d]", result.Exit), Call: call, Failed: err != nil || result.Exit != 0})
	if err == nil && result.Exit != 0 {
		err = fmt.Errorf("`%s` failed in your project, with exit status %d:\n%s", line, result.Exit, strings.TrimSpace(result.Output))
	}
	return err
}

// settleEffect ends the offer of a check and of its earlier runs. It leaves the model the news, which is a format for its line.
func (c Config) settleEffect(at int, news string) {
	c.Store.Update(func(data *history.Session) {
		line := data.Checks[at].Command
		data.Checks = slices.Clone(data.Checks)
		for i, check := range data.Checks[:at+1] {
			if check.Command == line {
				data.Checks[i].Offer = nil
			}
		}
		data.Messages = append(data.Messages, model.Message{Role: model.User, Text: c.Secrets.Mask(fmt.Sprintf(news, line))})
	})
	c.Store.Save()
}
