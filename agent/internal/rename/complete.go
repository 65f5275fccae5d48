package rename

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/agentls/agentls/index"
	"github.com/agentls/agentls/internal/workspace"
)

// complete renames the declarations that the server has skipped, and then the certain uses that have lost theirs.
// A use that still leads to its declaration, through an alias, keeps the old name.
func (d *draft) complete(ctx context.Context) error {
	if d.keepsKey() { // The index takes a use of the key for one of the variable, so the server knows better.
		for i, use := range d.uses {
			_, after := d.line(placeOf(use))
			d.uses[i].Certain = use.Certain && len(occurrences(after, d.from)) == 0 && use.Name == d.from
		}
	}
	for _, hit := range slices.Concat(d.declarations, d.uses) {
		before, after := d.line(placeOf(hit))
		if hit.Certain && before != after || contains(d.declarations, hit) {
			if err := d.completeLine(ctx, placeOf(hit)); err != nil {
				return err
			}
		}
	}
	lost, _, err := d.compareUses(ctx)
	for _, at := range lost {
		if err == nil {
			err = d.completeLine(ctx, at)
		}
	}
	return err
}

// keepsKey reports whether the server has turned a shorthand property, { old }, into { old: new }.
func (d *draft) keepsKey() bool {
	spelledOut := d.from + ": " + d.To
	return slices.ContainsFunc(d.changes(), func(c workspace.Change) bool {
		return isScript(c.Path) && strings.Count(c.After, spelledOut) > strings.Count(c.Before, spelledOut)
	})
}

// completeLine renames the words of a line that stand for the symbol, unless the server has done more to it than swap names.
func (d *draft) completeLine(ctx context.Context, at place) error {
	before, after := d.line(at)
	if len(occurrences(after, d.from)) == 0 || swap(before, d.from, d.To) != swap(after, d.from, d.To) {
		return nil
	}
	shift := 0 // from before to after
	for _, offset := range occurrences(before, d.from) {
		if !slices.Contains(occurrences(after, d.To), offset+shift) {
			meanings, err := d.ask(ctx, d.before, "definition", position(index.Hit{Path: at.path, Line: at.line, Column: offset + 1}))
			if err != nil {
				return err
			}
			isOurs := slices.ContainsFunc(certain(meanings), func(meaning index.Hit) bool { return contains(d.declarations, meaning) })
			if !isOurs || isScript(at.path) && mayBeShorthand(before[:offset], before[offset+len(d.from):]) {
				continue
			}
			after = after[:offset+shift] + d.To + after[offset+shift+len(d.from):]
		}
		shift += len(d.To) - len(d.from)
	}
	d.new[at.path][at.line-1] = after
	return nil
}

var (
	opensItem  = regexp.MustCompile(`(^|[{,])\s*$`)
	closesItem = regexp.MustCompile(`^\s*($|[},]|=[^=>])`)
)

// mayBeShorthand reports whether a name between two texts may be a key as well as a variable, as in { name }.
func mayBeShorthand(left, right string) bool {
	return opensItem.MatchString(left) && closesItem.MatchString(right) && !strings.HasPrefix(left, "import ")
}

var word = regexp.MustCompile(`#?[\pL\pN_$]+`)

// occurrences gives the offsets at which a line has a name as a whole word.
func occurrences(line, name string) (offsets []int) {
	for _, at := range word.FindAllStringIndex(line, -1) {
		if line[at[0]:at[1]] == name {
			offsets = append(offsets, at[0])
		}
	}
	return offsets
}

func swap(line, from, to string) string {
	return word.ReplaceAllStringFunc(line, func(w string) string {
		if w == from {
			return to
		}
		return w
	})
}
