package graph

import (
	"path"
	"slices"
	"strings"

	"github.com/agentls/agentls/index/internal/lang"
)

// A meaning is what a name stands for.
type meaning struct {
	symbols []Symbol
	module  *module
	bound   bindings // the type arguments of the type that the symbols were found in
	value   *value   // set in place of bound when they were found in several types
	depth   int      // the number of bases between the receiver and that type
	unsure  bool     // which of the symbols is meant is not known
	open    bool     // something else than the symbols may be meant
	foreign bool     // it is declared outside the project
}

func (m meaning) found() bool { return len(m.symbols) > 0 || m.module != nil }

// maxMeanings bounds the declarations that one name stands for, since each is compared with every target.
const maxMeanings = 200

// resolve gives the meaning of a name, with imports followed. A cycle leaves it open.
func (g *Graph) resolve(f *File, expr int32) meaning {
	m, known := f.meanings[expr]
	if known {
		return m
	}
	if g.begin(); !g.step() {
		return meaning{open: true}
	}
	if f.meanings == nil {
		f.meanings = map[int32]meaning{}
	}
	f.meanings[expr] = meaning{open: true}
	g.depth++
	m = g.lookUp(f, f.Exprs[expr])
	if m.symbols = suited(m.symbols, f.Exprs[expr].Role); len(m.symbols) > maxMeanings {
		m.symbols, m.open = slices.Clone(m.symbols[:maxMeanings]), true
	}
	g.depth--
	f.meanings[expr] = m
	return m
}

func (g *Graph) lookUp(f *File, e lang.Expr) meaning {
	switch e.Op {
	case lang.Local:
		return g.follow(meaning{symbols: Symbol{f, e.A}.twins()})
	case lang.Name:
		return g.name(f, e)
	case lang.Member:
		return g.member(g.eval(f, e.A), f.Text(e.B))
	case lang.Key:
		return g.key(f, e)
	case lang.Module:
		return meaning{module: g.module(f, e)}
	case lang.Builtin:
		return g.builtin(f.language, f.Text(e.B))
	}
	return meaning{open: true}
}

// suited picks from declarations that share a name, such as a type and a constant, those that fit a use.
func suited(symbols []Symbol, role lang.Role) []Symbol {
	if len(symbols) < 2 {
		return symbols
	}
	fitting := slices.DeleteFunc(slices.Clone(symbols), func(s Symbol) bool {
		switch kind := s.Decl().Kind; {
		case role == lang.AsType:
			return !kind.IsType()
		case s.File.language.Overloads && (role == lang.AsCallee) != kind.IsFunction():
			return !kind.IsType()
		default:
			return kind == lang.Interface || kind == lang.Alias
		}
	})
	if len(fitting) == 0 {
		return symbols
	}
	return fitting
}

// follow replaces imports by what they stand for.
func (g *Graph) follow(m meaning) meaning {
	imports := m.symbols
	if !slices.ContainsFunc(imports, isAlias) {
		return m
	}
	m.symbols = nil
	for _, s := range imports {
		target := meaning{symbols: []Symbol{s}}
		if isAlias(s) {
			target = g.resolve(s.File, s.Decl().Type)
		}
		m.unsure = m.unsure || m.found() && target.found() && s.File.language.Modules == lang.Python
		m.merge(target)
	}
	return m
}

func isAlias(s Symbol) bool {
	op := s.File.Exprs[s.Decl().Type].Op
	return s.Decl().Kind == lang.Import && op <= lang.Module
}

func (m *meaning) merge(other meaning) {
	for _, s := range other.symbols {
		if !slices.Contains(m.symbols, s) {
			m.symbols = append(slices.Clip(m.symbols), s)
		}
	}
	if m.module == nil {
		m.module = other.module
	}
	m.unsure, m.open, m.foreign = m.unsure || other.unsure, m.open || other.open, m.foreign || other.foreign
}

// name looks for a bare name in ever wider places.
func (g *Graph) name(f *File, e lang.Expr) meaning {
	name := f.Text(e.B)
	for around := (Symbol{f, e.A}); around.Index != 0; around = around.parent() {
		if d := around.Decl(); d.Kind.HasMembers() || d.Owner != 0 {
			if m := g.member(g.self(around), name); m.found() && (e.Role != lang.AsType || m.symbols[0].Decl().Kind.IsType()) {
				return m
			}
		}
	}
	own := f.named(name, func(d *lang.Decl) bool { return d.TopLevel() && !d.Is(lang.IsExport) })
	if f.language.Global && !slices.ContainsFunc(own, func(s Symbol) bool { return s.Decl().Is(lang.IsPrivate) }) {
		own = g.global(f, name, own)
	}
	if m := g.follow(meaning{symbols: own}); m.found() || m.foreign {
		return m
	}
	for _, home := range g.homes(f) {
		if m := g.moduleMember(home, name); m.found() {
			return m
		}
	}
	if m := g.wildcards(f, name, nil); m.found() {
		return m
	}
	if m := g.namedModule(f, name); m != nil {
		return meaning{module: m}
	}
	if m := g.builtin(f.language, name); m.found() {
		return m
	}
	return meaning{open: true}
}

// global adds to a file's own declarations of a name those of other files: only prototypes, if it has a definition.
func (g *Graph) global(f *File, name string, own []Symbol) []Symbol {
	defined := slices.ContainsFunc(own, func(s Symbol) bool { return !s.Decl().Is(lang.IsPrototype) })
	for other := range g.neighbours(f, "", DeclaredTerm(name)) {
		if other != f {
			header := strings.HasPrefix(strings.ToLower(path.Ext(other.Path)), ".h")
			own = append(own, other.named(name, func(d *lang.Decl) bool {
				return d.TopLevel() && d.Listed() && (header || !d.Is(lang.IsPrivate)) && (!defined || d.Is(lang.IsPrototype))
			})...)
		}
	}
	return own
}

func (g *Graph) builtin(l *lang.Language, name string) meaning {
	return meaning{symbols: g.prelude(l).named(name, (*lang.Decl).TopLevel), foreign: true}
}

// wildcards looks for a name in the modules that a file imports whole. Unless seen is nil, an importer is
// asking, and the modules that the file exports whole count too.
func (g *Graph) wildcards(f *File, name string, seen []*File) (m meaning) {
	for i := range f.Decls {
		if d := &f.Decls[i]; d.Is(lang.IsWildcard) && (seen != nil || !d.Is(lang.IsExport)) {
			switch source := g.eval(f, d.Type); {
			case source != nil && source.form == aModule && source.module.file != nil:
				m = g.fileMember(source.module.file, name, append(seen, f))
			default:
				m = g.member(source, name)
			}
			if len(m.symbols) > 0 {
				return m
			}
		}
	}
	return meaning{}
}

// key resolves a name in a literal.
func (g *Graph) key(f *File, e lang.Expr) meaning {
	literal, ordinary := g.eval(f, f.Exprs[e.A].A), f.Exprs[e.A].B
	m := g.member(literal, f.Text(e.B))
	if ordinary == 0 || m.found() && m.symbols[0].Decl().Kind == lang.Field {
		return m
	}
	m = g.resolve(f, ordinary)
	if !g.member(literal, "__getitem__").found() {
		m.open = true
	}
	return m
}
