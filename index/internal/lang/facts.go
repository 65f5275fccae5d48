// Package lang turns the text of a source file into Facts: its declarations, and each use of a name as an
// expression that package graph can evaluate. Facts depend on nothing but the text and its language.
package lang

import (
	"iter"
	"strings"
)

// Facts are what one file says.
type Facts struct {
	Package Text   // the package or namespace that the file declares
	Decls   []Decl // in source order; Decls[0] is the file itself
	Exprs   []Expr // Exprs[0] is the unknown expression
	Chunks  []Chunk
	Texts   string // each one ends in a NUL, and the first is empty
}

// A Text is an offset into Facts.Texts. Within a file, equal names have equal offsets.
type Text = int32

// Text gives the string at an offset.
func (f *Facts) Text(t Text) string {
	rest := f.Texts[t:]
	return rest[:strings.IndexByte(rest, 0)]
}

// Find gives the offset of a name, or 0 if the file never mentions it.
func (f *Facts) Find(name string) Text {
	for from := 0; name != ""; {
		i := strings.Index(f.Texts[from:], name)
		if i < 0 {
			break
		}
		if from += i; f.Texts[from-1] == 0 && strings.HasPrefix(f.Texts[from+len(name):], "\x00") {
			return Text(from)
		}
		from++
	}
	return 0
}

// Children yields the declarations directly inside one.
func (f *Facts) Children(parent int32) iter.Seq2[int32, *Decl] {
	return func(yield func(int32, *Decl) bool) {
		for i := parent + 1; i < f.Decls[parent].After; i++ {
			if d := &f.Decls[i]; d.Parent == parent && !yield(i, d) {
				return
			}
		}
	}
}

// List yields the expressions of a list of Pairs.
func (f *Facts) List(list int32) iter.Seq[int32] {
	return func(yield func(int32) bool) {
		for ; list != 0 && yield(f.Exprs[list].A); list = f.Exprs[list].B {
		}
	}
}

// Enclosing gives the innermost function, or else symbol, that holds a line, or 0.
func (f *Facts) Enclosing(line int32) (found int32) {
	for i := range f.Decls {
		if d := &f.Decls[i]; d.First <= line && line <= d.Last && d.Listed() && (d.Kind.IsFunction() || !f.Decls[found].Kind.IsFunction()) {
			found = int32(i)
		}
	}
	return found
}

// Container names the type that owns a declaration, if any does.
func (f *Facts) Container(decl int32) string {
	d := &f.Decls[decl]
	for d.Is(IsMember) || d.Name == 0 && d.Kind >= Object {
		if d.Owner != 0 {
			return f.Head(d.Owner)
		}
		if d.Parent == 0 {
			break
		}
		if d = &f.Decls[d.Parent]; d.Name != 0 && d.Kind != Import {
			return f.Text(d.Name)
		}
	}
	return ""
}

// Head gives the last name of a type's expression: List for *pkg.List[T].
func (f *Facts) Head(expr int32) string {
	switch e := f.Exprs[expr]; e.Op {
	case Name, Local, Member:
		return f.Text(e.B)
	case Index, Instance:
		return f.Head(e.A)
	}
	return ""
}

// A Chunk is a run of lines that search ranks as one.
type Chunk struct {
	First, Last int32
	Decl        int32   // that it is part of, or 0
	Sum         [8]byte // of its text
}

// A Decl is a declaration. Parent, After and Twin index Facts.Decls; Type, Owner and Bases index Facts.Exprs.
type Decl struct {
	Name, Signature Text
	Line            int32 // of the name
	First, Last     int32 // lines
	Parent          int32
	After           int32 // the first declaration that is not inside this one
	Twin            int32 // the next declaration of this name in the same scope
	Type            int32 // a variable's type, a function's result, or what an alias or import stands for
	Owner           int32 // the type that a member declared outside it belongs to
	Bases           int32 // a list of the types that it extends or embeds
	Flags           Flags
	Column          uint16
	Kind            Kind
}

// Is reports whether any of the flags is set.
func (d *Decl) Is(flags Flags) bool { return d.Flags&flags != 0 }

// Listed reports whether the declaration is a symbol that outlines and searches show.
func (d *Decl) Listed() bool {
	return d.Name != 0 && d.Kind < Import && !d.Is(IsLocal)
}

