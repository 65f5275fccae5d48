// Package loop asks a model, runs the tools that it calls, and repeats until the model answers.
// It knows nothing of sessions, routes or checks: those reach it as functions in a Config.
package loop

import (
	"context"
	"errors"

	"github.com/agentls/agentls/agent/internal/thread"
	"github.com/agentls/agentls/internal/event"
	"github.com/agentls/agentls/internal/model"
)

// Model gives the reply to one request.
type Model func(context.Context, model.Request) (model.Reply, error)

// Config is all that the loop needs beside its thread.
type Config struct {
	Model  Model
	System string
	Tools  Tools
	Window *Window
	Events event.Sink
	// Prepare, if set, runs before each step, and may add messages to the thread.
	Prepare func(context.Context)
	// Guidance, if set, gives what the model must know from now on, after the calls of a step. It follows their results.
	Guidance func([]model.Call) []string
	// FollowUp, if set, sees each reply that calls no tool. Unless it has something to say, the reply is the answer.
	FollowUp func(ctx context.Context, reply string) (FollowUp, error)
	// Fingerprint identifies what the tools have changed so far, by which the loop tells progress from repetition.
	Fingerprint func() uint64
}

// FollowUp is a message that keeps the model going.
type FollowUp struct {
	Text     string
	MustCall []string // the reply should call one of these tools
	Aside    bool     // a reply to it that calls no tool does not replace the answer
}

const maxEmptyReplies = 2

// Run works on a thread until the model answers. With an error, it gives the model's last words so far.
// A reply joins the thread only together with its results, so the thread is valid wherever a cancel lands.
func Run(ctx context.Context, c Config, t *thread.Thread) (answer string, err error) {
	var (
		next         FollowUp
		stalls       stallDetector
		emptyReplies int
		start        = c.Fingerprint()
	)
	for ctx.Err() == nil {
		if c.Prepare != nil {
			c.Prepare(ctx)
		}
		reply, err := ask(ctx, c, t, next.MustCall)
		if err != nil {
			return answer, err
		}
		if reply.Text != "" && (!next.Aside || len(reply.Calls) > 0) {
			answer = reply.Text
		}

		if len(reply.Calls) > 0 {
			results := c.Tools.Call(ctx, reply.Calls, c.Window.share(c.Tools, reply.Calls), c.Events)
			err := stalls.check(reply.Calls, results, c.Fingerprint())
			if c.Guidance != nil {
				thread.Attach(&results[len(results)-1], c.Guidance(reply.Calls))
			}
			t.Add(reply.Message)
			t.Add(results...)
			if err != nil {
				return answer, err
			}
			next = FollowUp{MustCall: c.Tools.toResend(reply)}
			continue
		}

		if reply.Text == "" {
			emptyReplies++
		} else {
			t.Add(reply.Message)
		}
		switch {
		case reply.Text == "" && emptyReplies <= maxEmptyReplies:
			next = FollowUp{Text: "Your reply was empty. Call a tool, or give your answer."}
		case reply.Text == "" && c.Fingerprint() == start:
			return answer, errors.New("the model keeps giving empty replies; reword the request, or use another model")
		case c.FollowUp == nil:
			return answer, nil
		default:
			next, err = c.FollowUp(ctx, reply.Text)
		}
		if err != nil || next.Text == "" {
			return answer, err
		}
		t.AddUser(next.Text)
	}
	return answer, ctx.Err()
}

const overflowRetries = 3

// ask gets the next reply. It makes room in the window first, and again if the server finds the request too long.
func ask(ctx context.Context, c Config, t *thread.Thread, mustCall []string) (model.Reply, error) {
	for tries := 0; ; tries++ {
		if err := c.Window.fit(ctx, t); err != nil {
			return model.Reply{}, err
		}
		reply, err := c.Model(ctx, model.Request{
			System: c.System, Messages: t.Messages, Tools: c.Tools.Offered(), Spare: c.Tools.remoteNames(), MustCall: mustCall,
		})
		if reply.StaleReasoning {
			t.DropReasoning()
		}
		overflow, tooLong := errors.AsType[*model.OverflowError](err)
		if !tooLong || tries == overflowRetries {
			return reply, err
		}
		c.Window.shrink(overflow.Window, t)
	}
}
