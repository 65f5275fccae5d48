package codeblock

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/agentls/agentls/internal/diff"
)

var (
	importLine = regexp.MustCompile(`^(import [^({]*|import \{.*\}.*|from \S+ import [^(]*|use [^{]*|#include.*|using .*;)\s*$`)
	goImport   = regexp.MustCompile(`^(?:import |\s+)"([\w./-]+)"\s*$`)
	lastWord   = regexp.MustCompile(`^import "?(?:[\w.-]+/)*(\w+)"?\s*$`)
)

// standard has the modules that a model uses without importing them, when it is asked for one function.
var standard = map[string]string{
	".go": `"bufio" "bytes" "cmp" "context" "encoding/json" "errors" "fmt" "io" "maps" "math" "os" "path/filepath" "regexp"
		"slices" "sort" "strconv" "strings" "sync" "time" "unicode" "unicode/utf8"`,
	".py": `collections datetime functools itertools json math os re sys time`,
}

// FixImports gives a changed text the imports that its new code needs, from those in code or the standard ones.
// In Go, where an unused import is an error, it also drops those that the change has left unused.
func FixImports(name, before, after, code string) string {
	kind := strings.ToLower(path.Ext(name))
	var offered []string
	for line := range strings.Lines(code) {
		if line = goImport.ReplaceAllString(line, "import \"$1\"\n"); importLine.MatchString(line) {
			offered = append(offered, line)
		}
	}
	for _, module := range strings.Fields(standard[kind]) {
		if !hasWord(after, moduleOf("import "+module), `($|[^.\w"])`) { // Otherwise it may be a variable.
			offered = append(offered, "import "+module+"\n")
		}
	}
	lines := diff.Lines(after)
	for _, line := range offered {
		module := moduleOf(line)
		needed := module == "" || hasWord(after, module, `\.\w`) && !slices.ContainsFunc(lines, func(old string) bool { return moduleOf(old) == module })
		if needed && (module == "" || !hasWord(before, module, `\.\w`)) && !slices.Contains(lines, line) {
			lines = addImport(lines, line)
		}
	}
	return strings.Join(slices.DeleteFunc(lines, func(line string) bool {
		return kind == ".go" && goImport.MatchString(line) && hasWord(before, moduleOf(line), `\.\w`) && !hasWord(after, moduleOf(line), `\.\w`)
	}), "")
}

// moduleOf gives the name that a plain import of Go or Python brings in, or "".
func moduleOf(line string) string {
	if parts := lastWord.FindStringSubmatch(goImport.ReplaceAllString(line, `import "$1"`)); parts != nil {
		return parts[1]
	}
	return ""
}

var comment = regexp.MustCompile(`(?m)(//|#).*$|(?s:""".*?""")`)

// hasWord reports whether code has a word that is no member, with a match of next after it.
func hasWord(code, word, next string) bool {
	return word != "" && regexp.MustCompile(`(?m)(^|[^.\w"/])`+word+next).MatchString(comment.ReplaceAllString(code, ""))
}

// addImport puts a line into Go's first group in order, or before the first import, or after the package clause.
func addImport(lines []string, line string) []string {
	if group := slices.Index(lines, "import (\n"); group >= 0 {
		line = "\t" + strings.TrimPrefix(line, "import ")
		for group++; group < len(lines) && strings.HasPrefix(lines[group], "\t") && lines[group] < line; {
			group++
		}
		return slices.Insert(lines, group, line)
	}
	if at := slices.IndexFunc(lines, func(old string) bool { return importLine.MatchString(old) && !strings.Contains(old, "__future__") }); at >= 0 {
		return slices.Insert(lines, at, line)
	}
	opening := slices.IndexFunc(lines, func(old string) bool {
		return strings.HasPrefix(old, "package ") || strings.HasPrefix(old, "#!") || strings.HasPrefix(old, "from __future__")
	})
	if opening >= 0 {
		return slices.Insert(lines, opening+1, "\n", line)
	}
	return slices.Insert(lines, 0, line, "\n")
}
