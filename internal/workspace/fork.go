package workspace

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/agentls/agentls/internal/diff"
)

// Fork gives a copy of the stage over the same files. It shares the hunks' texts, so it is cheap, and it shares
// the counter of ids, so that no id comes to mean two changes.
func (s *Stage) Fork() *Stage {
	s.mu.Lock()
	defer s.mu.Unlock()
	fork := s.clone()
	fork.origin = s.clone()
	return fork
}

func (s *Stage) clone() *Stage {
	clone := NewStage(s.Project)
	clone.hunks, clone.known, clone.lastID, clone.reviews = cloneHunks(s.hunks), maps.Clone(s.known), s.lastID, s.reviews
	return clone
}

func cloneHunks(hunks []*Hunk) []*Hunk {
	clones := make([]*Hunk, len(hunks))
	for i, h := range hunks {
		clones[i] = new(*h)
	}
	return clones
}

// Adopt replaces the stage's hunks with those of one of its forks, and reports whether it did.
// It refuses if the user has reviewed anything since the fork, which it would take back.
func (s *Stage) Adopt(fork *Stage) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	fork.mu.Lock()
	defer fork.mu.Unlock()
	if s.applying != nil || s.reviews != fork.reviews {
		return false
	}
	s.hunks, s.known = cloneHunks(fork.hunks), maps.Clone(fork.known)
	return true
}

// ReviewedSince reports whether the user has accepted, rejected, undone or revised anything since a fork was made.
func (s *Stage) ReviewedSince(fork *Stage) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.reviews != fork.reviews // A fork's count never changes.
}

// Merge adds what was changed in a fork to what was changed in the stage meanwhile. It names the files where
// the two clash, which stay as the stage has them. Nobody may use the fork during or after the call.
func (s *Stage) Merge(ctx context.Context, fork *Stage) (clashes []string, err error) {
	if err := s.lockForChange(ctx); err != nil {
		return nil, err
	}
	defer s.mu.Unlock()
	ours, theirs := changedFiles(fork.origin.hunks, s.hunks), changedFiles(fork.origin.hunks, fork.hunks)
	for _, name := range slices.Sorted(maps.Keys(theirs)) {
		otherName := theirs[name]
		_, shared := ours[name]
		_, otherShared := ours[otherName]
		v := s.look(name)
		switch {
		case v.acceptedAgainst(name, fork):
			clashes = append(clashes, name)
			continue
		case !shared && !otherShared:
			v.takeHunks(name, fork)
		case otherName != "" || !v.mergeText(name, fork):
			clashes = append(clashes, name)
			continue
		}
		v.keep()
	}
	return clashes, nil
}

// changedFiles names the files that have gained or lost a hunk. For the two names of a move, each gives the other.
func changedFiles(before, after []*Hunk) map[string]string {
	only := map[string]*Hunk{}
	for _, h := range slices.Concat(before, after) {
		switch {
		case h.State == Rejected:
		case only[h.ID] != nil:
			delete(only, h.ID)
		default:
			only[h.ID] = h
		}
	}
	names := map[string]string{}
	for _, h := range only {
		if h.Kind == Move {
			names[h.Path], names[h.To] = h.To, h.Path
		} else if _, named := names[h.Path]; !named {
			names[h.Path] = ""
		}
	}
	return names
}

func has(hunks []*Hunk, h *Hunk) bool {
	return slices.ContainsFunc(hunks, func(other *Hunk) bool { return other.ID == h.ID })
}

// acceptedAgainst reports whether the user has accepted a hunk of a file that the fork has dropped or replaced.
func (v *view) acceptedAgainst(name string, fork *Stage) bool {
	return slices.ContainsFunc(v.hunks, func(h *Hunk) bool {
		return h.Path == name && h.State == Accepted && has(fork.origin.hunks, h) && !has(fork.hunks, h)
	})
}

// takeHunks drops the hunks of a file that a fork has dropped, and adds those that it has added.
func (v *view) takeHunks(name string, fork *Stage) {
	v.drop(func(h *Hunk) bool { return h.Path == name && !has(fork.hunks, h) })
	for _, h := range fork.hunks {
		if h.Path == name && !has(fork.origin.hunks, h) {
			v.hunks, v.known[name] = append(v.hunks, new(*h)), v.user(name).text
		}
	}
}

// mergeText makes a fork's change to a file on top of the stage's own, and reports whether it could.
func (v *view) mergeText(name string, fork *Stage) bool {
	fork.Project, fork.origin.Project = v.Project, v.Project // All three must see the same typing.
	read := func(side *view) (string, error) { return side.read(side.movedName(name)) }
	base, errBase := read(fork.origin.look(name))
	theirs, errTheirs := read(fork.look(name))
	ours, errOurs := read(v)
	if (errTheirs == nil) == (errOurs == nil) && diff.Same(theirs, ours) {
		return true
	}
	if errors.Join(errBase, errTheirs, errOurs) != nil {
		return false
	}
	merged, clean := diff.Merge(base, theirs, ours)
	return clean && v.write(v.movedName(name), merged) == nil
}

// movedName gives the name that a file of the user's has once the pending moves are made.
func (v *view) movedName(name string) string {
	if move := v.moves[name]; move != nil {
		return move.To
	}
	return name
}