// TopLevel reports whether the declaration stands in the scope of its file.
func (d *Decl) TopLevel() bool { return d.Name != 0 && !d.Is(IsMember|IsLocal|IsNested) }

// Kind is the sort of a declaration.
type Kind uint8

// The kinds. Those from Import on are never listed.
const (
	File Kind = iota
	Function
	Method
	Constructor
	Macro
	Class
	Struct
	Interface
	Enum
	Namespace
	Type // a new type with the structure of its base
	Alias
	Variable
	Constant
	Field
	Import // another name for a declaration or a module
	Parameter
	TypeParameter
	Object    // a type or literal with members and no name
	Extension // a block that adds members to its Owner
)

var kindNames = []string{"file", "function", "method", "constructor", "macro", "class", "struct", "interface", "enum",
	"module", "type", "alias", "variable", "constant", "field", "import", "parameter", "typeparameter", "object", "extension"}

func (k Kind) String() string { return kindNames[k] }

// IsFunction reports whether the kind has parameters and a body.
func (k Kind) IsFunction() bool { return Function <= k && k <= Macro }

// IsType reports whether the kind names a type or a namespace.
func (k Kind) IsType() bool { return Class <= k && k <= Alias || k == TypeParameter }

// HasMembers reports whether what is declared directly inside the kind belongs to it.
func (k Kind) HasMembers() bool { return Class <= k && k <= Type || k == Object || k == Extension }

// Flags qualify a declaration. A query file sets most of them, as @is.NAME.
type Flags uint32

// The flags.
const (
	IsMember      Flags = 1 << iota // belongs to its Parent or Owner
	IsLocal                         // cannot be named from outside its function
	IsNested                        // a function or type inside a function
	IsInferred                      // Type is a value, not a type
	IsExport                        // seen by importers but not by the file itself
	IsWildcard                      // an import of every name
	IsPrivate                       // not seen by other files
	IsPrototype                     // declared here and defined elsewhere
	IsGetter                        // reading it calls it
	IsTest                          // and so is all inside it
	isUnbound                       // a function with a `this` of its own
	isDefault                       // named "default" if an export, else an import of that name
	isHoisted                       // seen in its whole scope
	isMerged                        // a second declaration in the scope is an assignment
	isOnce                          // a second declaration in the scope is a use
	isOuter                         // declared in the scope of the function
	isOwn                           // a member of the type around the function that declares it
	IsAlsoUse                       // its name is also a use
	isReceiver                      // stands for the type around its function
	isProperty                      // a parameter that is also a field
	isConstructor                   // a function that the grammar does not tell apart
	isRepeat                        // has the type of the declaration before it
	isResult                        // a parameter that is a result
)

var flagNames = []string{"member", "local", "nested", "inferred", "export", "wildcard", "private", "prototype", "getter", "test",
	"unbound", "default", "hoisted", "merged", "once", "outer", "own", "use", "receiver", "property", "constructor", "repeat", "result"}

// An Expr is an expression or a type. One with a Line is written in the file: a use of the name B, or a Module.
type Expr struct {
	A, B   int32
	Line   int32
	Column uint16
	Op     Op
	Role   Role
}

// IsUse reports whether the expression is a name as written.
func (e *Expr) IsUse() bool { return e.Line != 0 && e.Op != Module }

// Op says what an Expr's A and B are. They are expressions unless it says otherwise.
type Op uint8

// The operations.
const (
	Unknown      Op = iota
	Name            // the name B, which the file does not declare; A is a declaration whose members are in scope
	Local           // the name B, which stands for the declaration A
	Member          // the member of A with the name B
	Key             // the name B in a literal; A is a Pair of the literal's type and B as an ordinary use
	Module          // the module with the path B
	Builtin         // the prelude's type with the name B
	Call            // A called with the list B
	Index           // A indexed by, or instantiated with, the list B
	Instance        // a value of the type A
	Pair            // a list: A, and then the list B
	Tuple           // of the list A
	Union           // of the list A
	Intersection    // of the list A
	Element         // item number B of A, as unpacked
	Result          // result number B of A
	Argument        // the type that the Call A wants for argument number B
	Input           // the type of parameter number B of the function A
	Self            // the type that owns the declaration A
	Super           // the first base of the type A
	Nothing         // null and its like, which have no members
)

// Role says how a name is used.
type Role uint8

// The roles.
const (
	AsValue Role = iota
	AsType
	AsCallee
)
