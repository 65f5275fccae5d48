package shadow

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/agentls/agentls/internal/dirs"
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

const gitIndex = ".git/index"

// skipHidden marks hidden files skip-worktree, or git would take them for deleted.
func (m *mirror) skipHidden(ctx context.Context, hidden []string) error {
	e, ok := m.entries[gitIndex]
	slices.Sort(hidden)
	if !ok || len(hidden) == 0 || m.GitIndex == fmt.Sprint(e.Copy, hidden) {
		return nil
	}
	raw, err := m.indexWithout(ctx, hidden)
	if raw != nil {
		e.Copy, err = m.write(gitIndex, bytes.NewReader(raw), 0o644, time.Unix(0, e.Source.Modified))
		m.record(gitIndex, e)
	}
	if err = errors.Join(err, ctx.Err()); err == nil {
		m.GitIndex, m.unsaved = fmt.Sprint(e.Copy, hidden), true
	}
	return err
}

// indexWithout gives nil if no hidden file is in git. It runs git in the project, on a copy of its index:
// the tree's settings for git are not to be trusted.
func (m *mirror) indexWithout(ctx context.Context, hidden []string) ([]byte, error) {
	scratch := m.dir.path("index")
	defer os.Remove(scratch)
	raw, err := os.ReadFile(filepath.Join(m.root, gitIndex))
	if err == nil {
		err = os.WriteFile(scratch, raw, 0o600)
	}
	if err != nil {
		return nil, err
	}
	git := func(input string, args ...string) ([]byte, error) {
		cmd := exec.CommandContext(ctx, "git", append([]string{"-c", "core.fsmonitor=false", "-c", "core.hooksPath=" + os.DevNull}, args...)...)
		cmd.Dir, cmd.Env, cmd.Stdin = m.root, append(os.Environ(), "GIT_INDEX_FILE="+scratch), strings.NewReader(input)
		return cmd.Output()
	}
	isHidden := map[string]bool{}
	for _, name := range hidden {
		isHidden[name] = true
	}
	listed, _ := git("", "ls-files", "-z") // If git fails here, it fails for the command too.
	names := slices.DeleteFunc(strings.Split(string(listed), "\x00"), func(name string) bool { return !under(isHidden, name) })
	if len(names) == 0 {
		return nil, nil
	}
	if _, err := git(strings.Join(names, "\x00"), "update-index", "--no-split-index", "--skip-worktree", "-z", "--stdin"); err != nil {
		return nil, fmt.Errorf("git update-index: %w", err)
	}
	return os.ReadFile(scratch)
}

var patternSpecial = regexp.MustCompile(`[*?[\\]`)

// planDiffs has git take hidden files for binary, so that no diff or log prints their committed text.
func (m *mirror) planDiffs(p *plan, hidden []string) error {
	if len(hidden) == 0 {
		return nil
	}
	attributes, _ := os.ReadFile(filepath.Join(filepath.Dir(dirs.Config()), "git", "attributes")) // The user's, if any.
	for _, name := range hidden {
		pattern := "**/" + patternSpecial.ReplaceAllString(name, `\$0`)
		attributes = fmt.Appendf(attributes, "\n%q -diff\n%q -diff\n", pattern, pattern+"/**")
	}
	file := m.dir.path("attributes")
	if err := os.WriteFile(file, attributes, 0o600); err != nil {
		return err
	}
	p.Readable = append(p.Readable, file)
	if m.AtRoot {
		p.Binds = append(p.Binds, bind{From: file, To: borrowedDir + "-attributes"})
		file = borrowedDir + "-attributes"
	}
	n, _ := strconv.Atoi(os.Getenv("GIT_CONFIG_COUNT"))
	p.Env = append(p.Env, fmt.Sprint("GIT_CONFIG_COUNT=", n+1),
		fmt.Sprintf("GIT_CONFIG_KEY_%d=core.attributesFile", n), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", n, file))
	return nil
}
