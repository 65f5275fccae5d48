package suite

import (
	"encoding/json"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/agentls/agentls/internal/workspace"
)

// Command gives the usual command for the language of a file, or "" if the project is not set up for one.
func Command(project fs.FS, file string) string {
	has := func(patterns ...string) bool {
		return slices.ContainsFunc(patterns, func(pattern string) bool {
			found, _ := fs.Glob(project, pattern)
			return len(found) > 0
		})
	}
	switch extension := strings.ToLower(path.Ext(file)); {
	case extension == ".go" && has("go.mod") && installed("go"):
		return "go test ./..."
	case extension == ".rs" && has("Cargo.toml") && installed("cargo"):
		return "cargo test"
	case extension == ".py" && has("test_*.py", "*_test.py", "*/test_*.py", "*/*_test.py", "*/*/test_*.py"):
		return pytest(has)
	case slices.Contains(scripts, extension) && installed("npm") && hasTestScript(project, has("node_modules")):
		return "npm test"
	}
	return ""
}

var scripts = []string{".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts"}

// pytest puts the project's code ahead of any copy that is installed. It goes on past a failure, since tries are
// compared by how much fails.
func pytest(has func(...string) bool) string {
	options := " -q --tb=short -o pythonpath=."
	if has("src") {
		options = " -q --tb=short -o pythonpath=src"
	}
	switch {
	case has(".venv/bin/pytest"):
		return ".venv/bin/pytest" + options
	case installed("pytest"):
		return "pytest" + options
	}
	return ""
}

// hasTestScript reports whether package.json has a script that can run, other than the one that npm init writes.
func hasTestScript(project fs.FS, hasModules bool) bool {
	var manifest struct {
		Scripts                       struct{ Test string }
		Dependencies, DevDependencies map[string]any
	}
	if info, err := fs.Stat(project, "package.json"); err != nil || !info.Mode().IsRegular() || info.Size() > workspace.MaxFileSize {
		return false
	}
	raw, _ := fs.ReadFile(project, "package.json")
	_ = json.Unmarshal([]byte(workspace.Decode(raw)), &manifest) // npm would refuse it too.
	script, needs := manifest.Scripts.Test, len(manifest.Dependencies)+len(manifest.DevDependencies)
	return script != "" && !strings.Contains(script, "no test specified") && (hasModules || needs == 0)
}
