package workspace

import (
	"bytes"
	"io/fs"
	"slices"
	"strings"

	"github.com/agentls/agentls/internal/diff"
)

// The kinds of a hunk.
const (
	Edit   = "edit"
	Create = "create"
	Delete = "delete"
	Move   = "move"
)

// The states of a hunk.
const (
	Pending  = "pending"
	Conflict = "conflict"
	Accepted = "accepted"
	Rejected = "rejected"
)

// Hunk is the unit of review. Sessions are stored with hunks in this JSON form.
//
// An accepted hunk holds the change that would take it back, so an undo is just another accept.
type Hunk struct {
	ID    string `json:"id"`
	Kind  string `json:"kind"`
	State string `json:"state"`
	Path  string `json:"path"` // the file's name for the user, even if a move is pending
	To    string `json:"to,omitempty"`
	Line  int    `json:"line"` // where it is in the user's text now

	Base string    `json:"-"` // the text of the file that Edit counts lines in
	Edit diff.Edit `json:"edit"`

	Revises string `json:"revises,omitempty"` // if the user wrote its lines: the id of the model's hunk that it replaces
	Round   int    `json:"round,omitempty"`   // the accept that last tried it, counted from 1
	Commit  string `json:"commit,omitempty"`  // of an accepted hunk: the commit that was made of it
	// A file that is created as a copy of another, or by undoing a delete, is made on disk: no editor can set these.
	Mode fs.FileMode `json:"mode,omitempty"`
	BOM  []byte      `json:"bom,omitempty"`
	Raw  []byte      `json:"raw,omitempty"` // of a deleted file
}

// Undecided reports whether the user has yet to accept or reject the hunk.
func (h *Hunk) Undecided() bool { return h.State == Pending || h.State == Conflict }

// Equal reports whether two hunks are the same in every member.
func (h *Hunk) Equal(other *Hunk) bool {
	return h.ID == other.ID && h.Kind == other.Kind && h.State == other.State && h.Path == other.Path && h.To == other.To &&
		h.Line == other.Line && h.Base == other.Base && h.Edit.Start == other.Edit.Start && h.Edit.End == other.Edit.End &&
		slices.Equal(h.Edit.New, other.Edit.New) && h.Revises == other.Revises && h.Round == other.Round && h.Mode == other.Mode &&
		h.Commit == other.Commit && bytes.Equal(h.BOM, other.BOM) && bytes.Equal(h.Raw, other.Raw)
}

// Texts gives the lines that the hunk takes out, and those that it puts in.
func (h *Hunk) Texts() (old, new string) {
	from := afterLines(h.Base, h.Edit.Start)
	return from[:len(from)-len(afterLines(from, h.Edit.End-h.Edit.Start))], strings.Join(h.Edit.New, "")
}

func afterLines(text string, count int) string {
	const stride = 4096 // Counting line feeds is many times faster than finding each.
	for ; len(text) > stride; text = text[stride:] {
		passed := strings.Count(text[:stride], "\n")
		if passed >= count {
			break
		}
		count -= passed
	}
	for range count {
		_, text, _ = strings.Cut(text, "\n")
	}
	return text
}

// invert turns the hunk into its opposite, given the text that has it made, starting at line start.
func (h *Hunk) invert(text string, start int) {
	old, _ := h.Texts()
	h.Edit = diff.Edit{Start: start, End: start + len(h.Edit.New), New: diff.Lines(old)}
	h.Base, h.Line = text, start+1
	switch h.Kind {
	case Create:
		h.Kind, h.Edit.End = Delete, diff.LineCount(text)
	case Delete:
		h.Kind = Create
	case Move:
		h.Path, h.To = h.To, h.Path
	}
}

// userFile is a file as the user has it at one moment.
type userFile struct {
	text   string
	exists bool
	unread bool                    // it exists, but not as text that can be read
	since  map[string]diff.Changes // the user's edits, by the base that they lead from
}

func (f *userFile) editsSince(base string) diff.Changes {
	if base == f.text {
		return diff.Changes{}
	}
	if _, known := f.since[base]; !known {
		f.since[base] = diff.Between(base, f.text)
	}
	return f.since[base]
}

// rebase gives the hunk's edit in terms of the user's present text.
func (h *Hunk) rebase(user func(name string) *userFile) (diff.Edit, diff.Fit) {
	file, edit := user(h.Path), h.Edit
	var clean, made bool
	switch h.Kind {
	case Move:
		clean, made = file.exists && !user(h.To).exists, !file.exists && user(h.To).exists
	case Create:
		// An editor creates the file first, and may then drop its text. Neovim reports no text as "\n".
		made = file.exists && !file.unread && sameButFinalNewline(file.text, strings.Join(edit.New, ""))
		clean = !file.unread && strings.Trim(file.text, "\r\n") == ""
		edit.End = diff.LineCount(file.text)
	case Delete:
		same := diff.Same(file.text, h.Base) || h.State == Accepted && sameButFinalNewline(file.text, h.Base)
		clean, made = !file.unread && same, !file.exists
		edit.End = diff.LineCount(file.text)
	default:
		base := h.Base
		if h.State == Accepted && base != "" && !strings.HasSuffix(base, "\n") && strings.HasSuffix(file.text, "\n") {
			base += "\n" // Editors put back a final line feed that an edit dropped.
		}
		if file.exists && !file.unread {
			return file.editsSince(base).Rebase(edit)
		}
	}
	switch {
	case made:
		return edit, diff.Made
	case clean:
		return edit, diff.Clean
	}
	return edit, diff.Conflict
}

func sameButFinalNewline(a, b string) bool {
	return diff.Same(strings.TrimRight(a, "\r\n"), strings.TrimRight(b, "\r\n"))
}
