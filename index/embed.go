package index

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/agentls/agentls/index/internal/lang"
	"github.com/agentls/agentls/index/internal/rank"
	"github.com/agentls/agentls/index/internal/store"
)

const (
	embedBatch = 16
	// embedBytes keeps a text within the window of small embedding models.
	embedBytes = 1000
	// queryPatience is how long a search waits for its own vector before it goes on with words alone.
	queryPatience = 3 * time.Second
	embedRetry    = time.Minute
)

// An embedder gives the chunks of functions and types their vectors, in the background.
type embedder struct {
	x       *Index
	embed   func(ctx context.Context, texts []string) ([][]float32, error)
	vectors func() *store.Vectors
	offers  chan *snapshot
	turn    chan struct{} // held while embedding

	mu   sync.Mutex
	sums map[store.Key][]store.Sum // for each chunk of a content; zero for one that is not embedded
}

func newEmbedder(x *Index, options Options) *embedder {
	return &embedder{x: x, embed: options.Embed, offers: make(chan *snapshot, 1), turn: make(chan struct{}, 1),
		sums:    map[store.Key][]store.Sum{},
		vectors: sync.OnceValue(func() *store.Vectors { return store.OpenVectors(x.dir, options.EmbedModel) })}
}

// offer replaces the snapshot that is waiting to be embedded. One goroutine calls it.
func (e *embedder) offer(s *snapshot) {
	select {
	case <-e.offers:
	default:
	}
	e.offers <- s
}

func (e *embedder) run() {
	var done []store.File
	for {
		select {
		case <-e.x.alive.Done():
			return
		case s := <-e.offers:
			if slices.Equal(s.files, done) {
				continue
			}
			if e.embedAll(e.x.alive, s) == nil {
				done = s.files
				continue
			}
		}
		select {
		case <-e.x.alive.Done():
		case <-time.After(embedRetry):
		}
	}
}

func (e *embedder) embedAll(ctx context.Context, s *snapshot) error {
	select {
	case e.turn <- struct{}{}:
		defer func() { <-e.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	v, pending := e.x.newView(s, nil), map[store.Sum]string{}
	for file, name := range s.paths {
		sums := e.sumsOf(v, file)
		if !slices.ContainsFunc(sums, e.lacks) {
			continue
		}
		text := v.text(name)
		if keyOf(name, text) != s.store.Key(s.files[file].Doc) { // It has changed, and a later snapshot will have it.
			continue
		}
		lines := strings.SplitAfter(text, "\n")
		for i, chunk := range v.Facts(name).Chunks {
			if e.lacks(sums[i]) {
				text := strings.Join(strings.Fields(strings.Join(lines[chunk.First-1:chunk.Last], "")), " ")
				pending[sums[i]] = strings.ToValidUTF8(text[:min(len(text), embedBytes)], "")
			}
			if len(pending) == embedBatch {
				if err := e.flush(ctx, pending); err != nil {
					return err
				}
			}
		}
	}
	return e.flush(ctx, pending)
}

func (e *embedder) lacks(sum store.Sum) bool {
	return sum != store.Sum{} && e.vectors().Get(sum) == nil
}

func (e *embedder) flush(ctx context.Context, pending map[store.Sum]string) error {
	if len(pending) == 0 {
		return nil
	}
	var sums []store.Sum
	var texts []string
	for sum, text := range pending {
		sums, texts = append(sums, sum), append(texts, text)
	}
	clear(pending)
	vectors, err := e.embed(ctx, texts)
	if err != nil {
		return fmt.Errorf("cannot embed the project: %w", err)
	}
	if len(vectors) != len(texts) {
		return fmt.Errorf("cannot embed the project: the model gave %d vectors for %d texts", len(vectors), len(texts))
	}
	for i, vector := range vectors {
		e.vectors().Put(sums[i], rank.Quantize(vector))
	}
	return nil
}

func (e *embedder) sumsOf(v *view, file int) []store.Sum {
	if file >= len(v.files) {
		return embeddable(v.Facts(v.Path(file)))
	}
	if v.files[file].Skipped != "" {
		return nil
	}
	key := v.store.Key(v.files[file].Doc)
	e.mu.Lock()
	defer e.mu.Unlock()
	sums, known := e.sums[key]
	if !known {
		if sums = embeddable(v.store.Facts(v.files[file].Doc)); !v.store.Damaged() {
			e.sums[key] = sums
		}
	}
	return sums
}

func embeddable(f *lang.Facts) []store.Sum {
	sums := make([]store.Sum, len(f.Chunks))
	for i, chunk := range f.Chunks {
		if kind := f.Decls[chunk.Decl].Kind; kind.IsFunction() || kind.IsType() {
			sums[i] = chunk.Sum
		}
	}
	return sums
}

// similarity gives a rank.Request's Similar, or nil if the text cannot be embedded now.
func (e *embedder) similarity(ctx context.Context, v *view, text string) func(file int) []float32 {
	ctx, cancel := context.WithTimeout(ctx, queryPatience)
	defer cancel()
	vectors, err := e.embed(ctx, []string{strings.ToValidUTF8(text[:min(len(text), embedBytes)], "")})
	if err != nil || len(vectors) != 1 {
		return nil
	}
	wanted := rank.Quantize(vectors[0])
	return func(file int) (cosines []float32) {
		for _, sum := range e.sumsOf(v, file) {
			cosines = append(cosines, rank.Cosine(wanted, e.vectors().Get(sum)))
		}
		return cosines
	}
}
