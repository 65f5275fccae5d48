package workspace

import (
	"bytes"
	"fmt"
	"maps"
	"slices"

	"github.com/agentls/agentls/internal/diff"
)

// Comparison is the project without a proposal and with it. Both versions hold every changed file,
// so an accept that writes to disk later changes neither.
type Comparison struct {
	Before, After Version
	// Changes has an entry for each changed file, by path. A move has the old text and the new, which may differ.
	Changes []Change
}

// Version is an overlay over the disk.
type Version struct {
	Text map[string][]byte // decoded, as from Stage.Overlay
	Raw  RawOverlay
}

// Hash identifies the project in this version, given its files on disk. It is the same whether or not
// the version holds a file that is as on disk.
func (v Version) Hash(root string, onDisk []Surveyed) (sum uint64) {
	differs := map[string]bool{}
	for name, raw := range v.Raw.Files {
		saved, err := Project{Root: root}.readDisk(name)
		if (err == nil) != (raw != nil) || !bytes.Equal(raw, saved) {
			differs[name] = true
			sum += hashText(fmt.Sprint(name, hashText(string(raw), raw != nil)), true)
		}
	}
	for _, file := range onDisk {
		if !differs[file.Name] {
			sum += file.stamp
		}
	}
	return sum
}

// Paths names the files that differ, with both names of a moved one.
func (c Comparison) Paths() (paths []string) {
	for _, change := range c.Changes {
		paths = append(paths, change.Path)
		if change.Kind == Move {
			paths = append(paths, change.To)
		}
	}
	return paths
}

// Compare gives the project without the proposal and with it. The proposal is the pending hunks, and the accepted
// ones that are not among settled: accepting a hunk does not make its faults the user's own.
func (s *Stage) Compare(settled []Hunk) Comparison {
	s.mu.Lock()
	v := s.look()
	before, after, moves := map[string][]byte{}, map[string][]byte{}, map[string]string{}
	for name, text := range v.buffers() {
		before[name], after[name] = []byte(text), []byte(text)
	}
	names := v.staged()
	for _, name := range names {
		before[name], after[name] = orNil(v.user(name).text, v.user(name).exists), orNilOnError(v.read(name))
	}
	for from, move := range v.moves {
		moves[from] = move.To
	}
	s.mu.Unlock()

	for _, round := range acceptedRounds(v.hunks, settled) {
		undo := stageOver(s.Root, before, round).look()
		for _, name := range undo.staged() {
			if _, known := after[name]; !known {
				after[name] = orNil(undo.user(name).text, undo.user(name).exists)
			}
			before[name], names = orNilOnError(undo.read(name)), append(names, name)
		}
		for from, move := range undo.moves {
			moves[move.To] = from
		}
		for _, h := range v.hunks { // Edits have followed their file to its new name.
			if move := undo.moves[h.Path]; move != nil && h.Kind == Edit {
				h.Path = move.To
			}
		}
	}

	changes := changesBetween(before, after, slices.Compact(slices.Sorted(slices.Values(names))), moves)
	c := Comparison{Version{before, NewStage(v.Project).Raw(before)}, Version{after, s.Raw(after)}, changes}
	for _, name := range c.Paths() {
		s.holdFile(c.Before, name)
		s.holdFile(c.After, name)
	}
	return c
}

func orNil(text string, exists bool) []byte {
	if !exists {
		return nil
	}
	return append([]byte{}, text...)
}

func orNilOnError(text string, err error) []byte { return orNil(text, err == nil) }

// acceptedRounds groups the accepted hunks that are not settled by their accept, the latest first.
func acceptedRounds(hunks []*Hunk, settled []Hunk) (rounds [][]*Hunk) {
	isSettled := map[string]bool{}
	for _, h := range settled {
		isSettled[h.ID] = h.State == Accepted
	}
	byRound := map[int][]*Hunk{}
	for _, h := range hunks {
		if h.State == Accepted && !isSettled[h.ID] {
			byRound[h.Round] = append(byRound[h.Round], h)
		}
	}
	for _, round := range slices.Backward(slices.Sorted(maps.Keys(byRound))) {
		rounds = append(rounds, byRound[round])
	}
	return rounds
}

// stageOver gives a stage that proposes to undo accepted hunks, with texts in the place of the user's files.
func stageOver(root string, texts map[string][]byte, accepted []*Hunk) *Stage {
	buffers := map[string]string{}
	for name, text := range texts {
		if text != nil {
			buffers[name] = string(text)
		}
	}
	s := NewStage(Project{Root: root, Buffers: func() map[string]string { return buffers }})
	s.hunks = cloneHunks(accepted)
	for _, h := range s.hunks {
		h.State, h.Round = Pending, 0
	}
	return s
}

func changesBetween(before, after map[string][]byte, names []string, moves map[string]string) (changes []Change) {
	targets := map[string]bool{}
	maps.DeleteFunc(moves, func(from, to string) bool { return before[from] == nil || after[to] == nil })
	for _, to := range moves {
		targets[to] = true
	}
	for _, name := range names {
		change := Change{Kind: Edit, Path: name, To: moves[name], Before: string(before[name]), After: string(after[name])}
		switch {
		case change.To != "":
			change.Kind, change.After = Move, string(after[change.To])
		case targets[name], before[name] == nil && after[name] == nil:
			continue
		case before[name] == nil:
			change.Kind = Create
		case after[name] == nil:
			change.Kind = Delete
		case diff.Same(change.Before, change.After):
			continue
		}
		changes = append(changes, change)
	}
	return changes
}

// holdFile adds a file that Raw has left out for being as on disk.
func (s *Stage) holdFile(version Version, name string) {
	if _, held := version.Raw.Files[name]; !held {
		raw, _ := s.readDisk(name) // Raw has just read it.
		version.Raw.Files[name] = append([]byte{}, raw...)
	}
}
