package lang

import (
	"path"
	"regexp"
	"strings"
)

// declared is what the extractor alone needs to know of a declaration.
type declared struct {
	node     int32
	from     int32 // the offset from which it is seen
	shadowed int32 // an earlier declaration of the name in its scope
	use      int32 // the one expression that stands for every use of a local
	values   int32 // a list of what is assigned to it or returned from it
}

func (x *extractor) declareAll() {
	events := x.events
	var late, properties []int32
	for n := range int32(len(x.nodes)) {
		note, parent := &x.notes[n], &x.notes[x.nodes[n].parent]
		note.scope, note.holder = parent.scope, parent.holder
		if note.def.at != 0 && note.flags&isOwn != 0 {
			late = append(late, n) // An assignment declares a field only if the type does not.
		} else if note.def.at != 0 {
			x.declare(n)
		}
		if note.flags&isProperty != 0 {
			properties = append(properties, note.decl)
		}
		for ; len(events) > 0 && x.captures[events[0].at].node == n; events = events[1:] {
			x.enter(events[0])
		}
	}
	x.declareProperties(properties)
	x.declareOwn(late)
	for i := len(x.Decls) - 1; i >= 0; i-- {
		d := &x.Decls[i]
		d.After = max(d.After, int32(i)+1)
		x.Decls[d.Parent].After = max(x.Decls[d.Parent].After, d.After)
	}
}

func (x *extractor) enter(event rule) {
	switch c := x.captures[event.at]; c.tag {
	case eventScope:
		// The block of a function or namespace shares its scope.
		if holder := x.notes[c.node].holder; holder == 0 || x.declared[holder].node != x.nodes[c.node].parent {
			x.open(c.node, scope{})
		}
	case eventFrom:
		x.open(c.node, scope{prefix: x.operand(event, operandPrefix).node})
	case eventNarrow:
		x.narrow(c.node, event)
	case eventPackage:
		if x.Package == 0 {
			x.Package = x.intern(modulePath(x.source(c.node)))
		}
		for n := c.node; n < x.nodes[c.node].after; n++ {
			x.notes[n].taken = true
		}
	case eventComment:
		if x.detail {
			first, last := x.lineRange(c.node)
			x.Comments = append(x.Comments, Comment{int(first), int(last), x.source(c.node)})
		}
	}
}

func (x *extractor) add(d Decl, n int32) int32 {
	x.Decls, x.declared = append(x.Decls, d), append(x.declared, declared{node: n})
	return int32(len(x.Decls) - 1)
}

// declare adds what the def at node n declares.
func (x *extractor) declare(n int32) {
	note := &x.notes[n]
	d := x.outline(n)
	name := x.operand(note.def, operandName).node
	if name == 0 && d.Kind != Variable && d.Kind != Field || d.Kind == Parameter && x.leaf(name) == 0 {
		note.decl = x.declareNameless(d, n)
	}
	if d.Kind == Parameter && note.decl != 0 {
		d.Kind = Variable // a part of an unpacked parameter
	}
	for name := range x.operands(note.def, operandName) {
		x.unpack(name.node, -1, func(leaf, owner, _ int32) {
			if owner != 0 && !d.Kind.IsFunction() {
				return // an assignment to a member
			}
			if decl := x.declareName(d, n, leaf, owner); note.decl == 0 {
				note.decl = decl
			}
		})
	}
	opens := d.Kind.IsFunction() || d.Kind.HasMembers() || d.Kind == Alias && !x.language.Global
	if note.decl != 0 && (opens || x.Decls[note.decl].Listed() && x.leaf(name) != 0 && x.count(note.def, operandName) == 1) {
		note.holder = note.decl
	}
	if opens && note.decl != 0 {
		x.open(n, scope{decl: note.decl})
	}
}

// outline gives all of a declaration that does not depend on its name.
func (x *extractor) outline(n int32) Decl {
	note := &x.notes[n]
	d := Decl{Kind: x.captures[note.def.at].kind, Flags: note.flags, Parent: note.holder}
	d.First, d.Last = x.lineRange(n)
	holder := &x.Decls[d.Parent]
	d.Flags |= holder.Flags & IsTest
	if d.Is(isResult) {
		d.Kind = Variable
	} else if d.Is(isConstructor) {
		d.Kind = Constructor
	}
	switch inner := x.scopes[x.home(note.scope, 0)]; {
	case d.Kind == Parameter || d.Kind == TypeParameter:
		d.Flags |= IsLocal
	case d.Kind == Object || d.Is(IsExport) || d.Is(IsLocal):
	case holder.Kind == Enum && d.Is(isOuter): // as in C
	case x.operand(note.def, operandOwner).node != 0:
		d.Flags |= IsMember
	case holder.Kind.HasMembers() && inner.decl == d.Parent:
		d.Flags |= IsMember
		if holder.Kind == Object && !d.Kind.IsFunction() && (holder.Is(IsInferred) || x.inFunction(d.Parent)) {
			d.Flags |= IsLocal
		}
	case x.home(note.scope, d.Flags) == 0:
	case d.Kind.IsFunction() || d.Kind.IsType():
		d.Flags |= IsNested
	default:
		d.Flags |= IsLocal
	}
	return d
}

