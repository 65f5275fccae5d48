package graph

import (
	"slices"

	"github.com/agentls/agentls/index/internal/lang"
)

// bindings give type parameters their arguments. The first for a parameter holds.
type bindings []binding

type binding struct {
	parameter Symbol
	argument  *value
}

func bind(parameters []Symbol, arguments []*value) (bound bindings) {
	for i := range min(len(parameters), len(arguments)) {
		bound = append(bound, binding{parameters[i], arguments[i]})
	}
	return bound
}

func (b bindings) find(parameter Symbol) (*value, bool) {
	for _, one := range b {
		if one.parameter == parameter {
			return one.argument, true
		}
	}
	return nil, false
}

// maxNesting and maxBindings bound the types that generic code can build.
const maxNesting, maxBindings = 5, 32

func (g *Graph) substitute(v *value, bound bindings, depth int) *value {
	switch {
	case v == nil || len(bound) == 0 || v.form == aModule:
		return v
	case depth > maxNesting || !g.step():
		return nil
	case v.named() && v.Decl().Kind == lang.TypeParameter:
		if argument, ok := bound.find(v.Symbol); ok {
			return argument
		}
		return v
	}
	filled := &value{form: v.form, Symbol: v.Symbol}
	for _, item := range v.items {
		filled.items = append(filled.items, g.substitute(item, bound, depth+1))
	}
	if v.form == aFunction || v.named() && v.Decl().Kind == lang.Object {
		for _, one := range v.bound {
			filled.bound = append(filled.bound, binding{one.parameter, g.substitute(one.argument, bound, depth+2)})
		}
		filled.bound = append(filled.bound, bound[:min(len(bound), max(0, maxBindings-len(filled.bound)))]...)
	}
	if v.form == aUnion {
		return union(filled.items)
	}
	return filled
}

func (g *Graph) call(f *File, e lang.Expr) *value {
	if callee := f.Exprs[e.A]; callee.Op == lang.Member && callee.Line == 0 && f.Text(callee.B) == "__await__" {
		return each(g.eval(f, callee.A), g.await)
	}
	if callee := f.Exprs[e.A]; callee.Op == lang.Member && callee.Line == 0 && f.language.Modules == lang.GoModules {
		// A range over a function takes what the function yields.
		if yield := g.callable(g.input(g.callable(g.eval(f, callee.A), 0), 0), 0); yield != nil {
			return g.input(yield, slices.Index([]string{"__key__", "__getitem__"}, f.Text(callee.B)))
		}
	}
	return each(g.eval(f, e.A), func(callee *value) *value {
		if callee = g.callable(callee, 0); callee == nil || callee.form == aType {
			return g.instance(callee)
		}
		return g.substitute(g.typeOf(callee.Symbol), g.callBindings(callee, f, e.B, true), 0)
	})
}

// await leaves alone what is not a promise, and so also the result of an async function that does not say so.
func (g *Graph) await(v *value) *value {
	if v.named() && v.builtin() && g.member(v, "__await__").found() {
		return g.send(v, "__await__")
	}
	return v
}

// send gives the result of a method that takes no arguments.
func (g *Graph) send(v *value, method string) *value {
	return each(g.valueOf(g.member(v, method)), func(callee *value) *value { return g.result(g.callable(callee, 0)) })
}

func (g *Graph) result(function *value) *value {
	if function == nil || function.form != aFunction {
		return nil
	}
	return g.substitute(g.typeOf(function.Symbol), function.bound, 0)
}

// callable gives the function or type that calling a value runs.
func (g *Graph) callable(v *value, depth int) *value {
	switch {
	case v == nil || depth > maxNesting || !g.step():
		return nil
	case v.form == aFunction || v.form == aType:
		return v
	case v.form == aModule:
		if exported := g.moduleMember(v.module, "default"); len(exported.symbols) > 0 {
			return g.callable(g.valueOf(exported), depth+1)
		}
	case v.form == anInstance && v.File.language.Modules == lang.Python:
		return g.callable(g.valueOf(g.member(v, "__call__")), depth+1)
	case v.form == anInstance:
		for _, base := range g.bases(v) {
			if function := g.callable(base, depth+1); function != nil {
				return g.substitute(function, v.bound, 0)
			}
		}
	}
	return nil
}

// input gives the type of a function's parameter.
func (g *Graph) input(function *value, position int) *value {
	if function == nil || function.form != aFunction {
		return nil
	}
	parameters := function.children(lang.Parameter)
	if position >= len(parameters) {
		return nil
	}
	return g.substitute(g.typeOf(parameters[position]), function.bound, 0)
}

// argument gives the type that a call wants at a position.
func (g *Graph) argument(f *File, call lang.Expr, position int) *value {
	return each(g.eval(f, call.A), func(callee *value) *value {
		if callee = g.callable(callee, 0); callee != nil && callee.form == aType {
			callee = g.valueOf(g.member(callee, "constructor"))
		}
		if callee == nil || callee.form != aFunction {
			return nil
		}
		return g.input(&value{form: aFunction, Symbol: callee.Symbol, bound: g.callBindings(callee, f, call.B, false)}, position)
	})
}

// callBindings infers a function's type arguments from a list of arguments. Literals that are functions or objects
// may take their own types from the call, and so count only when all is asked for.
func (g *Graph) callBindings(function *value, f *File, list int32, all bool) bindings {
	free := function.children(lang.TypeParameter)
	if free == nil {
		return function.bound
	}
	bound, parameters := slices.Clone(function.bound), function.children(lang.Parameter)
	for expr := range f.List(list) {
		if len(parameters) == 0 {
			break
		}
		if literal := f.Exprs[expr].Op == lang.Local && f.Exprs[expr].B == 0; all || !literal {
			argument := g.eval(f, expr)
			if function.builtin() { // as in new(T)
				argument = g.instance(argument)
			}
			g.infer(g.typeOf(parameters[0]), argument, free, &bound, 0)
		}
		parameters = parameters[1:]
	}
	return bound
}

// infer binds the free parameters in a wanted type to the matching parts of a given value.
func (g *Graph) infer(wanted, given *value, free []Symbol, bound *bindings, depth int) {
	switch {
	case wanted == nil || depth > maxNesting || !g.step():
	case wanted.named() && slices.Contains(free, wanted.Symbol):
		if _, done := bound.find(wanted.Symbol); !done {
			*bound = append(*bound, binding{wanted.Symbol, given})
		}
	case !given.named():
	case wanted.form == aFunction && given.form == aType:
		g.infer(g.result(wanted), g.instance(given), free, bound, depth+1)
	case wanted.form == aFunction:
		g.infer(g.result(wanted), g.result(given), free, bound, depth+1)
	case wanted.form == anInstance && wanted.Symbol == given.Symbol:
		for i := range min(len(wanted.items), len(given.items)) {
			g.infer(wanted.items[i], given.items[i], free, bound, depth+1)
		}
	case wanted.form == anInstance && len(wanted.items) > 0 && given.form == anInstance:
		for _, base := range g.bases(given) {
			g.infer(wanted, base, free, bound, depth+1)
		}
	}
}
