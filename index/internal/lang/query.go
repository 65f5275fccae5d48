package lang

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	sitter "github.com/smacker/go-tree-sitter"
)

// A query is a language's query files, compiled. They are in tree-sitter's syntax, but are matched here on the flat
// tree, several times faster. queries/README.md lists the captures and how matching differs.
type query struct {
	grammar  *sitter.Language
	kinds    []uint16     // node.kind for each of the grammar's symbols
	patterns [][]*pattern // by the kind of their root
	chains   bool         // uses @chained
}

type pattern struct {
	kind         uint16 // 0 for any named node
	field        uint16
	alternatives []*pattern
	children     []*pattern
	without      []uint16 // fields that the node must lack
	texts        []string // if any, the node's text must be one of them
	captures     []*capture
	first, last  bool // anchored to what comes before, or to the end
	optional     bool
	repeated     bool
}

var queryToken = regexp.MustCompile(`;.*|"[^"]*"|[@#]?[\w][\w.-]*:?|\S`)

type compiler struct {
	tokens   []string
	kinds    map[string]uint16 // anonymous ones in quotes
	symbols  map[string][]int
	fields   map[string]uint16
	captured map[string][]*pattern // in the current top-level pattern
}

// compile panics on a faulty query file, which is part of the program.
func (l *Language) compile() *query {
	q := &query{grammar: l.grammar()}
	c := &compiler{kinds: map[string]uint16{"ERROR": errorKind}, symbols: map[string][]int{}, fields: map[string]uint16{}}
	for symbol := range int(q.grammar.SymbolCount()) {
		name := q.grammar.SymbolName(sitter.Symbol(symbol))
		if q.grammar.SymbolType(sitter.Symbol(symbol)) == sitter.SymbolTypeAnonymous {
			name = `"` + name + `"`
		}
		if c.symbols[name] = append(c.symbols[name], symbol); !strings.HasPrefix(name, `"`) {
			c.kind(name)
		}
	}
	for field := 1; field <= fieldCount(q.grammar); field++ {
		c.fields[q.grammar.FieldName(field)] = uint16(field)
	}
	q.kinds = make([]uint16, q.grammar.SymbolCount())
	q.patterns = make([][]*pattern, len(q.kinds)+2)
	for _, name := range l.queries {
		text, err := Rules.ReadFile("queries/" + name + ".scm")
		if err != nil {
			panic(err)
		}
		c.tokens = slices.DeleteFunc(queryToken.FindAllString(string(text), -1), func(t string) bool { return t[0] == ';' })
		for len(c.tokens) > 0 {
			c.captured = map[string][]*pattern{}
			q.add(c.pattern())
			q.chains = q.chains || c.captured["@chained"] != nil
		}
	}
	for name, kind := range c.kinds {
		for _, symbol := range c.symbols[name] {
			q.kinds[symbol] = kind
		}
	}
	return q
}

func (q *query) add(p *pattern) {
	if p.alternatives == nil {
		q.patterns[p.kind] = append(q.patterns[p.kind], p)
	}
	for _, alternative := range p.alternatives {
		alternative.captures = append(alternative.captures, p.captures...)
		q.add(alternative)
	}
}

func (c *compiler) kind(name string) uint16 {
	if c.kinds[name] == 0 {
		if c.symbols[name] == nil {
			panic(fmt.Sprintf("query: the grammar has no node %s", name))
		}
		c.kinds[name] = uint16(len(c.kinds) + 1)
	}
	return c.kinds[name]
}

func (c *compiler) field(name string) uint16 {
	if c.fields[name] == 0 {
		panic(fmt.Sprintf("query: the grammar has no field %s", name))
	}
	return c.fields[name]
}

func (c *compiler) next() string {
	token := c.tokens[0]
	c.tokens = c.tokens[1:]
	return token
}

func (c *compiler) accept(token string) bool {
	found := len(c.tokens) > 0 && c.tokens[0] == token
	if found {
		c.next()
	}
	return found
}

func (c *compiler) pattern() *pattern {
	p := &pattern{}
	if name, ok := strings.CutSuffix(c.tokens[0], ":"); ok {
		p.field = c.field(name)
		c.next()
	}
	switch token := c.next(); token {
	case "[":
		for !c.accept("]") {
			p.alternatives = append(p.alternatives, c.pattern())
		}
	case "(":
		if name := c.next(); name != "_" {
			p.kind = c.kind(name)
		}
		c.children(p)
	default:
		p.kind = c.kind(token)
	}
	many := c.accept("*")
	p.optional, p.repeated = many || c.accept("?"), many || c.accept("+")
	for len(c.tokens) > 0 && c.tokens[0][0] == '@' {
		name := c.next()
		if c.captured[name] = append(c.captured[name], p); name[1] != '_' {
			p.captures = append(p.captures, parseCapture(name[1:]))
		}
	}
	return p
}

func (c *compiler) children(p *pattern) {
	for anchored := false; ; {
		switch {
		case c.accept(")"):
			if anchored {
				p.children[len(p.children)-1].last = true
			}
			return
		case c.accept("."):
			anchored = true
		case c.accept("!"):
			p.without = append(p.without, c.field(c.next()))
		case c.tokens[1] == "#any-of":
			c.predicate(p)
		default:
			child := c.pattern()
			child.first, anchored = anchored, false
			p.children = append(p.children, child)
		}
	}
}

// predicate reads (#any-of? @capture "text"...), the only predicate. The capture @_ is the node p that holds it.
func (c *compiler) predicate(p *pattern) {
	c.tokens = c.tokens[3:]
	c.captured["@_"] = []*pattern{p}
	subjects := c.captured[c.next()]
	for !c.accept(")") {
		text := strings.Trim(c.next(), `"`)
		for _, subject := range subjects {
			subject.texts = append(subject.texts, text)
		}
	}
}
