package tool

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"

	"github.com/agentls/agentls/index"
)

// queryByGrep answers a query when Files.GrepOnly is set.
func queryByGrep(ctx context.Context, x *index.Index, q index.Query) ([]index.Hit, error) {
	switch q.Kind {
	case "grep":
		return x.Query(ctx, q)
	case "search":
		return grepWords(ctx, x, q)
	}
	return nil, errors.New("only grep is available")
}

// grepWords stands in for search in the first message. It greps for each word, and gives the best
// match in each file's code: the one with the most words near it, rare words counting more.
func grepWords(ctx context.Context, x *index.Index, q index.Query) (best []index.Hit, _ error) {
	const reach = 10
	scores, matches := map[place]float64{}, []place{}
	words := regexp.MustCompile(`\w{3,}`).FindAllString(q.Target, -1)
	for _, word := range slices.Compact(slices.Sorted(slices.Values(words))) {
		hits, err := x.Query(ctx, index.Query{Kind: "grep", Target: `(?i)\b` + word + `\b`, Overlay: q.Overlay, View: q.View})
		if err != nil {
			return nil, err
		}
		near := map[place]bool{}
		for _, hit := range slices.DeleteFunc(hits, func(h index.Hit) bool { return notSource.MatchString(h.Path) }) {
			if !commentText.MatchString(hit.Text) {
				matches = append(matches, place{hit.Path, hit.Line})
			}
			for line := hit.Line - reach; line <= hit.Line+reach; line++ {
				near[place{hit.Path, line}] = true
			}
		}
		for p := range near {
			scores[p] += 1 / float64(len(near))
		}
	}
	slices.SortStableFunc(matches, func(a, b place) int { return cmp.Compare(scores[b], scores[a]) })
	for _, p := range matches {
		if len(best) < q.Limit && !slices.ContainsFunc(best, func(h index.Hit) bool { return h.Path == p.path }) {
			best = append(best, index.Hit{Path: p.path, Line: p.line, EndLine: p.line + reach, Certain: true})
		}
	}
	return best, nil
}

var commentText = regexp.MustCompile(`^\s*(//|/?\*|#)`)

var notSource = regexp.MustCompile(`(?i)test|\.(md|rst|txt|json|ya?ml|toml)$|(^|/)[^.]*$`)
