package index

import (
	"cmp"
	"maps"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/agentls/agentls/index/internal/store"
	"github.com/agentls/agentls/internal/workspace"
)

// An updater brings the store up to date with the disk. One goroutine uses it.
type updater struct {
	*Index
	watcher  *watcher // nil if the tree must be scanned
	store    *store.Store
	files    map[string]store.File
	ignores  *workspace.Ignores
	snapshot *snapshot
	rebuilds int
	unsaved  bool
	saved    time.Time
}

func newUpdater(x *Index, watch bool) *updater {
	u := &updater{Index: x}
	if watch {
		u.watcher = newWatcher(x.root)
	}
	u.open(x.dir)
	return u
}

func (u *updater) open(dir string) {
	var files []store.File
	u.store, files = store.Open(dir, version())
	u.files, u.snapshot = make(map[string]store.File, len(files)), nil
	for _, f := range files {
		u.files[f.Path] = f
	}
}

func (u *updater) close() {
	u.save()
	u.store.Close()
	if u.watcher != nil {
		u.watcher.close()
	}
}

func (u *updater) sorted() []store.File {
	files := slices.AppendSeq(make([]store.File, 0, len(u.files)), maps.Values(u.files))
	slices.SortFunc(files, func(a, b store.File) int { return cmp.Compare(a.Path, b.Path) })
	return files
}

func (u *updater) save() {
	if u.unsaved {
		u.store.Save(u.sorted())
		store.Prune(filepath.Dir(u.dir), u.dir, cacheLimit)
		u.unsaved, u.saved = false, time.Now()
	}
}

// checkpoint saves a running index, and compacts it if edits have left it mostly old contents.
func (u *updater) checkpoint() {
	if !u.unsaved {
		return
	}
	if u.save(); u.store.Wasteful(u.snapshot.files) {
		u.store.Close() // A query that still reads it will be run again.
		u.open(u.dir)
	}
}

func (u *updater) update() {
	if u.store.Damaged() {
		u.store.Close()
		if u.rebuilds++; u.rebuilds > 1 { // The disk cannot be trusted.
			u.open("")
		} else {
			u.open(u.dir)
		}
	}
	entries, whole := u.changes()
	var err error
	changed := u.snapshot == nil
	if whole {
		u.ignores = workspace.NewIgnores(u.root)
		if entries, err = u.scan(); u.alive.Err() != nil {
			return
		}
		changed = u.forgetAllBut(entries) || changed
	}
	if u.reread(entries) || changed {
		u.snapshot = newSnapshot(u.store, u.sorted(), u.ignores, err)
	} else if whole {
		u.snapshot = u.snapshot.with(u.ignores, err)
	}
}

// changes gives the files that the watcher saw change, or else says that the whole tree must be scanned.
func (u *updater) changes() (entries []entry, whole bool) {
	if u.watcher == nil {
		return nil, true
	}
	events, lost := u.watcher.drain()
	if lost || u.snapshot == nil || u.snapshot.err != nil || u.ignores.Outdated() {
		return nil, true
	}
	for name, isDir := range events {
		switch {
		case path.Base(name) == ".gitignore" && !u.ignores.Match(path.Dir(name), true) || path.Base(name) == ".git":
			return nil, true
		case u.ignores.Match(name, isDir) || u.excluded.Match(name, isDir):
		case isDir:
			return nil, true
		default:
			e := u.stat(name)
			e.touched = true
			entries = append(entries, e)
		}
	}
	return entries, false
}

func (u *updater) forgetAllBut(entries []entry) (changed bool) {
	present := make(map[string]bool, len(entries))
	for _, e := range entries {
		present[e.Path] = true
	}
	before := len(u.files)
	maps.DeleteFunc(u.files, func(name string, _ store.File) bool { return !present[name] })
	u.unsaved = u.unsaved || len(u.files) < before
	return len(u.files) < before
}

// reread indexes the entries that may have changed, and reports whether any had.
func (u *updater) reread(entries []entry) (changed bool) {
	entries = slices.DeleteFunc(entries, func(e entry) bool {
		old := u.files[e.Path]
		return !e.touched && !e.gone && old.Stamp == e.Stamp && e.Stamp != store.Stamp{}
	})
	sparingCores(u.spare, len(entries), func(i int) {
		if e := &entries[i]; e.Skipped == "" && !e.gone && u.alive.Err() == nil {
			u.index(e)
		}
	})
	if u.alive.Err() != nil {
		u.unsaved = u.unsaved || len(entries) > 0 // The contents that were added spare the next build.
		return false
	}
	for _, e := range entries {
		old, known := u.files[e.Path]
		if u.files[e.Path] = e.File; e.gone {
			delete(u.files, e.Path)
		}
		differs := known == e.gone || known && (old.Doc != e.Doc || old.Skipped != e.Skipped)
		changed, u.unsaved = changed || differs, u.unsaved || differs || old.Stamp != e.Stamp
	}
	if u.watcher != nil && len(entries) > 100 {
		go debug.FreeOSMemory()
	}
	return changed
}

// index reads a file, and parses it unless its content is known.
func (u *updater) index(e *entry) {
	limit := int64(maxFileSize)
	if isNotebook(e.Path) {
		limit = workspace.MaxFileSize
	}
	text, err := readText(filepath.Join(u.root, e.Path), limit)
	text = withoutPictures(e.Path, text)
	switch {
	case os.IsNotExist(err):
		e.gone = true
	case err != nil:
		e.Skipped, e.Stamp = unreadable, store.Stamp{}
	default:
		e.Skipped = skipReason(e.Path, text)
	}
	if e.gone || e.Skipped != "" {
		return
	}
	key := keyOf(e.Path, text)
	var known bool
	if e.Doc, known = u.store.Find(key); known {
		return
	}
	u.parsed.Add(1)
	if content, reason := describe(e.Path, text, false); content != nil {
		e.Doc = u.store.Add(key, content)
	} else {
		e.Skipped = reason
	}
}

// maxWorkers bounds the memory that parsing takes, and leaves a large machine some cores.
const maxWorkers = 8

// inParallel calls work with each number below n.
func inParallel(n int, work func(i int)) { sparingCores(0, n, work) }

func sparingCores(spare, n int, work func(i int)) {
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(n, max(1, runtime.GOMAXPROCS(0)-spare), maxWorkers) {
		workers.Go(func() {
			for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
				work(i)
			}
		})
	}
	workers.Wait()
}
