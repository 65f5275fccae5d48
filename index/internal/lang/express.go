package lang

import "strings"

func (x *extractor) emit(e Expr) int32 {
	x.Exprs = append(x.Exprs, e)
	return int32(len(x.Exprs) - 1)
}

// written emits an expression with the position of the node n.
func (x *extractor) written(e Expr, n int32) int32 {
	start, _ := x.span(n)
	e.Line, e.Column = x.position(start)
	return x.emit(e)
}

// apply emits an operation on a, unless a is unknown.
func (x *extractor) apply(op Op, a, b int32) int32 {
	if a == 0 {
		return 0
	}
	return x.emit(Expr{Op: op, A: a, B: b})
}

// operandExpr builds an operand, calls on it the __methods__ that its capture names, and wraps it in the types.
func (x *extractor) operandExpr(c captured) int32 {
	expr := x.expr(x.chainEnd(c.node))
	for _, word := range c.words {
		if strings.HasPrefix(word, "__") {
			expr = x.apply(Call, x.apply(Member, expr, x.intern(word)), 0)
		} else {
			expr = x.apply(Index, x.emit(Expr{Op: Builtin, B: x.intern(word)}), x.emit(Expr{Op: Pair, A: expr}))
		}
	}
	return expr
}

// expr builds the expression of a node, once.
func (x *extractor) expr(n int32) int32 {
	if n == 0 {
		return 0
	}
	if x.notes[n].expr == 0 {
		x.notes[n].expr = 1 // unknown, should building it lead back here
		x.notes[n].expr = x.build(n) + 1
	}
	return x.notes[n].expr - 1
}

func (x *extractor) build(n int32) int32 {
	note := &x.notes[n]
	of := x.operand(note.form, operandOf)
	switch note.tag {
	case formUse, formChained:
		return x.use(n)
	case formMember:
		return x.member(n)
	case formSend:
		return x.apply(Call, x.member(n), 0)
	case formKey:
		return x.key(n)
	case formCall:
		callee := x.operandExpr(of)
		if types := x.operand(note.form, operandType).node; types != 0 {
			callee = x.apply(Index, callee, x.list(note.form, types))
		}
		return x.applyToList(Call, callee, note.form)
	case formIndex:
		return x.applyToList(Index, x.operandExpr(of), note.form)
	case formSame:
		return x.operandExpr(of)
	case formInstance:
		return x.apply(Instance, x.operandExpr(of), 0)
	case formBuiltin:
		name := x.intern(x.captures[note.form.at].words[0])
		return x.apply(Instance, x.applyToList(Index, x.emit(Expr{Op: Builtin, B: name}), note.form), 0)
	case formTuple, formUnion, formIntersection:
		return x.apply(Tuple+Op(note.tag-formTuple), x.list(note.form, n), 0)
	case formSelf:
		return x.self(n)
	case formSuper:
		return x.apply(Super, x.self(n), 0)
	case formNothing:
		return x.emit(Expr{Op: Nothing})
	case formModule:
		return x.written(Expr{Op: Module, B: x.intern(modulePath(x.source(n)))}, n)
	case formQualified:
		return x.qualified(n)
	}
	if note.flags&isResult != 0 {
		return x.operandExpr(x.operand(note.def, operandType))
	}
	return x.apply(Local, note.decl, 0)
}

func (x *extractor) applyToList(op Op, a int32, form rule) int32 {
	if a == 0 {
		return 0
	}
	return x.apply(op, a, x.list(form, x.operand(form, operandArgs).node))
}

const maxList = 12

// list builds a match's @arg operands, or with none the children of a node.
func (x *extractor) list(form rule, parent int32) (list int32) {
	items := make([]int32, 0, maxList)
	for arg := range x.operands(form, operandArg) {
		if len(items) < maxList {
			items = append(items, x.operandExpr(arg))
		}
	}
	if len(items) == 0 && parent != 0 {
		for child := range x.children(parent) {
			if len(items) >= maxList {
				items = append(items, 0) // The rest may be anything.
				break
			}
			items = append(items, x.expr(child))
			for i := x.count(x.notes[child].def, operandName); i > 1 && x.notes[child].flags&isResult != 0; i-- {
				items = append(items, x.expr(child))
			}
		}
	}
	for i := len(items) - 1; i >= 0; i-- {
		if list != 0 || items[i] != 0 || x.captures[form.at].tag != formCall {
			list = x.emit(Expr{Op: Pair, A: items[i], B: list})
		}
	}
	return list
}

func (x *extractor) self(n int32) int32 { return x.apply(Self, x.selfOf(x.notes[n].holder), 0) }

func (x *extractor) role(n int32) Role {
	note := &x.notes[n]
	if note.callee || note.tag == formSend || note.tag == formChained && strings.HasPrefix(x.text[x.nodes[n].end:], "(") {
		return AsCallee
	}
	return x.captures[note.form.at].role
}

