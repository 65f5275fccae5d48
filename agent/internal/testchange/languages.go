package testchange

import (
	"path"
	"regexp"
	"strings"
)

// A language is one whose tests are known by name. Its patterns are for outlines, and may be nil.
type language struct {
	lineComment  string
	tripleQuotes bool
	separator    string // between a group's name and a test's
	declare      func(statement run) declaration
	collected    func(path string) bool // whether a runner looks in a file; nil if in all

	skip    *regexp.Regexp // keeps the test or group that has it from running or failing
	skipAll *regexp.Regexp // a statement that does so for its whole scope
	filter  *regexp.Regexp // keeps other tests from running
	hook    *regexp.Regexp // a statement that acts on the tests around it
}

func (l *language) isComment(text string) bool {
	return strings.HasPrefix(text, l.lineComment) || l != python && strings.HasPrefix(text, "/*")
}

var golang = &language{
	lineComment: "//", separator: ".", declare: declareGo,
	collected: func(name string) bool { return strings.HasSuffix(name, "_test.go") && !goIgnored.MatchString(name) },
	skip:      regexp.MustCompile(`\.Skip(f|Now)?\(`),
	filter:    regexp.MustCompile(`func TestMain\(\w*\*testing\.M\)\{(os\.Exit\(0\)|return)?\}`),
	hook:      regexp.MustCompile(`^func (TestMain|init)\(|^func\([^()]*\)(Setup|TearDown)(Test|Suite)\(`),
}

var python = &language{
	lineComment: "#", tripleQuotes: true, separator: ".", declare: declarePython,
	collected: regexp.MustCompile(`(^|/)(test[^/]*|[^/]*_test)\.py$`).MatchString,
	skip: regexp.MustCompile(`(@|\b(mark|pytest|unittest)\.)(skip\w*|xfail|importorskip|expectedFailure)\b|` +
		`\.skipTest\(|\bSkipTest\b`),
	skipAll: regexp.MustCompile(`^(pytestmark\b.*\b(skip|skipif|xfail)\b|pytest\.(skip|xfail|importorskip)\(|` +
		`raise (unittest\.)?SkipTest|__test__=False|if.*allow_module_level)`),
	filter: regexp.MustCompile(`\b(collect_ignore(_glob)?|pytest_ignore_collect|pytest_collection_modifyitems)\b`),
	hook: regexp.MustCompile(`\bautouse=True|^(@[^{]*)?\bdef (pytest_\w+|(async)?([sS]et[uU]p|[tT]ear[dD]own)(Class|Module|_(class|module|method|function))?)\(|` +
		`^pytestmark\b|^del test`),
}

var script = &language{
	lineComment: "//", separator: " > ", declare: declareScript,
	collected: regexp.MustCompile(`(^|/)(test|__tests__)/|(^|[/._-])(test|spec|cy)\.\w+$|(^|/)test-[^/]*$`).MatchString,
	skip: regexp.MustCompile(`^x(it|test|describe|context|specify)\b|` +
		`\b(it|test|describe|context|suite|specify|this|t|ctx)(\.\w+)?\.(skip|skipIf|runIf|todo|fixme|failing|fails|fail)[(."]|` +
		`"",\{(\w+:\w+,)*(skip|todo):(true|"")`),
	skipAll: regexp.MustCompile(`^(return;?$|(test|this)\.(skip|fixme)\((true\b|\)))`),
	filter:  regexp.MustCompile(`\b(it|test|describe|context|suite|specify)(\.\w+)?\.only\b|(^|[^.\w])f(it|describe)\("",|"",\{only:true`),
	hook:    regexp.MustCompile(`^(test\.)?((before|after)(Each|All)?|(jest|vi)\.(mock|doMock|spyOn|stubGlobal))\(`),
}

var rust = &language{
	lineComment: "//", separator: "::", declare: declareRust,
	skip:    regexp.MustCompile(`#\[(ignore\b|cfg_attr\([^\]]*\bignore\b|cfg\((\)|[^t]|t[^e]))`),
	skipAll: regexp.MustCompile(`^#!\[cfg\((\)|[^t]|t[^e])`),
}

var jvm = &language{
	lineComment: "//", tripleQuotes: true, separator: ".", declare: declareJVM,
	collected: regexp.MustCompile(`(^|/)(Test[^/]*|[^/]*(Tests?|TestCase|IT|Spec))\.\w+$`).MatchString,
	skip:      regexp.MustCompile(`@[\w.]*\b(Disabled|Enabled|Ignore)|\bassume(True|False|That)\(|\bAssumptions\.abort\(|@Test\(enabled=false`),
	hook:      regexp.MustCompile(`^@(Before|After)`),
}

var (
	goIgnored     = regexp.MustCompile(`(^|/)[_.]`)
	rustTestsOnly = regexp.MustCompile(`^(#\[[^\]]*\])*#\[cfg\((all\()?test\b`)
)

// languageOf gives nil for a file of another language, and for one that tests only read.
func languageOf(name string) *language {
	if strings.Contains(name, "__snapshots__/") && path.Ext(name) == ".snap" {
		return script // Jest's have a statement for each snapshot.
	}
	if dataPath.MatchString(name) {
		return nil
	}
	switch strings.ToLower(path.Ext(name)) {
	case ".go":
		return golang
	case ".py":
		return python
	case ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts":
		return script
	case ".rs":
		return rust
	case ".java", ".kt":
		return jvm
	}
	return nil
}

var goPlatform = regexp.MustCompile(`(_(aix|android|darwin|dragonfly|freebsd|illumos|ios|js|linux|netbsd|openbsd|plan9|solaris|wasip1|windows|` +
	`386|amd64|arm|arm64|loong64|mips\w*|ppc64\w*|riscv64|s390x|wasm))+_test\.go$`)

// goConstraint gives the build constraints in a file's name and before its package clause.
func goConstraint(name string, tokens run) string {
	header := tokens[:tokens.find(0, "package")]
	if strings.HasPrefix(header.at(0), "//go:build") {
		header = header[:1] // The older form after it says the same.
	}
	return goPlatform.FindString(name) + header.outline()
}
