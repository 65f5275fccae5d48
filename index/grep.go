package index

import (
	"slices"
	"strings"
	"sync"

	"github.com/agentls/agentls/index/internal/graph"
	"github.com/agentls/agentls/index/internal/lang"
)

// grepBatch is the number of files read between looks at the limit.
const grepBatch = 64

// readingLarge lets only one oversized file be in memory.
var readingLarge sync.Mutex

func (a *answerer) grep() (hits []Hit, _ error) {
	m, err := newMatcher(a.Target)
	if err != nil {
		return nil, err
	}
	for batch := range slices.Chunk(a.pathsWithin(), grepBatch) {
		found := make([][]Hit, len(batch))
		inParallel(len(batch), func(i int) { found[i] = a.grepFile(batch[i], m) })
		if hits = append(hits, slices.Concat(found...)...); a.full(len(hits)) {
			break
		}
	}
	return hits, nil
}

// pathsWithin gives the files that the query covers, with those that are skipped.
func (a *answerer) pathsWithin() []string {
	return slices.DeleteFunc(a.withDrafts(a.paths, func(draft) bool { return true }), func(name string) bool { return !a.within(name) })
}

func (a *answerer) grepFile(name string, m *matcher) (hits []Hit) {
	if a.skipped(name) == oversized {
		readingLarge.Lock()
		defer readingLarge.Unlock()
	}
	text := a.text(name)
	if !m.mayMatch(text) {
		return nil
	}
	f, number := &graph.File{Path: name}, 0
	for line := range strings.Lines(text) {
		if number++; a.full(len(hits)) {
			break
		}
		line = strings.TrimRight(line, "\r\n")
		at := m.find(line)
		if at < 0 {
			continue
		}
		if f.Facts == nil {
			if f.Facts = a.Facts(name); f.Facts == nil {
				f.Facts = lang.Empty()
			}
		}
		hit := lineHit(f, number, at+1)
		if lead := at - 60; lead > 100 { // The match must show, however long the line.
			line = "…" + strings.ToValidUTF8(line[lead:min(len(line), lead+400)], "")
		}
		hit.Text = strings.Clone(lang.Clip(line))
		hits = append(hits, hit)
	}
	return hits
}
