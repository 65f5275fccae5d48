package lang

type scope struct {
	parent int32
	decl   int32 // that opens it, if one does
	prefix int32 // a node; if set, names in the scope are its members
}

type scopedName struct {
	scope int32
	name  Text
}

func (x *extractor) open(n int32, s scope) {
	s.parent = x.notes[n].scope
	x.notes[n].scope = int32(len(x.scopes))
	x.scopes = append(x.scopes, s)
}

// narrow declares a copy of a variable, at the same position, that has a narrower type inside the node n.
func (x *extractor) narrow(n int32, event rule) {
	x.open(n, scope{})
	name := x.operand(event, operandName).node
	if name == 0 { // a case of a switch, which names the variable
		name = x.operand(x.notes[x.nodes[n].parent].context, operandName).node
	}
	if name == 0 || x.count(event, operandType) != 1 {
		return
	}
	text := x.intern(x.source(name))
	if original := x.lookup(text, n, AsValue); original != 0 && x.Decls[original].Is(IsLocal) {
		d := x.Decls[original]
		d.Kind, d.Parent = Variable, x.notes[n].holder
		x.notes[x.operand(event, operandType).node].names = x.add(d, n)
		x.visible[scopedName{x.notes[n].scope, text}] = int32(len(x.Decls) - 1)
	}
}

func (x *extractor) inFunction(decl int32) bool {
	for decl != 0 && !x.Decls[decl].Kind.IsFunction() {
		decl = x.Decls[decl].Parent
	}
	return decl != 0
}

func (x *extractor) isBody(s int32) bool {
	kind := x.Decls[x.scopes[s].decl].Kind
	return kind.IsFunction() || kind == Namespace
}

// home gives the scope that takes a declaration made in s.
func (x *extractor) home(s int32, flags Flags) int32 {
	for s != 0 && (x.scopes[s].prefix != 0 || flags&isOuter != 0 && !x.isBody(s)) {
		s = x.scopes[s].parent
	}
	return s
}

// publish makes a declaration visible in its scope.
func (x *extractor) publish(decl, n int32) int32 {
	d := &x.Decls[decl]
	key := scopedName{x.home(x.notes[n].scope, d.Flags), d.Name}
	earlier := x.visible[key]
	x.visible[key] = decl
	if x.declared[decl].shadowed = earlier; d.Is(IsLocal) && d.Kind != TypeParameter && !d.Is(isHoisted|isMerged|IsMember) {
		x.declared[decl].from = x.nodes[n].end
		if value := x.operand(x.notes[n].def, operandValue).node; value > n {
			x.declared[decl].from = max(x.nodes[n].end, x.nodes[value].end)
		}
	} else if earlier != 0 && d.Name != 0 {
		x.Decls[earlier].Twin = decl
	}
	return decl
}

// selfOf gives the declaration that `this` belongs to inside a holder: a type, or a function that has an owner.
func (x *extractor) selfOf(holder int32) int32 {
	for ; holder != 0; holder = x.Decls[holder].Parent {
		d := &x.Decls[holder]
		switch parent := x.Decls[d.Parent].Kind; {
		case d.Kind.HasMembers() && d.Kind != Object, d.Is(IsMember) && !parent.HasMembers():
			return holder
		case d.Is(IsMember) && parent == Object && d.Is(isUnbound):
			return d.Parent
		case d.Is(isUnbound) && !d.Is(IsMember):
			return 0
		}
	}
	return 0
}

// lookup gives the declaration in this file that a name at node n stands for, or 0.
func (x *extractor) lookup(name Text, n int32, role Role) int32 {
	inner := true // no function lies between the node and the scope
	for s := x.notes[n].scope; ; s = x.scopes[s].parent {
		opener := &x.Decls[x.scopes[s].decl]
		for decl := x.visible[scopedName{s, name}]; decl != 0; decl = x.declared[decl].shadowed {
			d := &x.Decls[decl]
			hidden := d.Is(IsMember) && opener.Kind != Namespace && (!inner || x.language.Modules != Python)
			if !hidden && x.declared[decl].from <= x.nodes[n].start && (role != AsType || !d.Is(IsLocal) || d.Kind == TypeParameter || d.Kind == Import) {
				for earlier := x.declared[decl].shadowed; earlier != 0 && x.Decls[earlier].Twin == decl; earlier = x.declared[decl].shadowed {
					decl = earlier
				}
				return decl
			}
		}
		if s == 0 {
			return 0
		}
		inner = inner && !opener.Kind.IsFunction()
	}
}
