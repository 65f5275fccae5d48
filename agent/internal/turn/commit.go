package turn

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/agentls/agentls/agent/internal/brief"
	"github.com/agentls/agentls/agent/internal/commit"
	"github.com/agentls/agentls/agent/internal/history"
	"github.com/agentls/agentls/agent/internal/loop"
	"github.com/agentls/agentls/agent/internal/models"
	"github.com/agentls/agentls/internal/model"
	"github.com/agentls/agentls/internal/workspace"
)

// proposeCommit keeps the message of a commit that the model made in the mirror, with the attempt that made it.
func (j job) proposeCommit(message string) {
	if j.requests.commit == nil { // The check of a /recheck has made it.
		sessionCommit{j.Config}.Propose(message)
		return
	}
	j.requests.commit.Propose(message)
}

// sessionCommit is the proposed commit of the attempt that the user sees.
type sessionCommit struct{ Config }

func (c sessionCommit) Message() string { return c.Store.Get().Commit }

func (c sessionCommit) Propose(message string) {
	c.Store.Update(func(data *history.Session) { data.Commit = message })
	c.Events.Status()
}

// DropSpentCommit ends a proposed commit whose hunks are all rejected, or committed by hand, so that its message
// does not come to stand for later work.
func DropSpentCommit(ctx context.Context, store *history.Store) {
	if store.Get().Commit != "" && !commit.Awaited(ctx, store.Stage) && ctx.Err() == nil {
		store.Update(func(data *history.Session) { data.Commit = "" })
	}
}

const commitPrompt = "Write the git commit message for a diff. Start with a subject of up to 72 characters, in the style and language " +
	"of the recent subjects. Add a short body, after a blank line, only if the reason for the change needs it. Reply with the message alone."

// WriteCommitMessage has the model describe what a commit of the accepted hunks would hold.
func WriteCommitMessage(ctx context.Context, c Config) (string, error) {
	changes, subjects, err := commit.Preview(ctx, c.Store.Stage)
	if err != nil {
		return "", err
	}
	message, err := c.describe(ctx, changes, subjects)
	if err != nil {
		return "", fmt.Errorf("the model wrote no message, so give one, as in /commit MESSAGE: %w", err)
	}
	return message, nil
}

func (c Config) describe(ctx context.Context, changes []workspace.FileChange, subjects []string) (string, error) {
	const mostDiff, longestMessage = 16_000, 4000
	client, err := c.Models.Connect(ctx, c.Settings.For(string(Code)), c.Settings.Offline, models.Unattended)
	if err != nil {
		return "", err
	}
	c.Secrets.LearnKeys(client.Key())
	c.Secrets.LearnHistory(ctx)
	text := "The diff:\n" + brief.Patch(c.Files(), changes, min(mostDiff, loop.ResultBudget(client.Info().ContextWindow)))
	if asked := c.Store.Get().Task; asked != "" {
		text = fmt.Sprintf("The last request, which the diff may serve only in part: %.500s\n\n%s", c.Secrets.Mask(asked), text)
	}
	if len(subjects) > 0 {
		text = fmt.Sprintf("Recent subjects:\n%.1000s\n\n%s", c.Secrets.Mask(strings.Join(subjects, "\n")), text)
	}
	reply, err := (&requester{Config: c, client: client}).send(ctx, model.Request{
		System: commitPrompt, Messages: []model.Message{{Role: model.User, Text: text}}, Longest: longestMessage, Group: c.Store.ID,
	}, "commit message", nil)
	message := unwrap(reply.Text)
	if err == nil && (message == "" || reply.Truncated) {
		err = errors.New("its reply was empty or cut off")
	}
	return message, err
}

// unwrap takes a message out of the code block or the quotes that a model may put around it.
func unwrap(reply string) string {
	reply = strings.TrimSpace(reply)
	if before, block, found := strings.Cut(reply, "```"); found && (before == "" || strings.HasSuffix(strings.TrimSpace(before), ":")) {
		block, _, _ = strings.Cut(block, "```")
		if _, body, _ := strings.Cut(block, "\n"); strings.TrimSpace(body) != "" {
			block = body // The first line names a language, if anything.
		}
		return strings.TrimSpace(block)
	}
	for _, quote := range []string{`"`, "`"} {
		if strings.Count(reply, quote) == 2 && strings.HasPrefix(reply, quote) && strings.HasSuffix(reply, quote) {
			return strings.Trim(reply, quote)
		}
	}
	return reply
}
