//go:build unix

package langserver

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/agentls/agentls/agent/internal/evidence"
	"github.com/agentls/agentls/agent/internal/mirror"
	"github.com/agentls/agentls/index"
	"github.com/agentls/agentls/internal/config"
	"github.com/agentls/agentls/internal/workspace"
)

type files = map[string]string

// A fixture is a project with a pool of servers and a cache of its own.
type fixture struct {
	Project
	t    testing.TB
	pool *Pool
}

func newFixture(t testing.TB, content files) *fixture {
	t.Helper()
	top := workspace.Canonical(t.TempDir())
	f := &fixture{t: t, pool: &Pool{}, Project: Project{Root: filepath.Join(top, "my projé"), Settings: config.Settings{CommandTimeout: 300}}}
	t.Setenv("XDG_CACHE_HOME", filepath.Join(top, "cache"))
	must(t, os.Mkdir(f.Root, 0o755))
	f.write(content)
	x := index.Open(f.Root, index.Options{})
	f.Index = func() (*index.Index, error) { return x, nil }
	t.Cleanup(func() {
		f.pool.Close()
		must(t, x.Close())
		must(t, mirror.Clean())
	})
	return f
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func override[T any](t testing.TB, variable *T, value T) {
	old := *variable
	*variable = value
	t.Cleanup(func() { *variable = old })
}

// need skips a test that lacks a program, unless make runs it, which has installed them.
func need(t testing.TB, name string) {
	t.Helper()
	i := slices.IndexFunc(known, func(r recipe) bool { return r.name == name })
	switch {
	case known[i].find("", false, pathFolders()) != "":
	case os.Getenv("MAKELEVEL") != "":
		t.Fatalf("%s is not on PATH", name)
	default:
		t.Skipf("%s is not on PATH; run make servers, and add .tools/bin to it", name)
	}
}

// underEachSandbox runs a test under the strongest sandbox, and on Linux under Landlock too.
func underEachSandbox(t *testing.T, test func(t *testing.T)) {
	t.Run("strongest", test)
	if _, err := exec.LookPath("/proc/self/exe"); err == nil {
		t.Run("landlock", func(t *testing.T) {
			t.Setenv("AGENTLS_SANDBOX", "landlock")
			test(t)
		})
	}
}

func (f *fixture) write(content files) {
	f.t.Helper()
	for name, text := range content {
		must(f.t, os.MkdirAll(filepath.Dir(filepath.Join(f.Root, name)), 0o755))
		must(f.t, os.WriteFile(filepath.Join(f.Root, name), []byte(text), 0o755))
	}
}

// A step is one change of a proposal.
type step func(f *fixture, s *workspace.Stage) error

func replace(name, old, with string) step {
	return func(f *fixture, s *workspace.Stage) error {
		return s.Update(f.t.Context(), name, func(text string, _ bool) (string, error) {
			if !strings.Contains(text, old) {
				return "", fmt.Errorf("%s lacks %q", name, old)
			}
			return strings.Replace(text, old, with, 1), nil
		})
	}
}

func create(name, text string) step { return replace(name, "", text) }

func remove(name string) step {
	return func(f *fixture, s *workspace.Stage) error { return s.Delete(f.t.Context(), name) }
}

func move(from, to string) step {
	return func(f *fixture, s *workspace.Stage) error { return s.Move(f.t.Context(), from, to) }
}

func (f *fixture) propose(steps ...step) workspace.Comparison {
	f.t.Helper()
	stage := workspace.NewStage(workspace.Project{Root: f.Root})
	for _, step := range steps {
		must(f.t, step(f, stage))
	}
	return stage.Compare(nil)
}

func (f *fixture) check(steps ...step) ([]evidence.ServerRun, []evidence.Problem) {
	f.t.Helper()
	runs, problems, err := f.pool.Check(f.t.Context(), f.Project, f.propose(steps...))
	must(f.t, err)
	return runs, problems
}

// finds wants one server to check a proposal, and to blame just these places, given as "a.go:3 b.go:1".
func (f *fixture) finds(want string, steps ...step) []evidence.Problem {
	f.t.Helper()
	runs, problems := f.check(steps...)
	var places []string
	for _, p := range problems {
		places = append(places, fmt.Sprintf("%s:%d", p.Path, p.Line))
	}
	if got := strings.Join(slices.Compact(places), " "); got != want || len(runs) != 1 || runs[0].Unchecked != "" {
		f.t.Errorf("got %q, want %q\nruns: %+v\nproblems: %+v", got, want, runs, problems)
	}
	return problems
}

// leavesUnchecked wants a proposal to have no problems, and a last run whose reason has some words.
func (f *fixture) leavesUnchecked(words string, steps ...step) []evidence.ServerRun {
	f.t.Helper()
	runs, problems := f.check(steps...)
	if len(runs) == 0 || !strings.Contains(runs[len(runs)-1].Unchecked, words) || len(problems) > 0 {
		f.t.Errorf("want a run that is unchecked for %q\nruns: %+v\nproblems: %+v", words, runs, problems)
	}
	return runs
}

// rename renames the first occurrence of old in each of the files.
func (f *fixture) rename(old, to string, declaring ...string) (map[string]string, error) {
	var places []Place
	var holders []string
	workspace.Walk(f.Root, ".", func(string, bool) bool { return false }, func(name string) {
		raw, _ := os.ReadFile(filepath.Join(f.Root, name))
		before, _, found := strings.Cut(workspace.Decode(raw), old)
		if found {
			holders = append(holders, name)
		}
		if slices.Contains(declaring, name) {
			places = append(places, Place{name, strings.Count(before, "\n") + 1, len(before) - strings.LastIndex(before, "\n")})
		}
	})
	return f.pool.Rename(f.t.Context(), f.Project, f.propose().After, places, to, holders)
}

func (f *fixture) renames(old, to string, declaring []string, want files) {
	f.t.Helper()
	got, err := f.rename(old, to, declaring...)
	if err != nil || fmt.Sprintf("%q", got) != fmt.Sprintf("%q", want) {
		f.t.Errorf("got  %q, %v\nwant %q", got, err, want)
	}
}

func (f *fixture) refusesRename(words, old, to string, declaring ...string) {
	f.t.Helper()
	got, err := f.rename(old, to, declaring...)
	if err == nil || !strings.Contains(err.Error(), words) || got != nil {
		f.t.Errorf("got %q, %v; want an error with %q", got, err, words)
	}
}

// running gives the connection to a server, or nil.
func (f *fixture) running(name string) *client {
	s := f.pool.server(f.Root, name)
	s.turn <- struct{}{}
	defer func() { <-s.turn }()
	return s.client
}
