package graph

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/agentls/agentls/index/internal/lang"
)

// remembered computes something about the project once for each key.
func remembered[T any](g *Graph, key string, compute func() T) T {
	if _, known := g.memos[key]; !known {
		g.memos[key] = compute()
	}
	return g.memos[key].(T)
}

// A unit is a folder with a manifest that names it: a Go module, a crate or a Node package.
type unit struct{ name, dir string }

func (g *Graph) units(manifest string, name *regexp.Regexp) []unit {
	return remembered(g, manifest, func() (units []unit) {
		for _, file := range g.project.Named(manifest) {
			if match := name.FindStringSubmatch(g.project.Read(file)); match != nil {
				units = append(units, unit{match[1], folder(file)})
			}
		}
		return units
	})
}

var (
	goModuleName = regexp.MustCompile(`(?m)^\s*module\s+"?([^\s"]+)`)
	crateName    = regexp.MustCompile(`(?s)\[package\].*?\bname\s*=\s*"([^"]+)"`)
)

// goFolder gives "" for a package outside the project.
func (g *Graph) goFolder(f *File, spec string) (dir string) {
	longest := -1
	for _, u := range g.units("go.mod", goModuleName) {
		rest, inside := strings.CutPrefix(spec+"/", u.name+"/")
		holdsImporter := u.dir == "." || strings.HasPrefix(f.Path, u.dir+"/")
		switch {
		case inside && (len(u.name) > longest || len(u.name) == longest && holdsImporter):
			dir, longest = path.Join(u.dir, rest), len(u.name)
		case longest >= 0:
		case u.name == "std" && len(g.under(path.Join(u.dir, spec))) > 0: // the one module whose paths have no prefix
			dir = path.Join(u.dir, spec)
		case holdsImporter && len(g.under(path.Join(u.dir, "vendor", spec))) > 0:
			dir = path.Join(u.dir, "vendor", spec)
		}
	}
	return dir
}

func (g *Graph) pythonFile(f *File, spec string) *File {
	tail := strings.ReplaceAll(strings.TrimLeft(spec, "."), ".", "/")
	at := func(dir string) *File {
		base := path.Join(dir, tail)
		return g.firstFile(base+"/__init__.py", base+".py", base+"/__init__.pyi", base+".pyi")
	}
	if dots := len(spec) - len(tail); dots > 0 {
		return at(path.Join(f.dir(), strings.Repeat("../", dots-1)))
	}
	for _, root := range g.pythonRoots(f) {
		if found := at(root); found != nil {
			return found
		}
	}
	// Elsewhere in the project, only a regular package can be installed.
	top, _, _ := strings.Cut(tail, "/")
	packages := slices.DeleteFunc(g.endingIn(top+"/__init__.py"), func(name string) bool { return g.isPackage(folder(folder(name))) })
	if found := g.nearest(f, packages); found != nil {
		return at(folder(found.dir()))
	}
	return nil
}

func (g *Graph) isPackage(dir string) bool { return g.firstFile(dir+"/__init__.py") != nil }

// pythonRoots gives the folders around a file that may be on its import path.
func (g *Graph) pythonRoots(f *File) (roots []string) {
	for dir := f.dir(); dir != "."; dir = folder(dir) {
		if !g.isPackage(dir) {
			roots = append(roots, dir)
		}
	}
	return append(roots, ".", "src")
}

// isPythonFolder reports whether a module is a package with no __init__.py.
func (g *Graph) isPythonFolder(m *module) bool {
	return slices.ContainsFunc(g.pythonRoots(m.from), func(root string) bool {
		return len(g.under(path.Join(root, strings.ReplaceAll(m.path, ".", "/")))) > 0
	})
}

// rustModule resolves crate, self, super, or the name in `mod name;`.
func (g *Graph) rustModule(f *File, spec string, line int32) *File {
	dir := f.dir() // of the file's own submodules
	stem := strings.TrimSuffix(path.Base(f.Path), path.Ext(f.Path))
	if stem != "mod" && stem != "lib" && stem != "main" {
		dir = path.Join(dir, stem)
	}
	inline := slices.ContainsFunc(f.Decls, func(d lang.Decl) bool { return d.Kind == lang.Namespace && d.First <= line && line <= d.Last })
	switch {
	case spec == "self" || spec == "super" && inline:
		return f
	case spec == "super":
		dir = folder(dir)
		return g.firstFile(dir+".rs", dir+"/mod.rs", dir+"/lib.rs", dir+"/main.rs")
	case spec != "crate":
		return g.firstFile(dir+"/"+spec+".rs", dir+"/"+spec+"/mod.rs", f.dir()+"/"+spec+".rs", f.dir()+"/"+spec+"/mod.rs")
	case stem == "main":
		return f
	}
	for dir = f.dir(); ; dir = folder(dir) {
		if root := g.firstFile(dir+"/lib.rs", dir+"/main.rs"); root != nil || dir == "." {
			return root
		}
	}
}

func (g *Graph) crate(name string) *File {
	for _, u := range g.units("Cargo.toml", crateName) {
		if strings.ReplaceAll(u.name, "-", "_") == name {
			return g.firstFile(u.dir + "/src/lib.rs")
		}
	}
	return nil
}
