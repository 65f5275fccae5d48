package commit

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/agentls/agentls/internal/diff"
	"github.com/agentls/agentls/internal/git"
	"github.com/agentls/agentls/internal/workspace"
)

// A plan is a commit in one repository. Making it changes neither the index nor the work tree.
type plan struct {
	git.Repository
	project workspace.Project
	parent  string
	vacated map[string]bool // git's names of the files that the hunks move away or delete

	head, index   git.Tree // as they are, for the files of the hunks
	commit, stage git.Tree // the changes to each
	files         []workspace.AcceptedFile
	changes       []workspace.FileChange // one for each of files
	ignored       []string
	unknown       []workspace.AcceptedFile // only moved or deleted, and not in the last commit
	discarded     []workspace.AcceptedFile // deleted with uncommitted work of the user's
}

// plans gives one for each repository that holds some of the files, a submodule before what encloses it.
func plans(ctx context.Context, project workspace.Project, files []workspace.AcceptedFile) (list []*plan, err error) {
	grouped := map[git.Repository][]workspace.AcceptedFile{}
	for _, f := range files {
		repository, found := git.Find(filepath.Dir(project.OnDisk(f.Name())))
		origin, _ := git.Find(filepath.Dir(project.OnDisk(cmp.Or(f.From, f.To))))
		switch {
		case !found:
			return nil, fmt.Errorf("%s is in no git repository", f.Name())
		case origin != repository:
			return nil, fmt.Errorf("%s has moved from one repository to another; commit that with git", f.From)
		}
		grouped[repository] = append(grouped[repository], f)
	}
	for _, repository := range slices.SortedFunc(maps.Keys(grouped), func(a, b git.Repository) int { return cmp.Compare(b.Top, a.Top) }) {
		p := &plan{Repository: repository, project: project, vacated: map[string]bool{}, commit: git.Tree{}, stage: git.Tree{}}
		if err := p.fill(ctx, grouped[repository]); err != nil {
			return nil, err
		}
		list = append(list, p)
	}
	return list, nil
}

// name gives git's name for one of the project's, or "" for "".
func (p *plan) name(name string) string {
	if name == "" {
		return ""
	}
	return p.Name(p.project.OnDisk(name))
}

// exists reports whether the user has a file, by git's name for it.
func (p *plan) exists(name string) bool {
	_, err := os.Lstat(filepath.Join(p.Top, name))
	return err == nil
}

func (p *plan) fill(ctx context.Context, files []workspace.AcceptedFile) (err error) {
	if p.parent, err = p.Head(ctx); err != nil {
		return err
	}
	if operation := p.Operation(ctx); operation != "" {
		return fmt.Errorf("a %s is in progress; finish or abort it first", operation)
	}
	if names := p.Unmerged(ctx); len(names) > 0 {
		return fmt.Errorf("git has unresolved conflicts in %s; resolve them and git add the files first", some(names))
	}
	var names []string
	for _, f := range files {
		names = append(names, p.name(cmp.Or(f.From, f.To)), p.name(f.Name()))
		p.vacated[p.name(f.From)] = f.From != f.To
	}
	if p.head, err = p.Files(ctx, p.parent, names); err != nil {
		return err
	}
	if p.index, err = p.Staged(ctx, names); err != nil {
		return err
	}
	ignores := workspace.NewIgnores(p.Top)
	var errs []error
	for _, f := range files {
		from, to := p.name(f.From), p.name(f.To)
		if to != "" && !p.head[from].Exists() && !p.head[to].Exists() && ignores.Match(to, false) {
			p.ignored = append(p.ignored, f.To)
			continue
		}
		err := p.add(ctx, f)
		if errors.Is(err, workspace.ErrMixed) {
			err = fmt.Errorf("%w; commit this file with git first, or take those lines out", err)
		}
		if err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", f.Name(), err))
		}
	}
	return errors.Join(errs...)
}

// add plans one file's part in the commit, and in the index.
func (p *plan) add(ctx context.Context, f workspace.AcceptedFile) error {
	from, to := p.name(f.From), p.name(f.To)
	if to == "" {
		return p.addDeletion(ctx, f)
	}
	source := p.source(ctx, f, p.head)
	if source == "" && from != "" {
		if !f.Edited() {
			p.unknown = append(p.unknown, f)
			return nil
		}
		return errors.New("no commit has this file yet, so all its other lines are yours; commit it with git first")
	}
	entry, change, err := p.rewrite(ctx, f, source, p.head[source])
	if err != nil || source == to && entry == p.head[to] {
		return err
	}
	p.files, p.changes = append(p.files, f), append(p.changes, change)
	p.put(p.commit, source, to, entry)

	staged := p.source(ctx, f, p.index)
	switch {
	case staged == "" && source != "": // The user has staged its removal.
		return nil
	case staged == "", p.index[staged] == p.head[source], source == "" && p.isPlaceholder(ctx, p.index[staged]):
	default:
		entry, _, err = p.rewrite(ctx, f, staged, p.index[staged])
	}
	p.put(p.stage, staged, to, entry)
	return err
}

// isPlaceholder reports whether a new file's entry is empty, as git add --intent-to-add leaves it.
func (p *plan) isPlaceholder(ctx context.Context, e git.Entry) bool {
	return p.Contents(ctx, []git.Entry{e}, 0, 0)[e.ID] != nil
}

