package brief

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/agentls/agentls/index"
	"github.com/agentls/agentls/internal/diff"
)

// In a large window a step costs more than some kilobytes do. So the first message has what a model would read before
// its first edit: the likely code with its imports, and a test beside which to add one.

const (
	maxNames       = 12
	maxLeadFiles   = 3
	maxLeads       = 8
	wholeFileBytes = 7000 // The likeliest file is shown whole up to this size.
	maxLeadLines   = 150  // The likeliest lead may have twice as many.
	maxImportLines = 40
	maxTestLines   = 40
	maxGap         = 8 // Lines between two parts of a file are shown, if they are no more.
)

// codeName matches a name in backticks, a call, or a word with an underscore or an inner capital.
var codeName = regexp.MustCompile("`+([\\w.]+)(?:\\(\\))?`|([\\w.]+)\\(|\\b([\\w.]*(?:\\w_\\w|[a-z][A-Z])\\w*)")

// findNamed gives the declarations, outside tests, of the names in the prompt that look like code.
func (g *gatherer) findNamed() (named []index.Hit) {
	var names []string
	for _, groups := range codeName.FindAllStringSubmatch(fmt.Sprintf("%.4000s", g.request.Prompt), -1) {
		name := strings.Trim(groups[1]+groups[2]+groups[3], ".")
		if name == "" || slices.Contains(names, name) || len(names) == maxNames {
			continue
		}
		names = append(names, name)
		definitions := g.query("definition", name, maxSearchHits)
		if len(definitions) == 0 && strings.Contains(name, ".") { // What comes before the dot may be a variable.
			definitions = g.query("definition", path.Ext(name)[1:], maxSearchHits)
		}
		definitions = slices.DeleteFunc(definitions, func(h index.Hit) bool { return h.Test || lineCount(h) == 1 })
		if len(definitions) <= maxMatches {
			named = append(named, definitions...)
		}
	}
	return named
}

// An excerpt is some lines of one file.
type excerpt struct {
	path    string
	lines   []string
	symbols []index.Hit
	chosen  []bool // by line
}

func (g *gatherer) newExcerpt(name string) *excerpt {
	_, text, _ := g.files.Text(name)
	lines := diff.Lines(text)
	return &excerpt{name, lines, index.Parse(name, []byte(text)).Symbols, make([]bool, len(lines))}
}

// choose adds the lines from first to last if those that are new fit in room, which it lessens. It reports whether they do.
func (e *excerpt) choose(first, last int, room *int) bool {
	first, last = max(first, 1), min(last, len(e.lines))
	size := 0
	for i := first - 1; i < last; i++ {
		if !e.chosen[i] {
			size += len(e.lines[i])
		}
	}
	if size > *room {
		return false
	}
	for i := first - 1; i < last; i++ {
		e.chosen[i] = true
	}
	*room -= size
	return true
}

// chooseImports adds the lines before the first declaration, but for a licence or another comment at the top.
func (e *excerpt) chooseImports(room *int) {
	end := len(e.lines)
	for _, symbol := range e.symbols {
		end = min(end, e.withComment(symbol.Line)-1)
	}
	start := slices.IndexFunc(e.lines, func(line string) bool { return !topComment.MatchString(line) }) + 1
	e.choose(max(start, end-maxImportLines+1), end, room)
}

var (
	commentOrDecorator = regexp.MustCompile(`^\s*(//|/?\*|#|@)`)
	topComment         = regexp.MustCompile(`^\s*(//|/?\*|#\s|$)`)
)

// withComment gives the first line of the comment and the decorators above a line.
func (e *excerpt) withComment(line int) int {
	for line > 1 && line <= len(e.lines) && commentOrDecorator.MatchString(e.lines[line-2]) {
		line--
	}
	return line
}

// chooseAround adds the declaration around a hit if it has at most limit lines, or else the start of the hit.
func (e *excerpt) chooseAround(hit index.Hit, limit int, room *int) bool {
	symbol, found := enclosingSymbol(e.symbols, hit.Line, hit.Line)
	if found && lineCount(symbol) <= limit {
		return e.choose(e.withComment(symbol.Line), symbol.EndLine, room)
	}
	return e.choose(e.withComment(hit.Line), min(hit.EndLine, hit.Line+limit/2), room)
}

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

// showTest adds the test that best matches the prompt among those of a lead's file, or else one that uses the lead.
func (g *gatherer) showTest(lead index.Hit, hits []index.Hit) {
	tests := slices.DeleteFunc(slices.Concat(hits, g.query("references", queryTarget(lead), 0)), func(h index.Hit) bool { return !h.Test })
	if len(tests) == 0 {
		return
	}
	stem := strings.Trim(strings.TrimSuffix(path.Base(lead.Path), path.Ext(lead.Path)), "_")
	own := slices.IndexFunc(tests, func(h index.Hit) bool { return strings.Contains(path.Base(h.Path), stem) })
	test := tests[max(own, 0)]
	e, room := g.newExcerpt(test.Path), g.budget/12
	if !e.chooseAround(test, maxTestLines, &room) {
		return
	}
	e.chooseImports(&room)
	g.show(e)
}
