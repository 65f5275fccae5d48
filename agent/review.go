package agent

import (
	"context"

	"github.com/agentls/agentls/agent/internal/history"
	"github.com/agentls/agentls/agent/internal/mirror"
	"github.com/agentls/agentls/agent/internal/turn"
	"github.com/agentls/agentls/internal/workspace"
)

// Change is one step of an accept or an undo, for whoever holds the user's text to make.
type Change struct {
	Kind          string // edit, create, delete or move
	Path          string
	To            string // for a move
	Before, After string // the whole text, without a BOM; the file must still hold Before
}

// Accept makes the hunks with the given ids, or all undecided ones, also while a task runs.
// apply makes each change; if it is nil, they are written to disk. Hunks in conflict are left out, and
// those of a change that apply refuses stay pending.
func (s *Session) Accept(apply func(Change) error, ids ...string) error {
	return s.review(func() error { return s.store.Stage.Accept(ids, s.applier(apply)) })
}

// Reject gives up the hunks with the given ids, or all undecided ones.
func (s *Session) Reject(ids ...string) error {
	return s.review(func() error {
		err := s.store.Stage.Reject(ids)
		turn.DropSpentCommit(context.Background(), s.store)
		return err
	})
}

// Undo takes the last accept back out, and only that: what the user typed since stays. Its hunks are pending again.
// It fails if that accept is committed.
func (s *Session) Undo(apply func(Change) error) error {
	return s.review(func() error { return s.store.Stage.Undo(s.applier(apply)) })
}

// Revise replaces the new lines of a pending hunk with the user's own. If they differ, it gets a new id.
func (s *Session) Revise(id, text string) error {
	return s.review(func() error { return s.store.Stage.Revise(id, text) })
}

// Proposed gives a file's text as it would be with the pending hunks accepted.
func (s *Session) Proposed(path string) (string, error) {
	name, err := s.store.Stage.Locate(path)
	if err != nil {
		return "", err
	}
	return s.store.Stage.Read(name)
}

func (s *Session) applier(apply func(Change) error) func(workspace.Change) error {
	if apply == nil {
		return s.store.Stage.Save
	}
	return func(change workspace.Change) error { return apply(Change(change)) }
}

// review changes the proposal under a claim on the session, and then stores and reports it.
func (s *Session) review(change func() error) error {
	if err := s.store.Claim(); err != nil {
		return err
	}
	defer s.release()
	err := change()
	if data := s.store.Get(); len(data.Checks) > 0 && data.State != history.Running && !s.store.Stage.HasPending() {
		_ = mirror.Drop(s.store.Stage.Root, s.ID()) // Its mirror is free for the next session.
	}
	return err
}
