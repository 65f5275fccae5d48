// Package attempt lets work be tried on a fork, and then adopted, merged or dropped.
package attempt

import (
	"context"

	"github.com/agentls/agentls/agent/internal/evidence"
	"github.com/agentls/agentls/agent/internal/thread"
	"github.com/agentls/agentls/agent/internal/tool"
	"github.com/agentls/agentls/internal/workspace"
)

// Attempt is all that a model's work changes: the proposal, the conversation, what the model knows of
// the files, what has been run, and the proposed commit.
type Attempt struct {
	Stage    *workspace.Stage
	Thread   *thread.Thread
	Seen     *tool.Seen
	Evidence *evidence.Log
	Commit   Commit
}

// Fork gives a copy that shares no state with a, and costs little.
func (a Attempt) Fork() Attempt {
	return Attempt{a.Stage.Fork(), a.Thread.Fork(), a.Seen.Fork(), a.Evidence.Fork(), forkCommit(a.Commit)}
}

// Adopt makes a the same as one of its forks, and reports whether it did.
// It refuses if the user has reviewed anything since the fork.
func (a Attempt) Adopt(fork Attempt) bool {
	if !a.Stage.Adopt(fork.Stage) {
		return false
	}
	*a.Thread = *fork.Thread.Fork()
	a.Seen.Adopt(fork.Seen)
	a.Evidence.Adopt(fork.Evidence)
	a.Commit.Propose(fork.Commit.Message())
	return true
}

// RunOnFork runs work on a fork of the stage with an empty conversation, and merges its edits into a, even if it fails.
// Several may run at once. It names the files where the fork's edits clash with newer ones, and are left out.
func (a Attempt) RunOnFork(ctx context.Context, work func(fork Attempt)) (clashes []string, err error) {
	fork := Attempt{a.Stage.Fork(), &thread.Thread{}, &tool.Seen{}, a.Evidence, a.Commit}
	work(fork)
	return a.Stage.Merge(ctx, fork.Stage)
}
