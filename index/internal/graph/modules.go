package graph

import (
	"path"
	"slices"
	"strings"

	"github.com/agentls/agentls/index/internal/lang"
)

// A module is what an import's path leads to: a file, a Go folder, a namespace, or nothing in the project.
type module struct {
	from *File // a file that imports it
	path string
	file *File
	dir  string // of a Go package
	name string // of a Go package that is seen from inside
}

func (g *Graph) module(f *File, e lang.Expr) *module {
	spec := f.Text(e.B)
	if f.language.Modules == lang.Crates {
		return &module{from: f, path: spec, file: g.rustModule(f, spec, e.Line)}
	}
	return g.moduleAt(f, spec)
}

func (g *Graph) moduleAt(f *File, spec string) *module {
	key := [2]string{f.language.Family + f.dir(), spec}
	if g.modules[key] == nil {
		m := &module{from: f, path: spec}
		switch f.language.Modules {
		case lang.GoModules:
			m.dir = g.goFolder(f, spec)
		case lang.Node:
			m.file = g.nodeFile(f, spec)
		case lang.Python:
			m.file = g.pythonFile(f, spec)
		case lang.Files:
			m.file = g.includedFile(f, spec)
		}
		g.modules[key] = m
	}
	return g.modules[key]
}

// homes gives the packages whose names a file sees with no import.
func (g *Graph) homes(f *File) (homes []*module) {
	switch name := f.packageName(); f.language.Modules {
	case lang.GoModules:
		homes = append(homes, &module{from: f, dir: f.dir(), name: name})
	case lang.Namespaces:
		homes = append(homes, g.moduleAt(f, name))
		for name != "" && f.language.Family != "jvm" {
			name = name[:max(0, strings.LastIndexByte(name, '.'))]
			homes = append(homes, g.moduleAt(f, name))
		}
	}
	return homes
}

// namedModule gives a module that a file calls by a name that no import spells:
// a Go package named otherwise than its folder, a Rust crate, or a namespace.
func (g *Graph) namedModule(f *File, name string) *module {
	switch f.language.Modules {
	case lang.Crates:
		if root := g.crate(name); root != nil {
			return &module{from: f, path: name, file: root}
		}
	case lang.GoModules:
		// Every use of a built-in name, such as len, comes here.
		return remembered(g, "package "+name+" in "+f.Path, func() *module { return g.goImportNamed(f, name) })
	}
	return nil
}

func (g *Graph) goImportNamed(f *File, name string) *module {
	for _, e := range f.Exprs {
		if e.Op != lang.Module || !strings.Contains(f.Text(e.B), name) && !strings.Contains(f.Text(e.B), ".") {
			continue
		}
		m := g.module(f, e)
		if files := g.goFiles(m.dir); len(files) > 0 && g.File(files[0]).packageName() == name {
			return m
		}
	}
	return nil
}

func (g *Graph) moduleMember(m *module, name string) meaning {
	l := m.from.language
	switch {
	case m.dir != "" || l.Modules == lang.Namespaces:
		return g.packageMember(m, name)
	case m.file != nil:
		if found := g.fileMember(m.file, name, nil); found.found() || found.foreign {
			return found
		}
		if name == "default" {
			return meaning{module: m}
		}
		if exported := g.fileMember(m.file, "default", nil); exported.found() && exported.module == nil {
			return g.member(g.valueOf(exported), name)
		}
	}
	if l.Modules == lang.Python {
		if slices.Contains([]string{"typing", "typing_extensions", "collections", "collections.abc", "abc"}, m.path) {
			if builtin := g.builtin(l, name); builtin.found() {
				return builtin
			}
		}
		inner := g.moduleAt(m.from, strings.TrimSuffix(m.path+"."+name, "."))
		if strings.HasSuffix(m.path, ".") {
			inner = g.moduleAt(m.from, m.path+name)
		}
		if inner.file != nil || m.file == nil && g.isPythonFolder(inner) {
			return meaning{module: inner}
		}
	}
	if l.Modules == lang.GoModules && !strings.Contains(m.path, ".") {
		if builtin := g.builtin(l, path.Base(m.path)+"_"+name); builtin.found() {
			return builtin
		}
	}
	outside := m.file == nil && g.isForeign(m)
	return meaning{foreign: outside, open: !outside}
}

