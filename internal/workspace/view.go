package workspace

import (
	"errors"
	"io/fs"
	"maps"
	"slices"
	"sync"

	"github.com/agentls/agentls/internal/diff"
)

// view is a copy of the stage at one moment, with every undecided hunk rebased on the user's text.
// What is done to it reaches the stage only through keep.
type view struct {
	Project // with the buffers of that moment
	stage   *Stage
	names   []string // the files that it is about; nil for all
	hunks   []*Hunk
	known   map[string]string // over the stage's
	files   map[string]*userFile
	found   map[*Hunk]Hunk     // edits that the text has though nobody accepted them, each as it was before
	pending map[string][]*Hunk // by path and in order, without moves
	moves   map[string]*Hunk   // pending, by the old path
}

// look takes a view. Given names, it holds only what bears on those files, and reads no others. The caller holds mu.
func (s *Stage) look(names ...string) *view {
	v := &view{
		Project: Project{Root: s.Root, Buffers: sync.OnceValue(s.buffers)}, stage: s, names: names,
		known: map[string]string{}, files: map[string]*userFile{}, found: map[*Hunk]Hunk{},
	}
	if names != nil && s.Buffer != nil {
		v.Buffer = remembered(s.Buffer)
	}
	for _, h := range s.hunks {
		if names != nil && h.Kind == Move && h.Undecided() && (v.covers(h.Path) || v.covers(h.To)) {
			v.names = append(slices.Clip(v.names), h.Path, h.To)
		}
	}
	for _, h := range s.hunks {
		if v.covers(h.Path) {
			v.hunks = append(v.hunks, new(*h))
		}
	}
	return v.rebase()
}

// remembered gives a function that asks for each buffer once, so that a view sees one text for it.
func remembered(buffer func(name string) (string, bool)) func(name string) (string, bool) {
	known := map[string]func() (string, bool){}
	return func(name string) (string, bool) {
		if known[name] == nil {
			known[name] = sync.OnceValues(func() (string, bool) { return buffer(name) })
		}
		return known[name]()
	}
}

func (v *view) covers(path string) bool {
	return v.names == nil || slices.ContainsFunc(v.names, func(name string) bool { return name == path || nested(name, path) })
}

// keep makes the view's hunks the stage's own. The caller holds mu, and has held back other changes since the look.
func (v *view) keep() {
	s := v.stage
	for h, undecided := range v.found { // The text may be another branch's.
		undecided.Path = h.Path
		*h = undecided
	}
	s.hunks = append(slices.DeleteFunc(s.hunks, func(h *Hunk) bool { return v.covers(h.Path) }), v.hunks...)
	for name, text := range v.known {
		if v.covers(name) {
			s.known[name] = text
		}
	}
}

// rebase derives the state and the place of each undecided hunk.
func (v *view) rebase() *view {
	v.pending, v.moves = map[string][]*Hunk{}, map[string]*Hunk{}
	for _, h := range v.hunks {
		if h.Kind == Move && h.Undecided() { // One that is made takes the file's edits to the new name.
			v.place(h)
		}
	}
	// Of two hunks that come to overlap, the newer one stands: the model made it in view of the user's text.
	for _, h := range slices.Backward(v.hunks) {
		if h.Kind != Move && h.Undecided() {
			v.place(h)
		}
	}
	for _, hunks := range v.pending {
		slices.SortFunc(hunks, byStart)
	}
	return v
}

// nested reports whether one of two paths lies under the other.
func nested(a, b string) bool {
	if len(a) > len(b) {
		a, b = b, a
	}
	return len(a) < len(b) && b[len(a)] == '/' && b[:len(a)] == a
}

func byStart(a, b *Hunk) int { return a.Edit.Start - b.Edit.Start }

func (v *view) place(h *Hunk) {
	edit, fit := h.rebase(v.user)
	clashes := func(other *Hunk) bool { return h.Kind != Edit || other.Kind != Edit || other.Edit.Touches(edit) }
	switch {
	case fit == diff.Made:
		if h.Kind == Edit && h.Round == 0 {
			v.found[h] = *h
		}
		v.made(h, v.user(h.Path).text, edit.Start, Accepted)
	case fit == diff.Conflict, h.Kind != Move && slices.ContainsFunc(v.pending[h.Path], clashes):
		h.State, h.Line = Conflict, max(edit.Start, 0)+1
	case h.Kind == Move:
		h.State, v.moves[h.Path] = Pending, h
	default:
		h.State, h.Base, h.Edit, h.Line = Pending, v.user(h.Path).text, edit, edit.Start+1
		v.pending[h.Path] = append(v.pending[h.Path], h)
	}
}

