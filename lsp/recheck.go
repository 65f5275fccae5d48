package lsp

import (
	"github.com/agentls/agentls/agent"
	"github.com/agentls/agentls/internal/workspace"
	"github.com/agentls/agentls/lsp/internal/chatfile"
)

const recheckCommand = "/recheck"

// needsRecheck reports whether nothing is known of the pending hunks as they stand, and no task is finding out.
func needsRecheck(status agent.Status) bool {
	unknown := status.Verdict == agent.VerdictStale || status.Verdict == agent.VerdictUntested
	return unknown && !status.Active() && hasHunk(status, workspace.Pending)
}

// recheckEnded tells a user with no plugin the new verdict. It applies nothing, whatever the settings say.
func (r *relay) recheckEnded(last agent.Status) {
	switch {
	case r.plugin:
	case last.State == agent.Failed:
		r.window.Warn("the proposal could not be checked; see its conversation")
	case last.State == agent.Done && hasHunk(last, workspace.Pending):
		r.announceVerdict("checked again.", last)
	}
}

// announceVerdict shows some news and then the verdict: as a warning, if that speaks against the proposal.
func (r *relay) announceVerdict(news string, status agent.Status) {
	show := r.window.Inform
	if isAlarming(status) {
		show = r.window.Warn
	}
	show(news + " " + chatfile.DescribeVerdict(status))
}

func isAlarming(status agent.Status) bool {
	return status.Verdict == agent.VerdictFailed || chatfile.ChangesTests(status)
}
