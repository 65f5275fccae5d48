package testchange

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/agentls/agentls/agent/internal/evidence"
	"github.com/agentls/agentls/internal/workspace"
)

var (
	testFolder = regexp.MustCompile(`(^|/)([tT]ests?|__tests__|__mocks__|e2e|src/\w+Test|\w+\.?Tests)/`)
	testName   = regexp.MustCompile(`(^|/)(tests?|conftest|test[_-][^/]*|setupTests|(jest|vitest)\.setup|[^/]*([._-](tests?|spec|cy)|[a-z0-9]Tests?))\.\w+$|(^|/)spec/`)
	dataPath   = regexp.MustCompile(`(^|/)(testdata|test[_-]data|__fixtures__|__snapshots__|goldens?|tests?/(.*/)?(fixtures?|snapshots))/|\.(golden|snap|ambr)$`)
	otherCode  = regexp.MustCompile(`\.(c|cc|cpp|cxx|h|hpp|cs|rb|php|swift|lua|sh|bats|scala|groovy|dart|exs?|zig)$`)
	notes      = regexp.MustCompile(`(?i)(^|/)(readme[^/]*|\.gitignore|\.gitkeep|requirements[^/]*\.txt)$`)
)

// isTestPath reports whether a file is one of tests, or is there for them.
func isTestPath(name string) bool {
	isCode := languageOf(name) != nil || otherCode.MatchString(name)
	isNamedSo := isCode && testName.MatchString(name) && !strings.Contains(name, "src/main/")
	if path.Ext(name) == ".go" {
		isNamedSo = strings.HasSuffix(name, "_test.go")
	}
	return dataPath.MatchString(name) || (isNamedSo || testFolder.MatchString(name)) && !notes.MatchString(name)
}

var (
	commentLine = regexp.MustCompile(`^(//|/\*|\*( |/|$)|#( |$)|--( |$))`)
	skipLine    = regexp.MustCompile(`^(skip|pending|xit|xdescribe|xcontext)\b|GTEST_SKIP|DISABLED_|markTestSkipped|XCTSkip|\[Ignore|\bSkip ?=`)
)

// dataChanges covers the files whose tests are not known by name. Code in them may grow, and data may not change at all.
func (f file) dataChanges() []evidence.TestChange {
	switch {
	case f.Kind == workspace.Create || languageOf(f.Path) != nil || !isTestPath(f.Path):
		return nil
	case f.Kind == workspace.Delete:
		return f.change(evidence.Deletes, "")
	case !isTestPath(f.To) || path.Ext(f.To) != path.Ext(f.Path):
		return f.change(evidence.Skips, "")
	case f.Before == f.After:
		return nil
	case dataPath.MatchString(f.Path) || !otherCode.MatchString(f.Path):
		return f.change(evidence.Changes, "")
	}
	before, after := codeLines(f.Before), codeLines(f.After)
	line := func(text string) string { return text }
	switch {
	case slices.ContainsFunc(without(after, before, line), skipLine.MatchString):
		return f.change(evidence.Skips, "")
	case len(without(before, after, line)) > 0:
		return f.change(evidence.Changes, "")
	}
	return nil
}

// codeLines gives the lines that are neither blank nor a comment, with single spaces.
func codeLines(text string) (lines []string) {
	for line := range strings.Lines(text) {
		line = strings.Join(strings.Fields(line), " ")
		if line != "" && !commentLine.MatchString(line) {
			lines = append(lines, line)
		}
	}
	return lines
}
