package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agentls/agentls/internal/diff"
	"github.com/agentls/agentls/internal/git"
)

// FileChange is how one file differs between two versions of a project.
type FileChange struct {
	From, To      string // "" for a created or a deleted file
	Before, After string
	Unread        string // if the texts are not given: why, in a few words
}

// Span is a part of a repository's history, up to a commit or to the files as the user has them.
type Span struct {
	git.Repository
	Base string // the commit at its start; "" if there is none yet
	End  string // "" for the user's files
}

// FindSpan gives the span since a ref, or since the merge base if that is a branch. The empty ref is the last commit.
// A..B and A...B are as for git diff.
func (p Project) FindSpan(ctx context.Context, ref string) (Span, error) {
	repository, found := git.Find(p.Root)
	if !found || p.Root == "" {
		return Span{}, errors.New("the project is not in a git repository")
	}
	head, err := repository.Head(ctx)
	if err != nil || ref == "" {
		return Span{repository, head, ""}, err
	}
	from, to, isRange := strings.Cut(ref, "..")
	to, sinceParting := strings.CutPrefix(to, ".")
	from, to = cmp.Or(from, "HEAD"), cmp.Or(to, "HEAD")
	span := Span{repository, repository.Resolve(ctx, from), repository.Resolve(ctx, to)}
	switch {
	case head == "" && (span.Base == "" || span.End == ""):
		return Span{}, errors.New("there is no commit yet")
	case span.Base == "":
		return Span{}, fmt.Errorf("git knows no commit or branch %q", from)
	case span.End == "":
		return Span{}, fmt.Errorf("git knows no commit or branch %q", to)
	case sinceParting, !isRange && repository.IsBranch(ctx, from):
		span.Base = repository.MergeBase(ctx, span.Base, span.End)
	}
	if span.Base == "" {
		return Span{}, fmt.Errorf("%s and %s have no commit in common", from, to)
	}
	if !isRange {
		span.End = ""
	}
	return span, nil
}

// The texts of changes are read only so far.
const (
	maxChangedFile  = 1 << 20
	maxChangedTotal = 32 << 20
)

// sizeLimit gives a notebook more room, since most of it may be pictures, which are not shown.
func sizeLimit(name string) int {
	if strings.EqualFold(path.Ext(name), ".ipynb") {
		return MaxFileSize
	}
	return maxChangedFile
}

// Changes gives those in a span that lie under the root, by name. Unsaved text and untracked files count, and so do
// changes in submodules. Nothing is changed, and no program runs that the repository's settings name.
func (p Project) Changes(ctx context.Context, span Span) (changes []FileChange, err error) {
	end := cmp.Or(span.End, span.Resolve(ctx, "HEAD"))
	names, dirty, err := p.changedNames(ctx, span, end)
	if err != nil {
		return nil, err
	}
	before, errBefore := span.Files(ctx, span.Base, names)
	after, errAfter := span.Files(ctx, end, names)
	if err := errors.Join(errBefore, errAfter); err != nil {
		return nil, err
	}
	entries := map[int][]git.Entry{} // by their limit
	for _, name := range names {
		if dirty[name] {
			delete(after, name)
		}
		entries[sizeLimit(name)] = append(entries[sizeLimit(name)], before[name], after[name])
	}
	contents, room := map[string][]byte{}, maxChangedTotal
	for limit, group := range entries {
		maps.Copy(contents, span.Contents(ctx, group, limit, maxChangedTotal))
	}
	for _, name := range names {
		file := filepath.Join(span.Top, name)
		own, _ := filepath.Rel(p.Root, file)
		own = filepath.ToSlash(own)
		if inner, found := git.At(file); found && span.End == "" && before[name].Mode == git.Submodule && Canonical(file) == file {
			more, err := p.Changes(ctx, Span{inner, before[name].ID, ""})
			if err != nil {
				more = []FileChange{{From: own, To: own, Unread: "a submodule that cannot be compared"}}
			}
			changes = append(changes, more...)
			continue
		}
		old, now := storedVersion(before[name], contents), storedVersion(after[name], contents)
		if dirty[name] {
			now = p.userVersion(own, min(room, sizeLimit(name)))
			room -= len(now.text)
		}
		if change, differs := compareVersions(own, old, now); differs {
			changes = append(changes, change)
		}
	}
	return changes, ctx.Err()
}

