// Package commit commits a stage's accepted hunks, and nothing else of the user's.
//
// It works out each file as the last commit has it with the hunks made in it, and has the user's own git commit
// that from an index of its own. Then it makes the same hunks in the user's index.
package commit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agentls/agentls/internal/diff"
	"github.com/agentls/agentls/internal/git"
	"github.com/agentls/agentls/internal/workspace"
)

// ErrNothing means that no accepted hunk waits for a commit.
var ErrNothing = errors.New("there is nothing to commit")

// Preview gives what Make would commit, and the subjects of the latest commits before it. It fails as Make would,
// but for the hooks.
func Preview(ctx context.Context, stage *workspace.Stage) (changes []workspace.FileChange, subjects []string, err error) {
	list, _, err := prepare(ctx, stage, stage.Uncommitted(ctx))
	if err != nil {
		return nil, nil, err
	}
	for _, p := range list {
		changes = append(changes, p.changes...)
	}
	return changes, list[len(list)-1].Subjects(ctx, 10), nil
}

// Make commits, in each repository that has accepted hunks, and says what it did. The report is empty unless a commit
// was made, which may be so even if there is an error.
func Make(ctx context.Context, stage *workspace.Stage, message string) (report string, err error) {
	var sentences []string
	err = stage.Commit(ctx, func(files []workspace.AcceptedFile, done func(workspace.AcceptedFile, string)) error {
		list, leftOut, err := prepare(ctx, stage, files)
		if err != nil {
			return err
		}
		for _, p := range list {
			id, err := p.carryOut(ctx, message)
			if err != nil {
				return err
			}
			for _, f := range p.files {
				done(f, id)
			}
			said, err := p.finish(context.WithoutCancel(ctx), id)
			if sentences = append(sentences, said...); err != nil {
				return err
			}
		}
		sentences = append(sentences, leftOut...)
		return nil
	})
	return strings.Join(sentences, " "), err
}

// Awaited reports whether any hunk may yet be committed: one that is undecided, or accepted in a file that differs
// from the last commit. It runs none of the user's filters.
func Awaited(ctx context.Context, stage *workspace.Stage) bool {
	if slices.ContainsFunc(stage.Hunks(), func(h workspace.Hunk) bool { return h.Undecided() }) {
		return true
	}
	return slices.ContainsFunc(stage.Uncommitted(ctx), func(f workspace.AcceptedFile) bool {
		path := stage.OnDisk(f.Name())
		repository, found := git.Find(filepath.Dir(path))
		if !found {
			return false
		}
		stored := repository.Blobs(ctx, []string{"HEAD:" + repository.Name(path)})[0]
		return (stored == nil) != (f.To == "") || !diff.Same(workspace.Decode(stored), f.Text)
	})
}

// prepare gives the plans that change something, and sentences on the files that are left out.
func prepare(ctx context.Context, stage *workspace.Stage, files []workspace.AcceptedFile) (list []*plan, leftOut []string, err error) {
	list, err = plans(ctx, stage.Project, files)
	if err != nil {
		return nil, nil, err
	}
	if err := checkCopies(ctx, stage.Project, list); err != nil {
		return nil, nil, err
	}
	var ignored, unknown, moved []string
	for _, p := range list {
		ignored = append(ignored, p.ignored...)
		for _, f := range p.unknown {
			if unknown = append(unknown, f.From); f.To != "" {
				moved = append(moved, f.To)
			}
		}
	}
	if len(ignored) > 0 {
		leftOut = append(leftOut, "Left out, since git ignores them: "+some(ignored)+".")
	}
	if len(moved) > 0 {
		leftOut = append(leftOut, "Left out, since they are only moved, and were not committed before: "+some(moved)+".")
	}
	list = slices.DeleteFunc(list, func(p *plan) bool { return len(p.commit) == 0 })
	reason := "no hunk is accepted. Only accepted hunks are committed here; use git for changes of your own"
	switch {
	case len(list) > 0:
		return list, leftOut, nil
	case stage.HasPending():
		reason = "accept some of the proposal's hunks first"
	case len(ignored) > 0:
		reason = "git ignores " + some(ignored)
	case len(unknown) > 0:
		reason = "the last commit does not have " + some(unknown) + ", which the hunks only move or delete"
	case slices.ContainsFunc(stage.Hunks(), func(h workspace.Hunk) bool { return h.State == workspace.Accepted }):
		reason = "the accepted hunks are committed already, or no longer in your files"
	}
	return nil, nil, fmt.Errorf("%w: %s", ErrNothing, reason)
}

