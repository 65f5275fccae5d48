package mirror

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/agentls/agentls/internal/git"
)

const (
	manifestFile = "manifest.5" // The number changes with the format.
	cleanFile    = "clean"      // exists while the manifest describes the tree
	basesFile    = "bases"      // the texts that commands were given, end to end
	tempDir      = "tmp"
)

// A mirror is a locked copy of a project. Commands write to it, so no link in it is ever followed.
// They may do so at any moment, so the tree is changed and read only through files, which no link leads out of.
type mirror struct {
	manifest
	root     string          // the project
	tree     string          // its copy
	linked   *git.Repository // set if the project's .git is a file
	dir      slot
	lock     *flock.Flock
	files    *os.Root // the tree
	bases    *os.File
	unsaved  bool            // the manifest has changed
	verified map[string]bool // folders seen to be real ones since the last command
	held     bool            // a server runs here, whose changes are never read back
	shared   bool            // background processes may be running here
	wiped    bool            // the tree has been replaced since the mirror was opened
	needed   []string        // paths that its command line names
}

// openMirror opens a slot whose lock the caller holds, and becomes the lock's owner.
// A mirror that a crash or a full disk left in an unknown state is emptied.
func openMirror(root string, s slot, lock *flock.Flock) (*mirror, error) {
	m := &mirror{root: root, dir: s, lock: lock}
	resolved, err := filepath.EvalSymlinks(string(s))
	if err == nil {
		m.dir = slot(resolved)
		m.tree = m.dir.path("tree")
		err = m.load()
		if err != nil {
			err = m.wipe()
		}
	}
	if err != nil {
		m.close()
		return nil, err
	}
	return m, nil
}

// load reads the manifest, and marks the mirror as unclean until the next save.
func (m *mirror) load() error {
	if err := os.Remove(m.dir.path(cleanFile)); err != nil {
		return err
	}
	raw, err := os.ReadFile(m.dir.path(manifestFile))
	if err != nil {
		return err
	}
	if m.manifest, err = decodeManifest(raw); err != nil {
		return err
	}
	return m.openFiles()
}

func (m *mirror) openFiles() (err error) {
	m.verified = map[string]bool{}
	if m.files, err = os.OpenRoot(m.tree); err != nil {
		return err
	}
	m.bases, err = os.OpenFile(m.dir.path(basesFile), os.O_RDWR|os.O_CREATE, 0o600)
	return err
}

// wipe empties the tree and the manifest.
func (m *mirror) wipe() error {
	m.closeFiles()
	m.entries, m.Layers, m.GitIndexes, m.unsaved = map[string]entry{}, map[string]layer{}, nil, true
	m.UnreadSince, m.wiped = time.Time{}, true
	for _, name := range []string{cleanFile, basesFile, tempDir, "tree"} {
		if err := removeAll(m.dir.path(name)); err != nil {
			return err
		}
	}
	if err := errors.Join(m.dir.removeShortTemp(), os.Mkdir(m.tree, 0o755)); err != nil {
		return err
	}
	return m.openFiles()
}

// save writes the manifest if it has changed, and marks the mirror as clean.
func (m *mirror) save() error {
	if m.unsaved {
		raw, err := m.encode()
		if err != nil {
			return err
		}
		_ = os.Remove(m.dir.path(manifestFile)) // Overwriting would make ext4 flush the file.
		if err := os.WriteFile(m.dir.path(manifestFile), raw, 0o600); err != nil {
			return err
		}
		m.unsaved = false
	}
	return os.WriteFile(m.dir.path(cleanFile), nil, 0o600)
}

func (m *mirror) closeFiles() {
	if m.files != nil {
		m.files.Close()
		m.bases.Close()
	}
}

func (m *mirror) close() {
	m.closeFiles()
	m.lock.Close()
}

func (m *mirror) record(name string, e entry) {
	if old, known := m.entries[name]; !known || old != e {
		m.entries[name], m.unsaved = e, true
	}
}

func (m *mirror) forget(name string) {
	delete(m.entries, name)
	m.unsaved = true
}

// remove takes a path, and whatever lies under it, out of the tree.
func (m *mirror) remove(name string) error {
	if !m.isFolder(path.Dir(name)) {
		return nil
	}
	if m.verified[name] {
		clear(m.verified)
	}
	err := m.files.RemoveAll(name)
	if err == nil {
		return nil
	}
	_ = fs.WalkDir(m.files.FS(), name, func(name string, e fs.DirEntry, err error) error {
		if err == nil && e.IsDir() {
			_ = m.files.Chmod(name, 0o700) // A read-only folder cannot be emptied.
		}
		return nil
	})
	return m.files.RemoveAll(name)
}

// isFolder reports whether name is a folder of the tree, with no link on the way to it.
func (m *mirror) isFolder(name string) bool {
	if name == "." || m.verified[name] {
		return true
	}
	if !m.isFolder(path.Dir(name)) {
		return false
	}
	info, err := os.Lstat(filepath.Join(m.tree, name))
	m.verified[name] = err == nil && info.IsDir()
	return m.verified[name]
}

// makeFolder makes a folder of the tree and its parents, and removes any file or link in their place.
func (m *mirror) makeFolder(name string) error {
	if m.isFolder(name) {
		return nil
	}
	if err := m.makeFolder(path.Dir(name)); err != nil {
		return err
	}
	m.verified[name] = true
	_ = m.files.Remove(name) // If this mattered, Mkdir fails.
	return m.files.Mkdir(name, 0o755)
}

// ensureFolder makes sure that the last element of a path is a folder and not a link.
func ensureFolder(name string) error {
	if info, err := os.Lstat(name); err == nil && info.IsDir() {
		return nil
	}
	_ = os.Remove(name) // If this mattered, Mkdir fails.
	return os.Mkdir(name, 0o755)
}

// reset undoes all that a session left: its staged texts and what its commands made or changed.
func (m *mirror) reset() error {
	intact := map[string]bool{}
	err := m.walk(func(name string, now stamp) (bool, error) {
		if e := m.entries[name]; e.Copy == now && !e.Altered && e.Source != (stamp{}) && e.Source.Changed != staged {
			intact[name] = true
			return true, nil
		}
		return false, m.remove(name)
	})
	for name := range m.entries {
		if !intact[name] {
			m.forget(name)
		}
	}
	m.Session, m.GitIndexes, m.UnreadSince, m.unsaved = "", nil, time.Time{}, true
	return errors.Join(err, removeAll(m.dir.path(tempDir)), m.dir.removeShortTemp())
}
