package workspace

import (
	"errors"
	"fmt"
	"slices"

	"github.com/agentls/agentls/internal/diff"
)

// step is one Change with the hunks that it makes, as they stood when it was planned.
type step struct {
	Change
	hunks   []*Hunk
	planned []Hunk
	others  map[*Hunk]diff.Edit // the file's other pending edits, which the change will shift
}

// Accept has apply make the undecided hunks with the given ids, or all of them, one file at a time.
// A hunk counts as accepted only if apply succeeds; one in conflict is left out.
func (s *Stage) Accept(ids []string, apply func(Change) error) error {
	s.changing.Lock()
	defer s.changing.Unlock()
	s.mu.Lock()
	s.look()
	chosen, err := s.choose(ids)
	chosen = slices.DeleteFunc(chosen, func(h *Hunk) bool { return h.State == Conflict }) // The diff did not show it.
	round := 1
	for _, h := range s.hunks {
		round = max(round, h.Round+1)
	}
	for _, h := range chosen {
		h.Round = round
	}
	s.mu.Unlock()
	if err != nil {
		return err
	}
	return s.carryOut(chosen, Accepted, apply)
}

// Reject gives up the undecided hunks with the given ids, or all of them.
func (s *Stage) Reject(ids []string) error {
	return s.propose(func(v *view) error {
		chosen, err := v.choose(ids)
		for _, h := range chosen {
			h.State = Rejected
		}
		return err
	})
}

// Undo has apply take the last accept back out, and its hunks are pending again.
// A hunk whose lines the user has changed since stays accepted.
func (s *Stage) Undo(apply func(Change) error) error {
	s.changing.Lock()
	defer s.changing.Unlock()
	s.mu.Lock()
	s.look()
	var last []*Hunk
	for _, h := range s.hunks {
		if h.State == Accepted && h.Round > 0 && (last == nil || h.Round >= last[0].Round) {
			last = append(slices.DeleteFunc(last, func(older *Hunk) bool { return older.Round < h.Round }), h)
		}
	}
	s.mu.Unlock()
	if last == nil {
		return errors.New("there is no accept to undo")
	}
	return s.carryOut(last, Pending, apply)
}

// ErrNoSuchHunk marks an id that the stage does not hold.
var ErrNoSuchHunk = errors.New("no such hunk")

func (s *Stage) choose(ids []string) ([]*Hunk, error) {
	for _, id := range ids {
		if !slices.ContainsFunc(s.hunks, func(h *Hunk) bool { return h.ID == id }) {
			return nil, fmt.Errorf("%w: %q; the agent may have revised it, so review again", ErrNoSuchHunk, id)
		}
	}
	return slices.DeleteFunc(slices.Clone(s.hunks), func(h *Hunk) bool {
		return !h.Undecided() || len(ids) > 0 && !slices.Contains(ids, h.ID)
	}), nil
}

// carryOut brings hunks to the state goal, a file at a time.
func (s *Stage) carryOut(hunks []*Hunk, goal string, apply func(Change) error) error {
	const tries = 10
	var errs []error
	for len(hunks) > 0 {
		var group []*Hunk
		s.mu.Lock()
		group, hunks = nextGroup(hunks)
		s.mu.Unlock()
		err := ErrMovedOn
		for try := 0; try < tries && errors.Is(err, ErrMovedOn); try++ { // The user may be typing.
			err = s.attempt(group, goal, apply)
		}
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}

// attempt plans one step on the latest text, and makes it.
func (s *Stage) attempt(group []*Hunk, goal string, apply func(Change) error) error {
	s.mu.Lock()
	next, leftOut := s.look(group[0].Path).plan(group, goal)
	s.mu.Unlock()
	if len(next.hunks) == 0 {
		return leftOut
	}
	if h := next.planned[0]; next.Kind == Create && (h.Mode != 0 || len(h.BOM) > 0) {
		apply = func(c Change) error { return s.createExactly(c, h) }
	}
	if err := apply(next.Change); err != nil {
		return err
	}
	s.finish(next, goal)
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
	next := step{Change: Change{Kind: first.Kind, Path: first.Path, To: first.To, Before: file.text}, others: map[*Hunk]diff.Edit{}}
	var errs []error
	for _, h := range group {
		edit, fit := h.rebase(v.user)
		switch {
		case h.State == goal || h.State == Conflict:
		case fit == diff.Made:
			v.made([]*Hunk{h}, file.text, []int{edit.Start}, goal)
		case fit == diff.Conflict || slices.ContainsFunc(editsOf(next.hunks), edit.Touches):
			h.Round = 0 // So that the next undo gets past it.
			errs = append(errs, fmt.Errorf("%s:%d has changed since, and stays as it is", h.Path, h.Line))
		default:
			if h.Kind != Move {
				h.Base, h.Edit = file.text, edit
			}
			if h.Kind == Delete && goal == Accepted {
				h.Raw, _ = v.readDisk(h.Path)
			}
			next.hunks = append(next.hunks, h)
		}
	}
	slices.SortFunc(next.hunks, byStart)
	for _, h := range next.hunks {
		next.planned = append(next.planned, *h)
	}
	for _, h := range v.pending[first.Path] {
		if !slices.Contains(next.hunks, h) {
			next.others[h] = h.Edit
		}
	}
	next.After = diff.Apply(file.text, editsOf(next.hunks))
	if next.Kind == Create && file.exists {
		next.Kind = Edit
	}
	return next, errors.Join(errs...)
}

// finish records a step that was made. Readers may have rebased its hunks meanwhile, so it starts from the plan.
func (s *Stage) finish(done step, goal string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	starts, growth := make([]int, len(done.hunks)), 0
	for i, h := range done.hunks {
		*h = done.planned[i]
		starts[i], growth = h.Edit.Start+growth, growth+h.Edit.Growth()
	}
	if done.Kind != Move {
		edits := editsOf(done.hunks)
		if s.known[done.Path] == done.Before {
			s.follow(done.Path, done.After, edits)
		}
		for h, edit := range done.others {
			if moved, fit := (diff.Changes{Edits: edits}).Rebase(edit); fit == diff.Clean && h.Undecided() {
				h.Base, h.Edit = done.After, moved
			}
		}
	}
	s.made(done.hunks, done.After, starts, goal)
}

// made records that the user's text now has the hunks made, each at its start.
func (s *Stage) made(hunks []*Hunk, text string, starts []int, state string) {
	for i, h := range hunks {
		if h.Kind == Move {
			for _, other := range s.hunks {
				if other.Path == h.Path && other.Kind == Edit {
					other.Path = h.To
				}
			}
		}
		h.invert(text, starts[i])
		h.State = state
	}
}
