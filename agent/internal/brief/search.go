package brief

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/agentls/agentls/index"
)

// search lists the best hits. With nothing else to go on, the best lead is shown too.
// A model with no tools cannot follow a listing, so it gets a second lead instead.
func (g *gatherer) search(withCode bool) {
	prompt := fmt.Sprintf("%.500s", g.Prompt)
	hits, wanted := g.query("search", prompt, 20), 1
	var leads []index.Hit
	if withCode {
		leads = g.leads(prompt, hits)
	}
	if g.Plain && len(leads) > 0 {
		g.showPlainly(prompt, leads)
		return
	}
	if g.NoTools {
		wanted = 2
	}
	for _, lead := range leads[:min(wanted, len(leads))] {
		if !g.showIfSmall(lead.Path) && g.left > 0 {
			_ = g.show(lead.Path, lead.Line, lead.EndLine, smallFile)
			g.listed = append(g.listed, lead)
		}
	}
	if !g.NoTools {
		g.list("Possibly related:", hits, 5)
	}
}

func names(prompt string, h index.Hit) bool {
	return slices.Contains(word.FindAllString(prompt, -1), h.Name)
}

var (
	word = regexp.MustCompile(`\w+`)
	// subject matches the name in "Parse drops…", which search takes for the capital of a sentence.
	subject = regexp.MustCompile(`^(?:[Ff]ix )?(\w+(?:\.\w+)?)(?::| (?:should|must|can|doesn't|\w+s)\b)`)
	quoted  = regexp.MustCompile(`["“]([^"“”\n]{4,80})["”]`)
)

// leads gives the code that a prompt is most likely about, best first: its subject, then the holders of
// text that it quotes, then the hits. Tests are left out, and prose comes last.
func (g *gatherer) leads(prompt string, hits []index.Hit) (leads []index.Hit) {
	const rare = 3 // more matches than this tell nothing
	var found, prose []index.Hit
	if parts := subject.FindStringSubmatch(prompt); parts != nil {
		found = slices.DeleteFunc(g.query("definition", parts[1], rare+1), func(h index.Hit) bool { return h.Line == h.EndLine })
	}
	if len(found) != 1 {
		found = nil
	}
	var indirect []index.Hit
	for _, parts := range quoted.FindAllStringSubmatch(prompt, 4) {
		if holders := g.query("grep", regexp.QuoteMeta(parts[1]), rare+1); len(holders) <= rare {
			indirect = append(indirect, g.tested(holders)...)
		}
	}
	g.traced = len(indirect) > 0
	if len(hits) > 0 && names(prompt, hits[0]) {
		found = append(found, hits[0])
	}
	for _, hit := range slices.Concat(found, indirect, hits) {
		lead, isCode := g.widen(hit)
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

// tested replaces each hit in a test by the last function that the test calls, which is as a rule the one under test.
func (g *gatherer) tested(hits []index.Hit) (code []index.Hit) {
	for _, hit := range hits {
		test, isCode := g.widen(hit)
		if !hit.Test && isCode {
			code = append(code, hit)
		} else if isCode {
			called := g.query("callees", fmt.Sprintf("%s:%d:%d", hit.Path, test.Line, test.Column), 0)
			called = slices.DeleteFunc(called, func(h index.Hit) bool { return h.Test || !h.Certain })
			code = append(code, called[max(0, len(called)-1):]...)
		}
	}
	return code
}

// widen gives the whole function around a hit, if there is one, and reports whether the hit is in a declaration at all.
func (g *gatherer) widen(hit index.Hit) (index.Hit, bool) {
	_, text, _ := g.Text(hit.Path)
	symbol, found := enclosing(index.Parse(hit.Path, []byte(text)).Symbols, hit.Line, hit.Line)
	if found && (length(symbol) <= longSymbol || g.Plain) {
		return symbol, true
	}
	return hit, found
}
