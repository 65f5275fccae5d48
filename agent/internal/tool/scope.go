package tool

import (
	"cmp"
	"encoding/json"
	"path"
	"path/filepath"
	"strings"

	"github.com/agentls/agentls/internal/match"
)

// A scope is the arguments that say which files a call is about.
type scope struct {
	Path          string
	Glob, Exclude globs
}

// globs is an argument that holds one glob or a list of them.
type globs []string

func (g *globs) UnmarshalJSON(data []byte) error {
	if data[0] == '[' {
		return json.Unmarshal(data, (*[]string)(g))
	}
	var glob string
	err := json.Unmarshal(data, &glob)
	if glob != "" {
		*g = globs{glob}
	}
	return err
}

// A selection is the files that a scope means.
type selection struct {
	under   string                 // a file or a folder
	keep    func(name string) bool // nil to keep all
	shallow bool                   // whether a listing stops at the first level
}

// choose gives the files that a scope means, and the tree that they are in: the project, or installed packages.
// A glob counts from the scope's path or from the root. If there is no path, the folders that it starts with serve as one,
// so it can reach what is ignored or installed.
func (f *Files) choose(s scope) (*Files, selection, error) {
	if len(s.Glob) == 0 && strings.Contains(s.Path, "*") && !f.has(s.Path) {
		s.Path, s.Glob = "", globs{filepath.ToSlash(s.Path)}
	}
	patterns := strings.Join(s.Glob, ",")
	if path.Clean(s.Path) == "." {
		s.Path, patterns = match.SplitGlob(patterns)
	}
	for _, excluded := range s.Exclude {
		patterns += ",!" + excluded
	}
	glob, err := match.ParseGlob(patterns)
	if err != nil {
		return nil, selection{}, err
	}
	files, under, err := f.reach(cmp.Or(s.Path, "."))
	chosen := selection{under: under}
	if patterns != "" {
		chosen.keep = func(name string) bool { return glob.Match(name, strings.TrimPrefix(name, under+"/")) }
	}
	return files, chosen, err
}