// changedNames gives git's sorted names for the files under the root that may have changed in a span, whose last commit
// is end. The dirty ones may differ from that commit.
func (p Project) changedNames(ctx context.Context, span Span, end string) (names []string, dirty map[string]bool, err error) {
	dir := span.Name(p.Root)
	if !filepath.IsLocal(dir) { // It is a submodule.
		dir = "."
	}
	if span.End == "" {
		names, err = span.Dirty(ctx, dir)
		names = append(names, p.unsavedIn(span.Repository)...)
		for _, name := range span.Submodules(ctx) {
			if _, checkedOut := git.At(filepath.Join(span.Top, name)); checkedOut {
				names = append(names, name)
			}
		}
	}
	dirty = map[string]bool{}
	for _, name := range names {
		dirty[name] = true
	}
	if err == nil && end != span.Base {
		var committed []string
		committed, err = span.Between(ctx, span.Base, end)
		names = append(names, committed...)
	}
	names = slices.DeleteFunc(names, func(name string) bool {
		return !filepath.IsLocal(name) || path.Clean(name) != name || name == "." || dir != "." && !strings.HasPrefix(name, dir+"/")
	})
	return slices.Compact(slices.Sorted(slices.Values(names))), dirty, err
}

// unsavedIn gives git's names for the unsaved files of a repository that it does not ignore.
func (p Project) unsavedIn(repository git.Repository) (names []string) {
	ignores := NewIgnores(p.Root)
	for name, text := range p.buffers() {
		holder, _ := git.Find(filepath.Dir(p.OnDisk(name)))
		if holder == repository && !ignores.Match(name, false) && p.Unsaved(name, text) {
			names = append(names, repository.Name(p.OnDisk(name)))
		}
	}
	return names
}

// version is a file at one end of a span.
type version struct {
	exists bool
	text   string
	unread string // why it has no text
}

func storedVersion(e git.Entry, contents map[string][]byte) version {
	raw, read := contents[e.ID]
	switch {
	case !e.Exists():
		return version{}
	case !e.IsFile():
		return version{exists: true, unread: "a link or a submodule"}
	case !read:
		return version{exists: true, unread: "too large"}
	}
	return version{exists: true, text: Decode(raw)}
}

func (p Project) userVersion(name string, limit int) version {
	info, err := os.Lstat(p.OnDisk(name))
	if err == nil && (!info.Mode().IsRegular() || p.checkNoLink(name) != nil) {
		return version{exists: true, unread: "a link or a folder"}
	}
	text, open := p.buffer(name)
	switch {
	case len(text) > limit, !open && err == nil && info.Size() > int64(limit):
		return version{exists: true, unread: "too large"}
	case open:
		return version{exists: true, text: Decode(p.AsSaved(name, text))}
	}
	raw, errRead := p.readDisk(name)
	switch {
	case err != nil && !errors.Is(err, fs.ErrPermission):
		return version{}
	case errRead != nil:
		return version{exists: true, unread: "unreadable"}
	}
	return version{exists: true, text: Decode(raw)}
}

func compareVersions(name string, old, now version) (c FileChange, differs bool) {
	if old.exists {
		c.From = name
	}
	if now.exists {
		c.To = name
	}
	if c.Unread = cmp.Or(now.unread, old.unread); c.Unread != "" {
		return c, true
	}
	c.Before, c.After = old.text, now.text
	return c, old.exists != now.exists || !diff.Same(old.text, now.text)
}
