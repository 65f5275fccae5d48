package shadow

import (
	"bytes"
	"crypto/sha256"
	"encoding/gob"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

const (
	manifestFile = "manifest.1" // The number changes with the format.
	cleanFile    = "clean"      // exists while the manifest describes the tree
	basesFile    = "bases"      // the texts that commands were given, end to end
	tempDir      = "tmp"

	// A file's times prove nothing until they are this old: some file systems count in seconds.
	settleTime = 2 * time.Second
)

// A mirror is a locked copy of a project. Commands write to it, so no link in it is ever followed.
type mirror struct {
	manifest
	root     string // the project
	tree     string // its copy
	dir      slot
	lock     *flock.Flock
	files    *os.Root // the tree
	bases    *os.File
	unsaved  bool            // the manifest has changed
	verified map[string]bool // folders seen to be real ones since the last command
}

// A manifest records what the mirror holds.
type manifest struct {
	Session  string
	AtRoot   bool // commands see the tree at the project's own path
	NoLayers bool // the kernel refused a layer
	Layered  bool // the tree was built with layers
	Entries  map[string]entry
	Layers   map[string]layer
	GitIndex string // what the tree's git index was made from
}

// An entry describes one path of the tree.
type entry struct {
	Kind    kind
	Source  stamp // of the project's file when it was copied; zero to look again
	Copy    stamp
	Altered bool              // a command changed this ignored file
	Sum     [sha256.Size]byte // of a tracked or staged file
	Base    span              // where a tracked text is kept
}

type kind uint8

const (
	tracked  kind = iota // restored before each command, and changes are reported
	ignored              // a command's change lasts until the project's file changes
	leftover             // made by a command, and lasts for the session
)

type span struct {
	Kept         bool
	Offset, Size int64
}

// A stamp changes whenever its file does.
type stamp struct {
	Mode                    fs.FileMode
	Size, Modified, Changed int64
}

// These stand for a source's change time where it has none to trust, so that the next sync looks again.
const (
	unsettled = -1
	staged    = -2
)

func stampOf(info fs.FileInfo) stamp {
	if info.IsDir() {
		return stamp{Mode: fs.ModeDir}
	}
	return stamp{info.Mode(), info.Size(), info.ModTime().UnixNano(), changeTime(info)}
}

func (s stamp) settledAt(t time.Time) bool {
	return max(s.Modified, s.Changed) < t.Add(-settleTime).UnixNano()
}

// openMirror takes over the lock. A mirror that a crash or a full disk left in doubt starts afresh.
func openMirror(root string, s slot, lock *flock.Flock) (*mirror, error) {
	m := &mirror{root: root, dir: s, lock: lock}
	resolved, err := filepath.EvalSymlinks(string(s))
	if err == nil {
		m.dir = slot(resolved)
		m.tree = m.dir.path("tree")
		if err = m.load(); err != nil {
			err = m.wipe()
		}
	}
	if err != nil {
		m.close()
		return nil, err
	}
	return m, nil
}

func (m *mirror) load() error {
	if err := os.Remove(m.dir.path(cleanFile)); err != nil {
		return err
	}
	raw, err := os.ReadFile(m.dir.path(manifestFile))
	if err != nil {
		return err
	}
	m.Entries, m.Layers = map[string]entry{}, map[string]layer{}
	if err := gob.NewDecoder(bytes.NewReader(raw)).Decode(&m.manifest); err != nil {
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

func (m *mirror) wipe() error {
	m.closeFiles()
	m.Entries, m.Layers, m.GitIndex, m.unsaved = map[string]entry{}, map[string]layer{}, "", true
	for _, name := range []string{cleanFile, basesFile, tempDir, "tree"} {
		if err := removeAll(m.dir.path(name)); err != nil {
			return err
		}
	}
	if err := os.Mkdir(m.tree, 0o755); err != nil {
		return err
	}
	return m.openFiles()
}

func (m *mirror) save() error {
	if m.unsaved {
		var raw bytes.Buffer
		if err := gob.NewEncoder(&raw).Encode(&m.manifest); err != nil {
			return err
		}
		_ = os.Remove(m.dir.path(manifestFile)) // Overwriting would make ext4 flush the file.
		if err := os.WriteFile(m.dir.path(manifestFile), raw.Bytes(), 0o600); err != nil {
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
	if old, known := m.Entries[name]; !known || old != e {
		m.Entries[name], m.unsaved = e, true
	}
}

func (m *mirror) forget(name string) {
	delete(m.Entries, name)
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
	return removeAll(filepath.Join(m.tree, name))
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

// makeFolder replaces whatever stands in the way.
func (m *mirror) makeFolder(name string) error {
	if m.isFolder(name) {
		return nil
	}
	if err := m.makeFolder(path.Dir(name)); err != nil {
		return err
	}
	m.verified[name] = true
	return realFolder(filepath.Join(m.tree, name))
}

// realFolder makes sure that the last element of a path is a folder and not a link.
func realFolder(name string) error {
	if info, err := os.Lstat(name); err == nil && info.IsDir() {
		return nil
	}
	_ = os.Remove(name) // If this mattered, Mkdir fails.
	return os.Mkdir(name, 0o755)
}

// reset undoes all that a session left: its staged texts and what its commands made or changed.
func (m *mirror) reset() error {
	intact := map[string]bool{}
	err := m.walk(".", func(name string, now stamp) (bool, error) {
		if e := m.Entries[name]; e.Copy == now && !e.Altered && e.Source != (stamp{}) && e.Source.Changed != staged {
			intact[name] = true
			return true, nil
		}
		return false, m.remove(name)
	})
	for name := range m.Entries {
		if !intact[name] {
			m.forget(name)
		}
	}
	m.Session, m.GitIndex, m.unsaved = "", "", true
	return errors.Join(err, removeAll(m.dir.path(tempDir)))
}

// walk visits the tree in no order. It enters a folder if visit says so.
func (m *mirror) walk(dir string, visit func(name string, now stamp) (enter bool, err error)) error {
	children, err := list(filepath.Join(m.tree, dir))
	if err != nil {
		return err
	}
	for _, child := range children {
		name := join(dir, child.Name())
		if child.IsDir() && child.Mode()&0o600 != 0o600 {
			_ = m.files.Chmod(name, 0o755) // A command closed it. If this fails, so does the listing.
		}
		enter, err := visit(name, stampOf(child))
		if enter && err == nil && child.IsDir() {
			err = m.walk(name, visit)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func list(dir string) ([]fs.FileInfo, error) {
	f, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return f.Readdir(-1)
}

func join(dir, name string) string {
	if dir == "." {
		return name
	}
	return dir + "/" + name
}
