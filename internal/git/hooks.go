package git

import (
	"context"
	"path/filepath"
	"regexp"
	"strings"
)

// hookSettings matches the files in which the usual managers of hooks keep what they run.
var hookSettings = regexp.MustCompile(`(?i)(?:^|/)(?:\.husky/|\.huskyrc|\.pre-commit-config\.|\.?lefthook[-./]|\.lintstagedrc|lint-staged\.config\.|\.overcommit\.)`)

// Hooks gives a test for whether a file, by its absolute path, is a hook or says what the hooks run.
// It knows nothing of the scripts and tests that those run in turn.
func (r Repository) Hooks(ctx context.Context) func(path string) bool {
	dir, _ := output(r.userCommand(ctx, "rev-parse", "--git-path", "hooks"), nil)
	if dir = strings.TrimSpace(dir); !filepath.IsAbs(dir) {
		dir = filepath.Join(r.Top, dir)
	}
	hooks, _ := filepath.Glob(filepath.Join(dir, "*"))
	targets := map[string]bool{}
	for _, hook := range append(hooks, dir) {
		target, _ := filepath.EvalSymlinks(hook)
		targets[target] = true
	}
	return func(path string) bool {
		return targets[path] || targets[filepath.Dir(path)] || hookSettings.MatchString(r.Name(path))
	}
}
