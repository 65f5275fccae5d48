package mirror

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/agentls/agentls/agent/internal/sandbox"
	"github.com/agentls/agentls/internal/dirs"
	"github.com/agentls/agentls/internal/git"
)

// syncGit lends the project's objects to the tree's copy of .git, and keeps hidden files out of its status.
func (m *mirror) syncGit(ctx context.Context, s *survey) error {
	pointers := map[string]string{}
	for _, dir := range s.objects {
		pointers[dir+"/info/alternates"] = filepath.ToSlash(m.borrowedPath(dir))
	}
	if m.linked != nil {
		pointers[".git/commondir"] = path.Base(commonDir)
	}
	for name, target := range pointers {
		if _, err := m.stat(name); err == nil {
			continue
		}
		if _, err := m.write(name, []byte(target+"\n"), 0o644, time.Now()); err != nil {
			return err
		}
	}
	for repository, names := range m.trackedAmong(s.hidden, s.filter) {
		if err := m.skipHidden(ctx, s, repository, names); err != nil {
			return err
		}
	}
	return nil
}

// borrowedPath returns the path at which commands find one of the project's object folders.
func (m *mirror) borrowedPath(dir string) string {
	if m.AtRoot {
		return filepath.Join(borrowedDir, dir) // The tree covers the project's own path.
	}
	return m.origin(dir)
}

const borrowedDir = "/dev/.agentls"

// trackedAmong gives git's sorted names for the tracked files at or under some paths, by repository.
func (m *mirror) trackedAmong(paths []string, f filter) map[git.Repository][]string {
	hidden := map[git.Repository]map[string]bool{}
	for _, name := range paths {
		full := filepath.Join(m.root, name)
		if repository, found := git.Find(filepath.Dir(full)); found && f.rules.Tracks(name, true) {
			if hidden[repository] == nil {
				hidden[repository] = map[string]bool{}
			}
			hidden[repository][repository.Name(full)] = true
		}
	}
	tracked := map[git.Repository][]string{}
	for repository, names := range hidden {
		tracked[repository] = slices.DeleteFunc(slices.Clone(repository.Tracked()), func(name string) bool { return !under(names, name) })
	}
	return tracked
}

// skipHidden marks hidden files skip-worktree in the index that commands see, or git would take them for deleted.
func (m *mirror) skipHidden(ctx context.Context, s *survey, repository git.Repository, names []string) error {
	scratch := m.dir.path("index-" + dirs.ProjectKey(repository.Top))
	index, _ := filepath.Rel(m.root, repository.Index())
	index = filepath.ToSlash(index)
	if repository.Top == m.root {
		index = ".git/index"
	}
	e, copied := m.entries[index]
	if copied && m.GitIndexes[index] == fmt.Sprint(e.Copy, names) {
		return nil
	}
	raw, err := markSkipped(ctx, repository, names, scratch)
	if err != nil || !copied {
		s.outerIndexes = append(s.outerIndexes, sandbox.Bind{From: scratch, To: repository.Index()})
		return err
	}
	e.Copy, err = m.write(index, raw, 0o644, time.Unix(0, e.Source.Modified))
	m.record(index, e)
	if m.GitIndexes == nil {
		m.GitIndexes = map[string]string{}
	}
	m.GitIndexes[index], m.unsaved = fmt.Sprint(e.Copy, names), true
	return err
}

// markSkipped runs git in the project, on a copy of its index at scratch: the tree's settings for git are not to be trusted.
func markSkipped(ctx context.Context, repository git.Repository, names []string, scratch string) ([]byte, error) {
	raw, err := os.ReadFile(repository.Index())
	if err == nil {
		err = os.WriteFile(scratch, raw, 0o600)
	}
	if err != nil {
		return nil, err
	}
	cmd := repository.Command(ctx, "update-index", "--no-split-index", "--skip-worktree", "-z", "--stdin")
	cmd.Env, cmd.Stdin = append(cmd.Env, "GIT_INDEX_FILE="+scratch), strings.NewReader(strings.Join(names, "\x00"))
	if err := cmd.Run(); err != nil {
		return nil, fmt.Errorf("git update-index: %w", err)
	}
	return os.ReadFile(scratch)
}

var patternSpecial = regexp.MustCompile(`[*?[\\]`)

// planDiffs gives git its settings for a command.
func (m *mirror) planDiffs(spec *sandbox.Spec, given *survey) error {
	forDiffs, errDiffs := m.hideFromDiffs(spec, given)
	forCommits, errCommits := m.planCommits(spec)
	if settings := append(forDiffs, forCommits...); len(settings) > 0 {
		spec.Env = append(spec.Env, git.Settings(settings...)...)
	}
	return cmp.Or(errDiffs, errCommits)
}

// hideFromDiffs gives the setting by which git takes hidden files for binary, so that no diff or log prints their committed text.
func (m *mirror) hideFromDiffs(spec *sandbox.Spec, given *survey) (setting []string, err error) {
	patterns := slices.Clone(given.filter.exclude.Patterns) // They also cover files that only old commits have.
	for _, name := range given.hidden {
		patterns = append(patterns, patternSpecial.ReplaceAllString(name, `\$0`))
	}
	if len(patterns) == 0 {
		return nil, nil
	}
	attributes, _ := os.ReadFile(filepath.Join(filepath.Dir(dirs.Config()), "git", "attributes")) // The user's, if any.
	for _, pattern := range patterns {
		rest, admitted := strings.CutPrefix(pattern, "!")
		pattern, state := "**/"+strings.Trim(rest, "/"), "-diff"
		if admitted {
			state = "!diff"
		}
		attributes = fmt.Appendf(attributes, "\n%q %s\n%q %[2]s\n", pattern, state, pattern+"/**")
	}
	file, err := m.lend(spec, "attributes", attributes)
	return []string{"core.attributesFile", file}, err
}

// lend writes a file that commands can only read, and gives the path at which they find it.
func (m *mirror) lend(spec *sandbox.Spec, name string, content []byte) (string, error) {
	file := m.dir.path(name)
	if old, err := os.ReadFile(file); err != nil || !bytes.Equal(old, content) { // A process that still runs may be reading it.
		if err := os.WriteFile(file, content, 0o600); err != nil {
			return "", err
		}
	}
	spec.Readable = append(spec.Readable, file)
	if !m.AtRoot {
		return file, nil
	}
	spec.Binds = append(spec.Binds, sandbox.Bind{From: file, To: borrowedDir + "-" + name})
	return borrowedDir + "-" + name, nil
}
