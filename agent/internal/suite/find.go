// Package suite finds a project's test commands, runs them in its mirror, and compares their results test by test.
package suite

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/agentls/agentls/internal/workspace"
)

// Suite is one of a project's test commands.
type Suite struct {
	Command string // as a person would type it in the project's root

	dir       string        // where it runs
	newRunner func() runner // for one run
	changed   []string      // the changed files under dir, relative to it
	packages  []string      // the import paths of the changed Go packages
	setup     []string      // the changed files that decide which tests run
	rewritten bool          // the proposal changes the script or rule that Command runs
	leftOut   string        // why another suite that the proposal concerns cannot run
}

// An ecosystem is a family of projects that are tested alike.
type ecosystem struct {
	sources   string // patterns for the base names of its files
	manifests string // the names that make a folder a project
	setup     string // patterns for the base names of files that decide which tests run
	optional  bool   // the root is a project even without a manifest
	nests     bool   // a project without tests may be covered by one around it
	// find gives the suites of the project in dir, or else why it has none.
	find func(p project, dir string) (suites []Suite, why string)
}

var ecosystems = []*ecosystem{&golang, &python, &javascript, &rust, &maven, &gradle}

const (
	noCommand = "no test command was found"
	noTests   = "the project has no tests"
)

// Find gives the suites that a proposal's changes concern. If there is none, why is a phrase for the user.
func Find(root string, c workspace.Comparison) (suites []Suite, why string) {
	f := finder{project: newProject(root, c), known: map[place]finding{}}
	var all finding
	for _, name := range c.Paths() {
		all.add(f.forFile(name))
	}
	if len(all.suites) == 0 {
		return nil, cmp.Or(all.why, noCommand)
	}
	if isObstacle(all.why) {
		all.suites[0].leftOut = all.why
	}
	return all.suites, ""
}

// A finding is some suites, and why there are not more.
type finding struct {
	suites []Suite
	why    string
}

func (f *finding) add(other finding) {
	for _, s := range other.suites {
		if !slices.ContainsFunc(f.suites, func(known Suite) bool { return known.Command == s.Command }) {
			f.suites = append(f.suites, s)
		}
	}
	if other.why != "" && !isObstacle(f.why) {
		f.why = other.why
	}
}

// isObstacle reports whether a reason is about tests that exist and cannot run.
func isObstacle(why string) bool { return why != "" && why != noTests && why != noCommand }

type place struct {
	*ecosystem
	dir string
}

type finder struct {
	project
	known map[place]finding
}

// forFile looks in the file's own language, or in all if it has none, and then for a makefile.
func (f finder) forFile(name string) finding {
	dir := path.Dir(name)
	own := slices.DeleteFunc(slices.Clone(ecosystems), func(e *ecosystem) bool {
		return !matches(e.sources+" "+e.manifests, name)
	})
	if outer, _, isData := strings.Cut("/"+name, "/testdata/"); isData {
		dir, own = path.Clean("."+outer), nil
	}
	if len(own) == 0 {
		own = slices.Clone(ecosystems)
	}
	found := f.nearest(dir, own)
	if len(found.suites) > 0 {
		return found
	}
	fallback := f.nearest(dir, []*ecosystem{&makefile})
	if len(fallback.suites) > 0 {
		return fallback
	}
	found.add(fallback)
	return found
}

// nearest gives the suites of the first folder, from dir upwards, that has any.
func (f finder) nearest(dir string, candidates []*ecosystem) (found finding) {
	for folder := range upwards(dir) {
		candidates = slices.DeleteFunc(candidates, func(e *ecosystem) bool {
			if f.first(folder, e.manifests) == "" && (!e.optional || folder != ".") {
				return false
			}
			here := f.at(place{e, folder})
			found.add(here)
			return !e.nests || isObstacle(here.why)
		})
		if len(found.suites) > 0 {
			break
		}
	}
	return found
}

func (f finder) at(where place) finding {
	found, known := f.known[where]
	if known {
		return found
	}
	found.suites, found.why = where.find(f.project, where.dir)
	for i := range found.suites {
		s := &found.suites[i]
		if s.dir != "." {
			s.Command = "cd " + quotePath(s.dir) + " && " + s.Command
		}
		if !canQuote(s.dir) {
			found = finding{why: "the name of the tests' folder cannot be given to the shell"}
			break
		}
		f.noteChanges(s, where.setup)
	}
	f.known[where] = found
	return found
}

// noteChanges tells a suite which changed files are its own. Setup files in the folders above count too.
func (f finder) noteChanges(s *Suite, setup string) {
	for _, name := range f.Paths() {
		inside, ok := relative(s.dir, name)
		if ok {
			s.changed = append(s.changed, inside)
		}
		if _, above := relative(path.Dir(name), s.dir); (ok || above) && matches(setup, name) {
			s.setup = append(s.setup, name)
		}
	}
}