// carryOut makes the commit. If it is refused, the files in it are as before, whatever a hook did to them.
func (p *plan) carryOut(ctx context.Context, message string) (id string, err error) {
	saved := p.snapshot()
	id, err = p.Commit(ctx, p.parent, p.commit, message)
	if err != nil {
		return "", errors.Join(err, p.restore(context.WithoutCancel(ctx), saved))
	}
	return id, nil
}

// finish brings the user's index up to a commit that was made, and describes that commit.
func (p *plan) finish(ctx context.Context, id string) (sentences []string, err error) {
	place := "on " + cmp.Or(p.Branch(ctx), "a detached HEAD")
	if name, _ := filepath.Rel(p.project.Root, p.Top); name != "." && filepath.IsLocal(name) {
		place += " in " + filepath.ToSlash(name)
	}
	sentences = []string{fmt.Sprintf("Committed %.7s %s: %q.", id, place, strings.Join(p.Subjects(ctx, 1), ""))}
	altered, err := p.updateIndex(ctx, id)
	if err != nil {
		return sentences, fmt.Errorf("the index still has the files as before the commit; mend that with git reset -- FILE: %w", err)
	}
	if len(altered) > 0 {
		sentences = append(sentences, "A hook changed what the commit has of "+some(altered)+"; see git show.")
	}
	var unsaved []string
	for _, f := range p.files {
		if text, err := p.project.Read(f.To); err == nil && p.project.Unsaved(f.To, text) {
			unsaved = append(unsaved, f.To)
		}
	}
	if len(unsaved) > 0 {
		sentences = append(sentences, "Save "+some(unsaved)+": until then, git status goes by the older text on disk.")
	}
	return sentences, nil
}

// updateIndex makes a commit's changes in the user's index, around what they have staged. It names the files
// that the commit has otherwise than planned.
func (p *plan) updateIndex(ctx context.Context, id string) (altered []string, err error) {
	names, errNames := p.Between(ctx, p.parent, id)
	names = slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(names, maps.Keys(p.commit)))))
	before, errBefore := p.Files(ctx, p.parent, names)
	after, errAfter := p.Files(ctx, id, names)
	index, errIndex := p.Staged(ctx, names)
	if err := cmp.Or(errNames, errBefore, errAfter, errIndex); err != nil {
		return nil, err
	}
	changes := git.Tree{}
	for _, name := range names {
		meant, planned := p.commit[name]
		if !planned || meant != after[name] {
			altered = append(altered, name)
		}
		staged, restaged := p.stage[name]
		switch {
		case restaged && index[name] == p.index[name]:
			changes[name] = p.merge(ctx, meant, after[name], staged)
		case planned && index[name] == p.index[name]:
		default:
			changes[name] = p.merge(ctx, before[name], after[name], index[name])
		}
	}
	return altered, p.Stage(ctx, changes)
}

// merge adds to a staged entry the change from base to committed. Where they clash, what is staged stays.
func (p *plan) merge(ctx context.Context, base, committed, staged git.Entry) git.Entry {
	switch {
	case staged == base:
		return committed
	case committed == base || !base.IsFile() || !committed.IsFile() || !staged.IsFile():
		return staged
	}
	blobs := p.Blobs(ctx, []string{base.ID, committed.ID, staged.ID})
	merged, _ := diff.Merge(string(blobs[0]), string(blobs[1]), string(blobs[2]))
	id, err := p.Store(ctx, "", []byte(merged))
	if err != nil || workspace.IsBinary(merged) {
		return staged
	}
	return git.Entry{Mode: staged.Mode, ID: id}
}

func some(names []string) string {
	const most = 5
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
