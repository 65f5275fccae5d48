package shadow

import (
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agentls/agentls/internal/dirs"
	"github.com/agentls/agentls/internal/workspace"
)

var commonSecrets = workspace.NewExclusions(nil)

// toolCaches are folders that count as ignored even where no rule says so.
var toolCaches = []string{"__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", "node_modules"}

// A filter knows which of a project's paths a command must not see.
type filter struct {
	root    string
	exclude workspace.Exclusions
	private map[string]bool // settings, sessions and credentials that lie inside the project
}

func newFilter(root string, exclude workspace.Exclusions) filter {
	f := filter{root, exclude, map[string]bool{workspace.OwnFolder: true, ".agentls.toml": true, filepath.Base(dirs.Find(root, ".agentls.toml")): true}}
	for _, full := range privatePaths() {
		if name, err := filepath.Rel(root, full); err == nil && filepath.IsLocal(name) {
			f.private[filepath.ToSlash(name)] = true
		}
	}
	return f
}

// hides goes by the name alone. Installed packages keep their certificates and sample keys, which are public.
func (f filter) hides(name string, isDir bool) bool {
	if f.private[name] {
		return true
	}
	if isGit(name) || !f.exclude.Match(name, isDir) {
		return false
	}
	return !isInstalled(name) || !commonSecrets.Match(name, isDir)
}

// isKey reports whether a regular file of the project is a private key.
func (f filter) isKey(name string) bool {
	if isInstalled(name) || isGit(name) {
		return false
	}
	file, err := os.Open(filepath.Join(f.root, name))
	if err != nil {
		return false
	}
	defer file.Close()
	head, _ := io.ReadAll(io.LimitReader(file, 1024)) // What cannot be read cannot leak.
	return workspace.IsPrivateKey(workspace.Decode(head))
}

func hasElement(name, element string) bool {
	return strings.Contains(name, element) && strings.Contains("/"+name+"/", "/"+element+"/")
}

func isGit(name string) bool { return hasElement(name, ".git") }

func isInstalled(name string) bool {
	return hasElement(name, "node_modules") || hasElement(name, "site-packages")
}

func kindOf(rules *workspace.Ignores, name string, isDir bool) kind {
	if isDir && slices.Contains(toolCaches, path.Base(name)) || rules.Match(name, isDir) {
		return ignored
	}
	return tracked
}
