package agent

import (
	"errors"
	"fmt"

	"github.com/agentls/agentls/agent/internal/history"
	"github.com/agentls/agentls/agent/internal/mirror"
	"github.com/agentls/agentls/internal/event"
)

// ErrNoSuchTurn is the cause of an error for a turn that a session does not have.
var ErrNoSuchTurn = history.ErrNoSuchTurn

// Rewind brings the history and the proposal back to just before a turn, or the last one if id is empty.
// It changes no file: what the user has typed or accepted since stays. It destroys nothing either, and a notice
// names the id that leads back. It fails while a task runs.
func (s *Session) Rewind(id string) error {
	return s.review(func() error {
		s.mu.Lock()
		if s.cancel != nil {
			s.mu.Unlock()
			return errors.New("a task is running; cancel it first, or fork the session")
		}
		turn, bookmark, err := s.store.Rewind(id, "")
		s.mu.Unlock()
		if err == nil {
			s.rewound(turn)
			s.events().Notice("%s", describeRewind(turn, bookmark))
		}
		return err
	})
}

// rewound does what must follow each rewind of the store.
func (s *Session) rewound(turn history.Turn) {
	s.toolbox.RereadMemory()
	mirror.ResetGit(s.store.Stage.Root, s.ID())
	s.events()(event.Event{Kind: event.Rewind, ID: turn.ID})
}

func describeRewind(turn, bookmark history.Turn) string {
	place := fmt.Sprintf("before %s (%s)", turn.ID, history.Headline(turn.Request.Prompt))
	if turn.IsBookmark() {
		place = "where you were at " + turn.ID
	}
	return fmt.Sprintf("The conversation and the proposal are back to %s. No file was changed. To return, send /rewind %s.", place, bookmark.ID)
}

// Fork makes a new session that is as this one was just before a turn or, if id is empty, as it is now.
// This one is untouched, and may be running.
func (s *Session) Fork(id string) (*Session, error) {
	s.store.Refresh()
	return s.fork(id, "")
}

// fork is Fork. command is the slash command that asks for it, if one does.
func (s *Session) fork(id, command string) (*Session, error) {
	fork, _ := newSession(s.agent, newID()) // Such an id is always valid.
	if err := s.store.ForkInto(fork.store, id, command); err != nil {
		return nil, err
	}
	s.agent.remember(fork)
	return fork, fork.review(func() error { return nil }) // That stores it.
}
