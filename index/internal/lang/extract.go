package lang

import (
	"fmt"
	"iter"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf8"
)

// Options say how to parse.
type Options struct {
	Limit time.Duration
	// Detail also records the uses of local variables, the comments and the syntax errors.
	Detail bool
}

// Parsed is the result of parsing.
type Parsed struct {
	*Facts
	Errors   []int // lines
	Comments []Comment
}

// A Comment includes its delimiters.
type Comment struct {
	Line, EndLine int
	Text          string
}

// A rule is one capture of a match, with the range of extractor.captures that holds its operands.
type rule struct{ at, from, to int32 }

// A note is what is known of one node.
type note struct {
	form    rule
	def     rule
	context rule
	flags   Flags
	scope   int32
	holder  int32 // the innermost declaration around it
	decl    int32 // that its def makes
	names   int32 // the declaration whose name it is; negative if made earlier
	expr    int32 // plus one, once built
	tag     tag   // of its form
	taken   bool  // the name of a member or declaration, and so no use by itself
	callee  bool
}

// An extractor makes facts in three passes: match the patterns, declare the names, build the expressions.
type extractor struct {
	matcher
	Parsed
	language *Language
	detail   bool
	notes    []note
	events   []rule
	scopes   []scope
	visible  map[scopedName]int32 // the latest declaration
	declared []declared           // beside Decls
	names    map[string]Text
	texts    []byte
	work     int
}

var extractors = sync.Pool{New: func() any { return &extractor{} }}

// Parse gives the facts of what parses in text.
func (l *Language) Parse(text string, options Options) (_ Parsed, err error) {
	defer func() { // A tree that no rule foresaw must not end the server.
		if fault := recover(); fault != nil {
			err = fmt.Errorf("parsing failed: %v", fault)
		}
	}()
	old := extractors.Get().(*extractor)
	x := &extractor{language: l, detail: options.Detail, visible: map[scopedName]int32{}, names: map[string]Text{"": 0},
		events: old.events[:0], scopes: append(old.scopes[:0], scope{}), declared: append(old.declared[:0], declared{}),
		texts: append(old.texts[:0], 0)}
	x.Facts, x.tree, x.captures = &Facts{}, old.tree, append(old.captures[:0], captured{capture: &capture{}})
	if old.Facts != nil {
		x.Decls, x.Exprs = old.Decls[:0], old.Exprs[:0]
	}
	x.Decls, x.Exprs = append(x.Decls, Decl{}), append(x.Exprs, Expr{})
	if err := x.parse(l, text, options.Limit); err != nil {
		return Parsed{}, err
	}
	defer extractors.Put(x)
	x.notes = append(old.notes[:0], make([]note, len(x.nodes))...)
	x.matchAll()
	x.declareAll()
	x.buildAll()
	if x.detail {
		x.Errors = x.errorLines()
	}
	facts := &Facts{Package: x.Package, Decls: slices.Clone(x.Decls), Exprs: slices.Clone(x.Exprs), Texts: string(x.texts)}
	return Parsed{facts, x.Errors, x.Comments}, nil
}

// matchAll goes from the root down, so a pattern that knows a node's surroundings claims it before a plain one.
func (x *extractor) matchAll() {
	patterns := x.language.query().patterns
	for n := range int32(len(x.nodes)) {
		for _, p := range patterns[x.nodes[n].kind] {
			if from := int32(len(x.captures)); x.match(p, n) && !x.claimed(n, from) {
				x.record(from, int32(len(x.captures)))
			}
		}
	}
	for n := range int32(len(x.nodes)) {
		if note := &x.notes[n]; note.tag == formCall || note.callee && (note.tag == formSame || note.tag == formIndex) {
			x.notes[x.chainEnd(x.operand(note.form, operandOf).node)].callee = true
		}
	}
	slices.SortStableFunc(x.events, func(a, b rule) int { return int(x.captures[a.at].node - x.captures[b.at].node) })
}

// claimed reports whether a match declares at its root what is already declared or skipped.
func (x *extractor) claimed(root, from int32) bool {
	note := &x.notes[root]
	return (note.def.at != 0 || note.tag == formSkip) &&
		slices.ContainsFunc(x.captures[from:], func(c captured) bool { return c.tag == formDef && c.node == root })
}

