package workspace

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/agentls/agentls/internal/diff"
)

// step is one Change with the hunks that it makes.
type step struct {
	Change
	hunks []*Hunk
}

// Accept has apply make the undecided hunks with the given ids, or all of them, one file at a time.
// A hunk counts as accepted only if apply succeeds; one in conflict is left out.
func (s *Stage) Accept(ids []string, apply func(Change) error) error {
	defer s.beginApplying()()
	chosen, err := s.beginRound(ids)
	if err != nil || len(chosen) == 0 {
		return err
	}
	s.checkpoint()
	return s.carryOut(chosen, Accepted, apply)
}

// beginRound chooses the hunks of an accept, and notes in them all that its undo will need.
func (s *Stage) beginRound(ids []string) ([]*Hunk, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	chosen, err := s.look().choose(ids)
	chosen = slices.DeleteFunc(chosen, func(h *Hunk) bool { return h.State == Conflict }) // The diff did not show it.
	round := 1
	for _, h := range s.hunks {
		round = max(round, h.Round+1)
	}
	v := s.look(s.filesOf(idsOf(chosen))...)
	for _, h := range withIDs(v.hunks, idsOf(chosen)) {
		if h.Round = round; h.Kind == Delete {
			h.Raw, _ = s.readDisk(h.Path)
		}
	}
	v.keep()
	return chosen, err
}

func (s *Stage) checkpoint() {
	if s.Checkpoint != nil {
		s.Checkpoint()
	}
}

// Reject gives up the undecided hunks with the given ids, or all of them.
func (s *Stage) Reject(ids []string) error {
	defer s.beginApplying()()
	s.mu.Lock()
	defer s.mu.Unlock()
	chosen, err := s.look().choose(ids)
	for _, h := range withIDs(s.hunks, idsOf(chosen)) {
		h.State = Rejected
	}
	return err
}

// Undo has apply take the last accept back out, and its hunks are pending again.
// A hunk whose lines the user has changed since stays accepted. An accept that is committed is not undone.
func (s *Stage) Undo(apply func(Change) error) error {
	defer s.beginApplying()()
	s.mu.Lock()
	accepted := slices.DeleteFunc(s.look().hunks, func(h *Hunk) bool { return h.State != Accepted || h.Round == 0 })
	s.mu.Unlock()
	if len(accepted) == 0 {
		return errors.New("there is no accept to undo")
	}
	last := slices.MaxFunc(accepted, func(a, b *Hunk) int { return a.Round - b.Round }).Round
	accepted = slices.DeleteFunc(accepted, func(h *Hunk) bool { return h.Round < last })
	commit := accepted[0].Commit
	if accepted = s.withoutCommitted(context.Background(), accepted); len(accepted) == 0 {
		return fmt.Errorf("the last accept is committed; take it back with git revert %.7s", commit)
	}
	return s.carryOut(accepted, Pending, apply)
}

// ErrNoSuchHunk marks an id that the stage does not hold.
var ErrNoSuchHunk = errors.New("no such hunk")

func (v *view) choose(ids []string) ([]*Hunk, error) {
	chosen := slices.Clone(v.hunks)
	if len(ids) > 0 {
		chosen = withIDs(chosen, ids)
	}
	for _, id := range ids {
		if !slices.ContainsFunc(chosen, func(h *Hunk) bool { return h.ID == id }) {
			return nil, fmt.Errorf("%w: %q; the agent may have revised it, so review again", ErrNoSuchHunk, id)
		}
	}
	return slices.DeleteFunc(chosen, func(h *Hunk) bool { return !h.Undecided() }), nil
}

func idsOf(hunks []*Hunk) (ids []string) {
	for _, h := range hunks {
		ids = append(ids, h.ID)
	}
	return ids
}

func withIDs(hunks []*Hunk, ids []string) []*Hunk {
	sorted := slices.Sorted(slices.Values(ids))
	return slices.DeleteFunc(slices.Clone(hunks), func(h *Hunk) bool {
		_, found := slices.BinarySearch(sorted, h.ID)
		return !found
	})
}

