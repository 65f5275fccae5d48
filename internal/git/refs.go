package git

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Resolve gives the id of the commit that a user's text names, or "" if it names none.
func (r Repository) Resolve(ctx context.Context, ref string) string {
	if ref == "" || ref[0] == '-' || ref[0] == '^' {
		return ""
	}
	return r.line(ctx, "rev-parse", "--quiet", "--verify", ref+"^{commit}")
}

// Head gives the id of the last commit, or "" if there is none yet. It fails if git cannot read the repository.
func (r Repository) Head(ctx context.Context) (string, error) {
	if id := r.Resolve(ctx, "HEAD"); id != "" {
		return id, nil
	}
	_, err := output(r.Command(ctx, "symbolic-ref", "HEAD"), nil)
	return "", err
}

// Branch names the present branch, or is "" for a detached HEAD.
func (r Repository) Branch(ctx context.Context) string {
	return strings.TrimPrefix(r.line(ctx, "symbolic-ref", "--quiet", "HEAD"), "refs/heads/")
}

// IsBranch reports whether a ref, which Resolve knows, is a local or a remote branch.
func (r Repository) IsBranch(ctx context.Context, ref string) bool {
	full := r.line(ctx, "rev-parse", "--quiet", "--verify", "--symbolic-full-name", ref)
	return strings.HasPrefix(full, "refs/heads/") || strings.HasPrefix(full, "refs/remotes/")
}

// DefaultBranch names the branch that others are merged into, or is "" if none is known.
func (r Repository) DefaultBranch(ctx context.Context) string {
	remote := r.line(ctx, "symbolic-ref", "--quiet", "--short", "refs/remotes/origin/HEAD")
	for _, name := range []string{remote, "main", "master", r.Setting(ctx, "init.defaultBranch"), "origin/main", "origin/master", "trunk"} {
		if r.Resolve(ctx, name) != "" {
			return name
		}
	}
	return ""
}

// Setting gives the value of one of git's settings, or "".
func (r Repository) Setting(ctx context.Context, key string) string {
	return r.line(ctx, "config", "--get", key)
}

// MergeBase gives the commit at which two others parted, or "" if they share none.
func (r Repository) MergeBase(ctx context.Context, a, b string) string {
	return r.line(ctx, "merge-base", "--", a, b)
}

// Subjects gives those of the latest commits that are no merges, newest first.
func (r Repository) Subjects(ctx context.Context, count int) (subjects []string) {
	for line := range strings.Lines(r.line(ctx, "rev-list", "--no-merges", fmt.Sprint("--max-count=", count), "--format=>%s", "HEAD", "--")) {
		if subject, found := strings.CutPrefix(line, ">"); found {
			subjects = append(subjects, strings.TrimSpace(subject))
		}
	}
	return subjects
}

// Operation names what git has begun and not finished, such as "merge", or is "".
func (r Repository) Operation(ctx context.Context) string {
	for _, sign := range [][2]string{
		{"rebase-apply/applying", "git am"}, {"rebase-apply", "rebase"}, {"rebase-merge", "rebase"}, {"MERGE_HEAD", "merge"},
		{"CHERRY_PICK_HEAD", "cherry-pick"}, {"REVERT_HEAD", "revert"}, {"sequencer", "cherry-pick or revert"},
	} {
		_, err := os.Lstat(filepath.Join(r.Dir, sign[0]))
		if err == nil || strings.HasSuffix(sign[0], "_HEAD") && r.Resolve(ctx, sign[0]) != "" { // A reftable keeps those in no file.
			return sign[1]
		}
	}
	return ""
}

// Unmerged names the files with unresolved conflicts. A stash that was popped leaves them with no operation in progress.
func (r Repository) Unmerged(ctx context.Context) (names []string) {
	for _, record := range records(r.line(ctx, "ls-files", "--unmerged", "-z")) {
		_, name, _ := strings.Cut(record, "\t")
		names = append(names, name)
	}
	return slices.Compact(names)
}

// Identity gives the name and the address that the user's settings have for commits. Either may be "".
func (r Repository) Identity(ctx context.Context) (name, email string) {
	values := map[string]string{}
	for _, record := range records(r.line(ctx, "config", "-z", "--get-regexp", `^user\.(name|email)$`)) {
		key, value, _ := strings.Cut(record, "\n")
		values[key] = value
	}
	return values["user.name"], values["user.email"]
}
