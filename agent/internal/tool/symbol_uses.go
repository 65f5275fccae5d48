package tool

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/agentls/agentls/index"
	"github.com/agentls/agentls/internal/diff"
)

// A place is a line of a file.
type place struct {
	path string
	line int
}

func placeOf(hit index.Hit) place { return place{hit.Path, hit.Line} }

func byPlace(a, b index.Hit) int { return cmp.Or(cmp.Compare(a.Path, b.Path), a.Line-b.Line) }

// describeUses gives the references or the callers that the graph knows, and then the lines that it may have missed.
func (l lookup) describeUses(ctx context.Context, hits []index.Hit) string {
	uses := slices.Clone(hits)
	if l.query.Kind == "callers" {
		uses = callsBy(hits, l.ask(ctx, "references", l.query.Target))
	}
	plain := l.describePlain(l.plainMatches(ctx, uses), "")
	if !l.Budget.roomy() && l.margin == 0 || len(uses) == 0 {
		return l.describeAll(hits) + plain
	}
	if l.query.Kind == "references" {
		for i := range uses {
			uses[i].Name = "" // It is the name that was asked for.
		}
	}
	text, shown := l.formatLines(uses, margin{l.margin, l.margin}, l.Budget.unasked())
	return text + countRest(len(uses)-shown) + plain
}

// callsBy keeps the references that lie in the callers, and names each by the innermost of those.
func callsBy(callers, references []index.Hit) (calls []index.Hit) {
	byPath := map[string][]index.Hit{}
	for _, caller := range callers {
		byPath[caller.Path] = append(byPath[caller.Path], caller)
	}
	for _, use := range references {
		var around index.Hit
		for _, caller := range byPath[use.Path] {
			if caller.Line <= use.Line && use.Line <= caller.EndLine && caller.Line > around.Line {
				around = caller
			}
		}
		if around.Line > 0 {
			use.Name, use.Kind = around.Name, around.Kind
			calls = append(calls, use)
		}
	}
	return calls
}

var byPosition = regexp.MustCompile(`:\d+$`)

// plainMatches gives the lines that have the symbol's name, but for its declarations and the lines of the known hits.
// The likeliest uses come first. A query about a file has none.
func (l lookup) plainMatches(ctx context.Context, known []index.Hit) []index.Hit {
	if !slices.Contains([]string{"definition", "references", "callers", "implementations", "impact"}, l.query.Kind) {
		return nil
	}
	anywhere := l
	anywhere.query = index.Query{}
	declarations := anywhere.ask(ctx, "definition", l.query.Target)
	_, name := splitSymbol(l.query.Target)
	switch {
	case len(declarations) > 0:
		name = declarations[0].Name
	case name == "" || byPosition.MatchString(l.query.Target) || l.query.Kind == "impact" && l.has(l.query.Target):
		return nil
	}
	if l.query.Kind == "impact" && len(known) > 0 { // It lists the symbols around the uses.
		known = l.ask(ctx, "references", l.query.Target)
	}
	listed := map[place]bool{}
	for _, hit := range slices.Concat(known, declarations) {
		listed[placeOf(hit)] = true
	}
	matches := slices.DeleteFunc(l.ask(ctx, "grep", wholeWord(name)), func(h index.Hit) bool { return listed[placeOf(h)] })
	matches = l.withoutDocs(matches, declarations)
	rank := func(h index.Hit) int {
		switch {
		case commentText.MatchString(h.Text) || prose.MatchString(h.Path):
			return 2
		case strings.Contains(h.Text, name+"("):
			return 0
		}
		return 1
	}
	slices.SortStableFunc(matches, func(a, b index.Hit) int { return rank(a) - rank(b) })
	return matches
}

// withoutDocs drops the matches that are in the comment above a declaration.
func (f *Files) withoutDocs(matches, declarations []index.Hit) []index.Hit {
	matched := map[string]bool{}
	for _, match := range matches {
		matched[match.Path] = true
	}
	docs := map[place]bool{}
	for _, declaration := range declarations[:min(len(declarations), maxHits)] {
		if !matched[declaration.Path] {
			continue
		}
		_, text, _ := f.Text(declaration.Path)
		lines := diff.Lines(text)
		for line := min(declaration.Line-1, len(lines)); line >= 1 && commentText.MatchString(lines[line-1]); line-- {
			docs[place{declaration.Path, line}] = true
		}
	}
	return slices.DeleteFunc(matches, func(h index.Hit) bool { return docs[placeOf(h)] })
}

var prose = regexp.MustCompile(`(?i)\.(md|rst|txt)$`)

// describePlain warns, after lead, that the graph may have missed some of the matches, and shows the first. With none it gives "".
func (l lookup) describePlain(matches []index.Hit, lead string) string {
	if len(matches) == 0 {
		return ""
	}
	first := slices.SortedFunc(slices.Values(matches[:min(len(matches), l.Budget.scale(10))]), byPlace)
	text, shown := l.formatLines(first, margin{}, l.Budget.Limit()/4)
	return fmt.Sprintf("%s[This may be incomplete: the index misses names that are in strings, dynamic or reached through an interface. "+
		"Other lines with the name, which may mean something else:]\n%s%s", lead, text, countRest(len(matches)-shown))
}
