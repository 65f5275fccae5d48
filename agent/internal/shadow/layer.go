package shadow

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// A layer is a large ignored folder that overlayfs shows beneath the tree's folder of the same name.
// The tree holds only what commands wrote there, staged files, and whiteouts over hidden ones.
// Listings are kept by folder, so that looking for hidden files costs one stat for each folder.
type layer map[string]listing

type listing struct {
	Modified int64
	Folders  []string
	Files    []string
	Keys     []string
}

const maxKeySize = 16 << 10

// scanLayer gives the hidden paths of a layer, and whether the user changed it since the last scan.
func (m *mirror) scanLayer(top string, f filter) (hidden []string, changed bool) {
	old, known := m.Layers[top]
	fresh := layer{}
	var scan func(dir string)
	scan = func(dir string) {
		l, seen := old[dir]
		info, err := os.Lstat(filepath.Join(m.root, dir))
		if err != nil {
			return
		}
		if !seen || l.Modified != info.ModTime().UnixNano() {
			before := l
			l, m.unsaved = m.listLayer(dir, info, f), true
			changed = changed || known && (before.Modified != 0 || !l.sameNames(before))
		}
		fresh[dir] = l
		hidden = append(hidden, l.Keys...)
		for _, name := range l.Files {
			if name = dir + "/" + name; f.hides(name, false) {
				hidden = append(hidden, name)
			}
		}
		for _, name := range l.Folders {
			if name = dir + "/" + name; f.hides(name, true) {
				hidden = append(hidden, name)
			} else if !isInstalled(dir) || path.Base(dir) != "node_modules" && path.Base(dir) != "site-packages" {
				scan(name)
			}
		}
	}
	if !isGit(top) {
		scan(top)
	}
	m.Layers[top] = fresh
	return hidden, changed
}

func (l listing) sameNames(other listing) bool {
	return slices.Equal(l.Folders, other.Folders) && slices.Equal(l.Files, other.Files)
}

func (m *mirror) listLayer(dir string, info fs.FileInfo, f filter) (l listing) {
	if time.Since(info.ModTime()) > settleTime {
		l.Modified = info.ModTime().UnixNano()
	}
	children, _ := list(filepath.Join(m.root, dir)) // What the user cannot read, a command cannot either.
	slices.SortFunc(children, func(a, b fs.FileInfo) int { return strings.Compare(a.Name(), b.Name()) })
	for _, child := range children {
		name := dir + "/" + child.Name()
		switch {
		case child.IsDir():
			l.Folders = append(l.Folders, child.Name())
		case child.Mode().IsRegular() && child.Size() < maxKeySize && f.isKey(name):
			l.Keys = append(l.Keys, name)
		default:
			l.Files = append(l.Files, child.Name())
		}
	}
	return l
}

// syncLayers gives the paths in layers that need a whiteout. Once the user has built or installed into
// a folder, what commands wrote there is dropped, since the two would not fit together.
func (m *mirror) syncLayers(s *survey) (hidden []string, err error) {
	for top := range m.Layers {
		if !slices.Contains(s.layers, top) {
			delete(m.Layers, top)
			m.forget(top)
			if err := m.remove(top); err != nil {
				return nil, err
			}
		}
	}
	for _, top := range s.layers {
		found, changed := m.scanLayer(top, s.filter)
		hidden = append(hidden, found...)
		if changed {
			if err := m.remove(top); err != nil {
				return nil, err
			}
		}
		if err := m.makeFolder(top); err != nil {
			return nil, err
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

// whiteOut hides a path of a layer.
func (m *mirror) whiteOut(name string) error {
	if err := m.makeFolder(path.Dir(name)); err != nil {
		return err
	}
	m.record(name, entry{Kind: ignored})
	if _, err := m.files.Lstat(name); err == nil {
		return nil // A whiteout, or a file that a command put in its place.
	}
	return makeWhiteout(filepath.Join(m.tree, name))
}
