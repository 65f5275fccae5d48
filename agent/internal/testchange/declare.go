package testchange

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

type kind int

const (
	aHelper kind = iota
	aTest
	aGroup
	anImport // or another statement that no test depends on
)

// A declaration is what a statement is. name and body are places in it.
type declaration struct {
	kind     kind
	name     int // -1 if it has none
	body     int // of a group: its opening bracket
	shared   run // of a group: what its head gives its tests, such as a table of cases
	skips    int // reasons not to run that no pattern finds
	module   string
	imported []string
}

var unnamedHelper = declaration{name: -1}

func function(name int, isTest bool) declaration {
	if isTest {
		return declaration{kind: aTest, name: name}
	}
	return declaration{name: name}
}

// group declares one if the statement has a body from a place on.
func group(s run, name int, shared run) declaration {
	body := s.find(name, "{")
	if body == len(s) {
		return unnamedHelper
	}
	return declaration{kind: aGroup, name: name, body: body, shared: shared}
}

// importOf declares that the words of a run come from a module.
func importOf(module string, names run) declaration {
	d := declaration{kind: anImport, module: module}
	for i, t := range names {
		if t.isWord() && !names.is(i, "import", "from", "as", "type", "const", "let", "var", "require", "default") {
			d.imported = append(d.imported, t.text)
		}
	}
	return d
}

var goTestName = regexp.MustCompile(`^(Test|Example|Fuzz|Benchmark)($|\P{Ll})`)

func declareGo(s run) declaration {
	switch {
	case s.is(0, "import") && len(s) > 1 && s[len(s)-1].isString():
		return goImport(s[1:])
	case s.is(0, "package", "import"), len(s) == 1 && strings.HasPrefix(s.at(0), "//") && !strings.HasPrefix(s.at(0), "//go:embed"):
		if s.is(1, "(") {
			return declaration{kind: aGroup, name: -1, body: 1}
		}
		return declaration{kind: anImport}
	case len(s) <= 2 && s[len(s)-1].isString():
		return goImport(s)
	case s.is(0, "var", "const", "type") && s.is(1, "("):
		return declaration{kind: aGroup, name: -1, body: 1}
	case !s.is(0, "func") || len(s) < 2:
		return unnamedHelper
	}
	name := 1
	if s.is(1, "(") {
		name = s.after(1)
	}
	d := function(name, goTestName.MatchString(s.at(name)) && !s.is(name, "TestMain"))
	hasOutput := slices.ContainsFunc(s, func(t token) bool { return exampleOutput.MatchString(t.text) })
	if strings.HasPrefix(s.at(name), "Example") && !hasOutput {
		d.skips++
	}
	return d
}

func goImport(spec run) declaration {
	module := strings.Trim(spec.at(len(spec)-1), `"`)
	if len(spec) > 1 {
		return declaration{kind: anImport} // Names such as _ repeat.
	}
	return declaration{kind: anImport, module: module, imported: []string{path.Base(module)}}
}

func declarePython(s run) declaration {
	start := s.afterAttributes(0)
	if s.is(start, "async") {
		start++
	}
	switch s.at(start) {
	case "import":
		return declaration{kind: anImport}
	case "from":
		names := s.find(start, "import")
		return importOf(s[:names].outline(), s[names:])
	case "def":
		return function(start+1, strings.HasPrefix(s.at(start+1), "test") && !strings.Contains(s[:start].outline(), "fixture"))
	case "class":
		d := group(s, start+1, s[:start])
		hasBases := s.is(start+2, "(") && !s.is(start+3, ")", "object")
		if !hasBases && !strings.HasPrefix(s.at(start+1), "Test") {
			d.skips++
		}
		return d
	case "if":
		if s.is(start+1, "__name__", "TYPE_CHECKING") {
			return declaration{kind: anImport}
		}
	}
	return unnamedHelper
}

var (
	scriptTest  = regexp.MustCompile(`^([xf]?(it|test|specify)|Deno\.test)(\.\w+)*$`)
	scriptGroup = regexp.MustCompile(`^([xf]?(describe|context|suite)|test\.describe)(\.\w+)*$`)
	scriptOther = regexp.MustCompile(`\.(before|after|use$|extend$|configure$|setTimeout$)`)
)

func declareScript(s run) declaration {
	required := s.find(0, "require")
	switch {
	case s.is(0, "import"):
		from := s.find(0, "from")
		return importOf(s.at(from+1), s[:from])
	case s.is(0, "const", "let", "var") && s.is(required-1, "="):
		return importOf(s.at(required+2), s[:required])
	case s.is(0, `"use strict"`):
		return declaration{kind: anImport}
	}
	start := 0
	if s.is(0, "await") {
		start++
	}
	end := start + 1
	for s.is(end, ".") {
		end += 2
	}
	call := s.find(end, "(")
	for call < len(s) && s.is(s.after(call), "(") { // The earlier calls take a table or a condition.
		call = s.after(call)
	}
	if call+1 >= len(s) {
		return unnamedHelper
	}
	switch callee := s[start:end].outline(); {
	case scriptOther.MatchString(callee):
	case scriptGroup.MatchString(callee):
		body := call + len(s.inside(call))
		for body > call && (!s.is(body, "{") || !s.is(s.after(body), ")", ",") || s.after(body) < s.after(call)-2) {
			body--
		}
		if body > call {
			return declaration{kind: aGroup, name: call + 1, body: body, shared: s[end:call]}
		}
	case scriptTest.MatchString(callee) && s[call+1].isString():
		return function(call+1, true)
	}
	return unnamedHelper
}

var rustTest = regexp.MustCompile(`#\[(\w+::)*(test|rstest|test_case|bench|wasm_bindgen_test)[\](]`)

func declareRust(s run) declaration {
	start := s.afterAttributes(0)
	keyword := s.find(start, "fn", "mod", "use", "=", "{")
	switch s.at(keyword) {
	case "use":
		return declaration{kind: anImport}
	case "mod":
		return group(s, keyword+1, nil)
	case "fn":
		return function(keyword+1, rustTest.MatchString(s[:start].outline()))
	}
	return unnamedHelper
}

var jvmTest = regexp.MustCompile(`@(\w+\.)*(\w*Test|TestFactory|TestTemplate)\b`)

func declareJVM(s run) declaration {
	if s.is(0, "package", "import") {
		return declaration{kind: anImport}
	}
	start := s.afterAttributes(0)
	mark := s.find(start, "class", "object", "(", "=", "{")
	switch s.at(mark) {
	case "class", "object":
		return group(s, mark+1, s[:start])
	case "(":
		isOldStyle := s.is(start, "public") && s.is(mark-2, "void") && strings.HasPrefix(s.at(mark-1), "test") && start == 0
		return function(mark-1, isOldStyle || jvmTest.MatchString(s[:start].outline()))
	}
	return unnamedHelper
}
