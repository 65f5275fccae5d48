package graph

import (
	"slices"

	"github.com/agentls/agentls/index/internal/lang"
)

// member looks for a name in a value.
func (g *Graph) member(v *value, name string) meaning {
	g.begin()
	g.depth++
	defer func() { g.depth-- }()
	return g.memberOf(v, name, nil)
}

// memberOf takes the types whose bases led to v, to end cycles.
func (g *Graph) memberOf(v *value, name string, heirs []Symbol) meaning {
	if v != nil && v.form == aType {
		v = g.instance(v)
	}
	switch {
	case v == nil || !g.step():
		return meaning{open: true}
	case v.form == aModule:
		return g.moduleMember(v.module, name)
	case v.form == aUnion:
		return g.unionMember(v, name, heirs)
	case v.form == anIntersection:
		return g.inherited(v.items, name, heirs, false)
	case v.form == aTuple || v.form == aNothing:
		return meaning{}
	case slices.Contains(heirs, v.Symbol):
		return meaning{}
	case v.Decl().Kind == lang.TypeParameter:
		if v.builtin() { // one that an alias such as Union was not given
			return meaning{}
		}
		return g.memberOf(g.typeOf(v.Symbol), name, append(heirs, v.Symbol))
	}
	if own := g.ownMembers(v.Symbol, name); own != nil {
		return g.follow(meaning{symbols: own, bound: g.receiverBindings(v, own[0])})
	}
	m := g.inherited(g.bases(v), name, append(heirs, v.Symbol), v.File.language.Modules == lang.GoModules)
	m.depth++
	m.foreign = m.foreign || v.builtin() && len(heirs) == 0
	return m
}

func (g *Graph) unionMember(v *value, name string, heirs []Symbol) (m meaning) {
	var values []*value
	for _, item := range v.items {
		part := g.memberOf(item, name, heirs)
		// Go has no unions, only declarations that differ by platform.
		differs := m.found() && part.found() && !slices.Equal(m.symbols, part.symbols) &&
			(part.symbols == nil || part.symbols[0].File.language.Modules != lang.GoModules)
		if m.merge(part); part.found() || part.open {
			m.unsure = m.unsure || differs
			values = append(values, g.valueOf(part))
		}
	}
	m.value = union(values)
	return m
}

// inherited picks a member from bases: the shallowest if they are embedded, else the first that no later one overrides.
func (g *Graph) inherited(bases []*value, name string, heirs []Symbol, embedded bool) (best meaning) {
	unknownBefore, unknown := false, false
	for _, base := range bases {
		m := g.memberOf(base, name, heirs)
		switch {
		case len(m.symbols) == 0:
			unknown = unknown || m.open
		case !best.found():
			best, unknownBefore = m, unknown
		case embedded && m.depth < best.depth, !embedded && g.extends(g.owner(m.symbols[0]), g.owner(best.symbols[0]), 0):
			best = m
		}
	}
	if !best.found() {
		return meaning{open: unknown}
	}
	// A base that is not known may have the member too, and come first.
	best.open = best.open || embedded && unknown && best.depth > 0 || !embedded && unknownBefore
	return best
}

func (g *Graph) extends(heir, ancestor Symbol, depth int) bool {
	if heir.Index == 0 || ancestor.Index == 0 || depth > 8 || !g.step() {
		return false
	}
	return slices.ContainsFunc(g.bases(&value{Symbol: heir}), func(base *value) bool {
		return base.named() && (base.Symbol == ancestor || g.extends(base.Symbol, ancestor, depth+1))
	})
}

