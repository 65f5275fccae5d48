package workspace

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"sync"

	"github.com/agentls/agentls/internal/diff"
)

// Stage holds a session's proposed changes as hunks over the user's text, and follows that text as it
// changes. It is safe for concurrent use.
type Stage struct {
	Project

	// changing is held by whatever adds, drops or decides hunks. An accept keeps it, but not mu,
	// while it waits for the editor, so that reading goes on.
	changing sync.Mutex

	mu     sync.Mutex
	hunks  []*Hunk
	lastID int
	known  map[string]string // the user's text that each file's Line values count in
}

// NewStage gives an empty stage.
func NewStage(project Project) *Stage { return &Stage{Project: project, known: map[string]string{}} }

// view is the stage at one moment: every undecided hunk has been rebased on the user's text.
type view struct {
	*Stage
	Project // with the buffers of that moment
	files   map[string]*userFile
	pending map[string][]*Hunk // by path and in order, without moves
	moves   map[string]*Hunk   // pending, by the old path
}

// look takes a view. Given names, it holds only what bears on those files, and reads no others. The caller holds mu.
func (s *Stage) look(names ...string) *view {
	v := &view{s, Project{s.Root, sync.OnceValue(s.buffers)}, map[string]*userFile{}, map[string][]*Hunk{}, map[string]*Hunk{}}
	for _, h := range s.hunks {
		if names != nil && h.Kind == Move && h.Undecided() {
			names = append(names, h.Path, h.To)
		}
	}
	// Of two hunks that come to overlap, the newer one stands: the model made it in view of the user's text.
	for _, h := range slices.Backward(s.hunks) {
		bears := func(name string) bool { return name == h.Path || nested(name, h.Path) }
		if h.Undecided() && (names == nil || slices.ContainsFunc(names, bears)) {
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
		v.made([]*Hunk{h}, v.user(h.Path).text, []int{edit.Start}, Accepted)
	case fit == diff.Conflict, h.Kind != Move && slices.ContainsFunc(v.pending[h.Path], clashes):
		h.State = Conflict
	case h.Kind == Move:
		h.State, v.moves[h.Path] = Pending, h
	default:
		h.State, h.Base, h.Edit, h.Line = Pending, v.user(h.Path).text, edit, edit.Start+1
		v.pending[h.Path] = append(v.pending[h.Path], h)
	}
}

// user reads a file once for each view, and moves the lines of its hunks along with the text.
func (v *view) user(name string) *userFile {
	if file := v.files[name]; file != nil {
		return file
	}
	text, err := v.Project.Read(name)
	exists := !errors.Is(err, fs.ErrNotExist)
	file := &userFile{text, exists, exists && err != nil, map[string]diff.Changes{}}
	v.files[name] = file
	if known, tracked := v.known[name]; known == text {
		file.text = known // The hunks hold this very string, which then compares at once.
	} else if tracked {
		v.follow(name, text, file.editsSince(known).Edits)
	}
	return file
}

func (s *Stage) follow(name, text string, edits []diff.Edit) {
	s.known[name] = text
	for _, h := range s.hunks {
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
		return v.Project.Read(source)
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

// Read gives a file's text with the pending hunks made. A missing file is fs.ErrNotExist.
func (s *Stage) Read(name string) (string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.look(name).read(name)
}

// Overlay gives the text of every file that is staged or open, by path. Nil stands for a deleted file.
func (s *Stage) Overlay() map[string][]byte {
	s.mu.Lock()
	defer s.mu.Unlock()
	overlay := map[string][]byte{}
	v := s.look()
	for name, text := range v.buffers() {
		overlay[name] = []byte(text)
	}
	for _, name := range v.staged() {
		overlay[name] = nil
		if text, err := v.read(name); err == nil {
			overlay[name] = []byte(text)
		}
	}
	return overlay
}

// Hunks gives all the hunks, decided ones too, by path and line.
func (s *Stage) Hunks() []Hunk {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.look()
	hunks := make([]Hunk, len(s.hunks))
	for i, h := range s.hunks {
		hunks[i] = *h
	}
	slices.SortStableFunc(hunks, func(a, b Hunk) int { return cmp.Or(cmp.Compare(a.Path, b.Path), a.Line-b.Line) })
	return hunks
}

// LastID gives the number of the newest hunk that there ever was.
func (s *Stage) LastID() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.lastID
}

// Restore brings the stage to a state that Hunks and LastID gave.
func (s *Stage) Restore(hunks []Hunk, lastID int) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.hunks, s.lastID, s.known = nil, lastID, map[string]string{}
	for _, h := range hunks {
		if e := h.Edit; e.Start < 0 || e.End < e.Start || e.End > diff.LineCount(h.Base) {
			return fmt.Errorf("hunk %s lies outside its text", h.ID)
		}
		s.hunks = append(s.hunks, &h)
	}
	slices.SortFunc(s.hunks, func(a, b *Hunk) int { return a.number() - b.number() })
	return nil
}

func (h *Hunk) number() int {
	n, _ := strconv.Atoi(h.ID[min(1, len(h.ID)):])
	return n
}
