package workspace

import (
	"cmp"
	"errors"
	"slices"

	"github.com/agentls/agentls/internal/diff"
)

// Rewind brings back the hunks that Stored gave earlier. What is accepted now stays accepted, since it is in the
// user's files, and what the user has revised keeps their text. What was accepted then and has been undone is pending.
func (s *Stage) Rewind(earlier []Hunk) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.applying != nil {
		return errors.New("an accept is under way; try again when it has ended")
	}
	v := s.look()
	var accepted, restored []*Hunk
	isAccepted, revisions := map[string]bool{}, map[string]*Hunk{}
	for _, h := range v.hunks {
		if _, found := v.found[h]; h.State == Accepted && !found {
			accepted, isAccepted[h.ID] = append(accepted, h), true
		}
		if h.Revises != "" && h.State != Rejected {
			revisions[h.Revises] = h
		}
	}
	for _, h := range earlier {
		if revision := revisions[cmp.Or(h.Revises, h.ID)]; revision != nil {
			h = *revision
		}
		if !isAccepted[h.ID] {
			restored = append(restored, undone(h))
		}
	}
	followMoves(restored, earlier, accepted)
	v.hunks, v.found = slices.SortedFunc(slices.Values(append(accepted, restored...)), byID), nil
	v.keep()
	s.reviews++
	return nil
}

// followMoves gives restored edits the names that their files have now. It goes back over the moves that were accepted
// earlier, and then forward over those that are accepted now. An accepted move leads from its To to its Path.
func followMoves(restored []*Hunk, earlier []Hunk, accepted []*Hunk) {
	var then, now []*Hunk
	for _, h := range earlier {
		if h.Kind == Move && h.State == Accepted && !has(accepted, &h) {
			then = append(then, &h)
		}
	}
	for _, h := range accepted {
		wasAccepted := func(old Hunk) bool { return old.ID == h.ID && old.State == Accepted }
		if h.Kind == Move && !slices.ContainsFunc(earlier, wasAccepted) {
			now = append(now, h)
		}
	}
	rename := func(from, to string) {
		for _, h := range restored {
			if h.Kind == Edit && h.Path == from {
				h.Path = to
			}
		}
	}
	for _, move := range slices.Backward(slices.SortedFunc(slices.Values(then), byID)) {
		rename(move.Path, move.To)
	}
	for _, move := range slices.SortedFunc(slices.Values(now), byID) {
		rename(move.To, move.Path)
	}
}

// undone gives a hunk as it is when the user's text does not have it.
func undone(h Hunk) *Hunk {
	if h.State == Accepted {
		h.invert(diff.Apply(h.Base, []diff.Edit{h.Edit}), h.Edit.Start)
		h.State, h.Round, h.Commit = Pending, 0, ""
	}
	return &h
}
