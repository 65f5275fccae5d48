package graph

import (
	"slices"

	"github.com/agentls/agentls/index/internal/lang"
)

// Implementations gives the types that extend or satisfy a type, or their versions of a method.
func (g *Graph) Implementations(s Symbol) (links []Link) {
	if !s.Decl().Is(lang.IsMember) || s.Decl().Kind.IsType() {
		return g.subtypes(s)
	}
	owner := g.owner(s)
	if owner.Index == 0 {
		return nil
	}
	for _, subtype := range g.subtypes(owner) {
		for _, version := range g.member(&value{Symbol: subtype.Symbol}, s.Name()).symbols {
			if version != s && !version.builtin() {
				links = append(links, Link{version, subtype.Certain})
			}
		}
	}
	return links
}

func (g *Graph) subtypes(t Symbol) []Link {
	if t.File.language.Modules != lang.GoModules {
		return g.heirs([]Link{{t, true}})[1:]
	}
	methods := g.methodSet(&value{Symbol: t}, 0)
	if t.Decl().Kind != lang.Interface || len(methods) == 0 {
		return nil
	}
	rarest := slices.MinFunc(methods, func(a, b Symbol) int {
		return len(g.Declarers(a.Name())) - len(g.Declarers(b.Name()))
	})
	var candidates []Link
	for _, method := range g.Declared(rarest.Name()) {
		if method.File.related(t.File.Path) && method.Decl().Kind == lang.Method && g.owner(method).Decl().Listed() {
			candidates = append(candidates, Link{g.owner(method), true})
		}
	}
	var links []Link
	for _, c := range g.heirs(candidates) {
		if fits, certain := g.satisfies(c.Symbol, methods); fits && c.Decl().Kind != lang.Interface {
			links = append(links, Link{c.Symbol, certain})
		}
	}
	return links
}

// heirs adds to some types all that name one of them as a base, however remotely.
func (g *Graph) heirs(types []Link) []Link {
	seen := map[Symbol]bool{}
	types = slices.DeleteFunc(types, func(t Link) bool { again := seen[t.Symbol]; seen[t.Symbol] = true; return again })
	for i := 0; i < len(types); i++ {
		for uses := range g.References([]Symbol{types[i].Symbol}, func(string) bool { return true }) {
			f := uses[0].File
			for d := range f.Decls {
				use := slices.IndexFunc(uses, func(u Use) bool { return f.isBase(&f.Decls[d], u.Expr) })
				if use < 0 {
					continue
				}
				heir := Symbol{f, int32(d)}
				if heir.Decl().Kind == lang.Extension && g.owner(heir).Decl().Listed() {
					heir = g.owner(heir)
				}
				if !seen[heir] && heir.Decl().Kind != lang.Object && !heir.builtin() {
					seen[heir], types = true, append(types, Link{heir, types[i].Certain && uses[use].Certain})
				}
			}
		}
	}
	return types
}

func (f *File) isBase(d *lang.Decl, use lang.Expr) bool {
	for expr := range f.List(d.Bases) {
		for op := f.Exprs[expr].Op; op == lang.Index || op == lang.Call; op = f.Exprs[expr].Op {
			expr = f.Exprs[expr].A
		}
		if f.Exprs[expr] == use {
			return true
		}
	}
	return false
}

// methodSet gives the methods of a Go interface, with those that it embeds.
func (g *Graph) methodSet(v *value, depth int) []Symbol {
	if !v.named() || depth > maxNesting || !g.step() {
		return nil
	}
	methods := slices.DeleteFunc(v.children(lang.Method), func(s Symbol) bool { return v.builtin() && s.Name() != "Error" })
	for _, base := range g.bases(v) {
		methods = append(methods, g.methodSet(base, depth+1)...)
	}
	return methods
}

// satisfies compares a type's methods with an interface's, by the names of their parameters' and results' types.
func (g *Graph) satisfies(t Symbol, methods []Symbol) (fits, certain bool) {
	certain = true
	for _, wanted := range methods {
		m := g.member(&value{Symbol: t}, wanted.Name())
		if len(m.symbols) == 0 && m.open {
			certain = false
			continue
		}
		if len(m.symbols) == 0 || m.symbols[0].Decl().Kind != lang.Method {
			return false, false
		}
		have, want := signature(m.symbols[0]), signature(wanted)
		if len(have) != len(want) {
			return false, false
		}
		certain = certain && !m.open && slices.Equal(have, want)
	}
	return true, certain
}

