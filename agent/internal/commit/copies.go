package commit

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/agentls/agentls/internal/diff"
	"github.com/agentls/agentls/internal/workspace"
)

// A draft is a file with work of the user's that stays out of the commit.
type draft struct {
	name  string
	text  string
	lines lineSet
	own   lineSet // those that git will not have
}

// checkCopies refuses changes that would bring the user's uncommitted work into the commit under another name.
// A hunk does not say where its lines came from, so this goes by likeness, as git does.
func checkCopies(ctx context.Context, project workspace.Project, list []*plan) error {
	var changes, dirty []workspace.FileChange
	var drafts []*draft
	for _, p := range list {
		more, err := project.Changes(ctx, workspace.Span{Repository: p.Repository, Base: p.parent})
		if err != nil {
			return err
		}
		changes, dirty = append(changes, p.changes...), append(dirty, more...)
		for _, f := range p.discarded {
			drafts = append(drafts, newDraft(f.From, f.Deleted(), ""))
		}
	}
	drafts = append(drafts, findDrafts(dirty, changes)...)
	holders := map[string][]*draft{} // by line
	for _, d := range drafts {
		for line := range d.lines {
			holders[line] = append(holders[line], d)
		}
	}
	var errs []error
	for _, p := range list {
		for i, c := range p.changes {
			if source := p.discardedFor(p.files[i], c); source != "" {
				errs = append(errs, fmt.Errorf("%s: it may be made from %s, which was deleted with uncommitted work of yours; commit this file with git", c.To, source))
			} else if source := copiedFrom(c, holders); source != "" {
				errs = append(errs, fmt.Errorf("%s: it looks like a copy of %s, with uncommitted work of yours; commit that work or this file with git", c.To, source))
			}
		}
	}
	return errors.Join(errs...)
}

// findDrafts gives the dirty files that will still differ from the last commit once the changes are committed.
func findDrafts(dirty, changes []workspace.FileChange) (drafts []*draft) {
	stored, planned := map[string]string{}, map[string]string{}
	for _, c := range dirty {
		stored[c.From] = c.Before
	}
	for _, c := range changes {
		planned[c.To] = c.After
		if c.Before == "" && c.After == "" { // It is only moved.
			planned[c.To] = stored[c.From]
		}
	}
	for _, c := range dirty {
		committed, isPlanned := planned[c.To]
		if !isPlanned {
			committed = c.Before
		}
		if c.After != "" && !diff.Same(c.After, committed) {
			drafts = append(drafts, newDraft(c.To, c.After, committed))
		}
	}
	return drafts
}

func newDraft(name, text, committed string) *draft {
	return &draft{name, text, linesAdded("", text), linesAdded(committed, text)}
}

// discardedFor names a file that was deleted with uncommitted work, in the commit or the accept that creates f.
// With enough edits, a rename leaves no likeness.
func (p *plan) discardedFor(f workspace.AcceptedFile, c workspace.FileChange) string {
	for _, old := range p.discarded {
		if c.From == "" && c.After != "" && (p.head[p.name(old.From)].Exists() || old.SharesAccept(f)) {
			return old.From
		}
	}
	return ""
}

// copiedFrom names a draft whose work a change adds, if most of the lines of each are in the other.
func copiedFrom(c workspace.FileChange, holders map[string][]*draft) (name string) {
	added := linesAdded(c.Before, c.After)
	shared, hasOwn := map[*draft]int{}, map[*draft]bool{}
	for line := range added {
		for _, d := range holders[line] {
			shared[d]++
			hasOwn[d] = hasOwn[d] || d.own[line]
		}
	}
	for d, count := range shared {
		isCopy := 2*count > max(len(added), len(d.lines)) && (hasOwn[d] || diff.Same(d.text, c.After))
		if isCopy && d.name != c.To && (name == "" || d.name < name) {
			name = d.name
		}
	}
	return name
}

// A lineSet holds lines without the space around them, and no blank one.
type lineSet map[string]bool

func linesAdded(before, after string) lineSet {
	lines := lineSet{}
	for line := range strings.Lines(after) {
		lines[strings.TrimSpace(line)] = true
	}
	for line := range strings.Lines(before) {
		delete(lines, strings.TrimSpace(line))
	}
	delete(lines, "")
	return lines
}
