package index

import (
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"

	"github.com/agentls/agentls/index/internal/graph"
	"github.com/agentls/agentls/index/internal/lang"
)

// grepBatch is the number of files read between looks at the limit.
const grepBatch = 64

func (a *answerer) grep() (hits []Hit, _ error) {
	pattern, err := regexp.Compile(a.Target)
	if err != nil {
		return nil, fmt.Errorf(`%w; use RE2 syntax, which has no lookaround or backreferences, and a \ before a literal ( [ * + or ?`, err)
	}
	literal, fold := requiredText(a.Target)
	paths := slices.DeleteFunc(a.withDrafts(a.paths, func(draft) bool { return true }), func(name string) bool { return !a.within(name) })
	for batch := range slices.Chunk(paths, grepBatch) {
		found := make([][]Hit, len(batch))
		inParallel(len(batch), func(i int) {
			text := a.text(batch[i])
			if !fold && strings.Contains(text, literal) || fold && strings.Contains(strings.ToLower(text), literal) {
				found[i] = a.grepFile(batch[i], text, func(line string) []int {
					if !fold && !strings.Contains(line, literal) {
						return nil
					}
					return pattern.FindStringIndex(line)
				})
			}
		})
		if hits = append(hits, slices.Concat(found...)...); a.full(len(hits)) {
			break
		}
	}
	return hits, nil
}

func (a *answerer) grepFile(name, text string, find func(line string) []int) (hits []Hit) {
	f, number := &graph.File{Path: name}, 0
	for line := range strings.Lines(text) {
		number++
		line = strings.TrimRight(line, "\r\n")
		at := find(line)
		if at == nil {
			continue
		}
		if f.Facts == nil {
			if f.Facts = a.Facts(name); f.Facts == nil {
				f.Facts = lang.Empty()
			}
		}
		hit := lineHit(f, number, at[0]+1)
		if lead := at[0] - 60; lead > 100 { // The match must show, however long the line.
			line = "…" + strings.ToValidUTF8(line[lead:min(len(line), lead+400)], "")
		}
		hit.Text = strings.Clone(lang.Clip(line))
		if hits = append(hits, hit); a.full(len(hits)) {
			break
		}
	}
	return hits
}

// requiredText gives text that every match of a valid pattern holds; in lower case if fold is set.
// Go's regexp searches fast only for a literal at the very start.
func requiredText(pattern string) (literal string, fold bool) {
	tree, _ := syntax.Parse(pattern, syntax.Perl)
	var visit func(*syntax.Regexp)
	visit = func(r *syntax.Regexp) {
		switch r.Op {
		case syntax.OpLiteral:
			if text := string(r.Rune); len(text) > len(literal) && len(text) == len(r.Rune) {
				literal, fold = text, r.Flags&syntax.FoldCase != 0
			}
		case syntax.OpConcat, syntax.OpCapture, syntax.OpPlus:
			for _, sub := range r.Sub {
				visit(sub)
			}
		}
	}
	if visit(tree); fold {
		literal = strings.ToLower(literal)
	}
	return literal, fold
}
