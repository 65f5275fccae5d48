package edit

import (
	"context"
	_ "embed"
	"slices"
	"strings"

	"github.com/agentls/agentls/agent/internal/codeblock"
	"github.com/agentls/agentls/agent/internal/loop"
	"github.com/agentls/agentls/agent/internal/tool"
	"github.com/agentls/agentls/internal/model"
)

//go:embed calls.md
var callsPrompt string

//go:embed calls_large.md
var largeWindowPrompt string

// calls is the format in which a model edits through tools. It reminds a model that ends without the edit that it meant to make.
type calls struct {
	origin
	intent     Intent
	editFailed bool // small models often report success afterwards

	unmadeReminders, failedReminders reminders
}

// ByCalls gives the format for a model with tools.
func ByCalls(files *tool.Files, intent Intent) Format {
	return &calls{origin: newOrigin(files), intent: intent}
}

func (c *calls) Prompt() string {
	if c.files.Budget.Roomy() {
		return callsPrompt + largeWindowPrompt
	}
	return callsPrompt
}

func (*calls) Tools(available []tool.Tool) []tool.Tool { return available }
func (c *calls) Begin(string, bool)                    { c.editFailed = false }

func (c *calls) Model(next loop.Model) loop.Model {
	var edits []string // the ids of the last reply's calls of edit_file
	return func(ctx context.Context, request model.Request) (model.Reply, error) {
		for _, m := range slices.Backward(request.Messages) {
			if m.Role != model.Result {
				break
			}
			c.editFailed = c.editFailed || m.Failed && slices.Contains(edits, m.CallID)
		}
		reply, err := next(ctx, request)
		edits = nil
		for _, call := range reply.Calls {
			if call.Name == "edit_file" {
				edits = append(edits, call.ID)
			}
		}
		return reply, err
	}
}

func (c *calls) FollowUp(_ context.Context, reply string) loop.FollowUp {
	if c.intent == Forbidden || c.changed() {
		return loop.FollowUp{}
	}
	if reminder := c.remindOfCode(reply); reminder.Text != "" {
		return reminder
	}
	if !c.editFailed {
		return loop.FollowUp{}
	}
	return c.failedReminders.remind(1, loop.FollowUp{
		Text:     "Your edit failed, so nothing has changed yet. Mend the call and send it again.",
		MustCall: []string{"edit_file", "write_file", "read_file"},
	})
}

// remindOfCode answers code that is shown in place of an edit. Only the user's mode can demand the edit.
// Else the model is told once, and only if the code is a new version of some that it has read.
func (c *calls) remindOfCode(reply string) loop.FollowUp {
	seen := c.files.Seen.All()
	switch {
	case !strings.Contains(reply, "```") || len(seen) == 0:
	case c.intent == Wanted:
		return c.unmadeReminders.remind(2, loop.FollowUp{
			Text:     "Code in a reply changes nothing. Make that change now with edit_file or write_file.",
			MustCall: []string{"edit_file", "write_file"},
		})
	case codeblock.Revises(reply, seen):
		return c.unmadeReminders.remind(1, loop.FollowUp{
			Text: "Code in a reply changes nothing. If the user asked you to change the files, do it now with edit_file. " +
				`If not, reply only "No file was changed."`,
			Aside: true,
		})
	}
	return loop.FollowUp{}
}
