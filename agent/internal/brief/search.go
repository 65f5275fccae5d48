package brief

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/agentls/agentls/index"
)

const (
	maxQueryLength = 500 // characters of the prompt that are searched for
	maxSearchHits  = 20
	maxRelated     = 5
	maxQuotes      = 4
	maxMatches     = 3 // A name or a quote with more matches tells nothing.
)

// addSearchResults searches for the prompt and lists the best hits. With needsCode it first shows the best lead.
// A model with no tools cannot follow a listing, so it gets a second lead instead.
func (g *gatherer) addSearchResults(needsCode bool) {
	prompt := fmt.Sprintf("%.*s", maxQueryLength, g.request.Prompt)
	hits := g.query("search", prompt, maxSearchHits)
	var leads []index.Hit
	if needsCode {
		leads = g.findLeads(prompt, hits)
	}
	switch {
	case g.request.Plain && len(leads) > 0:
		g.showPlainLeads(prompt, leads)
	case g.request.NoTools:
		g.showLeads(leads, 2)
	case needsCode && g.files.Budget.Roomy():
		g.showEnoughToEdit(slices.Concat(g.findNamed(), g.findSpelledOut(), leads), hits)
		g.listSignatures("Possibly related:", hits, maxRelated)
	default:
		g.showLeads(leads, 1)
		g.listSignatures("Possibly related:", hits, maxRelated)
	}
}

// showLeads adds the first count leads: for each, its file if that is small, or else its own lines.
func (g *gatherer) showLeads(leads []index.Hit, count int) {
	for _, lead := range leads[:min(count, len(leads))] {
		shown := g.showIfSmall(lead.Path)
		if !shown && g.room > 0 {
			_ = g.showLines(lead.Path, lead.Line, lead.EndLine, smallFileBytes)
			g.shownHits = append(g.shownHits, lead)
		}
	}
}

var (
	wordPattern = regexp.MustCompile(`\w+`)
	// subjectPattern matches the name in "Parse drops…", which search takes for the capital of a sentence.
	subjectPattern = regexp.MustCompile(`^(?:[Ff]ix )?(\w+(?:\.\w+)?)(?::| (?:should|must|can|doesn't|\w+s)\b)`)
	quotePattern   = regexp.MustCompile(`["“]([^"“”\n]{4,80})["”]`)
)

// isNamedIn reports whether a hit's name is a word of the prompt.
func isNamedIn(prompt string, h index.Hit) bool {
	return slices.Contains(wordPattern.FindAllString(prompt, -1), h.Name)
}

// findLeads gives the leads: the code that a prompt is most likely about, best first. What the prompt names comes
// first, then what has text that it quotes, then the hits of its search. Tests are left out, and prose comes last.
func (g *gatherer) findLeads(prompt string, hits []index.Hit) (leads []index.Hit) {
	named := g.findSubject(prompt)
	if len(hits) > 0 && isNamedIn(prompt, hits[0]) {
		named = append(named, hits[0])
	}
	quoted := g.findQuotes(prompt)
	g.foundQuote = len(quoted) > 0

	var prose []index.Hit
	for _, hit := range slices.Concat(named, quoted, hits) {
		lead, isCode := g.widenToSymbol(hit)
		switch {
		case hit.Test || slices.Contains(leads, lead):
		case isCode:
			leads = append(leads, lead)
		default:
			prose = append(prose, hit)
		}
	}
	return append(leads, prose...)
}

// findSubject gives the definition of the name that opens a prompt, if exactly one has several lines.
func (g *gatherer) findSubject(prompt string) []index.Hit {
	groups := subjectPattern.FindStringSubmatch(prompt)
	if groups == nil {
		return nil
	}
	definitions := g.query("definition", groups[1], maxMatches+1)
	definitions = slices.DeleteFunc(definitions, func(h index.Hit) bool { return lineCount(h) == 1 })
	if len(definitions) != 1 {
		return nil
	}
	return definitions
}

// findQuotes gives the code that has text which the prompt quotes, such as an error message.
func (g *gatherer) findQuotes(prompt string) (code []index.Hit) {
	for _, groups := range quotePattern.FindAllStringSubmatch(prompt, maxQuotes) {
		matches := g.query("grep", regexp.QuoteMeta(groups[1]), maxMatches+1)
		if len(matches) <= maxMatches {
			code = append(code, g.codeUnderTest(matches)...)
		}
	}
	return code
}

// codeUnderTest replaces each hit in a test by the last function that the test calls, which is as a rule
// the one under test. It keeps the other hits in code, and drops those in prose.
func (g *gatherer) codeUnderTest(hits []index.Hit) (code []index.Hit) {
	for _, hit := range hits {
		symbol, isCode := g.widenToSymbol(hit)
		if !isCode {
			continue
		}
		if !hit.Test {
			code = append(code, hit)
			continue
		}
		called := g.query("callees", queryTarget(symbol), 0)
		called = slices.DeleteFunc(called, func(h index.Hit) bool { return h.Test || !h.Certain })
		if len(called) > 0 {
			code = append(code, called[len(called)-1])
		}
	}
	return code
}

// widenToSymbol gives the symbol around a hit, or the hit itself if that symbol is too long to show.
// isCode reports whether the hit is in a symbol at all.
func (g *gatherer) widenToSymbol(hit index.Hit) (widened index.Hit, isCode bool) {
	_, text, _ := g.files.Text(hit.Path)
	symbol, found := enclosingSymbol(index.Parse(hit.Path, []byte(text)).Symbols, hit.Line, hit.Line)
	if found && (lineCount(symbol) <= longSymbolLines || g.request.Plain) {
		return symbol, true
	}
	return hit, found
}
