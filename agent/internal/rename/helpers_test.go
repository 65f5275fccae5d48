//go:build unix

package rename_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/agentls/agentls/agent/internal/langserver"
	"github.com/agentls/agentls/agent/internal/mirror"
	"github.com/agentls/agentls/agent/internal/tool"
	"github.com/agentls/agentls/index"
	"github.com/agentls/agentls/internal/config"
	"github.com/agentls/agentls/internal/workspace"
)

type files = map[string]string

// A fixture is a project whose server stays warm from one case to the next.
type fixture struct {
	t       *testing.T
	content files
	buffers files
	pool    *langserver.Pool
	project langserver.Project
	files   *tool.Files
}

// newFixture skips a test that lacks its server, unless make runs it, which has installed them.
func newFixture(t *testing.T, server string, content files) *fixture {
	if _, err := exec.LookPath(server); err != nil && os.Getenv("MAKELEVEL") == "" {
		t.Skipf("%s is not on PATH", server)
	}
	root := workspace.Canonical(t.TempDir())
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	for name, text := range content {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o755))
		must(t, os.WriteFile(filepath.Join(root, name), []byte(text), 0o644))
	}
	x := index.Open(root, index.Options{})
	f := &fixture{t: t, content: content, pool: &langserver.Pool{}}
	f.project = langserver.Project{Root: root, Settings: config.Settings{CommandTimeout: 300}, Index: func() (*index.Index, error) { return x, nil }}
	t.Cleanup(func() {
		f.pool.Close()
		must(t, x.Close())
		must(t, mirror.Clean())
	})
	f.reset()
	return f
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// reset drops the proposal and the user's typing.
func (f *fixture) reset() {
	f.buffers, f.project.Progress = files{}, nil
	stage := workspace.NewStage(workspace.Project{Root: f.project.Root, Buffers: func() map[string]string { return f.buffers }})
	f.files = &tool.Files{Stage: stage, Index: f.project.Index, Seen: &tool.Seen{}, Budget: &tool.Budget{Result: 4000}}
}

// call gives a tool's result or error. The arguments are names and values in turn.
func (f *fixture) call(name string, arguments ...string) string {
	named := map[string]string{}
	for i := 0; i < len(arguments); i += 2 {
		named[arguments[i]] = arguments[i+1]
	}
	raw, _ := json.Marshal(named)
	for _, candidate := range append(tool.FileTools(f.files), tool.Rename(f.files, f.pool, f.project)) {
		if candidate.Name == name {
			result, err := candidate.Run(f.t.Context(), raw)
			if err != nil {
				return "error: " + err.Error()
			}
			return result.Text
		}
	}
	panic(name)
}

// renames checks the bytes of every file: want has those that change. It gives the tool's result.
func (f *fixture) renames(name, to string, want files, more ...string) string {
	f.t.Helper()
	result := f.call("rename", append([]string{"name", name, "to", to}, more...)...)
	if !strings.HasPrefix(result, "Renamed") {
		f.t.Errorf("%s to %s: %s", name, to, result)
		return result
	}
	staged := f.files.Stage.Raw(f.files.Stage.Overlay()).Files
	for path := range f.content {
		if string(staged[path]) != want[path] {
			f.t.Errorf("%s to %s: %s is %q, want %q", name, to, path, staged[path], want[path])
		}
	}
	return result
}

// replaced gives some files with a text replaced throughout.
func (f *fixture) replaced(old, new string, paths ...string) files {
	texts := files{}
	for _, path := range paths {
		texts[path] = strings.ReplaceAll(f.content[path], old, new)
	}
	return texts
}

func (f *fixture) refuses(name, to, reason string) {
	f.t.Helper()
	result := f.call("rename", "name", name, "to", to)
	if !strings.HasPrefix(result, "error: nothing was renamed") || !strings.Contains(result, reason) || f.files.Stage.HasPending() {
		f.t.Errorf("%s to %s: got %q, want a refusal with %q", name, to, result, reason)
	}
	f.reset()
}