// isForeign reports whether a module that was not found is surely not the project's, under some unknown alias.
func (g *Graph) isForeign(m *module) bool {
	switch m.from.language.Modules {
	case lang.GoModules:
		return len(g.project.Named("go.mod")) > 0
	case lang.Node:
		return !strings.ContainsAny(m.path[:min(1, len(m.path))], ".~#$/") && !strings.HasPrefix(m.path, "@/") && !g.isOwnPackage(m.path)
	case lang.Python:
		last := m.path[strings.LastIndexByte(m.path, '.')+1:]
		return !strings.HasPrefix(m.path, ".") && len(g.project.Named(last+".py")) == 0
	}
	return false
}

// fileMember looks for a name among a file's exports. Seen holds the files whose wildcards led here.
func (g *Graph) fileMember(f *File, name string, seen []*File) meaning {
	if slices.Contains(seen, f) || !g.step() || f.language == nil {
		return meaning{}
	}
	symbols := f.named(name, func(d *lang.Decl) bool { return d.Is(lang.IsExport) })
	if symbols == nil {
		symbols = f.named(name, func(d *lang.Decl) bool {
			return d.TopLevel() && (d.Kind != lang.Import || f.language.Modules != lang.Node) && !d.Is(lang.IsPrivate)
		})
	}
	if m := g.follow(meaning{symbols: symbols}); m.found() || m.foreign || name == "default" {
		return m
	}
	return g.wildcards(f, name, append([]*File{}, seen...))
}

func (g *Graph) packageMember(m *module, name string) (found meaning) {
	for f := range g.neighbours(m.from, m.dir, DeclaredTerm(name)) {
		inside := f.packageName() == m.path
		if m.dir != "" {
			inside = f.packageName() == m.name ||
				m.name == "" && f.packageName() != "main" && !strings.HasSuffix(f.packageName(), "_test")
		}
		if inside {
			found.symbols = append(found.symbols, f.named(name, func(d *lang.Decl) bool { return d.TopLevel() && d.Listed() })...)
		}
	}
	if dot := strings.LastIndexByte(m.path, '.'); found.symbols == nil && m.dir == "" && dot > 0 && m.path != m.from.packageName() {
		// The path may end in a class, as in a static import.
		if class := g.packageMember(g.moduleAt(m.from, m.path[:dot]), m.path[dot+1:]); class.found() {
			return g.member(g.valueOf(class), name)
		}
	}
	found.foreign = found.symbols == nil
	return found
}

// under gives the files in a folder and its subfolders.
func (g *Graph) under(dir string) []string {
	paths := g.project.Paths()
	if dir == "." {
		return paths
	}
	from, _ := slices.BinarySearch(paths, dir+"/")
	to, _ := slices.BinarySearch(paths, dir+"0") // '0' follows '/'
	return paths[from:to]
}

func (g *Graph) goFiles(dir string) []string {
	if dir == "" {
		return nil
	}
	return remembered(g, "files "+dir, func() (files []string) {
		for _, name := range g.under(dir) {
			if folder(name) == dir && strings.EqualFold(path.Ext(name), ".go") && !strings.HasSuffix(name, "_test.go") {
				files = append(files, name)
			}
		}
		return files
	})
}

func (g *Graph) firstFile(candidates ...string) *File {
	for _, name := range candidates {
		name = path.Clean(name)
		if f := g.File(name); f != nil {
			return f
		}
		extension := path.Ext(name)
		if f := g.File(strings.TrimSuffix(name, extension) + strings.ToUpper(extension)); f != nil {
			return f
		}
	}
	return nil
}

// nearest gives the candidate that shares the longest path with a file, unless several do.
func (g *Graph) nearest(f *File, candidates []string) *File {
	for dir := f.dir(); ; dir = folder(dir) {
		inside := slices.DeleteFunc(slices.Clone(candidates), func(name string) bool { return dir != "." && !strings.HasPrefix(name, dir+"/") })
		if len(inside) == 1 {
			return g.File(inside[0])
		}
		if len(inside) > 1 || dir == "." {
			return nil
		}
	}
}

// endingIn gives the files whose path ends in these whole names.
func (g *Graph) endingIn(tail string) (paths []string) {
	for _, name := range g.project.Named(path.Base(tail)) {
		if name == tail || strings.HasSuffix(name, "/"+tail) {
			paths = append(paths, name)
		}
	}
	return paths
}

// includedFile finds a C header, a Ruby or Lua module, or a sourced script.
func (g *Graph) includedFile(f *File, spec string) *File {
	extension := path.Ext(f.Path)
	dotted := strings.ReplaceAll(spec, ".", "/")
	for _, tail := range []string{spec, spec + extension, dotted + extension, dotted + "/init" + extension} {
		if found := g.firstFile(path.Join(f.dir(), tail)); found != nil {
			return found
		}
		if found := g.nearest(f, g.endingIn(path.Clean(tail))); found != nil {
			return found
		}
	}
	return nil
}
