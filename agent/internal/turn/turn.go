// Package turn does what one prompt asks. It picks a model, gives it tools and context, runs the loop,
// and has the result verified.
package turn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/agentls/agentls/agent/internal/history"
	"github.com/agentls/agentls/agent/internal/langserver"
	"github.com/agentls/agentls/agent/internal/models"
	"github.com/agentls/agentls/agent/internal/question"
	"github.com/agentls/agentls/agent/internal/thread"
	"github.com/agentls/agentls/agent/internal/tool"
	"github.com/agentls/agentls/agent/internal/toolbox"
	"github.com/agentls/agentls/agent/internal/verify"
	"github.com/agentls/agentls/index"
	"github.com/agentls/agentls/internal/config"
	"github.com/agentls/agentls/internal/event"
	"github.com/agentls/agentls/internal/model"
	"github.com/agentls/agentls/internal/workspace"
)

// Config is what a turn needs from its agent and its session.
type Config struct {
	Name       string                       // what the agent calls itself
	Prompt     string                       // if set, it replaces the usual system prompt
	Folder     string                       // the one that the user is in, as a slash path under the root, or ""
	Index      func() (*index.Index, error) // nil without a project
	Models     *models.Pool
	Survey     *workspace.Survey
	Servers    *langserver.Pool
	AllowTests bool // the project's tests need no approval

	Store     *history.Store
	User      *question.Asker
	Toolbox   *toolbox.Box
	Baselines *verify.Baselines
	Processes *tool.Processes
	Events    event.Sink
	Queued    func(waiting bool) // is told of each wait for a local model

	Settings config.Settings
	Secrets  workspace.Secrets
}

// Warn tells the user something once in a session.
func (c Config) Warn(text string) {
	if !slices.Contains(c.Store.Get().Transcript, event.Event{Kind: event.Notice, Text: text}) {
		c.Events.Notice("%s", text)
	}
}

// LearnSecrets has the secrets masked that the user's messages may hold.
func (c Config) LearnSecrets(ctx context.Context, requests ...history.Request) {
	var prompts, inputs []string
	for _, request := range requests {
		prompts, inputs = append(prompts, request.Prompt), append(inputs, request.Input)
	}
	c.Secrets.LearnMessages(ctx, prompts, inputs)
}

// Files gives the project as a model may see it.
func (c Config) Files() *tool.Files {
	stage := c.Store.Stage
	return &tool.Files{
		Stage: stage, Index: c.Index, Excluded: workspace.NewExclusions(stage.Root, c.Settings.Exclude), Secrets: c.Secrets,
		Seen: &tool.Seen{}, Budget: &tool.Budget{}, GrepOnly: c.Settings.Tools == "grep",
	}
}

// Run works on a request whose turn the store has begun, and on those that come meanwhile to steer it.
func Run(ctx context.Context, c Config, request history.Request) error {
	c.Store.Update(func(data *history.Session) {
		data.Task, data.Active = request.Prompt, cmp.Or(request.Path, data.Active)
	})
	c.Store.Save()
	job, err := choose(ctx, c, request)
	if err != nil {
		return err
	}
	messages := c.Store.Get().Messages
	l, err := newLead(ctx, job, messages[:len(messages)-1]) // The last is the bare prompt, which addRequest replaces.
	if err != nil {
		return err
	}
	defer l.checkpoint()
	l.addRequest(ctx, request, reviewNews(c.Store)+changedFiles(l.files))

	answer, err := l.work(ctx)
	c.Store.Update(func(data *history.Session) { data.Answer = cmp.Or(answer, data.Answer) })
	if _, tooLong := errors.AsType[*model.OverflowError](err); !tooLong {
		return err
	}
	takenBack := l.Thread.DropUnanswered()
	if takenBack {
		return fmt.Errorf("the message does not fit the model's window of %d tokens, and was taken back; send less: %w", l.loop.Window.Size, err)
	}
	return err
}

// Compact replaces the session's history with a summary, and says what that gained.
func Compact(ctx context.Context, c Config) (string, error) {
	before := c.Store.Get()
	if (&thread.Thread{Messages: before.Messages}).Past() == 0 {
		return "There is nothing to compact.", nil
	}
	job, err := choose(ctx, c, history.Request{Mode: before.Mode})
	if err != nil {
		return "", err
	}
	l, err := newLead(ctx, job, before.Messages)
	if err != nil {
		return "", err
	}
	l.prompts = []string{before.Task}
	if err := l.loop.Window.Summarise(ctx, l.Thread); err != nil {
		return "", err
	}
	l.checkpoint()
	return fmt.Sprintf("The history went from about %d tokens to %d.", thread.Tokens(before.Messages...), thread.Tokens(l.Thread.Messages...)), nil
}

// Tools gives those that a turn with the given model would have. It asks no model.
func Tools(ctx context.Context, c Config, info model.Info) ([]tool.Tool, error) {
	l, err := newLead(ctx, job{Config: c, mode: Auto, endpoint: c.Settings.For("code"), info: info, requests: &requester{}}, nil)
	if err != nil {
		return nil, err
	}
	return l.loop.Tools.List, nil
}