// filesOf names the files of the hunks with the given ids. The caller holds mu.
func (s *Stage) filesOf(ids []string) []string {
	names := []string{}
	for _, h := range withIDs(s.hunks, ids) {
		if names = append(names, h.Path); h.Kind == Move {
			names = append(names, h.To)
		}
	}
	return slices.Compact(names)
}

// carryOut brings hunks to the state goal, a file at a time.
func (s *Stage) carryOut(hunks []*Hunk, goal string, apply func(Change) error) error {
	const tries = 10
	var errs []error
	for slices.SortFunc(hunks, byID); len(hunks) > 0; {
		var group []*Hunk
		group, hunks = nextGroup(hunks)
		if group[0].Kind == Move { // Afterwards, a stored edit could no longer be told made or not.
			s.checkpoint()
		}
		err := ErrMovedOn
		for try := 0; try < tries && errors.Is(err, ErrMovedOn); try++ { // The user may be typing.
			err = s.attempt(idsOf(group), goal, apply)
		}
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}

// attempt plans one step on the latest text, and makes it.
func (s *Stage) attempt(ids []string, goal string, apply func(Change) error) error {
	s.mu.Lock()
	v := s.look(s.filesOf(ids)...)
	next, leftOut := v.plan(withIDs(v.hunks, ids), goal)
	s.mu.Unlock()
	if len(next.hunks) > 0 {
		if h := next.hunks[0]; next.Kind == Create && (h.Mode != 0 || len(h.BOM) > 0) {
			apply = func(c Change) error { return s.createExactly(c, *h) }
		}
		if err := apply(next.Change); err != nil {
			return err
		}
		v.finish(next, goal)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	v.keep()
	return leftOut
}

// nextGroup takes the edits of one file, or else one hunk of another kind.
func nextGroup(hunks []*Hunk) (group, rest []*Hunk) {
	first := hunks[max(0, slices.IndexFunc(hunks, func(h *Hunk) bool { return h.Kind == Edit }))]
	for _, h := range hunks {
		if h == first || h.Kind == Edit && h.Path == first.Path {
			group = append(group, h)
		} else {
			rest = append(rest, h)
		}
	}
	return group, rest
}

func (v *view) plan(group []*Hunk, goal string) (step, error) {
	first, file := group[0], v.user(group[0].Path)
	next := step{Change: Change{Kind: first.Kind, Path: first.Path, To: first.To, Before: file.text}}
	var errs []error
	for _, h := range group {
		edit, fit := h.rebase(v.user)
		switch {
		case h.State == goal || h.State == Conflict:
		case fit == diff.Made:
			v.made(h, file.text, edit.Start, goal)
		case fit == diff.Conflict || slices.ContainsFunc(editsOf(next.hunks), edit.Touches):
			h.Round = 0 // So that the next undo gets past it.
			errs = append(errs, fmt.Errorf("%s:%d has changed since, and stays as it is", h.Path, h.Line))
		default:
			if h.Kind != Move {
				h.Base, h.Edit = file.text, edit
			}
			v.buildOn(h)
			next.hunks = append(next.hunks, h)
		}
	}
	slices.SortFunc(next.hunks, byStart)
	next.After = diff.Apply(file.text, editsOf(next.hunks))
	if next.Kind == Create && file.exists {
		next.Kind = Edit
	}
	if err := checkUnmixed(next.Before, next.After); err != nil && goal == Accepted {
		return step{}, fmt.Errorf("%s: %w; open it in the editor, and accept there", next.Path, err)
	}
	return next, errors.Join(errs...)
}

// finish records a step that was made. The file's other hunks move by its edits, whose places are certain.
func (v *view) finish(done step, goal string) {
	if done.Kind != Move {
		edits := editsOf(done.hunks)
		v.follow(done.Path, done.After, edits)
		for _, h := range v.pending[done.Path] {
			if moved, fit := (diff.Changes{Edits: edits}).Rebase(h.Edit); fit == diff.Clean && !slices.Contains(done.hunks, h) {
				h.Base, h.Edit = done.After, moved
			}
		}
	}
	growth := 0
	for _, h := range done.hunks {
		start := h.Edit.Start + growth
		growth += h.Edit.Growth()
		v.made(h, done.After, start, goal)
	}
}
