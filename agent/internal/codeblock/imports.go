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
	groupEntry = regexp.MustCompile(`^\s+"[\w./-]+"\s*$`) // in Go's import ( ... )
	lastWord   = regexp.MustCompile(`^import "?(?:[\w.-]+/)*(\w+)"?$`)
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
	offered := slices.DeleteFunc(imports(kind, code), func(statement string) bool { return statement == "" })
	old, now := bare(kind, before), bare(kind, after)
	for _, module := range strings.Fields(standard[kind]) {
		if !hasWord(now, moduleOf("import "+module), `($|[^.\w])`) { // Otherwise it may be a variable.
			offered = append(offered, "import "+module)
		}
	}
	present := imports(kind, after)
	for _, statement := range offered {
		module := moduleOf(statement)
		wanted := module == "" || uses(now, module) && !uses(old, module)
		if wanted && !slices.ContainsFunc(present, func(s string) bool { return s == statement || module != "" && moduleOf(s) == module }) {
			after = addImport(kind, after, statement)
			present = imports(kind, after)
		}
	}
	var kept strings.Builder
	for i, line := range diff.Lines(after) {
		if module := moduleOf(present[i]); kind != ".go" || !uses(old, module) || uses(now, module) {
			kept.WriteString(line)
		}
	}
	return kept.String()
}

// imports gives, for each line of a text, the import statement that it amounts to, or "".
func imports(kind, text string) []string {
	lines, grouped := diff.Lines(text), false
	statements := make([]string, len(lines))
	for i, code := range diff.Lines(bare(kind, text)) {
		switch {
		case code == "import (\n" || strings.HasPrefix(code, ")"):
			grouped = code == "import (\n"
		case grouped && groupEntry.MatchString(lines[i]):
			statements[i] = "import " + strings.TrimSpace(lines[i])
		case importLine.MatchString(code):
			statements[i] = strings.TrimSpace(lines[i])
		}
	}
	return statements
}

// moduleOf gives the name that a plain import of Go or Python brings in, or "".
func moduleOf(statement string) string {
	if parts := lastWord.FindStringSubmatch(statement); parts != nil {
		return parts[1]
	}
	return ""
}

const (
	longString = `(?s:""".*?"""|'{3}.*?'{3})`
	anyString  = longString + `|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'`
)

var (
	pythonText = regexp.MustCompile(`#.*|(?:\b(?:f|rf|fr))?(?:` + anyString + `)`)
	otherText  = regexp.MustCompile(`//.*|(?s:/\*.*?\*/)|` + anyString + "|`[^`]*`")
	field      = regexp.MustCompile(`\{[^{}\n]*\}|\n`)
)

// bare empties the comments and strings of a text, but for their line ends and the fields of Python's f-strings.
func bare(kind, text string) string {
	pattern := otherText
	if kind == ".py" {
		pattern = pythonText
	}
	return pattern.ReplaceAllStringFunc(text, func(match string) string {
		if match[0] == 'f' || match[0] == 'r' {
			return strings.Join(field.FindAllString(match, -1), "")
		}
		return strings.Repeat("\n", strings.Count(match, "\n"))
	})
}

func uses(code, module string) bool { return hasWord(code, module, `\.\w`) }

// hasWord reports whether code has a word that is no member, with a match of next after it.
func hasWord(code, word, next string) bool {
	return word != "" && strings.Contains(code, word) && regexp.MustCompile(`(?m)(^|[^.\w]|\.\.\.)`+word+next).MatchString(code)
}

var (
	opening   = regexp.MustCompile(`(?m)^(package |#!|from __future__|<\?php).*(\s+from __future__.*)*`)
	docstring = regexp.MustCompile(`^(\s*#.*\n)*\s*r?` + longString)
)

// addImport puts a statement into Go's first group in order, or before the first import, or after what must open a file.
func addImport(kind, text, statement string) string {
	lines, line := diff.Lines(text), statement+"\n"
	insert := func(at int, added ...string) string { return strings.Join(slices.Insert(lines, at, added...), "") }
	if at := slices.Index(diff.Lines(bare(kind, text)), "import (\n"); at >= 0 {
		line = "\t" + strings.TrimPrefix(line, "import ")
		for at++; at < len(lines) && strings.HasPrefix(lines[at], "\t") && lines[at] < line; {
			at++
		}
		return insert(at, line)
	}
	movable := func(old string) bool { return old != "" && old != `import "C"` && !strings.Contains(old, "__future__") }
	if at := slices.IndexFunc(imports(kind, text), movable); at >= 0 {
		return insert(at, line)
	}
	end := len(docstring.FindString(text))
	if at := opening.FindStringIndex(text[end:]); at != nil {
		end += at[1]
	}
	if end == 0 {
		return insert(0, line, "\n")
	}
	return insert(diff.LineCount(text[:end]), "\n", line)
}
