package bench

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/tools/txtar"

	"github.com/agentls/agentls/internal/e2e"
)

const taskLimit = 5 * time.Minute

// TestTasks has a real model do the tasks in testdata/tasks, with the flags of "agentls run" in AGENTLS_TASKS.
// A task's comment is its prompt and then the command that judges it. The agent never sees the files under hidden/.
func TestTasks(t *testing.T) {
	flags := strings.Fields(os.Getenv("AGENTLS_TASKS"))
	if len(flags) == 0 {
		t.Skip("set AGENTLS_TASKS to the flags that name a model")
	}
	binary := build(t)
	files, _ := filepath.Glob("testdata/tasks/*.txt")
	for _, file := range files {
		t.Run(strings.TrimSuffix(filepath.Base(file), ".txt"), func(t *testing.T) { judgeTask(t, binary, file, flags) })
	}
}

func judgeTask(t *testing.T, binary, file string, flags []string) {
	task, err := txtar.ParseFile(file)
	if err != nil {
		t.Fatal(err)
	}
	prompt, judge, _ := strings.Cut(string(task.Comment), "\n")
	passes := func(dir string) bool {
		unpack(t, task, dir, true)
		return exec.Command("sh", "-c", `cd "$0" && `+judge, dir).Run() == nil
	}
	untouched, project := t.TempDir(), t.TempDir()
	unpack(t, task, untouched, false)
	unpack(t, task, project, false)
	if passes(untouched) {
		t.Fatal("the task needs no work")
	}

	ctx, cancel := context.WithTimeout(t.Context(), taskLimit)
	defer cancel()
	run, start := exec.CommandContext(ctx, binary, append([]string{"run", prompt, "--json", "--apply"}, flags...)...), time.Now()
	run.Dir, run.Env = project, e2e.Env(t.TempDir())
	out, _ := run.Output() // The status says how it ended.
	var status struct {
		State, Answer string
		Usage         struct{ Input, Output int }
	}
	_ = json.Unmarshal(out, &status)
	t.Logf("%s in %.0f s, %d tokens in and %d out", status.State, time.Since(start).Seconds(), status.Usage.Input, status.Usage.Output)
	if !passes(project) {
		t.Errorf("not solved; the answer was %.600q", status.Answer)
	}
}

func unpack(t *testing.T, task *txtar.Archive, dir string, hidden bool) {
	for _, file := range task.Files {
		if name, isHidden := strings.CutPrefix(file.Name, "hidden/"); isHidden == hidden {
			path := filepath.Join(dir, name)
			_ = os.MkdirAll(filepath.Dir(path), 0o755)
			if err := os.WriteFile(path, file.Data, 0o644); err != nil {
				t.Fatal(err)
			}
		}
	}
}
