package workspace

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"slices"

	"github.com/agentls/agentls/internal/diff"
	"github.com/agentls/agentls/internal/git"
)

// AcceptedFile is a file whose accepted hunks are in no commit yet.
type AcceptedFile struct {
	From, To string // its name before the hunks and after them; "" if they create or delete it
	Text     string // as the user has it now

	name     string // the last that it had
	hunks    []string
	rounds   []int
	rewrites []rewrite // oldest first
}

// Name is the file's present name, or the last one that it had.
func (f AcceptedFile) Name() string { return f.name }

// Edited reports whether the hunks change the file's text, and not only its name.
func (f AcceptedFile) Edited() bool { return len(f.rewrites) > 0 }

// SharesAccept reports whether one accept has changed both files.
func (f AcceptedFile) SharesAccept(other AcceptedFile) bool {
	return slices.ContainsFunc(f.rounds, func(round int) bool { return slices.Contains(other.rounds, round) })
}

// Committed gives the ids of those hunks whose commit has led to HEAD.
func (s *Stage) Committed(ctx context.Context, hunks []Hunk) map[string]bool {
	ids, isCommitted := map[string]bool{}, s.commitTest(ctx)
	for i, h := range hunks {
		if h.State == Accepted && isCommitted(&hunks[i]) {
			ids[h.ID] = true
		}
	}
	return ids
}

// Uncommitted gives the files of the accepted hunks that no commit was made of. It leaves out a file that the user
// has since removed, and one that the hunks both create and delete.
func (s *Stage) Uncommitted(ctx context.Context) (files []AcceptedFile) {
	s.mu.Lock()
	accepted := slices.DeleteFunc(s.look().hunks, func(h *Hunk) bool { return h.State != Accepted })
	s.mu.Unlock()
	for _, f := range followFiles(inOrderOfAccept(s.withoutCommitted(ctx, accepted))) {
		var err error
		if f.To != "" {
			f.Text, err = s.Project.Read(f.To)
		}
		if err == nil && f.From+f.To != "" {
			files = append(files, *f)
		}
	}
	slices.SortFunc(files, func(a, b AcceptedFile) int { return cmp.Compare(a.name, b.name) })
	return files
}

// Commit calls commit with what Uncommitted gives, and holds back every change of the hunks meanwhile.
// commit calls done for each file that it has put in a commit.
func (s *Stage) Commit(ctx context.Context, commit func(files []AcceptedFile, done func(f AcceptedFile, id string)) error) error {
	defer s.beginApplying()()
	commits := map[string]string{}
	err := commit(s.Uncommitted(ctx), func(f AcceptedFile, id string) {
		for _, hunk := range f.hunks {
			commits[hunk] = id
		}
	})
	s.mu.Lock()
	defer s.mu.Unlock()
	v := s.look()
	for _, h := range v.hunks {
		if commits[h.ID] != "" && h.State == Accepted {
			h.Commit = commits[h.ID]
			delete(v.found, h)
		}
	}
	v.keep()
	return err
}

func (s *Stage) withoutCommitted(ctx context.Context, hunks []*Hunk) []*Hunk {
	return slices.DeleteFunc(hunks, s.commitTest(ctx))
}

// commitTest gives a test for whether a hunk's commit has led to HEAD. After a reset, a hunk is uncommitted again.
func (s *Stage) commitTest(ctx context.Context) func(*Hunk) bool {
	contained := map[string]bool{"": false}
	return func(h *Hunk) bool {
		if _, known := contained[h.Commit]; !known {
			repository, found := git.Find(filepath.Dir(s.OnDisk(h.Path)))
			contained[h.Commit] = found && repository.Contains(ctx, h.Commit)
		}
		return contained[h.Commit]
	}
}

// inOrderOfAccept sorts accepted hunks. One that the user made by hand has no round, and follows those that are older.
func inOrderOfAccept(hunks []*Hunk) []*Hunk {
	slices.SortFunc(hunks, byID)
	rank, latest := map[*Hunk]int{}, 0
	for _, h := range hunks {
		latest = max(latest, h.Round)
		rank[h] = cmp.Or(2*h.Round, 2*latest+1)
	}
	slices.SortStableFunc(hunks, func(a, b *Hunk) int { return rank[a] - rank[b] })
	return hunks
}

// followFiles sorts accepted hunks by file, through moves. Each hunk holds its inverse.
func followFiles(hunks []*Hunk) []*AcceptedFile {
	var replaced []*AcceptedFile
	byName, owners := map[string]*AcceptedFile{}, map[*Hunk]*AcceptedFile{}
	named := func(name string) *AcceptedFile {
		if byName[name] == nil {
			byName[name] = &AcceptedFile{From: name, To: name, name: name}
		}
		return byName[name]
	}
	for _, h := range hunks {
		switch h.Kind {
		case Delete: // It has created the file.
			if byName[h.Path] == nil {
				named(h.Path).From = ""
			}
			owners[h], named(h.Path).To = named(h.Path), h.Path
		case Create: // It has deleted the file.
			owners[h], named(h.Path).To = named(h.Path), ""
		case Move:
			f := named(h.To)
			if deleted := byName[h.Path]; deleted != nil {
				replaced = append(replaced, deleted)
			}
			delete(byName, h.To)
			owners[h], byName[h.Path], f.To, f.name = f, f, h.Path, h.Path
		}
	}
	for _, h := range hunks {
		if owners[h] == nil { // An edit has its file's last name.
			owners[h] = named(h.Path)
		}
		owners[h].add(h)
	}
	return slices.AppendSeq(replaced, maps.Values(byName))
}

// add takes the file's next hunk. The edits of one accept make one rewrite.
func (f *AcceptedFile) add(h *Hunk) {
	f.hunks, f.rounds = append(f.hunks, h.ID), append(f.rounds, h.Round)
	last := len(f.rewrites) - 1
	switch {
	case h.Kind == Move:
	case h.Kind == Edit && last >= 0 && f.rewrites[last].after == h.Base && !slices.ContainsFunc(f.rewrites[last].undo, h.Edit.Touches):
		f.rewrites[last].undo = append(f.rewrites[last].undo, h.Edit)
	case h.Kind == Delete && last >= 0 && f.rewrites[last].after == "": // The file is made anew.
		f.rewrites[last] = rewrite{h.Base, diff.Compute(h.Base, f.rewrites[last].before())}
	default:
		f.rewrites = append(f.rewrites, rewrite{h.Base, []diff.Edit{h.Edit}})
	}
}
