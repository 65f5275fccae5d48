package history

import (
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

// Add appends messages.
func (t *Thread) Add(messages ...model.Message) { t.Messages = append(t.Messages, messages...) }

// rewrite replaces the messages. Reasoning goes too: some providers bind its signature to all that came before.
func (t *Thread) rewrite(messages []model.Message) {
	for i := range messages {
		messages[i].Replay, messages[i].Reasoning = nil, ""
	}
	t.Messages = messages
	t.Rewrites++
}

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
func (t *Thread) DropOutput(target int) {
	messages, excess := slices.Clone(t.Messages), Tokens(t.Messages...)-target
	for i, m := range messages[:t.lastStep()] {
		if excess > 0 && m.Role == model.Result && (len(m.Text) > 2*len(dropped) || m.Images != nil) {
			messages[i].Text, messages[i].Images = dropped, nil
			excess -= Tokens(m) - Tokens(messages[i])
		}
	}
	if Tokens(messages...) < Tokens(t.Messages...) {
		t.rewrite(messages)
	}
}

// ClipOutput shares what room there is under target among the newest results.
func (t *Thread) ClipOutput(target int) {
	messages, last := slices.Clone(t.Messages), t.lastStep()+1
	if last >= len(messages) || Tokens(messages...) <= target {
		return
	}
	share := max(200, (target-Tokens(messages[:last]...))*BytesPerToken/(len(messages)-last)-100)
	for i := last; i < len(messages); i++ {
		if messages[i].Role == model.Result {
			messages[i].Text, messages[i].Images = tool.Clip(messages[i].Text, share), nil
		}
	}
	if Tokens(messages...) < Tokens(t.Messages...) {
		t.rewrite(messages)
	}
}

// Summarise replaces the thread with a summary, followed by facts that must not be lost.
// The newest reply stays with its results, if it has calls and at most keep tokens.
// write gets the conversation as text of about room tokens, and gives the summary.
func (t *Thread) Summarise(facts string, keep, room int, write func(conversation string) (string, error)) error {
	cut := t.lastStep()
	if step := t.Messages[cut:]; cut == 0 || len(step[0].Calls) == 0 || Tokens(step[0]) > keep {
		cut = len(t.Messages)
	}
	summary, err := write(asText(t.Messages[:cut], room*BytesPerToken))
	if err != nil {
		return err
	}
	opening := model.Message{Role: model.User, Text: "Summary of our work so far:\n" + tool.Clip(summary, keep*BytesPerToken) + "\n\n" + facts}
	t.rewrite(append([]model.Message{opening}, t.Messages[cut:]...))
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
