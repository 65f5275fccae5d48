// Package thread holds the messages that go to a model, and shortens them to fit its window.
package thread

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agentls/agentls/agent/internal/tool"
	"github.com/agentls/agentls/internal/model"
)

// BytesPerToken is a low guess for code and prose, so that estimates of tokens err high.
const BytesPerToken = 3

const (
	imageTokens   = 1500
	messageTokens = 8 // a template's own
	dropped       = "[old output dropped; call again if you need it]"
	noRoom        = "[the call ran, but there is no room for its result; if you need it, call again, on its own]"
)

// Tokens estimates the size of messages.
func Tokens(messages ...model.Message) int {
	size, extra := 0, 0
	for _, m := range messages {
		size, extra = size+len(m.Text)+len(m.Reasoning), extra+messageTokens+len(m.Images)*imageTokens
		for _, call := range m.Calls {
			size, extra = size+len(call.Name)+len(call.Arguments), extra+messageTokens
		}
	}
	return size/BytesPerToken + extra
}

// FixedTokens estimates the size of a system prompt and its tools.
func FixedTokens(system string, tools []model.Tool) int {
	size := len(system)
	for _, offered := range tools {
		size += len(offered.Name) + len(offered.Description) + len(offered.Schema)
	}
	return size / BytesPerToken
}

// Thread is a conversation as the model reads it. Messages is only appended to or replaced, and never changed
// in place, so a copy of the slice stays valid.
type Thread struct {
	Messages []model.Message
}

// Add appends messages.
func (t *Thread) Add(messages ...model.Message) { t.Messages = append(t.Messages, messages...) }

// AddUser appends a message in the user's role.
func (t *Thread) AddUser(text string) { t.Add(model.Message{Role: model.User, Text: text}) }

// Fork gives a thread that starts with the same messages and grows apart.
func (t *Thread) Fork() *Thread { return &Thread{slices.Clip(t.Messages)} }

// DropReasoning takes the reasoning out of every message.
func (t *Thread) DropReasoning() { t.rewrite(t.Messages) }

// rewrite replaces the messages. Reasoning goes too: some providers bind its signature to all that came before.
func (t *Thread) rewrite(messages []model.Message) { t.Messages = model.WithoutReasoning(messages) }

// lastStep gives the index of the newest reply, whose results the model has yet to see.
func (t *Thread) lastStep() int {
	for i, m := range slices.Backward(t.Messages) {
		if m.Role == model.Assistant {
			return i
		}
	}
	return 0
}

// DropOutput drops tool results, oldest first, until the thread has at most target tokens or only the newest are left.
// What a result must keep stays.
func (t *Thread) DropOutput(target int) {
	messages, excess := slices.Clone(t.Messages), Tokens(t.Messages...)-target
	for i, m := range messages[:t.lastStep()] {
		rest := withKept(dropped, m.Keep)
		if excess > 0 && m.Role == model.Result && (len(m.Text) > len(rest)+len(dropped) || m.Images != nil) {
			messages[i].Text, messages[i].Images = rest, nil
			excess -= Tokens(m) - Tokens(messages[i])
		}
	}
	if Tokens(messages...) < Tokens(t.Messages...) {
		t.rewrite(messages)
	}
}

// DropNewest drops those of the newest results that would take them past limit tokens, and reports whether any did.
// None is cut, since it has been fitted once and says what it holds.
func (t *Thread) DropNewest(limit int) bool {
	messages := slices.Clone(t.Messages)
	for i := t.lastStep(); i < len(messages); i++ {
		m := messages[i]
		isLoneImage := m.Images != nil && i == t.lastStep()+1 // No other call could show it in less.
		if m.Role == model.Result && Tokens(m) > max(limit, Tokens(model.Message{Text: noRoom})) && !isLoneImage {
			messages[i].Text, messages[i].Images, messages[i].Keep = noRoom, nil, nil
		}
		if m.Role == model.Result {
			limit -= Tokens(messages[i])
		}
	}
	if Tokens(messages...) == Tokens(t.Messages...) {
		return false
	}
	t.rewrite(messages)
	return true
}

// unanswered gives the index of the user's messages that end the thread.
func (t *Thread) unanswered() int {
	at := len(t.Messages)
	for at > 0 && t.Messages[at-1].Role == model.User {
		at--
	}
	return at
}

// DropUnanswered takes back the user's last message if it ends the thread, and reports whether it did.
func (t *Thread) DropUnanswered() bool {
	if t.unanswered() == len(t.Messages) {
		return false
	}
	t.rewrite(slices.Clone(t.Messages[:len(t.Messages)-1]))
	return true
}

// Past gives the tokens that a summary could replace.
func (t *Thread) Past() int {
	past := t.Messages[:t.unanswered()]
	if step := t.lastStep(); step < len(past) && len(past[step].Calls) > 0 {
		past = past[:step+1]
	}
	return Tokens(past...)
}

// Summarise replaces the thread with a summary of about keep tokens, the task's prompt, and other facts that must
// not be lost. What the model has yet to see stays: the user's last messages, and the newest results unless their
// calls are longer than keep. So does what messages must keep, as far as it fits in keep tokens.
// write gets the rest as text of about room tokens, and gives the summary.
func (t *Thread) Summarise(prompt, facts string, keep, room int, write func(conversation string) (string, error)) error {
	cut := t.unanswered()
	if step := t.Messages[t.lastStep()]; len(step.Calls) > 0 && Tokens(step) <= keep {
		cut = t.lastStep()
	}
	past, kept := t.Messages[:cut], t.Messages[cut:]
	summary, err := write(asText(past, room*BytesPerToken))
	if err != nil {
		return err
	}
	summary = cmp.Or(tool.Clip(summary, keep*BytesPerToken), asText(past, keep*BytesPerToken))
	if !slices.ContainsFunc(kept, func(m model.Message) bool { return m.Role == model.User && strings.Contains(m.Text, prompt) }) {
		facts = "\nThe task, in the user's words:\n" + prompt + "\n" + facts
	}
	parts, lost := newestKept(past, keep*BytesPerToken, prompt)
	if lost != "" {
		facts += "\nThere was no room for these, so read them again if you need them:\n" + lost
	}
	opening := model.Message{Role: model.User, Text: withKept("Summary of our work so far:\n"+summary+"\n"+facts, parts), Keep: parts}
	t.rewrite(append([]model.Message{opening}, kept...))
	return nil
}

// asText writes messages as a transcript of at most size bytes, by cutting the longest ones.
func asText(messages []model.Message, size int) string {
	for limit := size; ; limit /= 2 {
		var out strings.Builder
		for _, m := range messages {
			fmt.Fprintf(&out, "%s: %s\n", m.Role, tool.Clip(m.Text, limit))
			for _, call := range m.Calls {
				fmt.Fprintf(&out, "(calls %s %s)\n", call.Name, tool.Clip(string(call.Arguments), limit))
			}
		}
		if text := out.String(); len(text) <= size || limit < 200 {
			return strings.ToValidUTF8(text[max(0, len(text)-size):], "")
		}
	}
}
