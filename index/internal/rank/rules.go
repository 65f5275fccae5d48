package rank

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/agentls/agentls/index/internal/graph"
	"github.com/agentls/agentls/index/internal/lang"
)

// The weights of the evidence, beside 1 for a chunk's own BM25.
const (
	wholeWeight    = 1.0  // the file's BM25
	pathWeight     = 1.4  // its path has the words
	symbolWeight   = 0.5  // a symbol's name has them
	declaredWeight = 1.0  // the text names the symbol
	soughtWeight   = 3.0  // the text is the symbol's name
	usersWeight    = 0.1  // other files use the symbol
	meaningWeight  = 0.25 // the vectors are close
	othersWeight   = 0.5  // the next best chunks of its file match too
	decay          = 0.35 // for the second result from one file; later ones fall more slowly
)

func (c *candidate) fileScore() float32 {
	return wholeWeight*c.whole + pathWeight*c.named + meaningWeight*c.meaning
}

// withDeclarers adds the files that declare a name in the text, which the files that use it much can crowd out.
func (s *search) withDeclarers(candidates, all []*candidate) []*candidate {
	for _, name := range s.names {
		declarers := s.graph.Declarers(name)
		if len(declarers) > 20 && !s.symbol {
			continue
		}
		for _, c := range all {
			if _, declares := slices.BinarySearch(declarers, c.path); declares && !slices.Contains(candidates, c) {
				c.named, c.prior = s.pathMatch(c.path), s.prior(c.path)
				candidates = append(candidates, c)
			}
		}
	}
	return candidates
}

// overlap gives the share of the request's words that some parts of a name have, by rarity, and the share of
// those parts that are among the words. A prefix, such as auth for authorization, counts for less.
func (s *search) overlap(parts []string) (ofWords, ofParts float32) {
	var total float32
	matched := make([]float32, len(parts))
	for _, w := range s.words {
		var best float32
		for i, part := range parts {
			likeness := alike(w.stem, part)
			if part == w.short {
				likeness = 1
			}
			best, matched[i] = max(best, likeness), max(matched[i], likeness)
		}
		if !w.compound || best == 1 {
			total, ofWords = total+1+w.rarity, ofWords+best*(1+w.rarity)
		}
	}
	for _, likeness := range matched {
		ofParts += likeness / float32(len(parts))
	}
	return ofWords / max(total, 1), ofParts
}

func alike(a, b string) float32 {
	if len(a) > len(b) {
		a, b = b, a
	}
	switch {
	case a == b:
		return 1
	case len(a) >= 3 && strings.HasPrefix(b, a), len(a) >= 4 && strings.HasSuffix(b, a):
		return 0.6
	}
	return 0
}

func (s *search) mentions(stems ...string) bool {
	return slices.ContainsFunc(s.words, func(w word) bool { return slices.Contains(stems, w.stem) })
}

// results gives a file's best chunks and the symbols that the text names.
func (s *search) results(c *candidate) (results []Result) {
	f := s.graph.File(c.path)
	if len(f.Chunks) != len(c.chunks) { // The store is damaged, and the search will be run again.
		return nil
	}
	for i, chunk := range f.Chunks {
		score := c.chunks[i] / s.topChunk
		if c.similar != nil {
			score += meaningWeight * c.similar[i]
		}
		if score > 0 {
			results = append(results, Result{graph.Symbol{File: f, Index: chunk.Decl}, chunk.First, chunk.Last, score})
		}
	}
	results = best(results, max(10, s.Limit))
	var others float32
	for _, r := range results[min(1, len(results)):min(4, len(results))] {
		others += r.score / 3
	}
	for i := range results {
		r := &results[i]
		ofWords, ofParts := s.overlap(words(r.Name()))
		r.score += symbolWeight * ofWords * ofParts
	}
	results = s.addNamed(f, results)
	for i := range results {
		r := &results[i]
		if r.score = c.prior * (r.score + c.fileScore() + othersWeight*others); r.Decl().Is(lang.IsTest) && !s.mentions("test") {
			r.score *= asidePrior
		}
	}
	results = best(results, s.Limit)
	for i := range results {
		results[i].score *= float32(math.Pow(decay, math.Sqrt(float64(i))))
	}
	return results
}

// best keeps the best results, one for each symbol.
func best(results []Result, size int) (kept []Result) {
	slices.SortFunc(results, func(a, b Result) int { return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(a.First, b.First)) })
	for _, r := range results {
		if len(kept) < size && (r.Index == 0 || !slices.ContainsFunc(kept, func(k Result) bool { return k.Index == r.Index })) {
			kept = append(kept, r)
		}
	}
	return kept
}

// addNamed raises or adds the symbols that the text names.
func (s *search) addNamed(f *graph.File, results []Result) []Result {
	for _, name := range s.names {
		for _, symbol := range f.Declared(name) {
			d := symbol.Decl()
			boost := s.importance(symbol)
			if i := slices.IndexFunc(results, func(r Result) bool { return r.Symbol == symbol }); i >= 0 {
				results[i].First, results[i].Last, results[i].score = d.First, d.Last, results[i].score+boost
			} else {
				results = append(results, Result{symbol, d.First, d.Last, boost})
			}
		}
	}
	return results
}

// importance says how likely a symbol is to be what its name in the text means.
func (s *search) importance(symbol graph.Symbol) float32 {
	d, name := symbol.Decl(), symbol.Name()
	weight := declaredWeight / float32(math.Sqrt(float64(max(1, len(s.graph.Declarers(name))))))
	if s.symbol {
		weight = soughtWeight
	}
	switch {
	case slices.Contains(s.names, symbol.Container()):
		weight *= 1.5
	case d.Is(lang.IsPrototype | lang.IsNested), d.Kind == lang.Field, d.Kind == lang.Alias && d.Is(lang.IsMember):
		weight *= 0.4
	case d.Is(lang.IsMember), s.symbol && name != s.names[len(s.names)-1]:
		weight *= 0.7
	}
	return weight * (1 + usersWeight*float32(math.Log1p(float64(s.graph.Users(name)))))
}

// BestLine gives the first of a result's lines in its file's text that has the most of the sought words.
func BestLine(text string, r Result, sought string) (best int, line string) {
	s := &search{Request: Request{Text: sought}}
	s.read()
	best, most, number := int(r.First), -1, 0
	for each := range strings.Lines(text) {
		if number++; number > int(r.Last) {
			break
		} else if number < int(r.First) {
			continue
		}
		stems := words(each)
		slices.Sort(stems)
		if count := len(slices.DeleteFunc(slices.Compact(stems), func(stem string) bool { return !s.mentions(stem) })); count > most {
			best, line, most = number, each, count
		}
	}
	return best, strings.Clone(lang.Clip(line))
}
