package policy

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/agentls/agentls/internal/dirs"
	"github.com/agentls/agentls/internal/workspace"
)

// Learned is the file of the rules that the user has allowed for good in one project. It has one on each line,
// and may have comments. Several processes can use it at once.
type Learned string

// LearnedIn gives the file of the project at root. It lies in our state folder, where no command can write.
func LearnedIn(root string) Learned { return Learned(filepath.Join(dirs.Project(root), "approvals")) }

const (
	maxLearned   = 64 << 10
	lockPatience = 5 * time.Second
)

// Rules gives the file's rules. The error tells of damage; the rules on the sound lines come with it.
func (f Learned) Rules() (rules []string, err error) {
	lines, err := f.lines()
	for i, line := range lines {
		rule := strings.TrimSpace(line)
		switch {
		case rule == "" || rule[0] == '#':
		case len(parse(rule)) == 1:
			rules = append(rules, rule)
		case err == nil:
			err = fmt.Errorf("line %d of %s is not the start of one plain command, and is ignored; mend or delete it", i+1, f)
		}
	}
	return rules, err
}

// Add keeps rules, unless they are there already.
func (f Learned) Add(rules ...string) error {
	return f.rewrite(func(lines []string) []string {
		for _, rule := range rules {
			if !slices.ContainsFunc(lines, func(line string) bool { return SameRule(line, rule) }) {
				lines = append(lines, rule)
			}
		}
		return lines
	})
}

// Remove takes a rule out.
func (f Learned) Remove(rule string) error {
	return f.rewrite(func(lines []string) []string {
		return slices.DeleteFunc(lines, func(line string) bool { return SameRule(line, rule) })
	})
}

// SameRule reports whether two rules differ in their spacing at most.
func SameRule(a, b string) bool { return slices.Equal(strings.Fields(a), strings.Fields(b)) }

func (f Learned) lines() ([]string, error) {
	file, err := os.Open(string(f))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	defer file.Close()
	raw, err := io.ReadAll(io.LimitReader(file, maxLearned+1))
	text, _ := workspace.LineFeeds(workspace.Decode(raw))
	switch {
	case err != nil:
		return nil, err
	case len(raw) > maxLearned:
		return nil, fmt.Errorf("%s is larger than the limit of %d KiB, so none of its rules holds; shorten or delete it", f, maxLearned>>10)
	case workspace.IsBinary(text):
		return nil, fmt.Errorf("%s is not text, so none of its rules holds; delete it", f)
	}
	var lines []string
	for line := range strings.Lines(text) {
		lines = append(lines, strings.TrimRight(line, "\r\n"))
	}
	return lines, nil
}

// rewrite changes the lines under a lock, and replaces the file whole, so that readers need none.
// A file that cannot be read is left alone.
func (f Learned) rewrite(change func(lines []string) []string) error {
	if err := os.MkdirAll(filepath.Dir(string(f)), 0o700); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), lockPatience)
	defer cancel()
	lock := flock.New(string(f) + ".lock")
	defer lock.Close()
	if _, err := lock.TryLockContext(ctx, 5*time.Millisecond); err != nil {
		return fmt.Errorf("%s cannot be locked: %w", f, err)
	}
	lines, err := f.lines()
	if err != nil {
		return err
	}
	text := strings.Join(append(change(lines), ""), "\n")
	if len(text) > maxLearned {
		return fmt.Errorf("%s has reached the limit of %d KiB; revoke some rules", f, maxLearned>>10)
	}
	draft := string(f) + ".draft"
	if err := os.WriteFile(draft, []byte(text), 0o600); err != nil {
		return err
	}
	return os.Rename(draft, string(f))
}
