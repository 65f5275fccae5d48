package mirror

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

// A layer is a large ignored folder that overlayfs shows beneath the tree's folder of the same name.
// The tree holds only what commands wrote there, staged files, and whiteouts over hidden ones.
// Listings are kept by folder, so that looking for hidden files costs one stat for each folder.
type layer map[string]listing

// A listing holds the paths in one folder, sorted.
type listing struct {
	Modified int64
	Settled  bool
	Folders  []string
	Files    []string
	Keys     []string
}

const maxKeySize = 16 << 10

// A layerScan finds the hidden paths of a layer, and whether the user changed it since the last scan.
type layerScan struct {
	*mirror
	filter     filter
	old, fresh layer
	hidden     []string
	changed    bool
}

// scan stops at installed packages, which are many and hold nothing of the user's.
func (s *layerScan) scan(dir string) {
	l := s.listing(dir)
	s.fresh[dir] = l
	s.hidden = append(s.hidden, l.Keys...)
	for _, name := range l.Files {
		if s.filter.hides(name, false) {
			s.hidden = append(s.hidden, name)
		}
	}
	for _, name := range l.Folders {
		if s.filter.hides(name, true) {
			s.hidden = append(s.hidden, name)
		} else if !isInstalled(dir) && path.Base(name) != "__pycache__" {
			s.scan(name)
		}
	}
}

func (s *layerScan) listing(dir string) listing {
	old, seen := s.old[dir]
	info, err := os.Lstat(filepath.Join(s.root, dir))
	if err != nil {
		return listing{}
	}
	l := listing{Modified: info.ModTime().UnixNano(), Settled: time.Since(info.ModTime()) > settleTime}
	if old.Settled && old.Modified == l.Modified {
		return old
	}
	children, _ := list(s.root, dir) // What the user cannot read, a command cannot either.
	slices.SortFunc(children, func(a, b child) int { return strings.Compare(a.name, b.name) })
	for _, c := range children {
		switch {
		case c.isDir():
			l.Folders = append(l.Folders, c.name)
		case c.stamp.Mode.IsRegular() && c.stamp.Size < maxKeySize && s.filter.hidesFile(c.name):
			l.Keys = append(l.Keys, c.name)
		default:
			l.Files = append(l.Files, c.name)
		}
	}
	same := old.Modified == l.Modified && slices.Equal(old.Folders, l.Folders) && slices.Equal(old.Files, l.Files)
	s.changed, s.unsaved = s.changed || seen && !same, true
	return l
}

// syncLayers gives the paths in layers that need a whiteout. Once the user has built or installed into
// a folder, what commands wrote there is dropped, since the two would not fit together.
func (m *mirror) syncLayers(s *survey) (hidden []string, err error) {
	for top := range m.Layers {
		if !slices.Contains(s.layers, top) {
			s.relaid = true
			delete(m.Layers, top)
			m.forget(top)
			if err := m.remove(top); err != nil {
				return nil, err
			}
		}
	}
	for _, top := range s.layers {
		scan := layerScan{mirror: m, filter: s.filter, old: m.Layers[top], fresh: layer{}}
		if !isGit(top) {
			scan.scan(top)
		}
		s.relaid = s.relaid || scan.changed || scan.old == nil
		m.Layers[top], hidden, s.hidden = scan.fresh, append(hidden, scan.hidden...), append(s.hidden, scan.hidden...)
		if scan.changed {
			if err := m.remove(top); err != nil {
				return nil, err
			}
		}
		if err := m.makeFolder(top); err != nil {
			return nil, err
		}
	}
	for name, raw := range s.overlay {
		if raw == nil && m.inLayer(name) {
			hidden = append(hidden, name)
		}
	}
	return hidden, nil
}

func (m *mirror) inLayer(name string) bool {
	for ; name != "."; name = path.Dir(name) {
		if _, ok := m.Layers[name]; ok {
			return true
		}
	}
	return false
}

// whiteOut hides a path of a layer. A whiteout that is there stays, since the layer may be mounted.
func (m *mirror) whiteOut(name string) error {
	if now, err := m.stat(name); err == nil && now.Mode&os.ModeCharDevice != 0 {
		m.record(name, entry{Kind: ignored})
		return nil
	}
	if err := m.clearPath(name); err != nil {
		return err
	}
	m.record(name, entry{Kind: ignored})
	folder, err := m.files.OpenFile(path.Dir(name), os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return err
	}
	defer folder.Close()
	return makeWhiteout(folder, path.Base(name))
}
