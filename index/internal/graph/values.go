package graph

import (
	"slices"

	"github.com/agentls/agentls/index/internal/lang"
)

// A value is what is known of an expression. Nil is the unknown value. Pointers are not told from what they point to.
type value struct {
	form   form
	Symbol          // of an instance, a type or a function
	items  []*value // type arguments, or the parts of a tuple, union or intersection
	bound  bindings // for the type parameters around a function or a type with no name
	module *module
}

type form uint8

const (
	anInstance form = iota
	aType
	aFunction
	aModule
	aTuple
	aUnion
	anIntersection
	aNothing
)

func (v *value) named() bool { return v != nil && v.form <= aFunction }

func union(values []*value) *value {
	var items []*value
	for _, v := range values {
		parts := []*value{v}
		if v != nil && v.form == aUnion {
			parts = v.items
		}
		for _, part := range parts {
			if (part == nil || part.form != aNothing) && !slices.ContainsFunc(items, func(item *value) bool { return equal(part, item, 0) }) {
				items = append(items, part)
			}
		}
	}
	switch {
	case len(items) == 0 && len(values) > 0:
		return &value{form: aNothing}
	case len(items) == 1:
		return items[0]
	case len(items) == 0 || len(items) > 64:
		return nil
	}
	return &value{form: aUnion, items: items}
}

// equal gives up on deep values, whose shared parts could double the work at each level.
func equal(a, b *value, depth int) bool {
	if a == b || a == nil || b == nil || depth > maxNesting {
		return a == b
	}
	return a.form == b.form && a.Symbol == b.Symbol && a.module == b.module && len(a.bound)+len(b.bound) == 0 &&
		slices.EqualFunc(a.items, b.items, func(a, b *value) bool { return equal(a, b, depth+1) })
}

// each applies f to a value, or to every part of a union.
func each(v *value, f func(*value) *value) *value {
	if v == nil {
		return nil
	}
	if v.form != aUnion {
		return f(v)
	}
	parts := make([]*value, len(v.items))
	for i, item := range v.items {
		parts[i] = each(item, f)
	}
	return union(parts)
}

// eval gives the value of an expression. A cycle leaves it unknown.
func (g *Graph) eval(f *File, expr int32) *value {
	v, known := f.values[expr]
	if g.begin(); known || expr == 0 || !g.step() {
		return v
	}
	return g.settle(f, expr, func() *value { return g.compute(f, expr) })
}

// settle stores what compute gives under a key, which is unknown in the meantime.
func (g *Graph) settle(f *File, key int32, compute func() *value) *value {
	if f.values == nil {
		f.values = map[int32]*value{}
	}
	f.values[key] = nil
	g.depth++
	v := compute()
	g.depth--
	f.values[key] = v
	return v
}

func (g *Graph) compute(f *File, expr int32) *value {
	switch e := f.Exprs[expr]; e.Op {
	case lang.Call:
		return g.call(f, e)
	case lang.Index:
		return each(g.eval(f, e.A), func(v *value) *value { return g.index(v, f, e.B) })
	case lang.Instance:
		return g.instance(g.eval(f, e.A))
	case lang.Tuple:
		if items := g.list(f, e.A); len(items) != 1 || f.language.Modules != lang.GoModules {
			return &value{form: aTuple, items: items}
		}
		return g.eval(f, f.Exprs[e.A].A)
	case lang.Union:
		return union(g.list(f, e.A))
	case lang.Intersection:
		return &value{form: anIntersection, items: g.list(f, e.A)}
	case lang.Element, lang.Result:
		return each(g.eval(f, e.A), func(v *value) *value { return g.element(v, e) })
	case lang.Argument:
		return g.argument(f, f.Exprs[e.A], int(e.B))
	case lang.Input:
		return each(g.eval(f, e.A), func(v *value) *value { return g.input(g.callable(v, 0), int(e.B)) })
	case lang.Self:
		return g.self(Symbol{f, e.A})
	case lang.Super:
		if self := g.eval(f, e.A); self.named() {
			return &value{form: anIntersection, items: g.bases(self)}
		}
		return nil
	case lang.Nothing:
		return &value{form: aNothing}
	}
	return g.valueOf(g.resolve(f, expr))
}

