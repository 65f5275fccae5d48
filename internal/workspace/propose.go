package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/agentls/agentls/internal/diff"
)

// propose runs a change of the hunks on a fresh view of the named files, and keeps it if it succeeds.
// It waits for an accept or an undo that is under way, until ctx ends.
func (s *Stage) propose(ctx context.Context, change func(*view) error, names ...string) error {
	if err := s.lockForChange(ctx); err != nil {
		return err
	}
	defer s.mu.Unlock()
	v := s.look(names...)
	err := change(v)
	if err == nil {
		v.keep()
	}
	return err
}

// Update stages a new text for a file, made by rewrite from the staged one. The two steps are one,
// so that nothing that the user types between them is taken for the agent's change.
func (s *Stage) Update(ctx context.Context, name string, rewrite func(text string, exists bool) (string, error)) error {
	return s.propose(ctx, func(v *view) error {
		old, err := v.read(name)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		text, err := rewrite(old, err == nil)
		if err != nil {
			return err
		}
		return v.write(name, text)
	}, name)
}

// UpdateAll is Update for several files that exist. It changes all of them or none.
func (s *Stage) UpdateAll(ctx context.Context, names []string, rewrite func(name, text string) (string, error)) error {
	return s.propose(ctx, func(v *view) error {
		for _, name := range names {
			text, err := v.read(name)
			if err == nil {
				text, err = rewrite(name, text)
			}
			if err == nil {
				err = v.write(name, text)
			}
			if err != nil {
				return err
			}
		}
		return nil
	}, names...)
}

// Revise gives a pending hunk other new lines.
func (s *Stage) Revise(id, text string) error {
	s.mu.Lock()
	names := s.filesOf([]string{id})
	s.mu.Unlock()
	return s.propose(context.Background(), func(v *view) error {
		chosen, err := v.choose([]string{id})
		if err != nil {
			return err
		}
		if len(chosen) == 0 || chosen[0].State != Pending || chosen[0].Kind != Edit && chosen[0].Kind != Create {
			return fmt.Errorf("%s is not a pending change of text", id)
		}
		s.reviews++
		revised := *chosen[0]
		revised.Revises = cmp.Or(revised.Revises, id)
		if len(text) > MaxFileSize {
			return tooLarge(revised.Path)
		}
		if text != "" && !strings.HasSuffix(text, "\n") && afterLines(revised.Base, revised.Edit.End) != "" {
			text += "\n"
		}
		if revised.Edit.New = diff.Lines(text); revised.Edit.Equal(chosen[0].Edit) {
			return nil
		}
		v.drop(func(h *Hunk) bool { return h.ID == id })
		if old, _ := revised.Texts(); revised.Kind == Create || !diff.Same(old, text) {
			v.add(&revised)
		}
		return nil
	}, names...)
}

// Delete stages the removal of a file.
func (s *Stage) Delete(ctx context.Context, name string) error {
	return s.propose(ctx, func(v *view) error { return v.delete(name) }, name)
}

// Move stages a new name for a file. What the user types in it meanwhile moves along.
func (s *Stage) Move(ctx context.Context, from, to string) error {
	return s.propose(ctx, func(v *view) error {
		text, err := v.read(from)
		if err != nil {
			return err
		}
		if _, err := v.read(to); !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("%s exists; delete it first or choose another name", to)
		}
		if err := errors.Join(v.writable(from), v.writable(to)); err != nil {
			return err
		}
		source := v.source(from)
		if !v.user(source).exists || to != source && v.user(to).exists { // The user's files have no such rename.
			if IsBinary(text) && v.user(to).exists {
				return fmt.Errorf("a binary file can take the name %s only once the user has accepted the changes so far", to)
			}
			mode, bom := v.format(source)
			if err := errors.Join(v.delete(from), v.rebase().write(to, text)); err != nil {
				return err
			}
			v.rebase().setFormat(to, mode, bom)
			return nil
		}
		v.drop(func(h *Hunk) bool { return h.Path == source && h.Kind == Move })
		if to != source {
			v.add(&Hunk{Kind: Move, Path: source, To: to})
		}
		return nil
	}, from, to)
}

