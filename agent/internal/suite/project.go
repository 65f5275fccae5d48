package suite

import (
	"io/fs"
	"iter"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agentls/agentls/internal/workspace"
)

// project reads the files as they are with the proposal. Paths are relative to the root and use slashes.
type project struct {
	workspace.Comparison
	root string
}

func newProject(root string, c workspace.Comparison) project { return project{c, root} }

// withoutProposal gives the project as the user has it.
func (p project) withoutProposal() project {
	p.After = p.Before
	return p
}

// read gives "" for a file that is missing, special or too large.
func (p project) read(name string) string {
	if text, overlaid := p.After.Text[name]; overlaid {
		return string(text)
	}
	text, err := workspace.Project{Root: p.root}.Read(name)
	if err != nil {
		return ""
	}
	return text
}

func (p project) hasFile(name string) bool {
	if text, overlaid := p.After.Text[name]; overlaid {
		return text != nil
	}
	return p.mode(name).IsRegular()
}

// mode is that of a path on disk, or ModeIrregular if it is missing.
func (p project) mode(name string) fs.FileMode {
	info, err := os.Stat(filepath.Join(p.root, name))
	if err != nil {
		return fs.ModeIrregular
	}
	return info.Mode()
}

// first gives the path of the first of some names that is a file in dir, or "".
func (p project) first(dir, names string) string {
	for name := range strings.FieldsSeq(names) {
		if name = path.Join(dir, name); p.hasFile(name) {
			return name
		}
	}
	return ""
}

// maxWalk bounds the entries that one search looks at.
const maxWalk = 200_000

// files gives the project's own files under dir, without those of hidden folders and installed packages.
func (p project) files(dir string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for name, text := range p.After.Text {
			inside, ok := relative(dir, name)
			if ok && text != nil && !slices.ContainsFunc(strings.Split(path.Dir(inside), "/"), isForeign) && !yield(name) {
				return
			}
		}
		seen := 0
		_ = fs.WalkDir(os.DirFS(p.root), dir, func(name string, entry fs.DirEntry, err error) error {
			seen++
			_, overlaid := p.After.Text[name]
			switch {
			case seen > maxWalk:
				return fs.SkipAll
			case err != nil || name == dir:
			case entry.IsDir() && isForeign(entry.Name()):
				return fs.SkipDir
			case !entry.IsDir() && !overlaid && !yield(name):
				return fs.SkipAll
			}
			return nil
		})
	}
}

func isForeign(folder string) bool {
	return folder != "." && strings.HasPrefix(folder, ".") ||
		slices.Contains([]string{"node_modules", "site-packages", "__pycache__", "vendor", "venv", "target", "testdata"}, folder)
}

func (p project) anyFile(dir string, wanted func(name string) bool) bool {
	for name := range p.files(dir) {
		if wanted(name) {
			return true
		}
	}
	return false
}

// matches reports whether a file's base name fits one of some patterns, which are separated by spaces.
func matches(patterns, name string) bool {
	return slices.ContainsFunc(strings.Fields(patterns), func(pattern string) bool {
		ok, _ := path.Match(pattern, path.Base(name))
		return ok
	})
}

// upwards gives dir and each folder above it, up to the root.
func upwards(dir string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for folder := dir; yield(folder) && folder != path.Dir(folder); {
			folder = path.Dir(folder)
		}
	}
}

// relative gives the path of name within dir, if it is dir or lies there.
func relative(dir, name string) (inside string, ok bool) {
	switch dir {
	case name:
		return ".", true
	case ".":
		return name, true
	}
	return strings.CutPrefix(name, dir+"/")
}

// pathFrom gives the way from one of the project's folders to one of its files.
func pathFrom(dir, name string) string {
	way, _ := filepath.Rel(dir, name) // Both are relative to the root.
	return filepath.ToSlash(way)
}
