package index

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agentls/agentls/index/internal/graph"
	"github.com/agentls/agentls/index/internal/lang"
	"github.com/agentls/agentls/index/internal/rank"
)

func (a *answerer) definition() ([]Hit, error) {
	links := a.targets()
	definitionsFirst(links)
	return linkHits(links), nil
}

// related gives what some relation leads to from the targets.
func (a *answerer) related(relation func(graph.Symbol) []graph.Link) ([]Hit, error) {
	var links []graph.Link
	for _, target := range a.targets() {
		for _, link := range relation(target.Symbol) {
			link.Certain = link.Certain && target.Certain
			links = append(links, link)
		}
	}
	return linkHits(links), nil
}

func (a *answerer) implementations() ([]Hit, error) { return a.related(a.graph.Implementations) }

func (a *answerer) callees() ([]Hit, error) {
	return a.related(func(s graph.Symbol) []graph.Link { return a.graph.Uses(s, true) })
}

func (a *answerer) uses() ([]Hit, error) {
	return a.related(func(s graph.Symbol) []graph.Link { return a.graph.Uses(s, false) })
}

func (a *answerer) references() (hits []Hit, _ error) {
	type line struct {
		file *graph.File
		line int32
	}
	links, seen, certain := a.targets(), map[line]int{}, 0
	sure := !slices.ContainsFunc(links, func(l graph.Link) bool { return !l.Certain })
	var targets []graph.Symbol
	for _, link := range links {
		targets = append(targets, link.Symbol)
	}
	for uses := range a.graph.References(targets, a.within) {
		test := rank.IsTest(uses[0].File.Path)
		for _, use := range uses {
			i, known := seen[line{use.File, use.Line}]
			if !known {
				i, seen[line{use.File, use.Line}], hits = len(hits), len(hits), append(hits, Hit{})
			}
			if known && (hits[i].Certain || !use.Certain) {
				continue
			}
			hits[i] = Hit{Path: use.File.Path, Line: int(use.Line), EndLine: int(use.Line), Column: int(use.Column),
				Name: strings.Clone(use.File.Text(use.B)), Kind: use.Target.Decl().Kind.String(), Container: use.Target.Container(),
				Certain: use.Certain && sure, Test: test || use.File.IsTest(use.Line)}
			if hits[i].Certain {
				certain++
			}
		}
		if a.full(certain) {
			break
		}
	}
	slices.SortStableFunc(hits, func(a, b Hit) int { return cmp.Or(cmp.Compare(a.Path, b.Path), a.Line-b.Line) })
	return hits, nil
}

// A userSet collects the symbols around some uses. For a use outside any, it takes the file.
type userSet struct {
	hits    []Hit
	seen    map[graph.Symbol]int
	certain int
}

// add reports whether the user has just become certain.
func (u *userSet) add(use graph.Use) (graph.Symbol, bool) {
	user := graph.Symbol{File: use.File, Index: use.File.Enclosing(use.Line)}
	i, known := u.seen[user]
	if !known {
		hit := symbolHit(user)
		if user.Index == 0 {
			hit = lineHit(use.File, int(use.Line), int(use.Column))
		}
		hit.Certain = false
		i, u.seen[user], u.hits = len(u.hits), len(u.hits), append(u.hits, hit)
	}
	if !use.Certain || u.hits[i].Certain {
		return user, false
	}
	u.hits[i].Certain = true
	u.certain++
	return user, true
}

func (a *answerer) callers() ([]Hit, error) {
	users := userSet{seen: map[graph.Symbol]int{}}
	for uses := range a.graph.References(a.symbols(), a.within) {
		for _, use := range uses {
			// What is no function is "called" by whichever function uses it.
			d := use.Target.Decl()
			if use.Role == lang.AsCallee || (!d.Kind.IsFunction() || d.Is(lang.IsGetter)) && use.File.Decls[use.File.Enclosing(use.Line)].Kind.IsFunction() {
				users.add(use)
			}
		}
		if a.full(users.certain) {
			break
		}
	}
	return users.hits, nil
}