func (v *view) write(name, text string) error {
	if err := v.writable(name); err != nil {
		return err
	}
	if len(text) > MaxFileSize {
		return tooLarge(name)
	}
	source := v.source(name)
	if source == "" { // The old name is in use again, so the move becomes a copy.
		to := v.moves[name].To
		moved, _ := v.read(to)
		mode, bom := v.format(name)
		v.drop(func(h *Hunk) bool { return h.Path == name })
		v.add(&Hunk{Kind: Create, Path: to, Edit: diff.Edit{New: diff.Lines(moved)}, Mode: mode, BOM: bom})
		return v.rebase().write(name, text)
	}
	file := v.user(source)
	if err := checkUnmixed(file.text, text); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	split := editsBetween
	if strings.EqualFold(path.Ext(name), ".ipynb") {
		split = notebookEdits
	}
	kind, edits := Edit, split(file.text, text)
	var mode fs.FileMode
	var bom []byte
	if !file.exists {
		kind, edits = Create, []diff.Edit{{New: diff.Lines(text)}}
		mode, bom = v.format(source)
	}
	// A hunk that is still wanted as it is keeps its id. A conflict goes once its place is edited anew.
	v.drop(func(h *Hunk) bool {
		switch {
		case h.Path != source || h.Kind == Move:
			return false
		case h.Kind != kind:
			return true
		case h.State == Pending:
			return !slices.ContainsFunc(edits, h.Edit.Equal)
		}
		span := reach(h.Edit, v.user(h.Path).editsSince(h.Base))
		return slices.ContainsFunc(edits, func(e diff.Edit) bool {
			return e.Touches(span) && !slices.ContainsFunc(editsOf(v.pending[source]), e.Equal)
		})
	})
	for _, edit := range edits {
		if !slices.ContainsFunc(v.pending[source], func(h *Hunk) bool { return h.Kind == kind && h.Edit.Equal(edit) }) {
			v.add(&Hunk{Kind: kind, Path: source, Base: file.text, Edit: edit, Mode: mode, BOM: bom})
		}
	}
	return nil
}

// maxHunks is the most that a file's change is split into. Nobody picks among more, and each costs time at every look.
const maxHunks = 1000

func editsBetween(before, after string) []diff.Edit {
	edits := diff.Compute(before, after)
	if len(edits) <= maxHunks {
		return edits
	}
	return []diff.Edit{join(diff.Lines(before), edits)}
}

// join gives the one edit of some lines that does what several do.
func join(lines []string, edits []diff.Edit) diff.Edit {
	joined := diff.Edit{Start: edits[0].Start, End: edits[0].Start}
	for _, edit := range edits {
		joined.New, joined.End = append(append(joined.New, lines[joined.End:edit.Start]...), edit.New...), edit.End
	}
	return joined
}

// reach gives the lines that an edit is about once the user's changes are made, even if those conflict with it.
func reach(edit diff.Edit, theirs diff.Changes) diff.Edit {
	span, _ := theirs.Rebase(edit)
	shift := span.Start - edit.Start
	for _, other := range theirs.Edits {
		if other.Touches(edit) {
			span.Start, span.End = min(span.Start, other.Start+shift), max(span.End, other.End+shift)+max(0, other.Growth())
		}
	}
	return span
}

func (v *view) delete(name string) error {
	if _, err := v.read(name); err != nil {
		return err
	}
	if err := v.writable(name); err != nil {
		return err
	}
	source := v.source(name)
	if err := v.CheckSaved(source); err != nil {
		return fmt.Errorf("%s cannot be deleted: %w", name, err)
	}
	v.drop(func(h *Hunk) bool { return h.Path == source })
	if info, err := os.Lstat(v.OnDisk(source)); err == nil {
		text := v.user(source).text
		v.add(&Hunk{Kind: Delete, Path: source, Base: text, Edit: diff.Edit{End: diff.LineCount(text)}, Mode: info.Mode().Perm()})
	}
	return nil
}

// format gives what a copy of a file needs beside its text: an executable's mode, and a BOM.
func (v *view) format(name string) (mode fs.FileMode, bom []byte) {
	if hunks := v.pending[name]; len(hunks) > 0 && hunks[0].Kind == Create {
		return hunks[0].Mode, hunks[0].BOM
	}
	if info, err := os.Lstat(v.OnDisk(name)); err == nil && info.Mode()&0o100 != 0 {
		mode = info.Mode().Perm()
	}
	return mode, v.Bytes(name, "")
}

func (v *view) setFormat(name string, mode fs.FileMode, bom []byte) {
	if hunks := v.pending[name]; len(hunks) > 0 && hunks[0].Kind == Create {
		hunks[0].Mode, hunks[0].BOM = mode, bom
	}
}

// EncodeLike gives a file that the stage creates the BOM and the encoding of raw.
func (s *Stage) EncodeLike(ctx context.Context, name string, raw []byte) {
	_ = s.propose(ctx, func(v *view) error { v.setFormat(name, 0, Encode("", raw)); return nil }, name)
}

func (v *view) writable(name string) error {
	if top, _, _ := strings.Cut(name, "/"); InGitFolder(name) || strings.EqualFold(top, OwnFolder) {
		return fmt.Errorf("%s is not part of the project's source and cannot be changed", name)
	}
	for _, other := range v.staged() {
		if nested(name, other) {
			return fmt.Errorf("%s and %s cannot both be files", name, other)
		}
	}
	return nil
}

func (v *view) add(h *Hunk) {
	v.buildOn(h)
	h.ID, h.State, h.Line = fmt.Sprint("h", v.stage.lastID.Add(1)), Pending, h.Edit.Start+1
	v.hunks, v.known[h.Path] = append(v.hunks, h), v.user(h.Path).text
}

// drop forgets the undecided hunks that the agent has changed its mind about.
func (v *view) drop(unwanted func(*Hunk) bool) {
	v.hunks = slices.DeleteFunc(v.hunks, func(h *Hunk) bool { return h.Undecided() && unwanted(h) })
}
