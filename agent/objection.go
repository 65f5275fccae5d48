package agent

import (
	"context"
	"errors"
	"strings"

	"github.com/agentls/agentls/internal/model"
)

// object gives the reason, in words for the model, why a reply with no call does not end the task yet.
// Each reason counts a bounded number of times. start is the stage's overlay when the task began.
func (t *task) object(ctx context.Context, reply model.Reply, start map[string][]byte) (string, error) {
	if t.mending != nil {
		t.mendCall(ctx, reply.Text)
	} else if t.editsByBlocks() && reply.Text != "" {
		if trouble := t.stageBlocks(ctx, reply.Text); trouble != "" && t.may("code block", 1) {
			return trouble, nil
		}
	}
	stage := t.session.stage.Fingerprint()
	switch {
	case reply.Text == "" && t.may("empty", 2):
		return "Your reply was empty. Call a tool, or give your answer.", nil
	case reply.Text == "" && stage == t.began:
		return "", errors.New("the model keeps giving empty replies; reword the request, or use another model")
	case t.showsUnmadeEdit(reply.Text) && stage == t.began && t.may("code block", 2):
		t.mustCall = []string{"edit_file", "write_file"}
		return "Code in a reply changes nothing. Make that change now with edit_file or write_file.", nil
	case t.missedEdit && stage == t.began && t.route == "code" && t.may("missed edit", 1):
		t.mustCall = []string{"edit_file", "write_file", "read_file"}
		return "Your edit failed, so nothing has changed yet. Mend the call and send it again.", nil
	case t.delegate != "" || t.env.ReadOnly:
		return "", nil
	case stage != t.began:
		if objection := t.objectToCalls(ctx, start); objection != "" {
			return objection, nil
		}
	}
	if stage != t.checked {
		return t.verify(ctx)
	}
	return "", nil
}

// noteFailures has a malformed call sent again under the server's constraints. It also remembers an edit
// that missed, after which small models often report success.
func (t *task) noteFailures(reply model.Reply, results []model.Message) {
	for i, call := range reply.Calls {
		t.missedEdit = t.missedEdit || results[i].Failed && call.Name == "edit_file" && !t.env.ReadOnly
		switch {
		case call.Fault == "" || reply.Truncated:
		case t.find(call.Name).Run != nil:
			t.mustCall = append(t.mustCall, call.Name)
		default:
			t.mustCall = t.offeredNames()
		}
	}
}

func (t *task) may(objection string, limit int) bool {
	t.objected[objection]++
	return t.objected[objection] <= limit
}

// showsUnmadeEdit reports whether a reply shows code, though a change was asked for in files that the model has seen.
func (t *task) showsUnmadeEdit(text string) bool {
	return t.route == "code" && !t.toolless && strings.Contains(text, "```") && len(t.env.Seen.All()) > 0
}
