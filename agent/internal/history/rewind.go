package history

import (
	"cmp"
	"maps"
	"slices"

	"github.com/agentls/agentls/internal/model"
	"github.com/agentls/agentls/internal/workspace"
)

// Rewind brings the session back to just before a turn, which Find looks up. The branch that it leaves ends in a
// bookmark, to which a later rewind can return. command is the slash command that asks for this, if one does;
// it is left out of the bookmark's transcript.
func (s *Store) Rewind(id, command string) (turn, bookmark Turn, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	turn, err = s.data.Find(id)
	if err != nil {
		return turn, bookmark, err
	}
	s.syncHunks()
	if err := s.Stage.Rewind(turn.Before.Hunks); err != nil {
		return turn, bookmark, err
	}
	bookmark = s.data.addTurn(Request{}, command)
	s.restore(turn)
	return turn, bookmark, nil
}

// restore goes back to before a turn, whose hunks the stage has been rewound to.
func (s *Store) restore(turn Turn) {
	data, snapshot := &s.data, turn.Before
	data.Snapshot, data.Turn, data.Mode = snapshot, turn.Parent, turn.Mode
	data.Chosen = cmp.Or(data.Chosen, turn.Chosen) // A mode that was set since stays; one that /proceed has ended returns.
	data.Answer, data.Error = lastAnswer(snapshot.Messages), ""
	if data.State != Running {
		data.State = Done
	}
	s.syncHunks()
	if committedSince(snapshot.Hunks, data.Hunks) {
		data.Commit = ""
	}

	// The model knows nothing of the hunks of later turns. It hears only that their files have changed.
	known := map[string]bool{}
	for _, h := range snapshot.Hunks {
		known[h.ID] = true
	}
	data.Told = map[string]string{}
	maps.Copy(data.Told, snapshot.Told)
	for _, h := range data.Hunks {
		if !known[h.ID] {
			data.Told[h.ID] = workspace.Accepted
		}
	}
}

// committedSince reports whether a commit has since been made of any of the earlier hunks.
func committedSince(earlier, now []workspace.Hunk) bool {
	commits := map[string]string{}
	for _, h := range now {
		commits[h.ID] = h.Commit
	}
	return slices.ContainsFunc(earlier, func(h workspace.Hunk) bool { return h.Commit == "" && commits[h.ID] != "" })
}

func lastAnswer(messages []model.Message) string {
	for _, m := range slices.Backward(messages) {
		if m.Role == model.Assistant {
			return m.Text
		}
	}
	return ""
}

// ForkInto fills an empty store with the session as it was just before a turn or, given no id, as it is now.
// The fork has only the turns that led there. command is as for Rewind.
func (s *Store) ForkInto(fork *Store, id, command string) error {
	s.mu.Lock()
	s.syncHunks()
	data := s.data
	s.mu.Unlock()

	point := Turn{Parent: data.Turn, Mode: data.Mode, Before: data.withoutPrompt(command)}
	if id != "" {
		var err error
		if point, err = data.Find(id); err != nil {
			return err
		}
	}
	if err := fork.Stage.Restore(data.Hunks, data.LastHunk); err != nil {
		return err
	}
	if err := fork.Stage.Rewind(point.Before.Hunks); err != nil {
		return err
	}

	fork.mu.Lock()
	defer fork.mu.Unlock()
	fork.data.Turns = data.Turns
	fork.data.Head = Head{
		Title: data.Title, Origin: cmp.Or(data.Origin, s.ID), Chosen: data.Chosen, Model: data.Model, Active: data.Active,
		LastTurn: data.LastTurn,
	}
	fork.restore(point)
	fork.data.Turns = fork.data.Branch()
	return nil
}
