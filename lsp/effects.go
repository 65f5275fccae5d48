package lsp

import (
	"slices"

	"github.com/agentls/agentls/agent"
)

const effectsCommand = "/effects"

// effectTracker has, by session, the effects that were due when it was last at rest.
type effectTracker map[string][]agent.Effect

// observe takes in a session's next event, and reports whether an effect has become due with it.
// A status shows none while a task runs, which must not make them new again afterwards.
func (tracker effectTracker) observe(e agent.Event) bool {
	if e.Status == nil || e.Status.Active() {
		return false
	}
	before := tracker[e.Session]
	tracker[e.Session] = e.Status.Effects
	if len(e.Status.Effects) == 0 {
		delete(tracker, e.Session)
	}
	return slices.ContainsFunc(e.Status.Effects, func(due agent.Effect) bool {
		return !slices.ContainsFunc(before, func(old agent.Effect) bool { return old.Command == due.Command })
	})
}
