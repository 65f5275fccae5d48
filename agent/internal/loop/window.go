package loop

import (
	"context"
	"errors"
	"strings"

	"github.com/agentls/agentls/agent/internal/thread"
	"github.com/agentls/agentls/agent/internal/tool"
	"github.com/agentls/agentls/internal/event"
	"github.com/agentls/agentls/internal/model"
)

// Window keeps a thread within what its model can read. Every member must be set.
type Window struct {
	Size   int          // in tokens; it shrinks if the server refuses a request as too long
	Fixed  int          // the tokens of the system prompt and the tools
	Budget *tool.Budget // for results, which follows Size
	Events event.Sink
	// Summariser writes a summary, unseen by the user.
	Summariser Model
	// Essentials gives what no summary may lose: the user's prompt, and other facts.
	Essentials func() (prompt, facts string)
	// OnUnseenResults is called when results are dropped that the model has not seen.
	OnUnseenResults func()
}

// ResultBudget is the most bytes that one result may have in a window of the given size: a third of it, up to 48 kB.
func ResultBudget(window int) int { return min(window*thread.BytesPerToken/3, 48_000) }

const leastBudget = 400 // bytes

// SetBudget fits the budget for results to the room that the window leaves.
func (w *Window) SetBudget() {
	w.Budget.Result = min(ResultBudget(w.Size), max(leastBudget, w.stepBytes()))
}

// room is how many tokens the thread may have, leaving a part of the window for the reply.
func (w *Window) room() int { return w.Size - min(w.Size/6, 16_000) - w.Fixed }

// stepBytes is what one step may take, with its calls and their results: half of the room.
func (w *Window) stepBytes() int { return w.room() / 2 * thread.BytesPerToken }

// share is the bytes that each result of some calls may have, so that none need be cut later. It is 0 for a lone call.
func (w *Window) share(tools Tools, calls []model.Call) int {
	if len(calls) == 1 {
		return 0
	}
	left, results := w.stepBytes(), 0
	for _, call := range calls {
		left -= len(call.Arguments)
		if !tools.find(call.Name).ShortResult {
			results++
		}
	}
	return max(leastBudget, max(left, w.stepBytes()/2)/max(results, 1))
}

// slack is how many tokens an overfull thread gives up. Each shortening loses the server's cache, so it must last for
// some steps: it is a quarter of the room, or two of the longest results, but at most half.
func (w *Window) slack() int {
	return max(w.room()/4, min(w.room()/2, 2*w.Budget.Result/thread.BytesPerToken))
}

// fit shortens an overfull thread. Old tool output goes first; a summary is written only if that is not enough.
func (w *Window) fit(ctx context.Context, t *thread.Thread) error {
	room := w.room()
	if thread.Tokens(t.Messages...) <= room {
		return nil
	}
	t.DropOutput(room - w.slack())
	dropped := t.DropNewest(room * 3 / 4)
	if dropped {
		w.OnUnseenResults()
	}
	prompt, facts := w.Essentials()
	saving := t.Past() - len(prompt+facts)/thread.BytesPerToken - t.Kept(w.summarySize())
	if thread.Tokens(t.Messages...) > room*3/4 && saving > room/3 {
		return w.Summarise(ctx, t)
	}
	return nil
}

// shrink learns from an overflow: the size that the server states, or else that the estimate of tokens was too low.
func (w *Window) shrink(stated int, t *thread.Thread) {
	const leastRoom = 1000
	if stated > 0 && stated < w.Size {
		w.Size = stated
	} else {
		w.Size = min(w.Size, w.Fixed+max(leastRoom, thread.Tokens(t.Messages...))) * 4 / 5
	}
	w.SetBudget()
	w.Events.Notice("The prompt was too long for the model; shortening it to fit %d tokens.", w.Size)
}

const summaryPrompt = "Summarise this conversation between a user and a coding agent, for the agent to go on from. " +
	"Keep what the user asked for, what was found, what was changed and what is left to do. Use at most 200 words."

// summarySize is how many tokens a summary may have, and likewise what is kept beside it.
func (w *Window) summarySize() int { return max(w.room()/4, 100) }

// Summarise replaces the thread's past with a summary.
func (w *Window) Summarise(ctx context.Context, t *thread.Thread) error {
	w.Events.Notice("Summarising the conversation to make room.")
	prompt, facts := w.Essentials()
	return t.Summarise(prompt, facts, w.summarySize(), max(w.room()/2, 200), func(conversation string) (string, error) {
		for {
			reply, err := w.Summariser(ctx, model.Request{System: summaryPrompt, Messages: []model.Message{{Role: model.User, Text: conversation}}})
			if _, tooLong := errors.AsType[*model.OverflowError](err); !tooLong || len(conversation) < 1000 {
				return reply.Text, err
			}
			conversation = strings.ToValidUTF8(conversation[len(conversation)/2:], "")
		}
	})
}
