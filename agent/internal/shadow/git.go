package shadow

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// syncGit lends the project's objects to the tree's copy of .git, and keeps hidden files out of its diffs.
func (m *mirror) syncGit(ctx context.Context, s *survey) error {
	for _, dir := range s.objects {
		if _, err := m.stat(dir + "/info/alternates"); err == nil {
			continue
		}
		lender := strings.NewReader(filepath.ToSlash(m.lender(dir)) + "\n")
		if _, err := m.write(dir+"/info/alternates", lender, 0o644, time.Now()); err != nil {
			return err
		}
	}
	return m.skipHidden(ctx, s.hidden)
}

// lender is where commands find one of the project's object folders.
func (m *mirror) lender(dir string) string {
	if m.AtRoot {
		return filepath.Join(borrowedDir, dir) // The tree covers the project's own path.
	}
	return filepath.Join(m.root, dir)
}

const borrowedDir = "/dev/.agentls"

// skipHidden marks hidden files skip-worktree. Otherwise git diff would print each as deleted, text and all.
// Git runs in the project, on a copy of its index: the tree's settings for git are not to be trusted.
func (m *mirror) skipHidden(ctx context.Context, hidden []string) error {
	const index = ".git/index"
	e, ok := m.Entries[index]
	slices.Sort(hidden)
	state := fmt.Sprint(e.Copy, hidden)
	if !ok || len(hidden) == 0 || state == m.GitIndex {
		return nil
	}
	scratch := m.dir.path("index")
	defer os.Remove(scratch)
	raw, err := os.ReadFile(filepath.Join(m.root, index))
	if err != nil {
		return nil // Git is replacing it, and the next sync copies the new one.
	}
	if err := os.WriteFile(scratch, raw, 0o600); err != nil {
		return err
	}
	git := func(input []byte, args ...string) ([]byte, error) {
		cmd := exec.CommandContext(ctx, "git", append([]string{"--literal-pathspecs", "-c", "core.fsmonitor=false", "-c", "core.hooksPath=" + os.DevNull}, args...)...)
		cmd.Dir, cmd.Env, cmd.Stdin = m.root, append(os.Environ(), "GIT_INDEX_FILE="+scratch), bytes.NewReader(input)
		return cmd.Output()
	}
	committed, err := git(nil, append([]string{"ls-files", "-z", "--"}, hidden...)...)
	if err == nil && len(committed) > 0 { // If git fails here, it fails for the command too.
		if _, err = git(committed, "update-index", "--no-split-index", "--skip-worktree", "-z", "--stdin"); err != nil {
			return fmt.Errorf("git update-index: %w", err)
		}
		if raw, err = os.ReadFile(scratch); err != nil {
			return err
		}
		if e.Copy, err = m.write(index, bytes.NewReader(raw), 0o644, time.Unix(0, e.Source.Modified)); err != nil {
			return err
		}
		e.Sum = [len(e.Sum)]byte{} // So that the next sync does not take this for the project's own.
		m.record(index, e)
	}
	m.GitIndex, m.unsaved = fmt.Sprint(e.Copy, hidden), true
	return ctx.Err()
}
