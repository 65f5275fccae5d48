package index

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agentls/agentls/index/internal/graph"
	"github.com/agentls/agentls/index/internal/lang"
	"github.com/agentls/agentls/index/internal/rank"
	"github.com/agentls/agentls/internal/workspace"
)

const searchLimit = 20

// An answerer answers one query from one view.
type answerer struct {
	Query
	*view
	ctx      context.Context
	graph    *graph.Graph
	embedder *embedder
	excluded workspace.Exclusions
}

var kinds = map[string]func(*answerer) ([]Hit, error){
	"definition":      (*answerer).definition,
	"implementations": (*answerer).implementations,
	"references":      (*answerer).references,
	"callers":         (*answerer).callers,
	"callees":         (*answerer).callees,
	"uses":            (*answerer).uses,
	"impact":          (*answerer).impact,
	"outline":         (*answerer).outline,
	"imports":         (*answerer).imports,
	"importers":       (*answerer).importers,
	"search":          (*answerer).search,
	"grep":            (*answerer).grep,
	"map":             (*answerer).repoMap,
}

// Query answers from the project as it is now, and so waits for the first build. Certain hits come before the others.
// With no error the hits are never nil.
func (x *Index) Query(ctx context.Context, q Query) ([]Hit, error) {
	if kinds[q.Kind] == nil {
		return nil, fmt.Errorf("unknown query kind %q: use one of %s", q.Kind, strings.Join(slices.Sorted(maps.Keys(kinds)), ", "))
	}
	if q.Limit < 0 {
		return nil, fmt.Errorf("the limit is %d: use a positive number, or 0 for none", q.Limit)
	}
	for range 3 {
		s, err := x.current(ctx)
		if err != nil {
			return nil, err
		}
		if hits, err := x.answerAnySpelling(ctx, s, q); !s.store.Damaged() {
			return hits, err
		}
	}
	return nil, errors.New("the index could not be rebuilt: try again")
}

func (x *Index) newAnswerer(ctx context.Context, s *snapshot, q Query) *answerer {
	a := &answerer{Query: q, view: x.newView(s, q.Overlay), ctx: ctx, embedder: x.embedder, excluded: x.excluded}
	a.Under, a.graph = a.relative(q.Under), graph.New(a.view)
	return a
}

func (x *Index) answer(ctx context.Context, s *snapshot, q Query) (hits []Hit, err error) {
	defer func() { // One odd file must not end the server.
		if fault := recover(); fault != nil {
			hits, err = nil, fmt.Errorf("the index failed on %s %q: %v", q.Kind, q.Target, fault)
		}
	}()
	a := x.newAnswerer(ctx, s, q)
	if hits, err = kinds[q.Kind](a); err != nil || ctx.Err() != nil {
		return nil, cmp.Or(err, ctx.Err())
	}
	hits = slices.DeleteFunc(hits, func(h Hit) bool { return !a.within(h.Path) })
	slices.SortStableFunc(hits, func(a, b Hit) int { return compareBools(b.Certain, a.Certain) })
	if q.Limit > 0 {
		hits = hits[:min(len(hits), q.Limit)]
	}
	a.quote(hits)
	return append([]Hit{}, hits...), nil
}

func compareBools(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}

// relative gives a path as users write it in the form of the index.
func (a *answerer) relative(name string) string {
	if inside, err := filepath.Rel(a.root, name); err == nil && filepath.IsAbs(name) {
		name = inside
	}
	return path.Clean(filepath.ToSlash(name))
}

// within reports whether the query wants hits in a file.
func (a *answerer) within(name string) bool {
	return a.isUnder(name) && (a.Keep == nil || a.Keep(name))
}

func (a *answerer) isUnder(name string) bool {
	rest, found := strings.CutPrefix(name, a.Under)
	return a.Under == "." || found && (rest == "" || rest[0] == '/')
}

func (a *answerer) full(count int) bool { return a.Limit > 0 && count >= a.Limit || a.ctx.Err() != nil }

// quote gives its line to each hit that has no text, unless it is a whole file.
func (a *answerer) quote(hits []Hit) {
	byPath := map[string][]*Hit{}
	for i := range hits {
		if h := &hits[i]; h.Column == 0 {
			h.Column = 1
		} else if h.Text == "" {
			byPath[h.Path] = append(byPath[h.Path], h)
		}
	}
	paths := slices.Collect(maps.Keys(byPath))
	inParallel(len(paths), func(i int) {
		rest, line := a.text(paths[i]), 1
		for _, h := range slices.SortedFunc(slices.Values(byPath[paths[i]]), func(a, b *Hit) int { return a.Line - b.Line }) {
			for ; line < h.Line; line++ {
				_, rest, _ = strings.Cut(rest, "\n")
			}
			text, _, _ := strings.Cut(rest, "\n")
			h.Text = strings.Clone(lang.Clip(text))
		}
	})
}

func symbolHit(s graph.Symbol) Hit {
	d, name := s.Decl(), s.File.Path
	if s.Index == 0 {
		return Hit{Path: name, Line: 1, EndLine: 1, Name: path.Base(name), Kind: d.Kind.String(), Certain: true, Test: rank.IsTest(name)}
	}
	return Hit{Path: name, Line: int(d.Line), EndLine: int(max(d.Line, d.Last)), Column: int(d.Column), Name: strings.Clone(s.Name()),
		Kind: d.Kind.String(), Certain: true, Container: strings.Clone(s.Container()), Text: strings.Clone(s.File.Text(d.Signature)),
		Test: d.Is(lang.IsTest) || rank.IsTest(name)}
}

func symbolHits(symbols []graph.Symbol) (hits []Hit) {
	for _, s := range symbols {
		hits = append(hits, symbolHit(s))
	}
	return hits
}

// lineHit is a line, named by the symbol around it.
func lineHit(f *graph.File, line, column int) Hit {
	hit := symbolHit(graph.Symbol{File: f, Index: f.Enclosing(int32(line))})
	hit.Line, hit.EndLine, hit.Column, hit.Text = line, line, column, ""
	return hit
}

// linkHits gives each symbol once, as certain if any link to it is.
func linkHits(links []graph.Link) (hits []Hit) {
	seen := map[graph.Symbol]int{}
	for _, link := range links {
		i, known := seen[link.Symbol]
		if !known {
			i, seen[link.Symbol], hits = len(hits), len(hits), append(hits, symbolHit(link.Symbol))
			hits[i].Certain = false
		}
		hits[i].Certain = hits[i].Certain || link.Certain
	}
	return hits
}

// listed gives a file's symbols in source order.
func listed(f *graph.File) (symbols []graph.Symbol) {
	for i := range f.Decls {
		if f.Decls[i].Listed() {
			symbols = append(symbols, graph.Symbol{File: f, Index: int32(i)})
		}
	}
	slices.SortStableFunc(symbols, func(a, b graph.Symbol) int { return cmp.Compare(a.Decl().Line, b.Decl().Line) })
	return symbols
}
