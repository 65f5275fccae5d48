package agent

import (
	"maps"
	"slices"

	"github.com/agentls/agentls/internal/model"
	"github.com/agentls/agentls/internal/workspace"
)

// trial is the state in which the model got its latest request. A tiny model that is shown why its code
// fails writes the same code again; asked afresh, with some chance in the sampling, it writes other code.
type trial struct {
	messages   []model.Message
	hunks      []workspace.Hunk
	decisions  int
	rewindSeen func()
}

func (t *task) beginTrial() {
	if !t.isTiny() {
		return
	}
	s := t.session
	s.deciding.Lock()
	defer s.deciding.Unlock()
	t.trial = trial{slices.Clone(t.thread.Messages), s.stage.Hunks(), s.decisions, t.env.Seen.Mark()}
}

// startOver takes back all that the model did since its request, unless the user has begun to review that.
func (t *task) startOver() bool {
	s := t.session
	s.deciding.Lock()
	defer s.deciding.Unlock()
	if s.decisions != t.trial.decisions || s.stage.Restore(t.trial.hunks, s.stage.LastID()) != nil {
		return false
	}
	t.trial.rewindSeen()
	t.thread.Rewind(t.trial.messages)
	maps.DeleteFunc(t.objected, func(objection string, _ int) bool { return objection != "check" })
	t.vary, t.checked = true, 0
	return true
}