// signature spells the types of a function's parameters and results, without their packages.
func signature(s Symbol) (types []string) {
	for _, parameter := range s.children(lang.Parameter) {
		types = append(types, s.File.spell(parameter.Decl().Type))
	}
	types = append(types, "->")
	if result := s.File.Exprs[s.Decl().Type]; result.Op == lang.Tuple {
		for expr := range s.File.List(result.A) {
			types = append(types, s.File.spell(expr))
		}
	} else if s.Decl().Type != 0 {
		types = append(types, s.File.spell(s.Decl().Type))
	}
	return types
}

func (f *File) spell(expr int32) string {
	e := f.Exprs[expr]
	if e.Op == lang.Instance {
		return f.spell(e.A)
	}
	text := f.Head(expr)
	if e.Op == lang.Index {
		for arg := range f.List(e.B) {
			text += "[" + f.spell(arg) + "]"
		}
	}
	return text
}

// An Import is a file that another depends on, with the line of the other that says so.
type Import struct {
	Path string
	Line int32
}

// Imports gives the project's files that a file imports. Importing a Go package imports all its files.
func (g *Graph) Imports(f *File) (imports []Import) {
	seen := map[string]bool{"": true, f.Path: true} // A prelude has no path.
	add := func(path string, line int32) {
		if !seen[path] {
			seen[path], imports = true, append(imports, Import{path, line})
		}
	}
	addModule := func(m *module, line int32) {
		if m != nil && m.file != nil {
			add(m.file.Path, line)
		} else if m != nil {
			for _, path := range g.goFiles(m.dir) {
				add(path, line)
			}
		}
	}
	for _, e := range f.Exprs {
		// In Rust, crate and super only begin a path.
		if e.Op == lang.Module && e.Line != 0 && (f.language.Modules != lang.Crates || !slices.Contains([]string{"crate", "super"}, f.Text(e.B))) {
			addModule(g.module(f, e), e.Line)
		}
	}
	for i := range f.Decls {
		if d := &f.Decls[i]; d.Kind == lang.Import && f.language.Modules >= lang.Python {
			m := g.resolve(f, d.Type)
			addModule(m.module, d.Line)
			if len(m.symbols) > 0 && f.language.Modules != lang.Python {
				add(m.symbols[0].File.Path, d.Line)
			}
			if d.Is(lang.IsWildcard) && m.module != nil && f.language.Modules == lang.Namespaces {
				for _, link := range g.usedFrom(f, m.module.path) {
					add(link.File.Path, d.Line)
				}
			}
		}
	}
	slices.SortStableFunc(imports, func(a, b Import) int { return int(a.Line - b.Line) })
	return imports
}

// usedFrom gives the symbols of a namespace that a file names.
func (g *Graph) usedFrom(f *File, namespace string) (symbols []Symbol) {
	for i, e := range f.Exprs {
		if e.Op == lang.Name && e.IsUse() {
			for _, s := range g.packageMember(g.moduleAt(f, namespace), f.Text(e.B)).symbols {
				if slices.Contains(g.resolve(f, int32(i)).symbols, s) {
					symbols = append(symbols, s)
				}
			}
		}
	}
	return symbols
}

// Importers gives the files that import one.
func (g *Graph) Importers(target *File) (importers []Import) {
	for _, path := range g.project.Paths() {
		if l := lang.Of(path); l == nil || target.language != nil && l.Family != target.language.Family {
			continue
		}
		_, loaded := g.files[path]
		imports := g.Imports(g.File(path))
		if i := slices.IndexFunc(imports, func(i Import) bool { return i.Path == target.Path }); i >= 0 {
			importers = append(importers, Import{path, imports[i].Line})
		}
		if !loaded { // Holding every file would cost as much memory as the whole index.
			delete(g.files, path)
		}
	}
	return importers
}
