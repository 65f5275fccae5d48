package mirror

import (
	"errors"
	"io/fs"
	"path/filepath"
	"runtime"
	"sync"
	"sync/atomic"
)

// A child is a path found in a folder.
type child struct {
	name   string // from the top of the tree, with slashes
	stamp  stamp
	closed bool // a folder that its owner cannot list or change
	sparse bool // a file too large for a text, which may have holes
}

func (c child) isDir() bool { return c.stamp.Mode.IsDir() }

func list(top, dir string) ([]child, error) { return listAs(filepath.Join(top, dir), dir) }

// listAs lists a folder as if it were the tree's folder dir.
func listAs(folder, dir string) ([]child, error) {
	f, err := openFolder(folder)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	infos, err := f.Readdir(-1)
	children := make([]child, len(infos))
	for i, info := range infos {
		children[i] = child{
			name:   info.Name(),
			stamp:  stampOf(info),
			closed: info.IsDir() && info.Mode()&0o600 != 0o600,
			sparse: info.Mode().IsRegular() && info.Size() > maxTextSize && maybeSparse(info),
		}
		if dir != "." {
			children[i].name = dir + "/" + info.Name()
		}
	}
	return children, err
}

// lister lists the wanted folders of the manifest ahead, on all cores: that is most of what a command costs.
// The function that it returns serves any other folder too.
func (m *mirror) lister(top string, wanted func(name string, e entry) bool) func(dir string) ([]child, error) {
	var folders []string
	place := map[string]int{}
	for name, e := range m.entries {
		if e.Copy.Mode == fs.ModeDir && wanted(name, e) {
			place[name], folders = len(folders), append(folders, name)
		}
	}
	listed := make([][]child, len(folders))
	var next atomic.Int64
	var workers sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			for i := next.Add(1) - 1; i < int64(len(folders)); i = next.Add(1) - 1 {
				if children, err := list(top, folders[i]); err == nil {
					listed[i] = children
				}
			}
		})
	}
	workers.Wait()
	return func(dir string) ([]child, error) {
		if i, ok := place[dir]; ok && listed[i] != nil {
			return listed[i], nil
		}
		return list(top, dir)
	}
}

// walk visits the tree, each folder before its contents. It enters a folder if visit says so.
func (m *mirror) walk(visit func(name string, now stamp) (enter bool, err error)) error {
	list := m.lister(m.tree, func(_ string, e entry) bool { return e.Kind == tracked })
	var walk func(dir string) error
	walk = func(dir string) error {
		children, err := list(dir)
		for _, c := range children {
			if c.closed {
				_ = m.files.Chmod(c.name, 0o755) // If this fails, so does the listing.
			}
			enter, err := visit(c.name, c.stamp)
			if enter && err == nil && c.isDir() {
				err = walk(c.name)
			}
			vanished := m.shared && errors.Is(err, fs.ErrNotExist) // A background process has just removed it.
			if err != nil && !vanished {
				return err
			}
		}
		return err
	}
	return walk(".")
}
