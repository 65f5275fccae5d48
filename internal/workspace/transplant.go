package workspace

import (
	"errors"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agentls/agentls/internal/diff"
)

// ErrMixed means that accepted hunks cannot be told apart from the user's own changes.
var ErrMixed = errors.New("an accepted hunk is mixed with uncommitted lines of yours")

// rewrite is what one accept did to a file's text.
type rewrite struct {
	after string
	undo  []diff.Edit // in any order
}

func (r rewrite) before() string {
	return diff.Apply(r.after, slices.SortedFunc(slices.Values(r.undo), func(a, b diff.Edit) int { return a.Start - b.Start }))
}

// Created gives the text with which the hunks created the file.
func (f AcceptedFile) Created() string {
	if text := f.rewrites[0].after; len(f.rewrites) > 1 || !sameButFinalNewline(text, f.Text) {
		return text
	}
	return f.Text // An editor may have added a line feed.
}

// Deleted gives the text that the file had when the hunks deleted it.
func (f AcceptedFile) Deleted() string { return f.rewrites[len(f.rewrites)-1].before() }

// FollowsFrom reports whether the hunks alone led from a stored version to the text that the last of them left.
func (f AcceptedFile) FollowsFrom(stored string) bool {
	spell := f.speller(stored)
	for i, r := range slices.Backward(f.rewrites) {
		before := r.before()
		if diff.Same(spell(before), stored) {
			return true
		}
		if i > 0 && !diff.Same(before, f.rewrites[i-1].after) {
			break
		}
	}
	return false
}

// Onto makes the accepted hunks, and none of the user's own changes, in a version of the file that git has stored.
// It passes over hunks that the version has already, and those that the user has taken out again.
//
// Among repeated lines an edit has no certain place, and so it can be unclear which hunks the version has. It goes by
// the text without hunks that is nearest to stored, and refuses if one with only some accepts undone is nearer still.
func (f AcceptedFile) Onto(stored string) (string, error) {
	allOut, clean := f.takeOut(stored, true)
	lackedOut, cleanLacked := f.takeOut(stored, false)
	nearest := math.MaxInt
	for _, text := range slices.Concat(allOut, lackedOut) {
		nearest = min(nearest, distance(text, stored))
	}
	var candidates []string
	if clean {
		candidates = append(candidates, allOut[len(allOut)-1])
	}
	if cleanLacked {
		candidates = append(candidates, lackedOut[len(lackedOut)-1])
	}
	for _, without := range candidates {
		if merged, clean := diff.Merge(without, allOut[0], stored); clean && distance(without, stored) == nearest {
			return merged, checkUnmixed(stored, merged)
		}
	}
	return "", ErrMixed
}

// distance counts the lines by which two texts differ.
func distance(a, b string) (lines int) {
	for _, e := range diff.Compute(a, b) {
		lines += e.End - e.Start + len(e.New)
	}
	return lines
}

// Without gives the user's text without the accepted hunks, in the encoding of a stored version.
// It fails if they have changed the lines of one.
func (f AcceptedFile) Without(stored string) (text string, clean bool) {
	texts, clean := f.takeOut(stored, true)
	return texts[len(texts)-1], clean
}

// takeOut gives the user's text, and then that text as each rewrite is undone, from the newest on, until it is as
// stored. Unless all is set, the edits stay that stored seems to have. It stops at a conflict.
func (f AcceptedFile) takeOut(stored string, all bool) (texts []string, clean bool) {
	spell := f.speller(stored)
	texts = []string{spell(f.Text)}
	for _, r := range slices.Backward(f.rewrites) {
		text := texts[len(texts)-1]
		if diff.Same(text, stored) {
			break
		}
		after := spell(r.after)
		undo, lackedThen, lackedNow := diff.Compute(after, spell(r.before())), diff.Compute(after, stored), diff.Compute(text, stored)
		if after != "" && !strings.HasSuffix(after, "\n") && strings.HasSuffix(text, "\n") {
			after += "\n" // Editors put back a final line feed that an edit dropped.
		}
		typed := diff.Between(after, text)
		var edits []diff.Edit
		for _, edit := range undo {
			moved, fit := typed.Rebase(edit)
			lacked := all || slices.ContainsFunc(lackedThen, edit.Touches) && slices.ContainsFunc(lackedNow, reach(edit, typed).Touches)
			switch {
			case fit == diff.Made || !lacked:
			case fit == diff.Conflict:
				return texts, false
			default:
				edits = append(edits, moved)
			}
		}
		texts = append(texts, diff.Apply(text, edits))
	}
	return texts, true
}

// speller gives a function that takes a text which an editor has decoded to the legacy encoding of stored, if it has one.
func (f AcceptedFile) speller(stored string) func(text string) string {
	example := f.Text
	if at := slices.IndexFunc(f.rewrites, func(r rewrite) bool { return utf8.ValidString(r.after) }); at >= 0 {
		example = f.rewrites[at].before()
	}
	return func(text string) string {
		if !utf8.ValidString(stored) && utf8.ValidString(text) {
			text, _ = Respell(text, example, stored)
		}
		return text
	}
}
