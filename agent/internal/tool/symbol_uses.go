package tool

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/agentls/agentls/index"
)

// A place is a line of a file.
type place struct {
	path string
	line int
}

func placeOf(hit index.Hit) place { return place{hit.Path, hit.Line} }

func placesOf(hits []index.Hit) map[place]bool {
	places := map[place]bool{}
	for _, hit := range hits {
		places[placeOf(hit)] = true
	}
	return places
}

func byPlace(a, b index.Hit) int { return cmp.Or(cmp.Compare(a.Path, b.Path), a.Line-b.Line) }

// describeUses gives the references or the callers that the graph knows, and then the lines that it may have missed.
func (l lookup) describeUses(ctx context.Context, hits []index.Hit) string {
	uses := slices.Clone(hits)
	if l.query.Kind == "callers" {
		uses = callsBy(hits, l.ask(ctx, "references", l.query.Target))
	}
	plain := l.describePlain(l.plainMatches(ctx, uses), "")
	if !l.Budget.Roomy() && l.margin == 0 || len(uses) == 0 {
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

var (
	byPosition  = regexp.MustCompile(`:\d+$`)
	commentLine = regexp.MustCompile(`^(?://|/\*|\* |# |-- )`)
	proseFile   = regexp.MustCompile(`(?i)\.(?:md|rst)$`)
)

// plainMatches gives the lines that have the symbol's name, but for its declarations and the lines of the known hits.
// Comments and prose count only if no hit is known. The likeliest uses come first. A query about a file has none.
func (l lookup) plainMatches(ctx context.Context, known []index.Hit) []index.Hit {
	if !slices.Contains([]string{"definition", "references", "callers", "implementations", "impact"}, l.query.Kind) {
		return nil
	}
	_, name := splitSymbol(l.query.Target)
	anywhere := lookup{Files: l.Files}
	switch declarations := anywhere.ask(ctx, "definition", l.query.Target); {
	case len(declarations) > 0:
		name = declarations[0].Name
	case name == "" || byPosition.MatchString(l.query.Target) || l.query.Kind == "impact" && l.has(l.query.Target):
		return nil
	}
	if l.query.Kind == "impact" && len(known) > 0 { // It lists the symbols around the uses.
		known = l.ask(ctx, "references", l.query.Target)
	}
	listed, declares := placesOf(known), placesOf(l.ask(ctx, "definition", name))
	isProse := func(h index.Hit) bool { return commentLine.MatchString(h.Text) || proseFile.MatchString(h.Path) }
	matches := slices.DeleteFunc(l.ask(ctx, "grep", wholeWord(name)), func(h index.Hit) bool {
		return listed[placeOf(h)] || declares[placeOf(h)] && strings.Count(h.Text, name) == 1 || len(known) > 0 && isProse(h)
	})
	rank := func(h index.Hit) int {
		switch {
		case isProse(h):
			return 2
		case strings.Contains(h.Text, name+"("):
			return 0
		}
		return 1
	}
	slices.SortStableFunc(matches, func(a, b index.Hit) int { return rank(a) - rank(b) })
	return matches
}

// describePlain warns, after lead, that the graph may have missed some of the matches, and shows the first. With none it gives "".
func (l lookup) describePlain(matches []index.Hit, lead string) string {
	if len(matches) == 0 {
		return ""
	}
	first := slices.SortedFunc(slices.Values(matches[:min(len(matches), l.Budget.scale(8))]), byPlace)
	text, shown := l.formatLines(first, margin{}, l.Budget.Limit()/4)
	return fmt.Sprintf("%s[This may be incomplete: the index misses names that are in strings, dynamic or reached through an interface. "+
		"Other lines with the name, which may mean something else:]\n%s%s", lead, text, countRest(len(matches)-shown))
}
