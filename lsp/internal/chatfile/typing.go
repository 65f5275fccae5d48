package chatfile

import (
	"maps"
	"slices"
	"time"

	"github.com/agentls/agentls/agent"
)

// typingPause is how long the user must stop typing before the verdicts are looked at again.
const typingPause = 500 * time.Millisecond

// Typed notes that a buffer has changed. No event says that a verdict has gone stale by that, so the files
// ask for it in the next pause. It returns at once.
func (f *Files) Typed(path string) {
	if kind, _ := Identify(path); kind != OtherFile {
		return
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	switch {
	case len(f.conversations) == 0:
	case f.pause == nil:
		f.pause = time.AfterFunc(typingPause, f.refreshVerdicts)
	default:
		f.pause.Reset(typingPause)
	}
}

func (f *Files) refreshVerdicts() {
	f.mu.Lock()
	conversations := slices.Collect(maps.Values(f.conversations))
	f.mu.Unlock()
	for _, c := range conversations {
		if f.ctx.Err() == nil {
			c.refreshVerdict()
		}
	}
}

// refreshVerdict shows the session's present status, if its verdict is not the one that the files have.
func (c *Conversation) refreshVerdict() {
	c.mu.Lock()
	seen, verdict := c.statuses, c.proposal.verdict
	mayChange := !c.transcript.active && verdict != agent.VerdictUntested && len(c.proposal.pending()) > 0
	c.mu.Unlock()
	if !mayChange {
		return
	}
	status := c.session.Status()
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.statuses == seen && !status.Active() && status.Verdict != verdict { // An event that came meanwhile may be newer.
		c.showStatus(status, nil)
		c.fileUpdates.request()
	}
}
