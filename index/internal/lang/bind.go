package lang

import (
	"slices"
	"strings"
)

// buildAll gives each declaration its type, and then records the uses that no type needed.
func (x *extractor) buildAll() {
	for _, event := range slices.Backward(x.events) {
		x.attachType(event)
	}
	for n := range int32(len(x.nodes)) {
		if x.notes[n].def.at != 0 {
			x.bind(n)
		}
	}
	for _, event := range x.events {
		x.attachValue(event)
	}
	for i := range x.Decls {
		if d, values := &x.Decls[i], x.declared[i].values; d.Type == 0 && values != 0 {
			if d.Type = x.Exprs[values].A; x.Exprs[values].B != 0 {
				d.Type = x.emit(Expr{Op: Union, A: values})
			}
			d.Flags |= IsInferred
		}
	}
	for n := range int32(len(x.nodes)) {
		switch note := &x.notes[n]; note.tag {
		case formUse, formChained, formKey, formModule, formQualified:
			if !note.taken {
				x.expr(n)
			}
		case formMember, formSend:
			if !note.taken {
				x.member(n)
			}
		}
	}
}

// bind gives the names of the def at node n their types and values.
func (x *extractor) bind(n int32) {
	form, decl := x.notes[n].def, x.notes[n].decl
	kind, flags := x.captures[form.at].kind, x.notes[n].flags
	if owner := x.operand(form, operandOwner); decl != 0 && owner.node != 0 {
		x.Decls[decl].Owner = x.operandExpr(owner)
	}
	declaredType, names := int32(0), x.count(form, operandName)
	if !kind.IsFunction() { // The type of a function is only a context for its parameters.
		declaredType = x.operandExpr(x.operand(form, operandType))
	}
	if flags&isReceiver != 0 {
		declaredType = x.self(n)
	}
	if decl != 0 && (names == 0 || x.Decls[decl].Name == 0) {
		x.give(decl, declaredType, x.valueOf(n, 0, 1, declaredType))
	}
	i := int32(0)
	for name := range x.operands(form, operandName) {
		whole, value := x.leaf(name.node), x.valueOf(n, i, names, declaredType)
		if whole == 0 && declaredType != 0 {
			value = x.emit(Expr{Op: Instance, A: declaredType})
		}
		x.unpack(name.node, value, func(leaf, owner, value int32) {
			switch decl := x.notes[leaf].names; {
			case decl < 0 && flags&isMerged != 0 && leaf == whole && x.Decls[-decl].Type == 0 && x.Decls[-decl].Kind >= Variable:
				x.give(-decl, declaredType, value)
			case decl < 0 && flags&isMerged != 0 && x.Decls[-decl].Kind >= Variable:
				x.give(-decl, 0, value)
			case decl > 0 && leaf == whole:
				x.give(decl, declaredType, value)
			case decl > 0:
				x.give(decl, 0, value)
			}
			if decl := x.notes[leaf].names; decl > 0 && owner != 0 {
				x.Decls[decl].Owner = x.expr(owner)
			}
		})
		i++
	}
}

// valueOf gives the value of name number i of the def at node n, or -1 if it is given none.
func (x *extractor) valueOf(n, i, names, declaredType int32) int32 {
	form, note := x.notes[n].def, x.notes[n]
	first, kind := x.operand(form, operandValue), x.captures[form.at].kind
	switch values := x.count(form, operandValue); {
	case declaredType != 0 || note.flags&isReceiver != 0:
		return -1
	case kind == Parameter:
		if input := x.input(n); input != 0 || values == 0 {
			return input
		}
	case values == 0 && note.flags&isRepeat != 0 && note.decl > 1:
		return x.repeat(note.decl)
	case values == 0:
		return -1
	case note.flags&isDefault != 0 && note.flags&IsExport == 0:
		return x.written(Expr{Op: Member, A: x.operandExpr(first), B: x.intern("default")}, x.operand(form, operandName).node)
	case values == 1 && names > 1:
		return x.emit(Expr{Op: Result, A: x.operandExpr(first), B: i})
	}
	for value := range x.operands(form, operandValue) {
		if i--; i < 0 {
			return x.operandExpr(value)
		}
	}
	return 0
}

// repeat gives a constant with no value that of the one before it.
func (x *extractor) repeat(decl int32) int32 {
	if values := x.declared[decl-1].values; values != 0 {
		return x.Exprs[values].A
	}
	return x.apply(Instance, x.Decls[decl-1].Type, 0)
}

