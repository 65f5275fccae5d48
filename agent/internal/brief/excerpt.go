package brief

import (
	"regexp"
	"slices"

	"github.com/agentls/agentls/index"
	"github.com/agentls/agentls/internal/diff"
)

const maxImportLines = 40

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
