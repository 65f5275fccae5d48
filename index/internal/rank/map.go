package rank

import (
	"cmp"
	"math"
	"slices"

	"github.com/agentls/agentls/index/internal/graph"
	"github.com/agentls/agentls/index/internal/lang"
)

// Map orders some symbols, given best first, together with those that they use: each passes a share of its weight on.
func Map(g *graph.Graph, seeds []graph.Symbol) []graph.Symbol {
	weights, symbols := map[graph.Symbol]float64{}, []graph.Symbol(nil)
	add := func(s graph.Symbol, weight float64) {
		if weights[s] == 0 {
			symbols = append(symbols, s)
		}
		weights[s] += weight
	}
	for i, seed := range seeds {
		weight := 1 / math.Sqrt(float64(i+1))
		add(seed, weight)
		used := slices.DeleteFunc(g.Uses(seed, false), func(l graph.Link) bool { return !l.Certain || l.Decl().Kind == lang.Field })
		for _, link := range used {
			add(link.Symbol, weight/2/float64(len(used)))
		}
	}
	slices.SortStableFunc(symbols, func(a, b graph.Symbol) int { return cmp.Compare(weights[b], weights[a]) })
	return symbols
}

// ByUse orders symbols by the number of files that use their names, shared among those that declare them.
func ByUse(g *graph.Graph, symbols []graph.Symbol) {
	use := map[graph.Symbol]float64{}
	for _, s := range symbols {
		use[s] = float64(g.Users(s.Name())) / float64(max(1, len(g.Declarers(s.Name()))))
	}
	slices.SortStableFunc(symbols, func(a, b graph.Symbol) int { return cmp.Compare(use[b], use[a]) })
}