var majorVersion = regexp.MustCompile(`[./]v\d+$`)

func (x *extractor) declareNameless(d Decl, n int32) int32 {
	start, _ := x.span(n)
	d.Line, d.Column = x.position(start)
	switch value := x.operand(x.notes[n].def, operandValue).node; {
	case d.Is(isDefault):
		d.Name = x.intern("default")
	case d.Kind == Import && !d.Is(IsWildcard): // named after the end of its path
		name := majorVersion.ReplaceAllString(modulePath(x.source(value)), "")
		if name = path.Base(name); x.notes[value].tag == formQualified {
			name = name[strings.LastIndexByte(name, '.')+1:]
		}
		d.Name = x.intern(name)
		return x.publish(x.add(d, n), n)
	case d.Kind != Import && d.Kind != Extension:
		d.Flags = d.Flags&^IsMember | IsLocal
	}
	return x.add(d, n)
}

func (x *extractor) declareName(d Decl, n, leaf, owner int32) int32 {
	start, _ := x.span(leaf)
	name := strings.Trim(x.source(leaf), `"'`)
	d.Line, d.Column = x.position(start)
	if d.Name = x.intern(name); name == "_" {
		d.Name = 0
	}
	if owner != 0 {
		d.Flags = d.Flags&^(IsLocal|IsPrivate|IsNested) | IsMember
	}
	if d.Is(isMerged | isOnce) {
		if earlier := x.visible[scopedName{x.home(x.notes[n].scope, d.Flags), d.Name}]; earlier != 0 {
			x.notes[leaf].names = -earlier
			return 0
		}
	}
	if d.Is(IsMember) && x.Decls[d.Parent].Kind != Namespace {
		d.Kind = memberKind(d.Kind)
	}
	if d.Listed() {
		d.Signature = x.intern(x.signature(&d, leaf))
	}
	decl := x.add(d, n)
	x.notes[leaf].names, x.notes[leaf].taken = decl, x.notes[leaf].taken || !d.Is(IsAlsoUse)
	if owner != 0 || x.operand(x.notes[n].def, operandOwner).node != 0 || d.Is(IsExport) ||
		d.Kind == Parameter && !x.Decls[d.Parent].Kind.IsFunction() {
		return decl
	}
	return x.publish(decl, n)
}

func memberKind(k Kind) Kind {
	switch k {
	case Function:
		return Method
	case Variable:
		return Field
	}
	return k
}

// declareProperties adds a field beside each of these parameters, at the same position.
func (x *extractor) declareProperties(parameters []int32) {
	for _, parameter := range parameters {
		d := x.Decls[parameter]
		if d.Parent = x.selfOf(d.Parent); d.Name != 0 && d.Parent != 0 {
			d.Kind, d.Flags = Field, IsMember|IsInferred
			d.Type = x.emit(Expr{Op: Local, A: parameter})
			d.Signature = x.intern(Clip(x.source(x.declared[parameter].node)))
			x.add(d, 0)
		}
	}
}

// declareOwn adds the fields that methods declare. They come last, so they widen the range of their type.
func (x *extractor) declareOwn(nodes []int32) {
	for _, n := range nodes {
		owner := x.selfOf(x.notes[n].holder)
		for owner != 0 && !x.Decls[owner].Kind.HasMembers() {
			owner = x.Decls[owner].Parent
		}
		if owner == 0 {
			continue
		}
		saved := x.notes[n]
		x.notes[n].scope, x.notes[n].holder = x.notes[x.declared[owner].node].scope, owner
		x.declare(n)
		x.notes[n].scope, x.notes[n].holder = saved.scope, saved.holder
	}
}

// modulePath strips the quotes from a path, and writes every namespace with dots.
func modulePath(source string) string {
	return strings.ReplaceAll(strings.Trim(source, "\"'`<>\\"), `\`, ".")
}