// made records that the user's text has a hunk made, from line start on.
func (v *view) made(h *Hunk, text string, start int, state string) {
	if h.Kind == Move {
		for _, other := range v.hunks {
			if other.Path == h.Path && other.Kind == Edit {
				other.Path = h.To
			}
		}
	}
	h.invert(text, start)
	if h.State = state; state != Accepted {
		h.Round, h.Commit = 0, ""
	}
}

// buildOn makes final the found edits that a hunk changes further. They would else turn into conflicts.
func (v *view) buildOn(next *Hunk) {
	maps.DeleteFunc(v.found, func(h *Hunk, _ Hunk) bool {
		return h.Path == next.Path && next.Kind != Move && h.Edit.Touches(next.Edit)
	})
}

// user reads a file once for each view, and moves the lines of its hunks along with the text.
func (v *view) user(name string) *userFile {
	if file := v.files[name]; file != nil {
		return file
	}
	text, err := v.Read(name)
	exists := !errors.Is(err, fs.ErrNotExist)
	file := &userFile{text, exists, exists && err != nil, map[string]diff.Changes{}}
	v.files[name] = file
	known, tracked := v.stage.known[name]
	if known == text {
		file.text = known // The hunks hold this very string, which then compares at once.
		return file
	}
	if cached := v.stage.diffed[name]; cached != nil && cached.text == text {
		file.since = cached.since
	}
	v.recogniseAccept(name, file)
	if tracked {
		v.stage.diffed[name] = file
		v.follow(name, text, file.editsSince(known).Edits)
	}
	return file
}

// recogniseAccept finds out whether a file's text is exactly what an unfinished accept would leave. Its edits are then
// known for certain, whereas a diff might split them otherwise than the hunks do.
func (v *view) recogniseAccept(name string, file *userFile) {
	var last []*Hunk
	for _, h := range v.hunks {
		if h.Path != name || h.Kind != Edit || h.State != Pending || last != nil && h.Round < last[0].Round {
			continue
		}
		if last != nil && h.Round > last[0].Round {
			last = nil
		}
		last = append(last, h)
	}
	slices.SortFunc(last, byStart)
	growth := 0
	for i, h := range last {
		if growth += h.Edit.Growth(); i > 0 && (h.Base != last[0].Base || h.Edit.Touches(last[i-1].Edit)) {
			return
		}
	}
	if last == nil || diff.LineCount(last[0].Base)+growth != diff.LineCount(file.text) {
		return
	}
	if base, edits := last[0].Base, editsOf(last); diff.Same(diff.Apply(base, edits), file.text) {
		file.since[base] = diff.Changes{Edits: edits}
	}
}

// follow moves the lines of a file's hunks along with the edits that led to its text.
func (v *view) follow(name, text string, edits []diff.Edit) {
	v.known[name] = text
	for _, h := range v.hunks {
		if h.Path == name && h.Kind == Edit {
			moved, _ := diff.Changes{Edits: edits}.Rebase(diff.Edit{Start: h.Line - 1, End: h.Line - 1})
			h.Line = moved.Start + 1
		}
	}
}

// source gives the user's name for the file that the stage shows as name, or "" if it has moved away.
func (v *view) source(name string) string {
	for from, move := range v.moves {
		if move.To == name {
			return from
		}
	}
	if v.moves[name] != nil {
		return ""
	}
	return name
}

func (v *view) read(name string) (string, error) {
	source := v.source(name)
	hunks := v.pending[source]
	switch {
	case source == "", len(hunks) > 0 && hunks[0].Kind == Delete:
		return "", missing(name)
	case len(hunks) == 0 && (!v.user(source).exists || v.user(source).unread):
		return v.Read(source)
	}
	return diff.Apply(v.user(source).text, editsOf(hunks)), nil
}

// staged lists the names whose text or existence the stage changes.
func (v *view) staged() []string {
	var names []string
	for name := range v.pending {
		names = append(names, name)
	}
	for from, move := range v.moves {
		names = append(names, from, move.To)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func editsOf(hunks []*Hunk) []diff.Edit {
	edits := make([]diff.Edit, len(hunks))
	for i, h := range hunks {
		edits[i] = h.Edit
	}
	return edits
}
