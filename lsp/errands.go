package lsp

import (
	"slices"
	"strings"

	"github.com/agentls/agentls/agent"
	eventkind "github.com/agentls/agentls/internal/event"
)

// errandCommands are the slash commands whose tasks propose nothing.
var errandCommands = []string{recheckCommand, effectsCommand, "/commit", "/approvals"}

// errand says what the prompts of a task have been.
type errand struct {
	only     bool // each is one of errandCommands
	rechecks bool // one is /recheck
}

// errandTracker follows, by session, the prompts since it was last at rest.
type errandTracker map[string]errand

// observe takes in a session's next event, and describes the task that it belongs to.
func (tracker errandTracker) observe(e agent.Event) errand {
	task, prompted := tracker[e.Session]
	switch {
	case eventkind.Kind(e.Kind) == eventkind.Prompt:
		command := firstWord(e.Text)
		task.only = (task.only || !prompted) && slices.Contains(errandCommands, command)
		task.rechecks = task.rechecks || command == recheckCommand
		tracker[e.Session] = task
	case e.Status != nil && !e.Status.Active():
		delete(tracker, e.Session)
	}
	return task
}

// firstWord gives the start of a prompt in lower case.
func firstWord(prompt string) string {
	for word := range strings.FieldsSeq(prompt) {
		return strings.ToLower(word)
	}
	return ""
}
