package graph

import (
	"cmp"
	"go/token"
	"iter"
	"slices"

	"github.com/agentls/agentls/index/internal/lang"
	"github.com/agentls/agentls/index/internal/store"
)

// A Use is a name as written.
type Use struct {
	File *File
	lang.Expr
	Target  Symbol
	Certain bool
}

// A Link is a symbol that a question led to.
type Link struct {
	Symbol
	Certain bool
}

// Declared gives the listed symbols of a name, by path.
func (g *Graph) Declared(name string) (symbols []Symbol) {
	for _, path := range g.Declarers(name) {
		symbols = append(symbols, g.File(path).Declared(name)...)
	}
	return symbols
}

// Declared gives the file's listed symbols of a name.
func (f *File) Declared(name string) []Symbol { return f.named(name, (*lang.Decl).Listed) }

// Declarers gives the files that have a listed symbol of a name.
func (g *Graph) Declarers(name string) []string { return g.pathsHolding(DeclaredTerm(name)) }

// Users counts the files that use a name, whatever they mean by it.
func (g *Graph) Users(name string) int { return len(g.pathsHolding(store.NewTerm(uses, name))) }

// Members gives the members of a name that a type has, or inherits.
func (g *Graph) Members(t Symbol, name string) []Symbol {
	return slices.DeleteFunc(slices.Clone(g.member(g.symbolValue(t), name).symbols), Symbol.builtin)
}

// IsTest reports whether a line is in a part of the file that holds tests, as a Rust module may.
func (f *File) IsTest(line int32) bool {
	return f.language.Modules == lang.Crates && f.Decls[f.Enclosing(line)].Is(lang.IsTest)
}

// At gives what the name at a position stands for, be it a use or a declaration.
func (g *Graph) At(f *File, line, column int) []Link {
	covers := func(name lang.Text, l int32, c uint16) bool {
		return int(l) == line && name != 0 && int(c) <= column && column <= int(c)+len(f.Text(name))
	}
	for i := range f.Decls {
		if d := &f.Decls[i]; d.Kind != lang.Import && (d.Kind != lang.Field || !d.Is(lang.IsAlsoUse)) && covers(d.Name, d.Line, d.Column) {
			return []Link{{Symbol{f, int32(i)}, true}}
		}
	}
	for i := range f.Exprs {
		if e := &f.Exprs[i]; e.IsUse() && covers(e.B, e.Line, e.Column) {
			return g.links(f, int32(i))
		}
	}
	for i := range f.Decls {
		if d := &f.Decls[i]; d.Kind == lang.Import && covers(d.Name, d.Line, d.Column) {
			return g.links(f, d.Type)
		}
	}
	return nil
}

// links gives what a use stands for or, failing that, what it could by its name.
func (g *Graph) links(f *File, expr int32) (links []Link) {
	m, e := g.resolve(f, expr), f.Exprs[expr]
	for _, s := range m.symbols {
		if !s.builtin() {
			links = append(links, Link{s, m.certain(f, []Symbol{s})})
		}
	}
	if m.found() || !m.unresolved() || !e.IsUse() {
		return links
	}
	for other := range g.candidates(f, f.Text(e.B)) {
		if could(f, e, other) {
			links = append(links, Link{Symbol: other})
		}
	}
	return links
}

// maxNamesakes is the most files that may declare a name for a guess by that name to say anything.
const maxNamesakes = 5

func (g *Graph) candidates(f *File, name string) iter.Seq[Symbol] {
	if len(g.Declarers(name)) > maxNamesakes {
		return slices.Values(f.Declared(name))
	}
	return slices.Values(g.Declared(name))
}

func (m meaning) unresolved() bool { return m.open || !m.found() && !m.foreign }

// certain reports whether a name in f, which may stand for one of the targets, can stand for nothing else.
func (m meaning) certain(f *File, targets []Symbol) bool {
	definitions, others := 0, false
	for _, s := range m.symbols {
		if d := s.Decl(); !d.Is(lang.IsPrototype) && (m.unsure || !d.Kind.IsType()) {
			definitions, others = definitions+1, others || !slices.ContainsFunc(targets, s.is)
		}
	}
	rivals := m.unsure || f.language.Overloads || f.language.Global
	return !m.open && (!rivals || definitions < 2 || !others)
}

// could reports whether a use that is not resolved could stand for a symbol of its name.
func could(f *File, e lang.Expr, s Symbol) bool {
	d, l := s.Decl(), s.File.language
	switch {
	case l.Family != f.language.Family || d.Is(lang.IsLocal|lang.IsNested) && s.File != f:
		return false
	case l.Modules == lang.GoModules && !token.IsExported(s.Name()) && s.File.dir() != f.dir():
		return false
	case e.Op == lang.Key:
		return d.Is(lang.IsMember) && (l.Modules != lang.GoModules || d.Kind == lang.Field)
	case e.Op == lang.Member: // In Go, a receiver that is not known is still known to be no package.
		return d.Is(lang.IsMember) || l.Modules != lang.GoModules || f.Exprs[e.A].Op != lang.Member && f.isPackage(f.Exprs[e.A])
	}
	return !d.Is(lang.IsMember) || l.ImplicitSelf || l.Modules == lang.Crates
}

func (f *File) isPackage(e lang.Expr) bool {
	return e.Op == lang.Name || e.Op == lang.Local && f.Decls[e.A].Kind == lang.Import
}