func (g *Graph) list(f *File, list int32) (values []*value) {
	for expr := range f.List(list) {
		values = append(values, g.eval(f, expr))
	}
	return values
}

func (g *Graph) valueOf(m meaning) *value {
	switch {
	case m.value != nil:
		return m.value
	case m.module != nil && len(m.symbols) == 0:
		return &value{form: aModule, module: m.module}
	}
	var values []*value
	for i, s := range m.symbols {
		d, l := s.Decl(), s.File.language
		switch {
		case i > 0 && d.Kind.IsType() && sameType(s, m.symbols[0]):
		case len(m.symbols) > 1 && d.Is(lang.IsPrototype) && !l.Global: // a setter
		case i > 0 && i == len(m.symbols)-1 && d.Kind.IsFunction() && s.File == m.symbols[0].File && !l.Overloads && len(values) > 0:
			// the body that follows overloaded signatures
		default:
			values = append(values, g.substitute(g.symbolValue(s), m.bound, 0))
		}
	}
	if m.open {
		values = append(values, nil)
	}
	return union(values)
}

func (g *Graph) symbolValue(s Symbol) *value {
	switch d := s.Decl(); {
	case d.Kind.IsFunction() && !d.Is(lang.IsGetter):
		return &value{form: aFunction, Symbol: s}
	case d.Kind.IsType():
		return &value{form: aType, Symbol: s}
	case d.Kind == lang.Object:
		return &value{Symbol: s}
	case d.Type == 0 && d.Is(lang.IsMember) && s.parent().Decl().Kind == lang.Enum:
		return &value{Symbol: s.parent()}
	}
	return g.typeOf(s)
}

// typeOf gives a variable's value, a function's result, an alias's type or a type parameter's constraint.
func (g *Graph) typeOf(s Symbol) *value {
	v := g.eval(s.File, s.Decl().Type)
	if s.Decl().Is(lang.IsInferred) {
		return v
	}
	return g.instance(v)
}

// instance turns a type into a value of it.
func (g *Graph) instance(v *value) *value {
	switch {
	case v == nil || !g.step():
		return nil
	case v.form == aUnion:
		return each(v, g.instance)
	case v.form == aTuple || v.form == anIntersection:
		parts := &value{form: v.form}
		for _, item := range v.items {
			parts.items = append(parts.items, g.instance(item))
		}
		return parts
	case v.form != aType:
		return v
	case v.Decl().Kind == lang.Alias:
		return g.substitute(g.expand(v.Symbol), bind(v.children(lang.TypeParameter), v.items), 0)
	}
	return &value{Symbol: v.Symbol, items: v.items, bound: v.bound}
}

// expand gives what an alias stands for. A cycle leaves it unknown.
func (g *Graph) expand(alias Symbol) *value {
	if v, known := alias.File.values[-alias.Index]; known {
		return v
	}
	return g.settle(alias.File, -alias.Index, func() *value { return g.typeOf(alias) })
}

// index gives type arguments to a type or function, and takes an element of anything else.
func (g *Graph) index(v *value, f *File, list int32) *value {
	if v.form != aType && v.form != aFunction {
		return g.send(v, "__getitem__")
	}
	args := g.list(f, list)
	for i, arg := range args {
		args[i] = g.instance(arg)
	}
	if v.form == aFunction {
		return &value{form: aFunction, Symbol: v.Symbol, bound: append(bind(v.children(lang.TypeParameter), args), v.bound...)}
	}
	return &value{form: aType, Symbol: v.Symbol, items: args}
}

func (g *Graph) element(v *value, e lang.Expr) *value {
	switch {
	case v.form == aTuple && int(e.B) < len(v.items):
		return v.items[e.B]
	case e.Op == lang.Element:
		return g.send(v, "__getitem__")
	case e.B == 0: // as in `v, ok := m[k]`
		return v
	}
	return nil
}
