package mirror

import (
	"bytes"
	"crypto/sha256"
	"io"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/agentls/agentls/internal/workspace"
)

// changeLimit bounds what one command can add to a proposal.
var changeLimit = size{5_000, 64 << 20}

// An author is who has written to the tree.
type author int

const (
	byCommand author = iota
	byBackground
)

// effects are what a command did to the tree.
type effects struct {
	*mirror
	given       *survey
	started     time.Time
	author      author
	strays      []string                  // that are new
	removed     []string                  // of what earlier commands made
	rules       func() *workspace.Ignores // the tree's own, with staged and new ignore files
	changes     []Change
	executables []string // that are gone
	total       size
	losses      map[loss][]string // the paths that each loss affects
}

// readBack compares the tree with the manifest, and updates that so that the next sync restores the tree.
func (m *mirror) readBack(given *survey, started time.Time, by author) (*effects, error) {
	clear(m.verified)
	fx := &effects{mirror: m, given: given, started: started, author: by, losses: map[loss][]string{}}
	fx.rules = sync.OnceValue(func() *workspace.Ignores { return workspace.NewIgnoresOfCopy(m.root, m.tree) })
	seen := make(map[string]bool, len(m.entries))
	unvisited := map[string]bool{}
	err := m.walk(func(name string, now stamp) (bool, error) {
		seen[name] = true
		enter, err := fx.visit(name, now)
		if !enter && now.Mode.IsDir() {
			unvisited[name] = true
		}
		return enter, err
	})
	for name, e := range m.entries {
		if err == nil && !seen[name] && !under(unvisited, name) {
			err = fx.vanished(name, e)
		}
	}
	if fx.total.exceeds(changeLimit) {
		fx.changes = nil
	}
	slices.SortFunc(fx.changes, func(a, b Change) int { return strings.Compare(a.Path, b.Path) })
	fx.keepMovedModes()
	return fx, err
}

// under reports whether a path or one of its parents is among the folders.
func under(folders map[string]bool, name string) bool {
	for name != "." && !folders[name] {
		name = path.Dir(name)
	}
	return name != "."
}

// visit records what happened to one path, and reports whether to look inside it.
func (fx *effects) visit(name string, now stamp) (enter bool, err error) {
	e, known := fx.entries[name]
	if known && e.Copy.Mode.Type() != now.Mode.Type() {
		if err := fx.vanished(name, e); err != nil {
			return false, err
		}
		if e.Kind == tracked && now.Mode.IsRegular() && !e.Copy.Mode.IsDir() { // In a link's place it is no new file.
			fx.record(name, entry{Copy: now})
			return false, nil
		}
		known = false
	}
	switch {
	case known && e.Kind == stray && (e.Copy == now || fx.shared || fx.author == byBackground): // As a log, it may still grow.
		fx.record(name, entry{Kind: stray, Copy: now})
	case !known || e.Kind == stray || e.Kind == leftover && e.Copy != now:
		return fx.appeared(name, now)
	case now.Mode.IsDir():
		return e.Kind == tracked || e.Kind == leftover && !fx.hides(name, true) && !fx.ignores(name, true), nil
	case e.Kind == tracked && (e.Copy != now || !(stamp{Modified: now.Modified}).settledAt(fx.started)):
		return false, fx.touched(name, e, now)
	case e.Kind == ignored && e.Copy != now:
		fx.touchedIgnored(name, e, now)
	}
	return false, nil
}

func (fx *effects) hides(name string, isDir bool) bool {
	return fx.given.filter.hides(name, isDir) || slices.Contains(fx.given.hidden, name)
}

func (fx *effects) ignores(name string, isDir bool) bool {
	if isDir && !fx.rules().Tracks(name, true) { // Virtual environments and cache folders say what they are.
		for _, marker := range []string{"pyvenv.cfg", "CACHEDIR.TAG"} {
			if _, err := fx.stat(name + "/" + marker); err == nil {
				return true
			}
		}
	}
	return kindOf(fx.rules(), name, isDir) == ignored
}

