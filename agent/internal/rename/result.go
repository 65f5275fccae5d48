package rename

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/agentls/agentls/index"
)

func (d *draft) result(ctx context.Context) (Result, error) {
	result := Result{From: d.from, To: d.To, Declarations: slices.Clone(d.declarations), Changes: d.changes(), Unchecked: d.unchecked}
	meansAnother, err := d.placesOfNamesakes(ctx)
	if err != nil {
		return Result{}, err
	}
	mayUse := map[place]bool{}
	for _, use := range d.uses {
		mayUse[placeOf(use)] = !use.Certain
	}
	quoted := regexp.MustCompile("[\"'`]([\\w.]*\\.)?" + regexp.QuoteMeta(d.from) + "[\"'`(]")
	var uncertain, named, others []index.Hit
	for _, hit := range d.mentions {
		before, after := d.line(placeOf(hit))
		hit.Text = strings.TrimSpace(after)
		switch {
		case len(occurrences(after, d.from)) == 0:
		case quoted.MatchString(after):
			named = append(named, hit)
		case meansAnother[placeOf(hit)]:
		case mayUse[placeOf(hit)]:
			uncertain = append(uncertain, hit)
		case before == after:
			others = append(others, hit)
		}
	}
	result.Remaining = slices.Concat(uncertain, named, others)
	return result, nil
}
