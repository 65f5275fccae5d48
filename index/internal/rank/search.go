package rank

import (
	"cmp"
	"encoding/binary"
	"iter"
	"math"
	"slices"

	"github.com/agentls/agentls/index/internal/graph"
	"github.com/agentls/agentls/index/internal/store"
)

// A Corpus is a project's files, by number.
type Corpus interface {
	// Sizes has an entry for each number. That of no file is zero.
	Sizes() []store.Sizes
	Path(file int) string
	Postings(store.Term) iter.Seq2[int, []byte]
}

// A Request is one search.
type Request struct {
	Text   string
	Limit  int
	Within func(path string) bool
	// Similar, if set, gives for each chunk of a file the cosine of its vector and the text's, or 0.
	Similar func(file int) []float32
}

// A Result is a chunk or a symbol.
type Result struct {
	graph.Symbol       // with Index 0 for text outside any
	First, Last  int32 // lines
	score        float32
}

// A candidate is a file that matches. Its scores are relative to the best file's.
type candidate struct {
	path    string
	chunks  []float32
	similar []float32
	whole   float32 // BM25 of the whole file
	best    float32 // of its best chunk
	meaning float32 // of its most similar chunk
	named   float32 // how well its path matches
	prior   float32
	score   float32
}

type search struct {
	Request
	graph    *graph.Graph
	words    []word
	names    []string // identifiers in the text that may be symbols
	symbol   bool     // the text is only one name
	topChunk float32
}

// Search gives the best matches first. Each stage costs more for a file than the last, and sees fewer.
func Search(corpus Corpus, g *graph.Graph, request Request) []Result {
	s := &search{Request: request, graph: g}
	s.read()
	all := s.match(corpus)
	candidates := shortlist(slices.Clone(all), max(150, s.Limit), func(c *candidate) float32 { return c.whole + c.best + c.meaning })
	for _, c := range candidates {
		c.named, c.prior = s.pathMatch(c.path), s.prior(c.path)
	}
	candidates = shortlist(candidates, max(25, s.Limit), func(c *candidate) float32 { return c.prior * (c.fileScore() + c.best) })
	var results []Result
	for _, c := range s.withDeclarers(candidates, all) {
		results = append(results, s.results(c)...)
	}
	slices.SortStableFunc(results, func(a, b Result) int { return cmp.Compare(b.score, a.score) })
	return results[:min(len(results), s.Limit)]
}

func rarity(holders, all int) float32 {
	return float32(math.Log(1 + (float64(all-holders)+0.5)/(float64(holders)+0.5)))
}

// match scores every file and chunk that has one of the words.
func (s *search) match(corpus Corpus) (candidates []*candidate) {
	sizes := corpus.Sizes()
	files, chunks, length := 0, 0, 0
	for _, size := range sizes {
		files, chunks, length = files+min(1, int(size.Chunks)), chunks+int(size.Chunks), length+int(size.Words)
	}
	byFile := make([]*candidate, len(sizes))
	get := func(file int) *candidate {
		if byFile[file] == nil {
			byFile[file] = &candidate{path: corpus.Path(file), chunks: make([]float32, sizes[file].Chunks)}
		}
		return byFile[file]
	}
	score := func(stem string, weight float32) (amongFiles float32) {
		holders, inChunks := holdersOf(corpus, stem)
		amongFiles, amongChunks := rarity(len(holders), files), rarity(min(inChunks, chunks), chunks)
		for _, h := range holders {
			relative := float32(sizes[h.file].Words) * float32(files) / float32(length)
			get(h.file).add(h.payload, weight*amongFiles, weight*amongChunks, relative)
		}
		return amongFiles
	}
	for i, w := range s.words {
		s.words[i].rarity = score(w.stem, w.weight)
		if w.short != "" && !s.mentions(w.short) {
			score(w.short, shortWeight)
		}
	}
	for _, name := range s.names { // A name such as x or $ is no word.
		for file := range corpus.Postings(graph.DeclaredTerm(name)) {
			get(file)
		}
	}
	for file := range sizes {
		if s.Similar != nil && sizes[file].Chunks > 0 {
			get(file).similar = s.Similar(file)
		}
		if c := byFile[file]; c != nil && s.Within(c.path) {
			candidates = append(candidates, c)
		}
	}
	s.normalize(candidates)
	return candidates
}

type holder struct {
	file    int
	payload []byte
}

// holdersOf gives the files that have a word, and about how many chunks do.
func holdersOf(corpus Corpus, stem string) (holders []holder, chunks int) {
	for file, payload := range corpus.Postings(term([]byte(stem))) {
		if len(payload) > 0 { // Otherwise it is a term of the graph with the same hash.
			holders, chunks = append(holders, holder{file, payload}), chunks+len(payload)/2
		}
	}
	return holders, chunks
}

func (c *candidate) add(payload []byte, amongFiles, amongChunks, length float32) {
	count, n := binary.Uvarint(payload)
	c.whole += amongFiles * saturate(float32(count), length)
	for chunk := uint64(0); n < len(payload); n++ {
		step, size := binary.Uvarint(payload[n:])
		chunk, n = chunk+step, n+size
		c.chunks[chunk] += amongChunks * float32(payload[n])
		c.best = max(c.best, c.chunks[chunk])
	}
}

func (s *search) normalize(candidates []*candidate) {
	topWhole := float32(math.SmallestNonzeroFloat32)
	s.topChunk = topWhole
	for _, c := range candidates {
		topWhole, s.topChunk = max(topWhole, c.whole), max(s.topChunk, c.best)
	}
	for _, c := range candidates {
		c.whole, c.best = c.whole/topWhole, c.best/s.topChunk
	}
	if s.Similar != nil {
		normalizeSimilar(candidates)
	}
}

// shortlist keeps the best candidates, in order.
func shortlist(candidates []*candidate, size int, score func(*candidate) float32) []*candidate {
	scores := make([]float32, len(candidates))
	for i, c := range candidates {
		c.score = score(c)
		scores[i] = c.score
	}
	floor := float32(0)
	if slices.Sort(scores); len(scores) > size {
		floor = scores[len(scores)-size]
	}
	candidates = slices.DeleteFunc(candidates, func(c *candidate) bool { return c.score < floor || c.score == 0 })
	slices.SortFunc(candidates, func(a, b *candidate) int { return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(a.path, b.path)) })
	return candidates[:min(len(candidates), size)]
}