func (p *plan) addDeletion(ctx context.Context, f workspace.AcceptedFile) error {
	name := p.name(f.From)
	old := p.head[name]
	switch {
	case p.exists(name):
		return nil
	case !old.Exists():
		if p.unknown = append(p.unknown, f); !f.FollowsFrom("") {
			p.discarded = append(p.discarded, f)
		}
		return nil
	case p.index[name].Exists() && p.index[name] != old:
		return errors.New("it is deleted, but you have staged changes to it; commit or unstage those first")
	}
	before := p.Contents(ctx, []git.Entry{old}, workspace.MaxFileSize, workspace.MaxFileSize)[old.ID]
	if !f.FollowsFrom(workspace.Decode(before)) {
		raw, _ := p.Checkout(ctx, name, old) // A filter may be all that makes them differ.
		if !f.FollowsFrom(workspace.Decode(raw)) {
			p.discarded = append(p.discarded, f)
		}
	}
	p.files, p.changes = append(p.files, f), append(p.changes, workspace.FileChange{From: f.From, Before: workspace.Decode(before)})
	p.remove(p.commit, name)
	p.remove(p.stage, name)
	return nil
}

// source gives the name under which a tree has a file, or "". The user may have committed or staged its move already.
func (p *plan) source(ctx context.Context, f workspace.AcceptedFile, tree git.Tree) string {
	from, to := p.name(f.From), p.name(f.To)
	switch {
	case !tree[to].Exists() && tree[from].Exists():
		return from
	case !tree[to].Exists():
		return ""
	case from == to:
		return to
	}
	raw, _ := p.Checkout(ctx, to, tree[to])
	switch {
	case diff.Same(workspace.Decode(raw), f.Text) && (from == "" || !tree[from].Exists() || p.exists(from)):
		return to
	case tree[from].Exists() && (p.vacated[to] || !p.exists(from)):
		return from
	case from == "" && p.vacated[to]:
		return ""
	}
	return to
}

// put gives a file, which was known as source, its new entry.
func (p *plan) put(changes git.Tree, source, name string, e git.Entry) {
	if changes[name] = e; source != "" && source != name {
		p.remove(changes, source)
	}
}

// remove takes a name out, unless another file has got it.
func (p *plan) remove(changes git.Tree, name string) {
	if !changes[name].Exists() {
		changes[name] = git.Entry{}
	}
}

// rewrite gives a file's entry with the accepted hunks made in it. old is what git has under the name source, if anything.
func (p *plan) rewrite(ctx context.Context, f workspace.AcceptedFile, source string, old git.Entry) (_ git.Entry, _ workspace.FileChange, err error) {
	name, change := p.name(f.To), workspace.FileChange{From: f.From, To: f.To}
	if source == name {
		change.From = f.To
	}
	switch {
	case !old.Exists():
		return p.create(ctx, f)
	case !f.Edited():
		return old, change, nil
	case !old.IsFile():
		return old, change, workspace.ErrMixed
	}
	raw, filters, err := p.checkout(ctx, source, name, old)
	if err != nil {
		return old, change, err
	}
	change.Before = workspace.Decode(raw)
	change.After, err = f.Onto(change.Before)
	if errors.Is(err, workspace.ErrMixed) && p.cleansTo(ctx, f, change.Before, old) {
		change.After, err = f.Text, nil
	}
	if err != nil || change.After == change.Before {
		return old, change, err
	}
	id, err := p.Store(ctx, filters, workspace.Encode(change.After, raw))
	return git.Entry{Mode: old.Mode, ID: id}, change, err
}

// checkout gives an entry's bytes to make changes in, and the name whose filters are to store them again.
// That is "" for a file that was committed with CRLF, which storing would otherwise convert as a whole.
func (p *plan) checkout(ctx context.Context, source, name string, e git.Entry) (raw []byte, filters string, err error) {
	raw, err = p.Checkout(ctx, source, e)
	if err != nil || !bytes.Contains(raw, []byte("\r\n")) {
		return raw, name, err
	}
	if stored := p.Blobs(ctx, []string{e.ID})[0]; bytes.Contains(stored, []byte("\r\n")) && diff.Same(string(stored), string(raw)) && source == name {
		return stored, "", nil
	}
	return raw, name, nil
}

// cleansTo reports whether a file without its hunks differs from an entry only in what a clean filter takes out.
func (p *plan) cleansTo(ctx context.Context, f workspace.AcceptedFile, stored string, e git.Entry) bool {
	without, clean := f.Without(stored)
	if !clean {
		return false
	}
	id, _ := p.Store(ctx, p.name(f.To), p.project.Bytes(f.To, without))
	return id == e.ID
}

// create gives the entry of a new file, with the encoding, the line endings and the mode that it has on disk.
func (p *plan) create(ctx context.Context, f workspace.AcceptedFile) (git.Entry, workspace.FileChange, error) {
	text, err := f.Onto(f.Created())
	if err != nil {
		return git.Entry{}, workspace.FileChange{}, err
	}
	raw, _ := os.ReadFile(p.project.OnDisk(f.To)) // The editor may not have saved it yet.
	saved, mode := workspace.Decode(raw), git.Regular
	if info, err := os.Stat(p.project.OnDisk(f.To)); err == nil && info.Mode()&0o100 != 0 && p.Setting(ctx, "core.fileMode") != "false" {
		mode = git.Executable
	}
	id, err := p.Store(ctx, p.name(f.To), workspace.Encode(diff.Apply(saved, diff.Compute(saved, text)), raw))
	return git.Entry{Mode: mode, ID: id}, workspace.FileChange{To: f.To, After: text}, err
}