func (x *extractor) record(from, to int32) {
	var r rule
	if slices.ContainsFunc(x.captures[from:to], func(c captured) bool { return c.tag >= operandOf }) {
		r.from, r.to = from, to
	}
	for r.at = from; r.at < to; r.at++ {
		c := x.captures[r.at]
		switch note := &x.notes[c.node]; {
		case c.tag == formDef:
			if note.def.at == 0 && note.tag != formSkip {
				note.def = x.named(c, r)
			}
		case c.tag < formDef:
			if note.tag == noForm {
				note.form, note.tag = r, c.tag
				x.markParts(c, r)
			}
		case c.tag <= expectMember:
			if note.context.at == 0 {
				note.context = r
			}
		case c.tag == markFlags:
			note.flags |= c.flags
		case c.tag < markFlags:
			x.events = append(x.events, r)
		}
	}
}

// named gives a def that has no operands its own node as its @name, unless its kind needs none.
func (x *extractor) named(def captured, r rule) rule {
	if def.kind.IsFunction() || def.kind.HasMembers() || r.to != 0 {
		return r
	}
	at := int32(len(x.captures))
	x.captures = append(x.captures, def, captured{ownName, def.node}, captured{ownValue, def.node})
	if def.kind == Import {
		return rule{at, at, at + 3}
	}
	return rule{at, at, at + 2}
}

var ownName, ownValue = parseCapture("name"), parseCapture("value")

func (x *extractor) markParts(form captured, r rule) {
	switch form.tag {
	case formMember, formSend:
		x.notes[x.operand(r, operandName).node].taken = true
	case formModule, formQualified, formSelf:
		for n := form.node + 1; n < x.nodes[form.node].after; n++ {
			x.notes[n].taken = true
		}
	}
}

// maxWork ends the quadratic work that one declaration of many thousand names would make.
const maxWork = 200_000_000

// operands yields the captures of a match that have a tag.
func (x *extractor) operands(r rule, t tag) iter.Seq[captured] {
	if x.work += int(r.to - r.from); x.work > maxWork {
		panic(errTooHard)
	}
	return func(yield func(captured) bool) {
		for _, c := range x.captures[r.from:r.to] {
			if c.tag == t && !yield(c) {
				return
			}
		}
	}
}

// operand gives the first of them, or else one whose node is 0.
func (x *extractor) operand(r rule, t tag) captured {
	for c := range x.operands(r, t) {
		return c
	}
	return x.captures[0]
}

func (x *extractor) count(r rule, t tag) (n int32) {
	for range x.operands(r, t) {
		n++
	}
	return n
}

func (x *extractor) intern(name string) Text {
	t, known := x.names[name]
	if !known {
		t = Text(len(x.texts))
		x.names[name] = t
		x.texts = append(append(x.texts, strings.ReplaceAll(name, "\x00", " ")...), 0)
	}
	return t
}

const maxSignature = 240

var snugBrackets = strings.NewReplacer("( ", "(", ", )", ")", " )", ")")

// signature gives a declaration's head on one line: from the line of its name to its body.
func (x *extractor) signature(d *Decl, name int32) string {
	nameStart, nameEnd := x.span(name)
	start := max(x.lines[d.Line-1], nameStart-maxSignature/2)
	for start < nameStart && !utf8.RuneStart(x.text[start]) {
		start++
	}
	text, depth := x.text[start:min(int(start)+4*maxSignature, len(x.text))], 0
	for i := int(nameEnd - start); i < len(text); i++ {
		switch c := text[i]; {
		case c == '(' || c == '[':
			depth++
		case c == ')' || c == ']':
			depth--
		case depth <= 0 && (c == '\n' || c == '{' && text[i-1] == ' ' && d.Kind < Alias):
			text = text[:i]
		}
	}
	if strings.ContainsAny(text, "\t\n") || strings.Contains(text, "  ") {
		text = snugBrackets.Replace(strings.Join(strings.Fields(text), " "))
	}
	return Clip(text)
}

// Clip trims a line and caps its length.
func Clip(line string) string {
	if line = strings.TrimSpace(line); len(line) > maxSignature {
		return strings.ToValidUTF8(line[:maxSignature], "") + "…"
	}
	return line
}
