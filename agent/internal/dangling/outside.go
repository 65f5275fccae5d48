package dangling

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/agentls/agentls/index"
)

// These are the names that projects declare until their language has them, or that every object has.
var (
	goBuiltins     = strings.Fields("any min max clear comparable new len cap copy delete print println close error")
	pythonBuiltins = strings.Fields(`abs all any anext aiter ascii bin bool breakpoint bytes callable chr dict dir enumerate filter format
		hash id input int isinstance iter len list map max min next open pow print range repr reversed round set sorted str sum type zip`)
	scriptGlobals = strings.Fields(`fetch structuredClone queueMicrotask setImmediate atob btoa crypto performance process require globalThis
		isNaN isFinite parseInt parseFloat name event describe it test expect AbortController AggregateError Awaited Blob Buffer Disposable
		Event EventTarget Exclude File FormData Headers Map NoInfer NonNullable Omit Partial Pick Promise Record Request Response Set Symbol
		TextDecoder TextEncoder URL URLSearchParams WeakMap WeakRef WebSocket`)
	objectMembers = strings.Fields(`toString valueOf toLocaleString hasOwnProperty equals hashCode clone copy name values ordinal
		ToString Equals GetHashCode to_string fmt eq cmp partial_cmp hash default from into`)
)

// mayComeFromOutside reports whether the uses of a lost declaration may now mean something that the index
// does not hold: a built-in name, a library's, or a member that is inherited or made at run time.
func (f *finder) mayComeFromOutside(lost index.Hit) bool {
	if lost.Container != "" {
		isUniversal := !isGo(lost.Path) && !isPython(lost.Path) && slices.Contains(objectMembers, lost.Name) || strings.HasPrefix(lost.Name, "__")
		return isUniversal || !f.knowsAllMembers(lost.Container, 0)
	}
	switch text := string(f.after[lost.Path]); {
	case isGo(lost.Path):
		return slices.Contains(goBuiltins, lost.Name)
	case isPython(lost.Path):
		return slices.Contains(pythonBuiltins, lost.Name) || strings.HasSuffix(lost.Name, "Error") && builtinError.MatchString(lost.Name) ||
			openModule.MatchString(text)
	case isScript(lost.Path):
		return slices.Contains(scriptGlobals, lost.Name) || openModule.MatchString(text)
	}
	return !slices.Contains([]string{".rs", ".java", ".kt", ".cs"}, path.Ext(lost.Path)) // The others have global names.
}

var (
	builtinError = regexp.MustCompile(`^(Connection\w*|FileExists|FileNotFound|ModuleNotFound|Permission|Recursion|Timeout)Error$`)
	openModule   = regexp.MustCompile(`\bimport \*\s*($|[\r\n#])|(^|\n)def __getattr__|\bglobals\(\)|\bexport \* from ['"][^.]|\.\.\.require\(`)
	// openType matches the signs of members that no declaration shows.
	openType = regexp.MustCompile(`__getattr|\bsetattr\(|__dict__|\bObject\.(assign|defineP)|\bnew Proxy\b|\blombok\b|\bDeref\b|__(call|get)\b|` +
		`\brecord \w+\(|\bpartial (class|struct)|\[\w+: string\]`)
	typeArguments = regexp.MustCompile(`<[^<>]*>|\[[^\[\]]*\]`)
	parameters    = regexp.MustCompile(`\([^()]*\)`)
	embedded      = regexp.MustCompile("(?:^|[{;])\\s*\\*?([\\w.]+)(?:\\[.*\\])?\\s*(?:$|[;}`]|//)")
	baseName      = regexp.MustCompile(`[\pL\pN_$.]+`)
	notABase      = strings.Fields("extends implements public protected private virtual final object ABC abc.ABC Generic Protocol")
	typeKinds     = strings.Fields("class struct interface enum type")
)

const maxAncestry = 6

// knowsAllMembers reports whether each type of a name, and all that it inherits from, is declared in the project.
func (f *finder) knowsAllMembers(name string, depth int) bool {
	types, _ := f.ask(f.after, "definition", name)
	types = slices.DeleteFunc(types, func(t index.Hit) bool { return !slices.Contains(typeKinds, t.Kind) })
	for _, t := range types {
		bases, listed := f.basesOf(t)
		signs, answered := f.grep(t.Path, openType)
		if depth == maxAncestry || !listed || !answered || len(signs) > 0 {
			return false
		}
		for _, base := range bases {
			known := f.knowsAllMembers(base, depth+1)
			if !known {
				return false
			}
		}
	}
	return len(types) > 0
}

// basesOf names what a type extends or embeds. In doubt it names too much.
func (f *finder) basesOf(t index.Hit) (bases []string, listed bool) {
	if isGo(t.Path) {
		lines, answered := f.grep(t.Path, embedded)
		for _, line := range lines {
			if match := embedded.FindStringSubmatch(line.Text); match != nil && t.Line <= line.Line && line.Line <= t.EndLine {
				bases = append(bases, match[1])
			}
		}
		return bases, answered
	}
	_, heritage, _ := strings.Cut(t.Text, t.Name)
	for typeArguments.MatchString(heritage) {
		heritage = typeArguments.ReplaceAllString(heritage, "")
	}
	if path.Ext(t.Path) == ".kt" || path.Ext(t.Path) == ".rs" {
		heritage = parameters.ReplaceAllString(heritage, "")
	}
	bases = slices.DeleteFunc(baseName.FindAllString(heritage, -1), func(name string) bool { return slices.Contains(notABase, name) })
	return bases, path.Ext(t.Path) != ".rb" // Ruby mixes modules in anywhere.
}

// grep gives the lines of a proposed file that match.
func (f *finder) grep(name string, pattern *regexp.Regexp) (hits []index.Hit, answered bool) {
	return f.query(index.Query{Kind: "grep", Target: pattern.String(), Under: name, Overlay: f.after})
}
