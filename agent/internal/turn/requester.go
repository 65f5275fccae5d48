package turn

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/agentls/agentls/agent/internal/attempt"
	"github.com/agentls/agentls/agent/internal/history"
	"github.com/agentls/agentls/agent/internal/loop"
	"github.com/agentls/agentls/agent/internal/thread"
	"github.com/agentls/agentls/internal/event"
	"github.com/agentls/agentls/internal/model"
)

// requester makes the requests of a turn and its delegates. It masks, traces and counts each, and holds them to the limits.
type requester struct {
	Config
	client *model.Client
	steps  atomic.Int64
	commit attempt.Commit // of the attempt that the requests are for
}

// shown is the model whose replies stream to the user and join the transcript.
func (r *requester) shown(ctx context.Context, request model.Request) (model.Reply, error) {
	request.Queued = r.Queued
	reply, err := r.step(ctx, request, "", r.stream)
	if err == nil {
		r.keep(reply)
	}
	return reply, err
}

// hidden gives a model of whose replies the user sees only the notices. name tells its requests apart in the trace.
func (r *requester) hidden(name string) loop.Model {
	return func(ctx context.Context, request model.Request) (model.Reply, error) {
		return r.step(ctx, request, name, r.notify)
	}
}

// summary is the model for summaries, which count as no step.
func (r *requester) summary(ctx context.Context, request model.Request) (model.Reply, error) {
	return r.send(ctx, request, "summary", nil)
}

// step makes a request, unless the turn has used up its steps or its tokens.
func (r *requester) step(ctx context.Context, request model.Request, name string, on func(model.Delta)) (model.Reply, error) {
	steps, used := r.steps.Add(1), r.Store.Get()
	switch limits := r.Settings; {
	case steps > int64(limits.MaxSteps):
		return model.Reply{}, fmt.Errorf("stopped after %d steps; send a message to go on, or raise max_steps", limits.MaxSteps)
	case limits.MaxTokens > 0 && used.Input+used.Output >= limits.MaxTokens:
		return model.Reply{}, fmt.Errorf("stopped after %d tokens; send a message to go on, or raise max_tokens", used.Input+used.Output)
	}
	request.CacheKey, request.Group = r.Store.Family(), r.Store.ID
	reply, err := r.send(ctx, request, name, on)
	if info := r.client.Info(); err == nil && info.WindowAssumed { // Only after a reply, since a mistyped model's window is unknown too.
		r.Warn(fmt.Sprintf("The window of %s is not known, so %d tokens are assumed. Set context_window if it differs.", info.Model, info.ContextWindow))
	}
	return reply, err
}

// send makes a request and counts its tokens, by estimate if the server does not.
func (r *requester) send(ctx context.Context, request model.Request, name string, on func(model.Delta)) (model.Reply, error) {
	request.Trace = r.Store.Tracer().Recorder(name)
	reply, err := r.client.Chat(ctx, r.masked(request), on)
	r.Secrets.LearnKeys(r.client.Key()) // It may have been renewed.
	used := reply.Usage
	if err == nil && used.Input+used.Output == 0 {
		used.Input = thread.FixedTokens(request.System, request.Tools) + thread.Tokens(request.Messages...)
		used.Output = thread.Tokens(reply.Message)
	}
	r.Store.Update(func(data *history.Session) {
		data.Input += used.Input
		data.Cached += used.Cached
		data.Output += used.Output
		data.Cost += used.Cost
	})
	return reply, err
}

// masked is the last guard of a request: it also covers instructions, memory, and a history from before a secret was known.
// The model's own words stay, since providers sign some of them.
func (r *requester) masked(request model.Request) model.Request {
	request.System, request.Messages = r.Secrets.Mask(request.System), slices.Clone(request.Messages)
	for i, message := range request.Messages {
		if message.Role != model.Assistant {
			request.Messages[i].Text = r.Secrets.Mask(message.Text)
		}
	}
	return request
}

func (r *requester) notify(delta model.Delta) {
	if delta.Notice != "" {
		r.Events.Progress(delta.Progress, delta.Notice)
	}
}

func (r *requester) stream(delta model.Delta) {
	r.notify(delta)
	if delta.Restart {
		r.Events(event.Event{Kind: event.Restart})
	}
	if delta.Reasoning != "" {
		r.Events(event.Event{Kind: event.Reasoning, Text: delta.Reasoning})
	}
	if delta.Text != "" {
		r.Events(event.Event{Kind: event.Text, Text: delta.Text})
	}
}

// show gives the user an answer that was made in the background.
func (r *requester) show(answer string) {
	r.stream(model.Delta{Text: answer})
	r.keep(model.Reply{Message: model.Message{Text: answer}})
}

// keep adds a finished reply to the transcript.
func (r *requester) keep(reply model.Reply) {
	if reasoning := strings.TrimSpace(reply.Reasoning); reasoning != "" {
		r.Store.Keep(event.Event{Kind: event.Reasoning, Text: reasoning})
	}
	if reply.Text != "" {
		r.Store.Keep(event.Event{Kind: event.Text, Text: reply.Text})
		r.Store.Update(func(data *history.Session) { data.Answer = reply.Text })
	}
	if reply.Truncated && len(reply.Calls) == 0 {
		r.Events.Notice("The reply was cut off at an output limit. Ask for the rest, or raise max_output_tokens.")
	}
}
