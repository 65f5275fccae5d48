package index

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/agentls/agentls/index/internal/store"
)

// An entry is a file as a scan or the watcher found it.
type entry struct {
	store.File
	gone    bool
	touched bool // it was written, whatever its stamp says
}

// settled is the age from which a file cannot change again and keep its times, on the coarsest file systems.
const settled = 2 * time.Second

func (u *updater) stat(name string) entry {
	e := entry{File: store.File{Path: name}}
	info, err := os.Lstat(u.root + "/" + name)
	switch {
	case os.IsPermission(err):
		e.Skipped = unreadable
		return e
	case err != nil || info.IsDir():
		e.gone = true
		return e
	case info.Mode()&fs.ModeSymlink != 0:
		e.Skipped = symbolicLink
	case !info.Mode().IsRegular():
		e.Skipped = irregular
	}
	stamp := store.Stamp{Size: info.Size(), Modified: info.ModTime().UnixNano(), Changed: changeTime(info)}
	recent := func(nanos int64) bool { return time.Since(time.Unix(0, nanos)).Abs() < settled }
	if !recent(stamp.Modified) && !recent(stamp.Changed) {
		e.Stamp = stamp
	}
	return e
}

// scan lists the tree level by level, and watches each folder before it reads it.
func (u *updater) scan() (entries []entry, err error) {
	if _, err := os.ReadDir(u.root); err != nil {
		return nil, fmt.Errorf("cannot index the project: %w", err)
	}
	var unwatched atomic.Bool
	for level := []string{""}; len(level) > 0 && u.alive.Err() == nil; {
		files, folders := make([][]entry, len(level)), make([][]string, len(level))
		inParallel(len(level), func(i int) {
			if len(entries) > maxFiles {
				files[i] = []entry{skippedFolder(level[i], tooMany)}
				return
			}
			if u.watcher != nil && !u.watcher.add(level[i]) {
				unwatched.Store(true)
			}
			files[i], folders[i] = u.list(level[i])
		})
		entries, level = append(entries, slices.Concat(files...)...), slices.Concat(folders...)
	}
	if unwatched.Load() {
		u.watcher.close()
		u.watcher = nil
	}
	return entries, u.alive.Err()
}

func skippedFolder(dir, reason string) entry {
	return entry{File: store.File{Path: strings.TrimSuffix(dir, "/"), Skipped: reason}}
}

// foreignFolders hold no code of the project's, even where no rule ignores them.
var foreignFolders = []string{"node_modules", "site-packages", "__pycache__", ".hg", ".svn", ".jj"}

// list takes a folder's path with a final slash, or "" for the root, and gives its subfolders in that form.
func (u *updater) list(dir string) (files []entry, folders []string) {
	children, err := os.ReadDir(filepath.Join(u.root, dir))
	if err != nil && !os.IsNotExist(err) && dir != "" {
		return []entry{skippedFolder(dir, unreadable)}, nil
	}
	for _, child := range children {
		switch name := dir + child.Name(); {
		case u.ignores.Match(name, child.IsDir()) || u.excluded.Match(name, child.IsDir()):
		case child.IsDir() && slices.Contains(foreignFolders, child.Name()):
			files = append(files, skippedFolder(name, foreign))
		case child.IsDir():
			if filepath.Join(u.root, name) != filepath.Dir(filepath.Dir(u.dir)) { // The cache may lie in the project.
				folders = append(folders, name+"/")
			}
		default:
			files = append(files, u.stat(name))
		}
	}
	return files, folders
}
