// Package graph resolves names across files: scopes, imports, and the types of receivers. It evaluates only what a
// question needs, from each file's facts, so nothing has to be recomputed when a file changes.
package graph

import (
	"iter"
	"path"
	"slices"

	"github.com/agentls/agentls/index/internal/lang"
	"github.com/agentls/agentls/index/internal/store"
)

// A Project is a set of files that does not change. Lists of paths are sorted.
type Project interface {
	Paths() []string
	// Named gives the files with a base name.
	Named(base string) []string
	// Holding gives the files that have a term from Terms, and perhaps a few more.
	Holding(store.Term) []string
	// Facts gives nil if there is no such file.
	Facts(path string) *lang.Facts
	Read(path string) string
}

// The spaces of the graph's terms.
const (
	declares = 'd'
	uses     = 'u'
	owns     = 'o'
)

// DeclaredTerm finds the files that have a listed symbol of a name.
func DeclaredTerm(name string) store.Term { return store.NewTerm(declares, name) }

func memberTerm(container, name string) store.Term { return store.NewTerm(owns, container+"."+name) }

// AddTerms adds the terms by which the graph finds a file.
func AddTerms(f *lang.Facts, terms *store.Terms) {
	var all []store.Term
	for i := range f.Decls {
		switch d := &f.Decls[i]; {
		case d.Kind == lang.Extension:
			all = append(all, memberTerm(f.Head(d.Owner), ""))
		case d.Listed():
			all = append(all, DeclaredTerm(f.Text(d.Name)))
			if d.Is(lang.IsMember) && d.Kind != lang.Field {
				all = append(all, memberTerm(f.Container(int32(i)), f.Text(d.Name)))
			}
		}
	}
	seen := make([]bool, len(f.Texts))
	for i := range f.Exprs {
		if e := &f.Exprs[i]; e.IsUse() && !seen[e.B] {
			seen[e.B], all = true, append(all, store.NewTerm(uses, f.Text(e.B)))
		}
	}
	slices.Sort(all)
	for _, term := range slices.Compact(all) {
		terms.Add(term, nil)
	}
}

// A Graph answers questions about one Project, and remembers its steps. It is for one goroutine.
type Graph struct {
	project Project
	files   map[string]*File
	holding map[store.Term][]string
	modules map[[2]string]*module
	memos   map[string]any
	depth   int
	steps   int // since depth was last 0
}

// New gives a Graph that knows nothing yet.
func New(project Project) *Graph {
	return &Graph{project: project, files: map[string]*File{}, holding: map[store.Term][]string{},
		modules: map[[2]string]*module{}, memos: map[string]any{}}
}

// maxDepth and maxSteps bound the evaluation of one name, far beyond what real code needs.
const maxDepth, maxSteps = 120, 100_000

// step reports whether evaluation may go on.
func (g *Graph) step() bool {
	g.steps++
	return g.depth < maxDepth && g.steps < maxSteps
}

// begin renews the budget of steps, unless a question is under way.
func (g *Graph) begin() {
	if g.depth == 0 {
		g.steps = 0
	}
}

// A File is one of the project's, or a prelude, whose Path is empty.
type File struct {
	*lang.Facts
	Path     string
	language *lang.Language   // nil for plain text
	values   map[int32]*value // by expression, or by minus the index of an alias
	meanings map[int32]meaning
}

// File gives nil if there is no such file.
func (g *Graph) File(name string) *File {
	f, known := g.files[name]
	if !known {
		if facts := g.project.Facts(name); facts != nil {
			f = &File{Facts: facts, Path: name, language: lang.Of(name)}
		}
		g.files[name] = f
	}
	return f
}

func (g *Graph) prelude(l *lang.Language) *File {
	key := "\x00" + l.Family
	if g.files[key] == nil {
		g.files[key] = &File{Facts: l.Prelude(), language: l}
	}
	return g.files[key]
}

func (g *Graph) pathsHolding(term store.Term) []string {
	paths, known := g.holding[term]
	if !known {
		paths = g.project.Holding(term)
		g.holding[term] = paths
	}
	return paths
}

// neighbours yields the files with a term that a declaration in f could be joined with:
// those of its family, and for Go those of its folder.
func (g *Graph) neighbours(f *File, dir string, term store.Term) iter.Seq[*File] {
	return func(yield func(*File) bool) {
		for _, name := range g.pathsHolding(term) {
			if f.language.Modules == lang.GoModules && folder(name) != dir || !f.related(name) {
				continue
			}
			if other := g.File(name); other != nil && !yield(other) {
				return
			}
		}
	}
}

func (f *File) related(name string) bool {
	other := lang.Of(name)
	return other != nil && other.Family == f.language.Family
}

func (f *File) dir() string { return folder(f.Path) }

// folder is path.Dir for a path that is already clean.
func folder(name string) string {
	if dir, _ := path.Split(name); dir != "" {
		return dir[:len(dir)-1]
	}
	return "."
}

// named gives the declarations of a name that pass a test.
func (f *File) named(name string, keep func(*lang.Decl) bool) (symbols []Symbol) {
	if text := f.Find(name); text != 0 {
		for i := range f.Decls {
			if d := &f.Decls[i]; d.Name == text && keep(d) {
				symbols = append(symbols, Symbol{f, int32(i)})
			}
		}
	}
	return symbols
}

// A Symbol is one declaration, or with Index 0 a whole file.
type Symbol struct {
	File  *File
	Index int32
}

// Decl gives what the file says of the symbol.
func (s Symbol) Decl() *lang.Decl { return &s.File.Decls[s.Index] }

// Name is unqualified. An extension goes by that of its type.
func (s Symbol) Name() string {
	if d := s.Decl(); d.Kind == lang.Extension {
		return s.File.Head(d.Owner)
	}
	return s.File.Text(s.Decl().Name)
}

// Container names the type that owns the symbol, if one does.
func (s Symbol) Container() string { return s.File.Container(s.Index) }

func (s Symbol) parent() Symbol { return Symbol{s.File, s.Decl().Parent} }

func (s Symbol) builtin() bool { return s.File.Path == "" }

// is also holds for the copies of a declaration: a narrowed variable, or a parameter's field.
func (s Symbol) is(other Symbol) bool {
	return s.File == other.File && s.Decl().Line == other.Decl().Line && s.Decl().Column == other.Decl().Column
}

func (s Symbol) children(kind lang.Kind) (symbols []Symbol) {
	for i, d := range s.File.Children(s.Index) {
		if d.Kind == kind {
			symbols = append(symbols, Symbol{s.File, i})
		}
	}
	return symbols
}

// twins gives the symbol and the later declarations of its name in its scope.
func (s Symbol) twins() []Symbol {
	symbols := []Symbol{s}
	for s.Decl().Twin != 0 {
		s.Index = s.Decl().Twin
		symbols = append(symbols, s)
	}
	return symbols
}
