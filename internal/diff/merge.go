package diff

import "slices"

// Fit is how an edit relates to other edits of the same text.
type Fit int

// The ways in which an edit can fit.
const (
	Clean    Fit = iota // no other edit touches it
	Conflict            // another edit overlaps or meets it
	Made                // another edit is the very same
)

// Changes are the edits that someone has made to a text. Set only Edits if their places are known for certain.
type Changes struct {
	base  []string
	Edits []Edit
}

// Between gives the changes that lead from base to theirs.
func Between(base, theirs string) Changes {
	if base == theirs {
		return Changes{}
	}
	lines := Lines(base)
	return Changes{lines, compute(lines, Lines(theirs))}
}

// Rebase moves an edit of the same text to where it belongs once the changes are made.
// Edits that merely meet conflict too, as in git: neither side has seen the other's neighbouring line.
func (c Changes) Rebase(edit Edit) (Edit, Fit) {
	shift, fit := 0, Clean
	for _, other := range c.Edits {
		switch {
		case other.Equal(edit):
			return edit.Shift(shift), Made
		case other.Touches(edit):
			return edit.Shift(shift), Conflict
		case c.base != nil && !c.anchored(edit, other):
			fit = Conflict
		}
		if other.End < edit.Start {
			shift += other.Growth()
		}
	}
	return edit.Shift(shift), fit
}

// anchored reports whether a line between two edits belongs to neither. If all are like lines that the edits add or
// remove, such as blank ones and braces, another diff could put the edits in another order.
func (c Changes) anchored(a, b Edit) bool {
	return slices.ContainsFunc(c.base[min(a.End, b.End):max(a.Start, b.Start)], func(line string) bool {
		for _, lines := range [][]string{a.New, b.New, c.base[a.Start:a.End], c.base[b.Start:b.End]} {
			if slices.ContainsFunc(lines, func(other string) bool { return sameLine(line, other) }) {
				return false
			}
		}
		return true
	})
}

// Merge adds to theirs what ours changed in base. Where the two conflict, theirs stays and clean is false.
func Merge(base, ours, theirs string) (merged string, clean bool) {
	changes := Between(base, theirs)
	var edits []Edit
	clean = true
	for _, edit := range Compute(base, ours) {
		switch moved, fit := changes.Rebase(edit); fit {
		case Clean:
			edits = append(edits, moved)
		case Conflict:
			clean = false
		}
	}
	return Apply(theirs, edits), clean
}
