package agent

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agentls/agentls/agent/internal/codeblock"
	"github.com/agentls/agentls/internal/model"
)

// A model with no tools sees only what the index puts in its message, and its code blocks are its edits.
const (
	blockPrompt  = "You help with the user's code.\n"
	blockRequest = "\n\nReply with the changed function in a code block."
)

// wantsNoTools reports whether the task should do without tools. A tiny model that was not trained for them
// invents paths and results, though it can often write the right code.
func (t *task) wantsNoTools(info model.Info) bool {
	e := t.settings.For(t.route)
	return t.env.Index != nil && (t.settings.Tools == "none" || t.settings.Tools == "auto" && e.ToolMode != "text" && info.Tiny)
}

func (t *task) dropTools() {
	t.toolless, t.tools = true, nil
	t.system = strings.Replace(t.system, codingPrompt, blockPrompt, 1)
}

// editsByBlocks reports whether the code in this task's replies is meant as a change.
func (t *task) editsByBlocks() bool { return t.toolless && t.route != "chat" && !t.env.ReadOnly }

// stageBlocks makes the changes that a reply shows, and words what went wrong.
func (t *task) stageBlocks(ctx context.Context, reply string) (trouble string) {
	var conversation strings.Builder
	for _, message := range t.thread.Messages {
		conversation.WriteString(message.Text)
	}
	seen := t.env.Seen.All()
	rewrites := codeblock.Rewrites(reply, conversation.String(), seen, t.env.Primary)
	if len(rewrites) == 0 {
		return "That changes nothing. Reply with the whole function, changed, in a code block. For a new file, put its path on the line before the block."
	}
	for name := range rewrites {
		if text, known := seen[name]; known {
			t.env.Seen.Set(name, text) // The rewrite holds the parts that the model was not shown, too.
		}
	}
	return t.stageRewrites(ctx, rewrites)
}

// stageRewrites goes by way of write_file, for its guards.
func (t *task) stageRewrites(ctx context.Context, rewrites map[string]string) (trouble string) {
	writer := *t
	writer.tools = t.env.Core(t.commands())
	var calls []model.Call
	for _, name := range slices.Sorted(maps.Keys(rewrites)) {
		arguments, _ := json.Marshal(map[string]string{"path": name, "content": rewrites[name]})
		calls = append(calls, model.Call{ID: fmt.Sprint("block", len(t.thread.Messages), "-", len(calls)), Name: "write_file", Arguments: arguments})
	}
	for _, result := range writer.execute(ctx, calls) {
		if result.Failed {
			trouble += result.Text + "\n"
		}
	}
	return trouble
}
