package agent

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agentls/agentls/agent/internal/codeblock"
	"github.com/agentls/agentls/internal/model"
)

// A model with no tools sees only what the index puts in its message, and its code blocks are its edits.
const (
	blockPrompt = "You help with the user's code.\n"
	blockRule   = "Show each function that you change whole, in a code block. For a new file, put its path on the line before.\n"
)

// wantsNoTools reports whether the task should do without tools. A tiny model that was not trained for them
// invents paths and results, though it can often write the right code.
func (t *task) wantsNoTools(info model.Info) bool {
	e := t.settings.For(t.route)
	return t.env.Index != nil && (t.settings.Tools == "none" || t.settings.Tools == "auto" && e.ToolMode != "text" && info.Tiny)
}

// dropTools gives a tiny model no rule for its reply, since those that were tried made its code worse.
func (t *task) dropTools(tiny bool) {
	prompt := blockPrompt
	if !tiny {
		prompt += blockRule
	}
	t.toolless, t.tools = true, nil
	t.system = strings.Replace(t.system, codingPrompt, prompt, 1)
}

// editsByBlocks reports whether the code in this task's replies is meant as a change.
func (t *task) editsByBlocks() bool { return t.toolless && t.route != "chat" && !t.env.ReadOnly }

func (t *task) isTiny() bool { return t.editsByBlocks() && t.client.Info().Tiny }

// longestReply leaves a tiny model room for the code that it was last shown, and some more.
// It can ramble until its window is full, and never quite repeat itself.
func (t *task) longestReply() int {
	if !t.isTiny() {
		return 0
	}
	return len(t.thread.Messages[len(t.thread.Messages)-1].Text) + 2000
}

// enough ends a tiny model's reply once it has a change, and a block for each function that was shown.
// What follows is slow to come, and as a rule repeats or spoils that code.
func (t *task) enough() func(reply string) bool {
	if !t.isTiny() {
		return nil
	}
	wanted := max(1, codeblock.Declarations(t.env.Primary, t.thread.Messages[len(t.thread.Messages)-1].Text))
	return func(reply string) bool {
		count := codeblock.Count(reply)
		if count < wanted {
			return false
		}
		wanted = count + 1
		return t.mending != nil || len(t.rewrites(reply)) > 0
	}
}

func (t *task) rewrites(reply string) map[string]string {
	var conversation strings.Builder
	for _, message := range t.thread.Messages {
		conversation.WriteString(message.Text)
	}
	return codeblock.Rewrites(reply, conversation.String()+reply, t.env.Seen.All(), t.env.Primary)
}

// discards reports whether to ask the same again, with some chance in the sampling, since a reply loops or its code
// changes nothing. A tiny model that is told so only repeats itself.
func (t *task) discards(reply string, err error) bool {
	if t.vary = t.editsByBlocks() && t.isUseless(reply, err) && t.may("copy", 2); t.vary {
		t.session.notify("That reply changes nothing. Asking again.")
	}
	return t.vary
}

func (t *task) isUseless(reply string, err error) bool {
	if err != nil {
		return errors.Is(err, model.ErrRepeats)
	}
	return t.mending == nil && strings.Contains(reply, "```") && len(t.rewrites(reply)) == 0
}

// stageBlocks makes the changes that a reply shows, and words what went wrong.
func (t *task) stageBlocks(ctx context.Context, reply string) (trouble string) {
	seen, rewrites := t.env.Seen.All(), t.rewrites(reply)
	if len(rewrites) == 0 && t.objected["copy"] > 0 {
		t.session.notify("The model found nothing to change. Name the function, or put the cursor in it.")
		return ""
	}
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
