package tool

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/agentls/agentls/agent/internal/deps"
	"github.com/agentls/agentls/index"
	"github.com/agentls/agentls/internal/diff"
)

// Symbol gives the tool that looks up a declaration, or what is related to it.
func Symbol(f *Files) Tool {
	type arguments struct {
		scope
		Name, Show string
		Context    int
	}
	return New(Spec{
		Name: "symbol",
		Description: "Look up a function or type (Name or Type.Name). show: definition (default), references, callers, " +
			"callees, implementations, impact; for a file: outline, imports, importers, map.",
		Parameters: "name show? +path? +context?:integer -glob?", Example: `{"name": "Server.Start", "show": "callers"}`,
	}, func(ctx context.Context, a arguments) (string, error) {
		kind, target := strings.ToLower(cmp.Or(a.Show, "definition")), strings.TrimSuffix(a.Name, "()")
		files, chosen, err := f.choose(a.scope)
		if kind == "outline" && a.Path == "" && !f.has(target) {
			files, target, err = f.reach(target)
		}
		if err != nil {
			return "", err
		}
		lookup := lookup{files, index.Query{Kind: kind, Target: target, Under: chosen.under, Keep: chosen.keep}, max(a.Context, 0)}
		result, err := lookup.run(ctx)
		return files.origin() + result, err
	})
}

// A lookup is one call of the tool symbol.
type lookup struct {
	*Files
	query  index.Query
	margin int // lines around each use
}

func (l lookup) run(ctx context.Context) (string, error) {
	hits, err := l.Query(ctx, l.query)
	if err != nil {
		return "", err
	}
	kind := l.query.Kind
	if len(hits) == 0 {
		hits = l.unindexed(ctx)
	}
	switch {
	case len(hits) == 0:
		plain := l.plainMatches(ctx, nil)
		return fmt.Sprintf("The index has no %s for %s.", kind, l.query.Target) + cmp.Or(l.describePlain(plain, "\n"), " Try search or grep."), nil
	case kind == "definition" && l.Budget.Roomy():
		return l.describeDefinitions(hits), nil
	case kind == "definition" && len(hits) <= maxHits:
		return l.Describe(hits, 2, 60), nil
	case kind == "references" || kind == "callers":
		return l.describeUses(ctx, hits), nil
	case kind == "impact":
		return l.describeAll(hits) + l.describePlain(l.plainMatches(ctx, hits), ""), nil
	}
	return l.describeAll(hits), nil
}

// ask puts another question about the same files. A failure gives no hits, since these only add to the answer.
func (l lookup) ask(ctx context.Context, kind, target string) []index.Hit {
	q := l.query
	q.Kind, q.Target, q.Limit = kind, target, maxCountedHits
	hits, _ := l.Query(ctx, q)
	return hits
}

// describeAll lists hits by their signatures, as many as fit.
func (f *Files) describeAll(hits []index.Hit) string {
	shown, size := 0, 0
	for ; shown < len(hits) && (shown < 2*maxHits || f.Budget.Roomy()); shown++ {
		size += len(hits[shown].Path) + len(hits[shown].Text) + len(":1000 (test): \n")
		if f.Budget.Roomy() && size > f.Budget.unasked() {
			break
		}
	}
	return f.Describe(hits[:shown], 0, 0) + countRest(len(hits)-shown)
}

func countRest(count int) string {
	if count == 0 {
		return ""
	}
	return fmt.Sprintf("[%d more; grep can look in one folder]\n", count)
}

var aboveDeclaration = regexp.MustCompile(`^\s*(//|/?\*|#|@|--)`)

// describeDefinitions gives the first definitions whole, with their comments, and the others by their signatures.
func (f *Files) describeDefinitions(hits []index.Hit) string {
	const mostWithCode = 5
	var out strings.Builder
	for shown, hit := range hits {
		_, text, _ := f.Text(hit.Path)
		lines := diff.Lines(text)
		first, last := hit.Line, min(hit.EndLine, len(lines))
		if first < 1 || first > last {
			return out.String() + f.describeAll(hits[shown:])
		}
		for first > 1 && aboveDeclaration.MatchString(lines[first-2]) {
			first--
		}
		end, size := first-1, out.Len()
		for end < last && size+len(lines[end]) <= f.Budget.unasked() {
			size, end = size+len(lines[end]), end+1
		}
		if shown == mostWithCode || end < hit.Line || shown > 0 && end < last {
			return out.String() + f.describeAll(hits[shown:])
		}
		fmt.Fprintf(&out, "%s:%d-%d%s:\n%s\n", hit.Path, first, end, labels(hit), strings.TrimSuffix(strings.Join(lines[first-1:end], ""), "\n"))
		if end < last {
			fmt.Fprintf(&out, "[it goes on to line %d]\n", last)
		}
	}
	return out.String()
}

// unindexed finds a definition or an outline among installed dependencies, by parsing the files that may hold it.
func (l lookup) unindexed(ctx context.Context) (hits []index.Hit) {
	symbolsOf := func(name string) []index.Hit {
		_, text, _ := l.Text(name)
		return index.Parse(name, []byte(text)).Symbols
	}
	switch {
	case l.query.Kind == "outline" && (l.installed || deps.Installed(l.query.Target) != ""):
		return symbolsOf(l.query.Target)
	case l.query.Kind != "definition" || !l.installed && deps.Installed(l.query.Under+"/") == "":
		return nil
	}
	owner, name := splitSymbol(l.query.Target)
	for _, match := range slices.CompactFunc(l.ask(ctx, "grep", wholeWord(name)), func(a, b index.Hit) bool { return a.Path == b.Path }) {
		if ctx.Err() == nil {
			hits = append(hits, slices.DeleteFunc(symbolsOf(match.Path), func(h index.Hit) bool { return h.Name != name })...)
		}
	}
	if slices.ContainsFunc(hits, func(h index.Hit) bool { return h.Container == owner }) {
		hits = slices.DeleteFunc(hits, func(h index.Hit) bool { return h.Container != owner })
	} else if owner != "" { // The owner may be a package, or a type that inherits the name.
		for i := range hits {
			hits[i].Certain = hits[i].Container == ""
		}
	}
	return hits
}

var identifier = regexp.MustCompile(`[\pL\pN_$]+`)

// splitSymbol gives the last two names of one such as pkg.Type.Name.
func splitSymbol(target string) (owner, name string) {
	names := append([]string{"", ""}, identifier.FindAllString(target, -1)...)
	return names[len(names)-2], names[len(names)-1]
}

func wholeWord(name string) string {
	return `(?:^|[^\pL\pN_])` + regexp.QuoteMeta(name) + `(?:$|[^\pL\pN_])`
}