// impact goes breadth first, so the nearest come first. It follows only certain uses.
func (a *answerer) impact() ([]Hit, error) {
	f, err := a.file()
	users, queue := userSet{seen: map[graph.Symbol]int{}}, a.symbols()
	if f != nil {
		queue = listed(f)
	}
	origins, inside := slices.Clone(queue), 0
	for len(queue) > 0 && !a.full(inside) {
		namesakes := 1 // They share one pass over the uses of their name.
		for namesakes < len(queue) && queue[namesakes].File == queue[0].File && queue[namesakes].Name() == queue[0].Name() {
			namesakes++
		}
		targets := queue[:namesakes]
		queue = queue[namesakes:]
		for uses := range a.graph.References(targets, func(string) bool { return true }) {
			for _, use := range uses {
				if use.File == f || slices.Contains(origins, graph.Symbol{File: use.File, Index: use.File.Enclosing(use.Line)}) {
					continue
				}
				if user, certain := users.add(use); certain && user.Index != 0 {
					if queue = append(queue, user); a.within(user.File.Path) {
						inside++
					}
				}
			}
		}
	}
	if f != nil && !a.full(inside) {
		for _, importer := range a.graph.Importers(f) {
			users.add(graph.Use{File: a.graph.File(importer.Path), Expr: lang.Expr{Line: importer.Line, Column: 1}, Certain: true})
		}
	}
	// A file is listed only if none of its symbols is.
	withSymbols := map[string]bool{}
	for _, h := range users.hits {
		withSymbols[h.Path] = withSymbols[h.Path] || h.Certain && h.Kind != lang.File.String()
	}
	return slices.DeleteFunc(users.hits, func(h Hit) bool { return h.Kind == lang.File.String() && withSymbols[h.Path] }), err
}

func (a *answerer) outline() ([]Hit, error) {
	f, err := a.file()
	if f == nil {
		return nil, err
	}
	return symbolHits(listed(f)), nil
}

func (a *answerer) imports() (hits []Hit, _ error) {
	f, err := a.file()
	if f == nil {
		return nil, err
	}
	for _, imported := range a.graph.Imports(f) {
		hits = append(hits, symbolHit(graph.Symbol{File: a.graph.File(imported.Path)}))
	}
	return hits, nil
}

func (a *answerer) importers() (hits []Hit, _ error) {
	f, err := a.file()
	if f == nil {
		return nil, err
	}
	for _, importer := range a.graph.Importers(f) {
		hit := symbolHit(graph.Symbol{File: &graph.File{Facts: lang.Empty(), Path: importer.Path}})
		hit.Line, hit.EndLine, hit.Column = int(importer.Line), int(importer.Line), 1
		hits = append(hits, hit)
	}
	return hits, nil
}

func (a *answerer) ranked(limit int) []rank.Result {
	request := rank.Request{Text: a.Target, Limit: limit, Within: a.within}
	if a.embedder != nil {
		request.Similar = a.embedder.similarity(a.ctx, a.view, a.Target)
	}
	return rank.Search(a.view, a.graph, request)
}

func (a *answerer) search() (hits []Hit, _ error) {
	for _, r := range a.ranked(cmp.Or(a.Limit, searchLimit)) {
		hit := symbolHit(r.Symbol)
		if line := r.Decl().Line; line < r.First || line > r.Last { // not the head of a symbol
			hit.Line, hit.Text = rank.BestLine(a.text(hit.Path), r, a.Target)
			hit.EndLine, hit.Column = int(r.Last), 1
		}
		hits = append(hits, hit)
	}
	return hits, nil
}

func (a *answerer) repoMap() ([]Hit, error) {
	var seeds []graph.Symbol
	f, err := a.file()
	if f != nil {
		seeds = slices.DeleteFunc(listed(f), func(s graph.Symbol) bool { return s.Decl().Kind == lang.Field })
		rank.ByUse(a.graph, seeds)
	} else {
		for _, r := range a.ranked(searchLimit) {
			if r.Index != 0 {
				seeds = append(seeds, r.Symbol)
			}
		}
	}
	return symbolHits(rank.Map(a.graph, seeds)), err
}
