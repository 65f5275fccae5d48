package lsp

import (
	"github.com/agentls/agentls/agent"
	eventkind "github.com/agentls/agentls/internal/event"
	"github.com/agentls/agentls/internal/workspace"
)

// hunkTracker tells the hunks that a task adds from those that it finds, or that a rewind brings back.
// It has an entry for each session that runs, or whose hunks a failed check holds back: those count as added by the
// task that mends them.
type hunkTracker map[string]*taskHunks

type taskHunks struct {
	// added says of each hunk so far whether a task added it, and the user has never decided on it.
	added   map[string]bool
	running bool
	// awaitsBaseline is set if the next status has hunks that no task has just added.
	awaitsBaseline bool
	// rewound is set from a rewind until the task adds a hunk. A task that only goes back has nothing to apply.
	rewound bool
	// foundFailing is set if hunks that do not count as added came with a failed check, as they do in a fork.
	foundFailing bool
	// afterErrand is set if the last task proposed nothing, as a /recheck does. What was held back still is.
	afterErrand bool
}

// taskEnd is what a task has left.
type taskEnd struct {
	added []string // the pending hunks that it has added
	// partial is set if they mend other pending hunks, so that alone they make a text that was never checked.
	partial bool
}

// observe takes in a session's next event, which may be of an errand. If it ends a task, it says what that has left.
// An errand leaves nothing.
func (tracker hunkTracker) observe(e agent.Event, errand bool) (end taskEnd, ended bool) {
	task := tracker[e.Session]
	if task != nil && eventkind.Kind(e.Kind) == eventkind.Rewind {
		task.awaitsBaseline, task.rewound = true, true
	}
	if e.Status == nil {
		return end, false
	}
	if e.Status.Active() && (task == nil || !task.running) {
		task = tracker.begin(e.Session, *e.Status)
	}
	if task == nil {
		return end, false
	}
	task.awaitsBaseline = task.awaitsBaseline || errand // A new id is then of a hunk that the user has revised.
	if e.Delta != nil {
		task.note(e.Delta.Hunks, false)
	} else {
		task.note(e.Status.Hunks, e.Status.CheckFailed())
	}
	if e.Status.Active() || !task.running {
		return end, false
	}
	task.running, task.afterErrand = false, errand
	end = task.end(e.Status.Hunks)
	if errand && len(end.added) > 0 {
		return taskEnd{}, true
	}
	if errand || !e.Status.CheckFailed() {
		delete(tracker, e.Session)
	}
	return end, true
}

// begin takes a task's first status, which is whole.
func (tracker hunkTracker) begin(session string, first agent.Status) *taskHunks {
	task := tracker[session]
	if task == nil || !task.afterErrand && !first.CheckFailed() {
		task = &taskHunks{added: map[string]bool{}, awaitsBaseline: true}
		tracker[session] = task
	}
	task.running, task.rewound = true, false
	return task
}

// note takes the hunks of a whole status, or those of a delta.
func (t *taskHunks) note(hunks []agent.Hunk, checkFailed bool) {
	for _, h := range hunks {
		_, known := t.added[h.ID]
		decided := h.State == workspace.Accepted || h.State == workspace.Rejected
		switch {
		case decided:
			t.added[h.ID] = false
		case !known && t.awaitsBaseline:
			t.added[h.ID], t.foundFailing = false, t.foundFailing || checkFailed
		case !known:
			t.added[h.ID], t.rewound = true, false
		}
	}
	t.awaitsBaseline = false
}

// end takes the hunks of a task's last status.
func (t *taskHunks) end(hunks []agent.Hunk) (end taskEnd) {
	for _, h := range hunks {
		switch {
		case t.rewound || h.State != workspace.Pending:
		case t.added[h.ID]:
			end.added = append(end.added, h.ID)
		case t.foundFailing:
			end.partial = true
		}
	}
	return end
}
