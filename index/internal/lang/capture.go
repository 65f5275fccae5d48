package lang

import (
	"fmt"
	"slices"
	"strings"
)

// A capture is the meaning of one @name in a query file.
type capture struct {
	tag   tag
	kind  Kind     // of a def
	flags Flags    // of an is
	role  Role     // of a use or member
	words []string // the rest of the name: a builtin's type, or the methods to call on an operand
}

type tag uint8

const (
	// Forms say what expression a node is.
	noForm tag = iota
	formSkip
	formUse
	formChained
	formMember
	formSend
	formKey
	formCall
	formIndex
	formSame
	formInstance
	formBuiltin
	formTuple
	formUnion
	formIntersection
	formFields
	formSelf
	formSuper
	formNothing
	formModule
	formQualified
	formDef

	// Contexts say what type is expected of a node.
	expectType
	expectElement
	expectSame
	expectMember

	// Events happen in source order.
	eventScope
	eventFrom
	eventNarrow
	eventAssign
	eventBase
	eventResult
	eventReturn
	eventPackage
	eventComment
	markFlags

	// Operands are the parts of a form, context or event in the same pattern.
	operandOf
	operandName
	operandArgs
	operandArg
	operandType
	operandValue
	operandOwner
	operandPrefix
)

var tagNames = []string{"", "skip", "use", "chained", "member", "send", "key", "call", "index", "same", "instance", "builtin",
	"tuple", "union", "intersection", "fields", "self", "super", "nothing", "module", "qualified", "def",
	"expect", "expect-element", "expect-same", "expect-member",
	"scope", "from", "narrow", "assign", "base", "result", "return", "package", "comment", "is",
	"of", "name", "args", "arg", "type", "value", "owner", "prefix"}

func parseCapture(name string) *capture {
	words := strings.Split(name, ".")
	find := func(names []string, word string) int {
		i := slices.Index(names, word)
		if i < 0 {
			panic(fmt.Sprintf("query: unknown capture @%s", name))
		}
		return i
	}
	c := &capture{tag: tag(find(tagNames, words[0]))}
	for _, word := range words[1:] {
		switch c.tag {
		case formDef:
			c.kind = Kind(find(kindNames, word))
		case markFlags:
			c.flags |= 1 << find(flagNames, word)
		case formUse, formMember:
			c.role = Role(find([]string{"value", "type", "callee"}, word))
		default:
			c.words = append(c.words, word)
		}
	}
	return c
}

// A captured is a node that a pattern took.
type captured struct {
	*capture
	node int32
}

// A matcher collects the captures of the patterns that match a tree.
type matcher struct {
	tree
	captures []captured
}

// match reports whether p matches the node n, and if so appends its captures.
func (m *matcher) match(p *pattern, n int32) bool {
	node := &m.nodes[n]
	if p.field != 0 && p.field != node.field || p.kind != 0 && p.kind != node.kind ||
		p.texts != nil && !slices.Contains(p.texts, m.source(n)) {
		return false
	}
	mark := len(m.captures)
	if p.alternatives != nil {
		if !slices.ContainsFunc(p.alternatives, func(a *pattern) bool { return m.match(a, n) }) {
			return false
		}
	} else if p.kind == 0 && !node.named || !m.lacks(n, p.without) || !m.matchChildren(p.children, n+1, node.after) {
		m.captures = m.captures[:mark]
		return false
	}
	for _, c := range p.captures {
		m.captures = append(m.captures, captured{c, n})
	}
	return true
}

func (m *matcher) lacks(n int32, fields []uint16) bool {
	for c := n + 1; fields != nil && c < m.nodes[n].after; c = m.nodes[c].after {
		if slices.Contains(fields, m.nodes[c].field) {
			return false
		}
	}
	return true
}

// matchChildren gives each pattern, in order, the first sibling that fits; a repeated one takes all that do.
func (m *matcher) matchChildren(patterns []*pattern, from, end int32) bool {
	for _, p := range patterns {
		found := false
		for c := from; c < end; c = m.nodes[c].after {
			if m.nodes[c].extra {
				continue
			}
			if (!p.last || m.isLast(c, end)) && m.match(p, c) {
				if found, from = true, m.nodes[c].after; !p.repeated {
					break
				}
			} else if p.first && m.nodes[c].named {
				break
			}
		}
		if !found && !p.optional {
			return false
		}
	}
	return true
}

func (m *matcher) isLast(n, end int32) bool {
	for n = m.nodes[n].after; n < end; n = m.nodes[n].after {
		if m.nodes[n].named && !m.nodes[n].extra {
			return false
		}
	}
	return true
}
