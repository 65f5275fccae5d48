package suite

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/agentls/agentls/agent/internal/evidence"
	"github.com/agentls/agentls/agent/internal/mirror"
	"github.com/agentls/agentls/internal/workspace"
)

type files = map[string]string

const deleted = "\x00"

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func writeProject(t testing.TB, content files) (root string) {
	root = filepath.Join(workspace.Canonical(t.TempDir()), "my project")
	must(t, os.Mkdir(root, 0o755))
	for name, text := range content {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o755))
		must(t, os.WriteFile(filepath.Join(root, name), []byte(text), 0o644))
	}
	return root
}

func propose(root string, changes files) (c workspace.Comparison) {
	before, after := map[string][]byte{}, map[string][]byte{}
	for _, name := range slices.Sorted(maps.Keys(changes)) {
		before[name], _ = os.ReadFile(filepath.Join(root, name))
		if after[name] = []byte(changes[name]); changes[name] == deleted {
			after[name] = nil
		}
		c.Changes = append(c.Changes, workspace.Change{Kind: workspace.Edit, Path: name})
	}
	c.Before = workspace.Version{Text: before, Raw: workspace.RawOverlay{Files: before}}
	c.After = workspace.Version{Text: after, Raw: workspace.RawOverlay{Files: after}}
	return c
}

// judgeForReal runs the suites of a proposal in a mirror.
func judgeForReal(t *testing.T, command mirror.Command, changes files) (reports []evidence.SuiteRun) {
	t.Helper()
	c := propose(command.Root, changes)
	suites, why := Find(command.Root, c)
	if len(suites) == 0 {
		t.Fatal(why)
	}
	for _, s := range suites {
		on := func(v workspace.Version) Runner {
			return func(ctx context.Context) (Run, error) {
				command.Overlay = v.Raw.Files
				run, err := s.Run(ctx, command)
				t.Logf("%s: exit %d, %v\n%s", s.Command, run.Exit, err, run.Output)
				return run, err
			}
		}
		report, err := s.Judge(t.Context(), on(c.After), on(c.Before))
		must(t, err)
		reports = append(reports, report)
	}
	return reports
}

// summary gives a report's outcome and lists on one line.
func summary(r evidence.SuiteRun) string {
	text := string(r.Outcome)
	for i, names := range [][]string{r.NewFailures, r.OldFailures, r.Flaky, r.Missing} {
		if len(names) > 0 {
			text += fmt.Sprintf(" %s[%s]", []string{"new", "old", "flaky", "missing"}[i], strings.Join(names, ", "))
		}
	}
	return text
}
