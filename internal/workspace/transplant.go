package workspace

import (
	"errors"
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

// Onto makes the accepted hunks, and none of the user's own changes, in a version of the file that git has stored.
// It passes over hunks that the version has already, and those that the user has taken out again.
func (f AcceptedFile) Onto(stored string) (string, error) {
	without, err := f.Without(stored)
	if err != nil {
		return "", err
	}
	merged, clean := diff.Merge(without, f.speller(stored)(f.Text), stored)
	if !clean {
		return "", ErrMixed
	}
	return merged, checkUnmixed(stored, merged)
}

// Without gives the user's text without the accepted hunks that a stored version lacks.
func (f AcceptedFile) Without(stored string) (text string, err error) {
	spell := f.speller(stored)
	text = spell(f.Text)
	for _, r := range slices.Backward(f.rewrites) {
		text, err = takeOut(text, spell(r.before()), spell(r.after), stored)
		if err != nil {
			return "", err
		}
	}
	return text, nil
}

// takeOut undoes in text the change from before to after, as far as stored lacks it.
func takeOut(text, before, after, stored string) (string, error) {
	undo, lackedThen, lackedNow := diff.Compute(after, before), diff.Compute(after, stored), diff.Compute(text, stored)
	if after != "" && !strings.HasSuffix(after, "\n") && strings.HasSuffix(text, "\n") {
		after += "\n" // Editors put back a final line feed that an edit dropped.
	}
	typed := diff.Between(after, text)
	var edits []diff.Edit
	for _, edit := range undo {
		moved, fit := typed.Rebase(edit)
		switch {
		case fit == diff.Made, !slices.ContainsFunc(lackedThen, edit.Touches), !slices.ContainsFunc(lackedNow, reach(edit, typed).Touches):
		case fit == diff.Conflict:
			return "", ErrMixed
		default:
			edits = append(edits, moved)
		}
	}
	return diff.Apply(text, edits), nil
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
