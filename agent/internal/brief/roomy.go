package brief

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/agentls/agentls/index"
)

// In a large window a step costs more than some kilobytes do. So the first message has what a model would read before
// its first edit: the likely code with its imports, and a test beside which to add one.

const (
	maxLeadFiles   = 3
	maxLeads       = 8
	wholeFileBytes = 7000 // The likeliest file is shown whole up to this size.
	maxLeadLines   = 150  // The likeliest lead may have twice as many.
	maxHelperLines = 60
	maxTestLines   = 40
	maxGap         = 8 // Lines between two parts of a file are shown, if they are no more.
)

// show adds the chosen lines to the message.
func (g *gatherer) show(e *excerpt) {
	for first := slices.Index(e.chosen, true); first >= 0 && first < len(e.chosen); first++ {
		if !e.chosen[first] {
			continue
		}
		last := first
		for next := first; next < len(e.chosen) && next-last <= maxGap; next++ {
			if e.chosen[next] {
				last = next
			}
		}
		_ = g.showLines(e.path, first+1, last+1, g.budget)
		for _, symbol := range e.symbols {
			if first < symbol.Line && symbol.Line <= last+1 {
				g.shownHits = append(g.shownHits, index.Hit{Path: e.path, Line: symbol.Line})
			}
		}
		if first == 0 && last == len(e.lines)-1 {
			g.shownFiles = append(g.shownFiles, e.path)
		}
		first = last
	}
}

// showEnoughToEdit adds the best leads by file, and then a test of the first. hits are those of the prompt's search.
func (g *gatherer) showEnoughToEdit(leads, hits []index.Hit) {
	var files []*excerpt
	room := g.budget / 3
	for _, lead := range leads[:min(len(leads), maxLeads)] {
		at := slices.IndexFunc(files, func(e *excerpt) bool { return e.path == lead.Path })
		if at < 0 && len(files) == maxLeadFiles {
			continue
		}
		if at < 0 {
			at, files = len(files), append(files, g.newExcerpt(lead.Path))
		}
		e := files[at]
		isFirst := at == 0 && !slices.Contains(e.chosen, true)
		if size := len(strings.Join(e.lines, "")); size <= smallFileBytes || isFirst && size <= wholeFileBytes {
			e.choose(1, len(e.lines), &room)
		}
		fits := isFirst && e.chooseAround(lead, 2*maxLeadLines, &room) || e.chooseAround(lead, maxLeadLines, &room)
		if fits && isFirst {
			e.chooseImports(&room)
			g.chooseHelpers(e, lead, &room)
		}
	}
	for _, e := range files {
		g.show(e)
	}
	if len(leads) > 0 {
		g.showTest(leads[0], hits)
	}
	g.room = smallFileBytes
}

// chooseHelpers adds the short functions of the same file that a lead calls, in a third of the room.
func (g *gatherer) chooseHelpers(e *excerpt, lead index.Hit, room *int) {
	share := *room / 3
	*room -= share
	for _, called := range g.query("callees", queryTarget(lead), 0) {
		if called.Path == e.path && isFunction(called) && lineCount(called) <= maxHelperLines {
			e.chooseAround(called, maxHelperLines, &share)
		}
	}
	*room += share
}

var testAffix = regexp.MustCompile(`^test_|^_+|[._](test|spec)$`)

// stem gives a file's name without its folder, its extension and what marks it as a test.
func stem(name string) string {
	return testAffix.ReplaceAllString(strings.TrimSuffix(path.Base(name), path.Ext(name)), "")
}

// showTest adds one test: the best match for the prompt among those named after a lead's file, or else one that uses the lead,
// or else the best among hits.
func (g *gatherer) showTest(lead index.Hit, hits []index.Hit) {
	own, _ := g.files.Query(g.ctx, index.Query{
		Kind: "search", Target: fmt.Sprintf("%.*s test", maxQueryLength, g.request.Prompt),
		Keep: func(name string) bool { return name != lead.Path && stem(name) == stem(lead.Path) },
	})
	beside := slices.DeleteFunc(slices.Clone(own), func(h index.Hit) bool { return path.Dir(h.Path) != path.Dir(lead.Path) })
	candidates := slices.Concat(beside, own, g.query("references", queryTarget(lead), 0), hits)
	at := slices.IndexFunc(candidates, func(h index.Hit) bool { return h.Test })
	if at < 0 {
		return
	}
	e, room := g.newExcerpt(candidates[at].Path), g.budget/12
	fits := e.chooseAround(candidates[at], maxTestLines, &room)
	if fits {
		e.chooseImports(&room)
		g.show(e)
	}
}
