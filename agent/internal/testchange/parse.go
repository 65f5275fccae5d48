package testchange

import (
	"regexp"
	"slices"
	"strings"
)

// contents are what one text of a file holds for tests.
type contents struct {
	tests   []test
	helpers []helper
	imports map[string]string // the module of each name
	filters int               // how many things keep other tests from running, as it.only does
}

// A test is one that a runner reports by name.
type test struct {
	name, scope, title string // The name is the scope and the title.
	code               string // without the title
	skips              int    // how many things keep it from running, in it and around it
	constraint         string // the builds that have it, if not all do
}

// A helper is any other statement of test code.
type helper struct {
	code, unnamed string
	scope         string
	skips         int
	isHook        bool // it acts on the tests of its scope, though none calls it
}

func (h helper) key() string { return h.code }

// A scope is a file, or a class, module or describe block in it.
type scope struct {
	name       string
	depth      int
	skips      int
	constraint string
	isTestCode bool
}

// These bound the cost of nested groups.
const maxDepth, maxNameBytes = 20, 200

type parser struct {
	*language
	contents
}

func parse(name, text string) contents {
	l := languageOf(name)
	isTestCode := isTestPath(name)
	if l == nil || text == "" || !isTestCode && (l != rust || !strings.Contains(text, "test")) {
		return contents{}
	}
	p := parser{l, contents{imports: map[string]string{}}}
	tokens, top := run(scan(l, text)), scope{isTestCode: isTestCode}
	if l.collected != nil && !l.collected(name) {
		top.skips++
	}
	if l == golang {
		top.constraint = goConstraint(name, tokens)
	}
	p.filters = count(l.filter, tokens.outline())
	p.block(tokens, top)
	if l == python {
		skipRedefined(p.tests)
	}
	return p.contents
}

func count(pattern *regexp.Regexp, text string) int {
	if pattern == nil {
		return 0
	}
	return len(pattern.FindAllStringIndex(text, -1))
}

func (p *parser) block(tokens run, in scope) {
	var statements []run
	for s := range tokens.statements(p.language) {
		if p.skipAll != nil && p.skipAll.MatchString(s[:min(len(s), 100)].outline()) {
			in.skips++
		} else {
			statements = append(statements, s)
		}
	}
	for _, s := range statements {
		p.statement(s, in)
	}
}

func (p *parser) statement(s run, in scope) {
	d := p.declare(s)
	title := strings.Trim(s.at(d.name), `"`)
	switch {
	case d.kind == aTest:
		code := s.code(p.language, d.name)
		skips := in.skips + d.skips + count(p.skip, s.outline())
		p.tests = append(p.tests, test{p.join(in.name, title), in.name, title, code, skips, in.constraint})
	case d.kind == aGroup && in.depth < maxDepth:
		head := s[:d.body].outline()
		in.name, in.depth, in.skips = p.join(in.name, title), in.depth+1, in.skips+d.skips+count(p.skip, head)
		in.isTestCode = in.isTestCode || rustTestsOnly.MatchString(head)
		if d.shared != nil && count(p.skip, d.shared.outline()) == 0 {
			p.addHelper(d.shared, -1, in)
		}
		p.block(s.inside(d.body), in)
	case d.kind == anImport && in.isTestCode:
		for _, name := range d.imported {
			p.imports[name] = d.module
		}
	case d.kind != anImport:
		p.addHelper(s, d.name, in)
	}
}

func (p *parser) addHelper(s run, name int, in scope) {
	code, outline := s.code(p.language, -1), s.outline()
	if code != "" && (in.isTestCode || rustTestsOnly.MatchString(outline)) {
		isHook := p.hook != nil && p.hook.MatchString(outline)
		p.helpers = append(p.helpers, helper{code, s.code(p.language, name), in.name, count(p.skip, outline), isHook})
	}
}

func (l *language) join(scope, title string) string {
	if scope != "" && title != "" {
		scope += l.separator
	}
	name := scope + title
	return strings.ToValidUTF8(name[:min(len(name), maxNameBytes)], "")
}

// skipRedefined marks each test that a later one of the same name replaces.
func skipRedefined(tests []test) {
	later := map[string]bool{}
	for i, t := range slices.Backward(tests) {
		if later[t.name] {
			tests[i].skips++
		}
		later[t.name] = true
	}
}