func (x *extractor) use(n int32) int32 {
	if x.role(n) == AsType && strings.Contains(x.source(n), ".") {
		return x.dotted(n)
	}
	e := Expr{Op: Member, B: x.intern(x.source(n)), Role: x.role(n)}
	if prefix := x.scopes[x.notes[n].scope].prefix; prefix != 0 {
		e.A = x.expr(prefix)
	} else if x.notes[n].tag == formChained && x.continues(n) {
		e.A = x.expr(x.previous(n))
	} else if e = x.name(n, e); e.Op == Local && !x.detail && x.Decls[e.A].Is(IsLocal) && x.Decls[e.A].Kind != Import {
		if x.declared[e.A].use == 0 {
			x.declared[e.A].use = x.emit(e)
		}
		return x.declared[e.A].use
	}
	return x.written(e, n)
}

// dotted builds a type's name that the grammar leaves in one piece, such as "module.Type" in quotes.
func (x *extractor) dotted(n int32) (expr int32) {
	offset, _ := x.span(n)
	for part := range strings.SplitSeq(x.source(n), ".") {
		e := Expr{Op: Member, A: expr, B: x.intern(part)}
		if expr == 0 {
			e = x.name(n, e)
		}
		e.Line, e.Column = x.position(offset)
		expr, offset = x.emit(e), offset+int32(len(part))+1
	}
	return expr
}

// name makes e a bare name at the node n.
func (x *extractor) name(n int32, e Expr) Expr {
	e.Op, e.A = Local, x.lookup(e.B, n, e.Role)
	self := int32(0)
	if x.language.ImplicitSelf && !x.Decls[e.A].Is(IsLocal|IsNested) {
		self = x.selfOf(x.notes[n].holder)
	}
	// An import's own value is not that import, and a global name may have more declarations in other files.
	own := x.Decls[e.A].Kind == Import && x.declared[e.A].node <= n && n < x.nodes[x.declared[e.A].node].after
	if e.A == 0 || self != 0 || own || x.language.Global && !x.Decls[e.A].Is(IsLocal|IsNested|IsPrivate|IsMember) {
		e.Op, e.A = Name, self
	}
	return e
}

// member builds the name of a @member or @send. Without a receiver it is a bare name.
func (x *extractor) member(n int32) int32 {
	form := x.notes[n].form
	name, of := x.operand(form, operandName).node, x.operand(form, operandOf)
	if x.notes[name].expr == 0 {
		e := Expr{Op: Member, A: x.operandExpr(of), B: x.intern(x.source(name)), Role: x.role(n)}
		if of.node == 0 {
			e = x.name(n, e)
		}
		x.notes[name].expr = x.written(e, name) + 1
	}
	return x.notes[name].expr - 1
}

// key builds a name in a literal: a field of the literal's type, or else, as in a Go map, a value.
func (x *extractor) key(n int32) int32 {
	e := Expr{B: x.intern(x.source(n))}
	literal := x.nodes[x.nodes[n].parent].parent
	expected, ordinary := x.expected(literal), int32(0)
	if x.language.Modules == GoModules {
		ordinary = x.emit(x.name(n, e))
	} else if expected == 0 {
		return 0
	}
	e.Op, e.A = Key, x.emit(Expr{Op: Pair, A: expected, B: ordinary})
	return x.written(e, n)
}

// qualified builds a dotted name, all but whose last part is a namespace.
func (x *extractor) qualified(n int32) int32 {
	path := modulePath(x.source(n))
	dot := strings.LastIndexByte(path, '.')
	module := x.emit(Expr{Op: Module, B: x.intern(path[:max(dot, 0)])})
	e := Expr{Op: Member, A: module, B: x.intern(path[dot+1:]), Role: x.role(n)}
	_, end := x.span(n)
	e.Line, e.Column = x.position(end - int32(len(path)-dot-1))
	return x.emit(e)
}

// expected builds the type that the surroundings of a node ask of it, if they ask any.
func (x *extractor) expected(n int32) int32 {
	note, parent := &x.notes[n], x.nodes[n].parent
	if n == 0 {
		return 0
	}
	if t := x.operand(note.def, operandType); t.node != 0 {
		return x.apply(Instance, x.operandExpr(t), 0)
	}
	switch x.captures[note.context.at].tag {
	case expectType:
		if of := x.operand(note.context, operandOf); of.node != 0 {
			return x.apply(Instance, x.operandExpr(of), 0)
		}
		if function := &x.Decls[x.notes[parent].holder]; function.Kind.IsFunction() && !function.Is(IsInferred) {
			return x.apply(Call, x.apply(Member, x.apply(Instance, function.Type, 0), x.intern("__await__")), 0)
		}
	case expectElement:
		return x.apply(Index, x.expected(parent), 0)
	case expectSame:
		return x.expected(parent)
	case expectMember:
		return x.apply(Member, x.expected(parent), x.intern(x.source(x.operand(note.context, operandName).node)))
	default:
		return x.argument(n)
	}
	return 0
}

func (x *extractor) argument(n int32) int32 {
	parent := x.nodes[n].parent
	call, position := x.nodes[parent].parent, int32(0)
	if x.notes[call].tag != formCall || x.operand(x.notes[call].form, operandArgs).node != parent {
		return 0
	}
	for sibling := range x.children(parent) {
		if sibling == n || position == maxList {
			break
		}
		position++
	}
	return x.apply(Argument, x.expr(call), position)
}
