package rank

import (
	"crypto/sha256"
	"encoding/binary"
	"slices"
	"strings"
	"sync"

	"github.com/agentls/agentls/index/internal/lang"
	"github.com/agentls/agentls/index/internal/store"
)

const (
	maxChunkLines = 60
	// BM25's constants. Chunks are weighed against a fixed length, so that a posting never depends on other files.
	k1, b        = 1.2, 0.75
	typicalWords = 120
	nameWeight   = 3 // what a word of a symbol's name adds to its count
)

// Describe cuts a text into chunks, and adds the terms and sizes by which Search finds them.
func Describe(text string, c *store.Content) {
	starts := make([]int, 1, strings.Count(text, "\n")+2)
	for line := range strings.Lines(text) {
		starts = append(starts, starts[len(starts)-1]+len(line))
	}
	lines := func(first, last int32) string { return text[starts[first-1]:starts[last]] }
	f, counts := c.Facts, counters.Get().(*counter)
	defer counters.Put(counts)
	counts.reset()
	f.Chunks = chunks(f, int32(len(starts)-1), lines)
	for i := range f.Chunks {
		chunk := &f.Chunks[i]
		sum := sha256.Sum256([]byte(lines(chunk.First, chunk.Last)))
		chunk.Sum = store.Sum(sum[:])
		counts.count(lines(chunk.First, chunk.Last), 1)
		if d := &f.Decls[chunk.Decl]; chunk.First <= d.Line {
			counts.count(f.Text(d.Name), nameWeight)
		}
		c.Words += counts.endChunk(int32(i))
	}
	c.Chunks = int32(len(f.Chunks))
	counts.addTerms(&c.Terms)
}

// chunks gives every line to the innermost symbol of any size around it, with the comment above that symbol.
func chunks(f *lang.Facts, count int32, lines func(first, last int32) string) (chunks []lang.Chunk) {
	owners := make([]int32, count+2)
	for i := range f.Decls {
		d := &f.Decls[i]
		slight := !d.Kind.IsFunction() && !d.Kind.IsType() && (d.Last-d.First < 2 || d.Is(lang.IsMember)) || d.First == d.Last && d.Is(lang.IsNested)
		if !d.Listed() || slight || d.Last > count || f.Decls[owners[d.First]].First == d.First {
			continue
		}
		first := d.First
		for first > 1 && owners[first-1] == owners[d.First] && isPreamble(lines(first-1, first-1)) {
			first--
		}
		for line := first; line <= d.Last; line++ {
			owners[line] = int32(i)
		}
	}
	for line := int32(1); line <= count; line++ {
		n := len(chunks) - 1
		switch {
		case n >= 0 && chunks[n].Decl == owners[line] && chunks[n].Last == line-1 && line-chunks[n].First < maxChunkLines:
			chunks[n].Last = line
		case strings.Trim(lines(line, line), " \t\r\n})];") != "":
			chunks = append(chunks, lang.Chunk{First: line, Last: line, Decl: owners[line]})
		}
	}
	return chunks
}

// isPreamble reports whether a line is a comment, attribute or decorator.
func isPreamble(line string) bool {
	line = strings.TrimLeft(line, " \t")
	return slices.ContainsFunc([]string{"//", "/*", "*", "#", "@", "--", "["}, func(mark string) bool { return strings.HasPrefix(line, mark) })
}

// A counter gathers a file's postings. A term's payload is its count in the file, and then for each of its chunks
// the distance from the last and a byte that is BM25's factor for the term's frequency.
type counter struct {
	splitter
	slots    map[store.Term]int32
	tallies  []tally
	postings []posting
	touched  []int32 // tallies that the current chunk has
	length   int32   // of the current chunk
}

type tally struct {
	term            store.Term
	inFile, inChunk int32
	first, last     int32 // postings
}

type posting struct {
	chunk, next int32
	weight      byte
}

var counters = sync.Pool{New: func() any { return &counter{} }}

func (c *counter) reset() {
	c.slots, c.tallies, c.postings = make(map[store.Term]int32, 256), c.tallies[:0], append(c.postings[:0], posting{})
}

func (c *counter) count(text string, weight int32) {
	c.split(text, func(word []byte, _ bool) {
		t := term(word)
		slot, known := c.slots[t]
		if !known {
			slot = int32(len(c.tallies))
			c.slots[t], c.tallies = slot, append(c.tallies, tally{term: t})
		}
		if c.tallies[slot].inChunk == 0 {
			c.touched = append(c.touched, slot)
		}
		c.tallies[slot].inChunk += weight
		c.length++
	})
}

func (c *counter) endChunk(chunk int32) (length int32) {
	for _, slot := range c.touched {
		t, at := &c.tallies[slot], int32(len(c.postings))
		c.postings = append(c.postings, posting{chunk: chunk, weight: byte(255 * saturate(float32(t.inChunk), float32(c.length)/typicalWords))})
		if t.first == 0 {
			t.first = at
		} else {
			c.postings[t.last].next = at
		}
		t.last, t.inFile, t.inChunk = at, t.inFile+t.inChunk, 0
	}
	length, c.touched, c.length = c.length, c.touched[:0], 0
	return length
}

// saturate is BM25's factor, from 0 to 1, for a count in a text of some length relative to the usual.
func saturate(count, length float32) float32 { return count / (count + k1*(1-b+b*length)) }

func (c *counter) addTerms(terms *store.Terms) {
	*terms = slices.Grow(*terms, 7*len(c.tallies)+2*len(c.postings))
	var payload []byte
	for _, t := range c.tallies {
		payload = binary.AppendUvarint(payload[:0], uint64(t.inFile))
		for at, previous := t.first, int32(0); at != 0; at = c.postings[at].next {
			payload = append(binary.AppendUvarint(payload, uint64(c.postings[at].chunk-previous)), c.postings[at].weight)
			previous = c.postings[at].chunk
		}
		terms.Add(t.term, payload)
	}
}