// appeared handles a path that the command created.
func (fx *effects) appeared(name string, now stamp) (enter bool, err error) {
	if now.special() && fx.shared {
		return false, nil
	}
	if now.special() {
		return false, fx.remove(name) // A socket or pipe, whose process has ended.
	}
	fx.record(name, entry{Kind: leftover, Copy: now})
	switch {
	case fx.hides(name, now.Mode.IsDir()):
		fx.lose(lostExcluded, name)
		return false, nil
	case fx.ignores(name, now.Mode.IsDir()):
		return false, nil
	case now.Mode.IsDir():
		return true, nil
	case fx.author == byBackground:
		fx.record(name, entry{Kind: stray, Copy: now})
		fx.strays = append(fx.strays, name)
		return false, nil
	case !now.Mode.IsRegular():
		fx.lose(lostLink, name)
		return false, nil
	}
	raw, err := fx.read(name, now)
	switch {
	case err != nil:
	case raw == nil || !isText(raw):
		fx.lose(lostBinary, name)
	case fx.given.filter.exclude.MatchText(name, head(raw)):
		fx.lose(lostExcluded, name)
	default:
		if now.Mode&0o100 != 0 {
			fx.lose(lostMode, name)
		}
		fx.record(name, entry{Copy: now, Sum: sha256.Sum256(raw)})
		fx.change(name, nil, raw)
	}
	return false, err
}

// touched handles a tracked file that the command may have changed.
func (fx *effects) touched(name string, e entry, now stamp) error {
	if !now.Mode.IsRegular() || now.Size > maxTextSize {
		if now != e.Copy {
			fx.lose(kindOfLoss(now), name)
			fx.record(name, entry{Copy: now})
		}
		return nil
	}
	raw, err := fx.read(name, now)
	if err != nil {
		return err
	}
	if (now.Mode^e.Copy.Mode)&0o100 != 0 {
		fx.lose(lostMode, name)
	}
	sum := sha256.Sum256(raw)
	if sum == e.Sum {
		e.Copy = now
		fx.record(name, e)
		return nil
	}
	fx.record(name, entry{Copy: now, Sum: sum})
	if !e.Base.Kept || !isText(raw) {
		fx.lose(lostBinary, name)
		return nil
	}
	before, err := fx.base(e.Base)
	fx.change(name, before, raw)
	return err
}

// touchedIgnored reports an edit to a lone ignored text, such as local settings.
func (fx *effects) touchedIgnored(name string, e entry, now stamp) {
	if raw, _ := fx.read(name, now); raw != nil && isText(raw) && sha256.Sum256(raw) != e.Sum && !isByproduct(name) {
		fx.lose(lostIgnored, name)
	}
	e.Copy, e.Altered = now, true
	fx.record(name, e)
}

// vanished handles a path that the command removed.
func (fx *effects) vanished(name string, e entry) error {
	if e.Kind == ignored {
		return nil // It stays away until the project's file changes.
	}
	fx.forget(name)
	switch {
	case e.Kind == leftover:
		fx.removed = append(fx.removed, name)
	case e.Kind == stray || e.Copy.Mode.IsDir():
	case e.Base.Kept:
		if e.Copy.Mode&0o100 != 0 {
			fx.executables = append(fx.executables, name)
		}
		before, err := fx.base(e.Base)
		fx.change(name, before, nil)
		return err
	default:
		fx.lose(kindOfLoss(e.Copy), name)
	}
	return nil
}

func kindOfLoss(s stamp) loss {
	if s.Mode.IsRegular() {
		return lostBinary
	}
	return lostLink
}

// read gives nil for what is too large or no regular file.
func (fx *effects) read(name string, now stamp) ([]byte, error) {
	if !now.Mode.IsRegular() || now.Size > maxTextSize {
		return nil, nil
	}
	if now.Mode&0o400 == 0 {
		_ = fx.files.Chmod(name, now.Mode|0o400) // If this mattered, the read fails.
	}
	file, err := fx.files.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0) // A pipe may have taken its place.
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return nil, err
	}
	buffer := bytes.NewBuffer(make([]byte, 0, now.Size+bytes.MinRead))
	_, err = buffer.ReadFrom(io.LimitReader(file, maxTextSize+1))
	return buffer.Bytes(), err
}

func (fx *effects) change(name string, before, after []byte) {
	if after != nil && !strings.Contains(string(before), fx.tree) {
		after = []byte(fx.toProject(string(after)))
	}
	if before != nil && after != nil && string(before) == string(after) {
		return
	}
	if exclude := fx.given.filter.exclude; exclude.Match(name, false) || exclude.MatchText(name, head(before)) {
		fx.lose(lostExcluded, name)
		return
	}
	fx.total.files++
	fx.total.bytes += int64(len(after))
	if !fx.total.exceeds(changeLimit) {
		fx.changes = append(fx.changes, Change{name, before, after})
	}
}