// ownMembers gives a type's members of a name, wherever they are declared.
func (g *Graph) ownMembers(t Symbol, name string) []Symbol {
	l := t.File.language
	isMember := func(d *lang.Decl) bool {
		return d.Is(lang.IsMember) && (d.Kind != lang.Constructor || name != t.Name())
	}
	own := t.File.named(name, func(d *lang.Decl) bool { return d.Parent == t.Index && d.Owner == 0 && isMember(d) })
	if t.builtin() || own != nil && !l.Global {
		return own
	}
	label := t.Name()
	if label == "" {
		label = t.Container()
	}
	for f := range g.neighbours(t.File, t.File.dir(), memberTerm(label, name)) {
		for _, s := range f.named(name, isMember) {
			if s.Container() == label && !slices.Contains(own, s) && sameType(g.owner(s), t) {
				own = append(own, s)
			}
		}
	}
	if own == nil { // the fields of an interface that is declared twice
		for _, twin := range t.twins()[1:] {
			own = append(own, t.File.named(name, func(d *lang.Decl) bool { return d.Parent == twin.Index && isMember(d) })...)
		}
	}
	return own
}

// owner gives the type that a member or an extension belongs to. Its Index is 0 if that is not known.
func (g *Graph) owner(member Symbol) Symbol {
	if member.Decl().Owner == 0 {
		if member = member.parent(); member.Decl().Owner == 0 {
			return member
		}
	}
	v := g.self(member)
	if v != nil && v.form == aUnion {
		v = v.items[0]
	}
	if !v.named() {
		return Symbol{File: member.File}
	}
	return v.Symbol
}

// sameType also holds for the parts of a type that is declared more than once.
func sameType(a, b Symbol) bool {
	if a == b || a.Index == 0 || b.Index == 0 {
		return a == b
	}
	if a.Decl().Name == 0 || a.Name() != b.Name() || a.Container() != b.Container() || (a.Decl().Flags|b.Decl().Flags)&lang.IsNested != 0 {
		return false
	}
	switch a.File.language.Modules {
	case lang.GoModules:
		return a.File.dir() == b.File.dir() && a.File.packageName() == b.File.packageName()
	case lang.Namespaces:
		return a.File.packageName() == b.File.packageName()
	default:
		return a.File == b.File || a.File.language.Global
	}
}

func (f *File) packageName() string { return f.Text(f.Package) }

// bases gives what a type extends, embeds or implements, with its type arguments filled in.
func (g *Graph) bases(v *value) (bases []*value) {
	for _, part := range g.parts(v.Symbol) {
		bound := bind(part.children(lang.TypeParameter), v.items)
		for expr := range part.File.List(part.Decl().Bases) {
			bases = append(bases, g.substitute(g.instance(g.eval(part.File, expr)), bound, 0))
		}
	}
	return bases
}

// parts gives a type's declarations and extensions.
func (g *Graph) parts(t Symbol) []Symbol {
	parts := t.twins()
	if t.builtin() || !t.File.language.Overloads {
		return parts
	}
	for f := range g.neighbours(t.File, "", memberTerm(t.Name(), "")) {
		for i := range f.Decls {
			if s := (Symbol{f, int32(i)}); s.Decl().Kind == lang.Extension && f.Head(s.Decl().Owner) == t.Name() && g.owner(s) == t {
				parts = append(parts, s)
			}
		}
	}
	return parts
}

// receiverBindings gives a receiver's type arguments, under the names by which one of its members knows them.
func (g *Graph) receiverBindings(v *value, member Symbol) bindings {
	if len(v.items) == 0 {
		return v.bound
	}
	bound := append(bind(v.children(lang.TypeParameter), v.items), v.bound...)
	if member.Decl().Owner == 0 {
		member = member.parent()
	}
	if member.Decl().Owner != 0 {
		g.infer(g.self(member), v, member.children(lang.TypeParameter), &bound, 0)
	} else if member != v.Symbol {
		bound = append(bound, bind(member.children(lang.TypeParameter), v.items)...)
	}
	return bound
}

// self gives the value of `this` in a type, an extension, or a function that has an owner.
func (g *Graph) self(s Symbol) *value {
	if owner := s.Decl().Owner; owner != 0 {
		return g.instance(g.eval(s.File, owner))
	}
	return &value{Symbol: s}
}