// input gives the type that a parameter with none takes from the place where its function stands.
func (x *extractor) input(n int32) int32 {
	parameter := x.notes[n].decl
	function := x.Decls[parameter].Parent
	expected := x.expected(x.declared[function].node)
	if expected == 0 {
		return 0
	}
	position := int32(0)
	for _, earlier := range x.Decls[function:max(function, parameter)] {
		if earlier.Kind == Parameter && earlier.Parent == function {
			position++
		}
	}
	return x.emit(Expr{Op: Input, A: expected, B: position})
}

func (x *extractor) give(decl, declaredType, value int32) {
	if declaredType != 0 {
		x.Decls[decl].Type = declaredType
	} else if value >= 0 {
		x.declared[decl].values = x.emit(Expr{Op: Pair, A: value, B: x.declared[decl].values})
	}
}

func (x *extractor) attachType(event rule) {
	c := x.captures[event.at]
	holder := x.notes[x.nodes[c.node].parent].holder
	switch c.tag {
	case eventBase:
		for holder != 0 && !x.Decls[holder].Kind.HasMembers() {
			holder = x.Decls[holder].Parent
		}
		if holder != 0 && x.notes[c.node].tag != formSkip {
			x.Decls[holder].Bases = x.emit(Expr{Op: Pair, A: x.expr(c.node), B: x.Decls[holder].Bases})
		}
	case eventResult:
		if x.Decls[holder].Kind.IsFunction() {
			x.Decls[holder].Type = x.expr(c.node)
		}
	}
}

func (x *extractor) attachValue(event rule) {
	switch c := x.captures[event.at]; c.tag {
	case eventReturn:
		holder := x.notes[x.nodes[c.node].parent].holder
		if d := x.Decls[holder]; d.Kind.IsFunction() && d.Type == 0 {
			x.give(holder, 0, x.expr(c.node))
		}
	case eventAssign:
		name := x.operand(event, operandName).node
		if decl := x.lookup(x.intern(x.source(name)), name, AsValue); decl != 0 && x.Decls[decl].Type == 0 && x.Decls[decl].Kind >= Variable {
			x.give(decl, 0, x.operandExpr(x.operand(event, operandValue)))
		}
	case eventNarrow:
		if t := x.operand(event, operandType); x.notes[t.node].names > 0 {
			x.Decls[x.notes[t.node].names].Type = x.operandExpr(t)
		}
	}
}

// leaf gives the one name that a pattern declares as a whole, or 0 if it unpacks its value.
func (x *extractor) leaf(n int32) int32 {
	switch note := &x.notes[n]; note.tag {
	case formSame:
		return x.leaf(x.operand(note.form, operandOf).node)
	case formMember:
		return x.operand(note.form, operandName).node
	case formTuple, formFields:
		return 0
	}
	return n
}

// unpack visits each name in a pattern, with its owner's node and its part of a value. The value -1 builds nothing.
func (x *extractor) unpack(n, value int32, visit func(leaf, owner, value int32)) {
	part := func(e Expr) int32 {
		if value <= 0 {
			return value
		}
		return x.emit(e)
	}
	switch note := &x.notes[n]; {
	case n == 0 || note.flags&IsAlsoUse != 0 && note.def.at == 0: // a name that the pattern tests, as in Some(x)
	case note.tag == formSame:
		x.unpack(x.operand(note.form, operandOf).node, value, visit)
	case note.tag == formMember:
		visit(x.operand(note.form, operandName).node, x.operand(note.form, operandOf).node, value)
	case note.tag == formChained && x.continues(n):
		visit(n, x.previous(n), value)
	case note.tag == formTuple:
		i, end := int32(0), x.nodes[n].start
		for child := range x.children(n) {
			i, end = i+int32(strings.Count(x.text[end:x.nodes[child].start], ",")), x.nodes[child].end // It may have holes.
			x.unpack(child, part(Expr{Op: Element, A: value, B: i}), visit)
		}
	case note.tag == formFields:
		for child := range x.children(n) {
			x.unpackField(child, value, visit)
		}
	case x.nodes[n].after == n+1 || note.tag == formUse || note.tag == formSkip:
		visit(n, 0, value)
	}
}

// unpackField takes `name`, `name = default` or `name: pattern` out of a value.
func (x *extractor) unpackField(n, value int32, visit func(leaf, owner, value int32)) {
	key, pattern := x.leaf(n), n
	if context := x.notes[n].context; context.at != 0 {
		key, pattern = x.operand(context, operandName).node, x.operand(context, operandValue).node
	}
	if value >= 0 && key != 0 {
		value = x.written(Expr{Op: Member, A: value, B: x.intern(x.source(key))}, key)
	}
	x.unpack(pattern, value, visit)
}