// References yields the uses of any of the targets, file by file, in the files that pass a test.
// The declarations themselves are left out.
func (g *Graph) References(targets []Symbol, within func(path string) bool) iter.Seq[[]Use] {
	return func(yield func([]Use) bool) {
		r := &referrer{Graph: g, targets: targets}
		for _, s := range targets {
			r.addName(s.Name(), true)
			if s.Decl().Kind == lang.Constructor && s.parent().Name() != "" {
				r.classes = append(r.classes, s.parent())
				r.addName(s.parent().Name(), true)
			}
			if s.File.language.Modules != lang.GoModules {
				r.addAliases(s.File) // An export may rename it.
			}
		}
		for i := 0; i < len(r.names); i++ {
			for _, path := range r.pathsUsing(r.names[i].text) {
				if uses := r.usesIn(path, r.names[i], within(path)); len(uses) > 0 && !yield(uses) {
					return
				}
			}
		}
	}
}

// A referrer looks for the uses of some targets, under their own names and those that imports give them.
type referrer struct {
	*Graph
	targets []Symbol
	classes []Symbol // whose calls are uses, since a target is their constructor
	names   []sought
}

type sought struct {
	text string
	own  bool
}

func (r *referrer) addName(name string, own bool) {
	if name != "" && !slices.ContainsFunc(r.names, func(s sought) bool { return s.text == name }) {
		r.names = append(r.names, sought{name, own})
	}
}

func (r *referrer) addAliases(f *File) {
	for i := range f.Decls {
		d := &f.Decls[i]
		if e := f.Exprs[d.Type]; d.Kind == lang.Import && d.Name != e.B && e.Op != lang.Module && r.sought(f, e) {
			if m := r.resolve(f, d.Type); overlap(m.symbols, r.targets) || overlap(m.symbols, r.classes) {
				r.addName(f.Text(d.Name), false)
			}
		}
	}
}

func (r *referrer) sought(f *File, e lang.Expr) bool {
	return e.Op != lang.Unknown && e.Op < lang.Module && slices.ContainsFunc(r.names, func(s sought) bool { return e.B == 0 || s.text == f.Text(e.B) })
}

func overlap(a, b []Symbol) bool {
	return slices.ContainsFunc(a, func(s Symbol) bool { return slices.ContainsFunc(b, s.is) })
}

func (r *referrer) pathsUsing(name string) []string {
	if first := r.targets[0]; first.Decl().Is(lang.IsLocal) && !first.Decl().Is(lang.IsMember) {
		return []string{first.File.Path}
	}
	exported := token.IsExported(name)
	return slices.DeleteFunc(slices.Clone(r.pathsHolding(store.NewTerm(uses, name))), func(path string) bool {
		return !slices.ContainsFunc(r.targets, func(s Symbol) bool {
			return (exported || s.File.language.Modules != lang.GoModules || folder(path) == s.File.dir()) && s.File.related(path)
		})
	})
}

// usesIn still notes the aliases of a file whose uses are not wanted.
func (r *referrer) usesIn(path string, name sought, wanted bool) (uses []Use) {
	if !wanted && lang.Of(path).Modules == lang.GoModules {
		return nil
	}
	f := r.File(path)
	r.addAliases(f)
	text := f.Find(name.text)
	for i := range f.Exprs {
		if e := &f.Exprs[i]; wanted && e.B == text && e.IsUse() {
			if use := r.judge(f, int32(i), name); use.Target.File != nil {
				uses = append(uses, use)
			}
		}
	}
	slices.SortFunc(uses, func(a, b Use) int { return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column)) })
	return uses
}

// judge gives a use with no Target if the name stands for none.
func (r *referrer) judge(f *File, expr int32, name sought) Use {
	m, use := r.resolve(f, expr), Use{File: f, Expr: f.Exprs[expr]}
	for _, s := range r.targets {
		switch {
		case s.File == f && s.Decl().Line == use.Line && s.Decl().Column == use.Column: // as is self.x in `self.x = 1`
		case slices.ContainsFunc(m.symbols, s.is):
			return Use{f, use.Expr, s, m.certain(f, r.targets)}
		case use.Role == lang.AsCallee && s.Decl().Kind == lang.Constructor && slices.Contains(m.symbols, s.parent()):
			return Use{f, use.Expr, s, meaning{symbols: s.parent().children(lang.Constructor), open: m.open}.certain(f, r.targets)}
		case use.Target.File == nil && name.own && m.unresolved() && s.Name() == name.text && could(f, use.Expr, s):
			use.Target = s
		}
	}
	return use
}

// Uses gives the listed symbols outside s that it refers to, in source order; with calls set, only those that it calls.
func (g *Graph) Uses(s Symbol, calls bool) (links []Link) {
	f, d := s.File, s.Decl()
	var exprs []int32
	for i := range f.Exprs {
		if e := &f.Exprs[i]; e.IsUse() && d.First <= e.Line && e.Line <= d.Last && (!calls || e.Role == lang.AsCallee) {
			exprs = append(exprs, int32(i))
		}
	}
	slices.SortFunc(exprs, func(a, b int32) int {
		return cmp.Or(cmp.Compare(f.Exprs[a].Line, f.Exprs[b].Line), cmp.Compare(f.Exprs[a].Column, f.Exprs[b].Column))
	})
	for _, expr := range exprs {
		for _, link := range g.links(f, expr) {
			to := link.Decl()
			inside := link.File == f && d.First <= to.Line && to.Line <= d.Last
			if to.Listed() && (calls || !inside) {
				links = append(links, link)
			}
		}
	}
	return links
}
