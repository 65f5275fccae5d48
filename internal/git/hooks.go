package git

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// hookSettings matches the files in which the usual managers of hooks keep what they run.
var hookSettings = regexp.MustCompile(`(?i)(?:^|/)(?:\.husky/|\.huskyrc|\.pre-commit-config\.|\.?lefthook[-./]|\.lintstagedrc|lint-staged\.config\.|husky\.config\.|\.?(?:nano-staged|simple-git-hooks)\.|\.nanostagedrc|\.overcommit\.)`)

// hookMembers are those of a package.json in which the same managers keep it.
var hookMembers = []string{"husky", "lint-staged", "nano-staged", "simple-git-hooks", "pre-commit", "gitHooks"}

// PackageHooks gives what a package's manifest on disk says that the hooks run, in a form that is only for comparing.
// It is "" for any other file.
func PackageHooks(path string) (settings string) {
	if !slices.Contains([]string{"package.json", "package.yaml", "package.yml"}, strings.ToLower(filepath.Base(path))) {
		return ""
	}
	raw, _ := os.ReadFile(path)
	var members map[string]any
	err := json.Unmarshal(bytes.TrimPrefix(raw, []byte("\ufeff")), &members)
	for _, name := range hookMembers {
		if err != nil && bytes.Contains(raw, []byte(name)) {
			return string(raw)
		}
		if value, found := members[name]; found {
			settings += fmt.Sprintf("%s: %#v\n", name, value)
		}
	}
	return settings
}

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
