package git

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Checkout gives a file's bytes as a checkout under a name would write them, with the user's filters and line endings.
func (r Repository) Checkout(ctx context.Context, name string, e Entry) ([]byte, error) {
	out, err := output(r.userCommand(ctx, "cat-file", "--filters", "--path="+name, e.ID), nil)
	return []byte(out), err
}

// Store is the inverse of Checkout, and gives the id of the content. Without a name, the bytes are stored as they are.
func (r Repository) Store(ctx context.Context, name string, content []byte) (id string, err error) {
	filters := "--path=" + name
	if name == "" {
		filters = "--no-filters"
	}
	id, err = output(r.userCommand(ctx, "hash-object", "-w", "--stdin", filters), content)
	return strings.TrimSpace(id), err
}

// Commit has the user's git commit changes to the files of parent, which must be HEAD, or "" on a new branch.
// It works on an index of its own, and leaves the user's alone. The hooks may change what the commit holds.
// If a commit was made, it succeeds, whatever became of the hooks that run afterwards.
func (r Repository) Commit(ctx context.Context, parent string, changes Tree, message string) (id string, err error) {
	index := filepath.Join(r.Dir, "agentls-index-"+rand.Text())
	defer os.Remove(index)
	defer os.Remove(index + ".lock")
	read := []string{"read-tree", "--index-output=" + index, "--reset", "-i", cmp.Or(parent, "--empty")} // Unchanged files need no new hash.
	if err := r.changeIndex(ctx, r.Index(), nil, read...); err != nil {
		return "", err
	}
	if err := r.setEntries(ctx, index, changes); err != nil {
		return "", err
	}
	if r.Resolve(ctx, "HEAD") != parent {
		return "", errors.New("another commit was made meanwhile; try again")
	}

	var said tail
	cmd := r.userCommand(ctx, "commit", "--quiet", "--file=-")
	cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = append(cmd.Env, "GIT_INDEX_FILE="+index), strings.NewReader(message), &said, &said
	err = cmd.Run()
	after := context.WithoutCancel(ctx)
	id = r.Resolve(after, "HEAD")
	switch {
	case id != parent && (err == nil || r.matches(after, index, id)):
		return id, nil
	case ctx.Err() != nil:
		return "", fmt.Errorf("git was stopped: %w\n%s", context.Cause(ctx), &said)
	}
	return "", fmt.Errorf("git or one of its hooks refused the commit:\n%s", cmp.Or(said.String(), fmt.Sprint(err)))
}

// matches reports whether an index has just the files of a commit.
func (r Repository) matches(ctx context.Context, index, commit string) bool {
	cmd := r.Command(ctx, "diff-index", "--cached", "--quiet", commit, "--")
	cmd.Env = append(cmd.Env, "GIT_INDEX_FILE="+index)
	return cmd.Run() == nil
}

// Stage changes entries of the user's index. A file that git is told to overlook stays so.
func (r Repository) Stage(ctx context.Context, changes Tree) error {
	flagged := map[string][]byte{}
	err := r.list(ctx, slices.Collect(maps.Keys(changes)), func(name string, fields []string) {
		tag := fields[0]
		for flag, set := range map[string]bool{"--skip-worktree": strings.EqualFold(tag, "S"), "--assume-unchanged": tag == strings.ToLower(tag)} {
			if set && changes[name].Exists() {
				flagged[flag] = append(flagged[flag], name+"\x00"...)
			}
		}
	}, "ls-files", "--stage", "-v", "-z")
	if err != nil {
		return err
	}
	err = r.setEntries(ctx, r.Index(), changes)
	for flag, names := range flagged {
		err = errors.Join(err, r.changeIndex(ctx, r.Index(), names, "update-index", flag, "-z", "--stdin"))
	}
	_ = r.userCommand(ctx, "update-index", "-q", "--refresh").Run() // Scripts that use git's plumbing go by the files' times.
	return err
}

func (r Repository) setEntries(ctx context.Context, index string, changes Tree) error {
	var removed, added []byte
	for name, e := range changes {
		if e.Exists() {
			added = fmt.Appendf(added, "%s %s\t%s\x00", e.Mode, e.ID, name)
		} else {
			removed = append(removed, name+"\x00"...)
		}
	}
	if err := r.changeIndex(ctx, index, removed, "update-index", "--force-remove", "-z", "--stdin"); err != nil {
		return err
	}
	return r.changeIndex(ctx, index, added, "update-index", "-z", "--index-info")
}

// changeIndex runs a command that locks an index. It waits a little for another git, such as an editor's, to let go.
func (r Repository) changeIndex(ctx context.Context, index string, input []byte, args ...string) (err error) {
	const tries, pause = 20, 100 * time.Millisecond
	for range tries {
		cmd := r.Command(ctx, args...)
		cmd.Env = append(cmd.Env, "GIT_INDEX_FILE="+index)
		_, err = output(cmd, input)
		if err == nil || !strings.Contains(err.Error(), "index.lock") {
			break
		}
		time.Sleep(pause)
	}
	return err
}
