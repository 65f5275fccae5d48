package git

import "path/filepath"

// MainWorktree gives the top of the repository's first work tree, or the folder of a bare repository.
// Any folder can claim to be a linked worktree, so one that the repository does not list stands for itself.
func (r Repository) MainWorktree() string {
	listed := filepath.Dir(r.Dir) == filepath.Join(r.Common, "worktrees") &&
		follow(filepath.Join(r.Dir, "gitdir"), "", "") == filepath.Join(r.Top, ".git")
	switch {
	case !listed:
		return r.Top
	case filepath.Base(r.Common) == ".git":
		return filepath.Dir(r.Common)
	}
	return r.Common
}
