package diff

// Fit is how an edit relates to other edits of the same text.
type Fit int

// The ways in which an edit can fit.
const (
	Clean    Fit = iota // no other edit touches it
	Conflict            // another edit overlaps or meets it
	Made                // another edit is the very same
)

// Rebase moves an edit of a text to where it belongs once theirs, edits of the same text, are made.
// Edits that merely meet conflict too, as in git: neither side has seen the other's neighbouring line.
func Rebase(edit Edit, theirs []Edit) (Edit, Fit) {
	shift := 0
	for _, other := range theirs {
		switch {
		case other.Equal(edit):
			return edit.Shift(shift), Made
		case other.Touches(edit):
			return edit.Shift(shift), Conflict
		case other.End < edit.Start:
			shift += other.Growth()
		}
	}
	return edit.Shift(shift), Clean
}

// Merge adds to theirs what ours changed in base. Where the two conflict, theirs stays and clean is false.
func Merge(base, ours, theirs string) (merged string, clean bool) {
	others := Compute(base, theirs)
	var edits []Edit
	clean = true
	for _, edit := range Compute(base, ours) {
		switch moved, fit := Rebase(edit, others); fit {
		case Clean:
			edits = append(edits, moved)
		case Conflict:
			clean = false
		}
	}
	return Apply(theirs, edits), clean
}
