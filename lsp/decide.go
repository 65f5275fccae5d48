package lsp

import (
	"errors"
	"fmt"
	"slices"

	"go.lsp.dev/protocol"

	"github.com/agentls/agentls/agent"
	"github.com/agentls/agentls/internal/workspace"
)

// chosen gives the ids that an argument names, by themselves or by their file. None means all.
func chosen(session *agent.Session, a argument) (ids []string, err error) {
	if a.Hunks != nil && len(a.Hunks) == 0 {
		return nil, invalid(errors.New("hunks is empty; leave it out to mean all"))
	}
	if a.Path == "" {
		return a.Hunks, nil
	}
	for _, h := range session.Status().Hunks {
		if h.Path == a.Path {
			ids = append(ids, h.ID)
		}
	}
	if ids == nil {
		return nil, invalid(fmt.Errorf("the proposal does not change %s", a.Path))
	}
	return ids, nil
}

func (s *server) accept(p *project, session *agent.Session, a argument) error {
	ids, err := chosen(session, a)
	if err != nil {
		return err
	}
	err = session.Accept(s.applier(p), ids...)
	inConflict := func(h agent.Hunk) bool {
		return h.State == workspace.Conflict && (len(ids) == 0 || slices.Contains(ids, h.ID))
	}
	if err == nil && slices.ContainsFunc(session.Status().Hunks, inConflict) {
		err = errors.New("some hunks conflict with your edits; send /redo")
	}
	return s.reported(err)
}

func (s *server) reject(_ *project, session *agent.Session, a argument) error {
	ids, err := chosen(session, a)
	if err != nil {
		return err
	}
	return s.reported(session.Reject(ids...))
}

func (s *server) undo(p *project, session *agent.Session, _ argument) error {
	return s.reported(session.Undo(s.applier(p)))
}

// reported shows the user why a review did less than was asked; the status says what it did.
// Only an id that was never valid, or is no more, fails the command.
func (s *server) reported(err error) error {
	if errors.Is(err, workspace.ErrNoSuchHunk) {
		return invalid(err)
	}
	if err != nil {
		s.say(protocol.MessageTypeWarning, err.Error())
	}
	return nil
}
