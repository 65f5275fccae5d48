//go:build unix

package bench

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/tools/txtar"
)

// A project is a published package in a git repository, with its dependencies installed.
//
// Its recipe is testdata/verify/LANGUAGE-NAME.txt. The first script there sets it up, and each other one makes a harmless edit.
type project struct {
	language language
	root     string // what agentls works on; it never changes
	copy     string // where edits are tried and judged
	harmless []txtar.File
}

// A change is what an edit does to a project.
type change struct {
	moves map[string]string // from the old path to the new
	texts map[string]texts  // by the new path
}

// texts are those of one file. A new file has none before.
type texts struct{ before, after string }

// useCache names the folder for downloads.
func useCache(b *testing.B) {
	userCache, err := os.UserCacheDir()
	if err != nil {
		b.Fatal(err)
	}
	b.Setenv("CACHE", filepath.Join(userCache, "agentls-bench"))
}

func setUpProject(b *testing.B, language language, recipe string) project {
	scripts, err := txtar.ParseFile(recipe)
	if err != nil {
		b.Fatal(err)
	}
	p := project{language: language, root: b.TempDir(), copy: b.TempDir(), harmless: scripts.Files[1:]}
	runScript(b, p.root, string(scripts.Files[0].Data)+`
		printf '\n%s\n' .venv node_modules __pycache__ .pytest_cache '*.egg-info' >>.gitignore
		git init --quiet
		git add --all
		git -c user.name=bench -c user.email=bench@example.com -c commit.gpgsign=false commit --quiet --message Start`)
	runPeer(b, p.root, "cp", "-a", ".", p.copy)
	return p
}

// takeChange gives the edit that has been made in the copy.
func (p project) takeChange(b *testing.B) change {
	c := change{map[string]string{}, map[string]texts{}}
	runPeer(b, p.copy, "git", "add", "--all")
	for line := range strings.Lines(string(runPeer(b, p.copy, "git", "diff", "--cached", "--find-renames", "--name-status"))) {
		fields := strings.Split(strings.TrimSpace(line), "\t")
		status, from, to := fields[0], fields[1], fields[len(fields)-1]
		if from != to {
			c.moves[from] = to
		}
		file := texts{after: readText(b, p.copy, to)}
		if status != "A" {
			file.before = readText(b, p.root, from)
		}
		c.texts[to] = file
	}
	if len(c.texts) == 0 {
		b.Fatal("the edit changes nothing")
	}
	return c
}

func (p project) resetCopy(b *testing.B) {
	runScript(b, p.copy, "git reset --quiet --hard; git clean --quiet --force -d")
}

func readText(b *testing.B, root, name string) string {
	text, err := os.ReadFile(filepath.Join(root, name))
	if err != nil {
		b.Fatal(err)
	}
	return string(text)
}

// runScript runs a script that must succeed, with the functions of both lib.sh files.
func runScript(b *testing.B, dir, script string) {
	b.Helper()
	library := readText(b, "testdata", "tasks/lib.sh") + readText(b, "testdata", "verify/lib.sh")
	output, err := runShell(b.Context(), dir, library+"set -e\n"+script)
	if err != nil {
		b.Fatalf("%s\n%v\n%s", script, err, output)
	}
}

// runShell gives what a script prints. When ctx ends, so do the script and all that it started.
func runShell(ctx context.Context, dir, script string) (string, error) {
	command := exec.CommandContext(ctx, "sh", "-c", script)
	command.Dir, command.WaitDelay = dir, time.Second
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGKILL) }
	output, err := command.CombinedOutput()
	return string(output), cmp.Or(ctx.Err(), err)
}
