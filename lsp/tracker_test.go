package lsp

import (
	"slices"
	"strings"
	"testing"

	"github.com/agentls/agentls/agent"
	eventkind "github.com/agentls/agentls/internal/event"
	"github.com/agentls/agentls/internal/workspace"
)

// parseEvent reads "rewind", "say PROMPT", or a status: "start", "delta", "done" or "held" (done, with a failed check), then its
// hunks, each "ID" if it is pending or else "ID:STATE". "resume" is a start with the check still failed.
func parseEvent(text string) agent.Event {
	words := strings.Fields(text)
	if words[0] == "rewind" {
		return agent.Event{Kind: string(eventkind.Rewind)}
	}
	if words[0] == "say" {
		return agent.Event{Kind: string(eventkind.Prompt), Text: words[1]}
	}
	var hunks []agent.Hunk
	for _, word := range words[1:] {
		id, state, stated := strings.Cut(word, ":")
		if !stated {
			state = workspace.Pending
		}
		hunks = append(hunks, agent.Hunk{ID: id, State: state})
	}
	e := agent.Event{Kind: string(eventkind.Status), Status: &agent.Status{State: agent.Running, Hunks: hunks}}
	if words[0] == "delta" {
		e.Status.Hunks, e.Delta = nil, &agent.Delta{Hunks: hunks}
	}
	if words[0] == "done" || words[0] == "held" {
		e.Status.State = agent.Done
	}
	if words[0] == "held" || words[0] == "resume" {
		e.Status.Checks = []agent.Check{{Role: "check", Exit: 1}}
	}
	return e
}

func TestOnlyWhatATaskAddsCountsAsAdded(t *testing.T) {
	for _, c := range []struct{ name, events, want string }{
		{"in a delta, and in the last status", "start h1, delta h2, done h1 h2 h3", "h2 h3"},
		{"an old hunk that moves", "start h1, delta h1, done h1", ""},
		{"one that the user has undone", "start, delta h1, delta h1:accepted, delta h1, done h1", ""},
		{"one in conflict", "start, delta h1 h2, done h1:conflict h2", "h2"},
		{"a rewind", "start h2, rewind, done h1", ""},
		{"a retry", "start h2, rewind, start h1, delta h3, done h1 h3", "h3"},
		{"a retry, told by deltas", "start h2, rewind, delta h1, delta h3, done h1 h3", "h3"},
		{"a task, then a rewind that was queued", "start, delta h1, rewind, done h1", ""},
		{"held back, then mended", "start h0, held h0 h1, resume h0 h1, done h0 h1 h2", "h1 h2"},
		{"held back, then passing as it is", "start, held h1, resume h1, done h1", "h1"},
		{"held back, then a rewind", "start, held h1, resume h1, held h1 h2, resume h1 h2, rewind, done h1", ""},
		{"held back, then a retry", "start, held h1 h2, resume h1 h2, rewind, resume h1, done h1 h3", "h1 h3"},
		{"held back, and a rewind at rest", "start h1, held h2, rewind, held h0, resume h0, done h0 h3", "h3 (partial)"},
		{"a fork of what was held back", "resume h1, done h1 h2", "h2 (partial)"},
		{"a recheck during which the user revises a hunk", "say /Recheck, start h1, delta h2, done h2", ""},
		{"a commit during which the user revises a hunk", "say /commit, start h1, delta h2, done h2", ""},
		{"held back, approvals listed, then mended", "start, held h1, say /approvals, held h1, say go, resume h1, done h1 h2", "h1 h2"},
		{"a recheck that waited behind a task", "say go, say /recheck, start, delta h1, done h1", "h1"},
		{"a task that waited behind a recheck", "say /recheck, start h1, say go, start h1, done h1 h2", "h2"},
		{"held back, rechecked, then added to", "start, held h1, say /recheck, resume h1, done h1, say go, start h1, done h1 h2", "h1 h2"},
		{"failed by a recheck, then mended", "say /recheck, start h1, held h1, say go, resume h1, done h1 h2", "h2 (partial)"},
	} {
		tracker, errands := hunkTracker{}, errandTracker{}
		var end taskEnd
		ended := false
		for text := range strings.SplitSeq(c.events, ",") {
			e := parseEvent(text)
			end, ended = tracker.observe(e, errands.observe(e).only)
		}
		added := end.added
		if end.partial {
			added = append(added, "(partial)")
		}
		if !ended || !slices.Equal(added, strings.Fields(c.want)) || len(tracker)+len(errands) > 0 {
			t.Errorf("%s: got %q, want %q; ended: %v; entries left: %d", c.name, added, c.want, ended, len(tracker))
		}
	}
}

func TestAnErrandReleasesNothingThatWasHeldBack(t *testing.T) {
	for _, command := range []string{"/recheck", "/effects", "/commit", "/approvals"} {
		tracker, errands := hunkTracker{}, errandTracker{}
		var end taskEnd
		for _, text := range []string{"say go", "start", "held h1", "say " + command, "resume h1", "done h1"} {
			e := parseEvent(text)
			end, _ = tracker.observe(e, errands.observe(e).only)
		}
		if len(end.added) > 0 {
			t.Errorf("after %s, %q would be applied", command, end.added)
		}
	}
}

func TestAnEffectBecomesDueOnce(t *testing.T) {
	tracker := effectTracker{}
	for i, step := range []struct {
		state, due string
		isNew      bool
	}{
		{agent.Done, "", false}, {agent.Done, "a b", true}, {agent.Waiting, "", false}, {agent.Failed, "b", false},
		{agent.Done, "b c", true}, {agent.Done, "", false}, {agent.Done, "b", true},
	} {
		status := agent.Status{State: step.state}
		for command := range strings.FieldsSeq(step.due) {
			status.Effects = append(status.Effects, agent.Effect{Command: command})
		}
		isNew := tracker.observe(agent.Event{Status: &status})
		if isNew != step.isNew {
			t.Errorf("step %d: got %v", i, isNew)
		}
	}
}
