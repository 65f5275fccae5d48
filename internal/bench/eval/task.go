//go:build unix

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"time"

	"golang.org/x/tools/txtar"
)

const tasksFolder = "internal/bench/testdata/tasks"

// A task is an archive whose comment is the prompt. It holds the files project/* and hidden/*,
// and the shell scripts setup, fix and judge, which may use the functions of lib.sh.
type task struct {
	name    string // such as tune/go-clamp
	library string
	*txtar.Archive
}

func (t task) prompt() string { return strings.TrimSpace(string(t.Comment)) }

func loadTasks(folder string, wanted *regexp.Regexp) (tasks []task, err error) {
	library, err := os.ReadFile(filepath.Join(folder, "lib.sh"))
	if err != nil {
		return nil, err
	}
	files, _ := filepath.Glob(filepath.Join(folder, "*", "*.txt"))
	for _, file := range files {
		t := task{name: nameOf(file), library: string(library)}
		if t.Archive, err = txtar.ParseFile(file); err != nil {
			return nil, err
		}
		if wanted.MatchString(t.name) {
			tasks = append(tasks, t)
		}
	}
	if tasks == nil {
		return nil, fmt.Errorf("no task matches %q", wanted)
	}
	return tasks, nil
}

func nameOf(file string) string {
	return filepath.Base(filepath.Dir(file)) + "/" + strings.TrimSuffix(filepath.Base(file), filepath.Ext(file))
}

// A project is a task's code in a git repository of its own.
type project struct {
	task
	dir, cache string
}

func (e *evaluation) setUp(ctx context.Context, t task) (project, error) {
	p := project{t, filepath.Join(e.scratch, "project"), e.cache}
	if err := errors.Join(emptyFolder(p.dir), os.MkdirAll(p.cache, 0o755), p.unpack("project/")); err != nil {
		return p, err
	}
	if _, err := p.script(ctx, "setup"); err != nil {
		return p, err
	}
	_, err := p.shell(ctx, `git init -q; git config user.name eval; git config user.email eval@example.invalid
		git add -A; git commit -q --no-verify --no-gpg-sign -m start`)
	return p, err
}

// judge adds the hidden tests and runs them. An agent's code may never end, so they have a time limit.
func (p project) judge(ctx context.Context) (output string, passed bool) {
	ctx, cancel := context.WithTimeout(ctx, 3*time.Minute)
	defer cancel()
	err := p.unpack("hidden/")
	if err == nil {
		output, err = p.script(ctx, "judge")
	}
	if err != nil {
		return err.Error(), false
	}
	return output, true
}

func (p project) unpack(prefix string) (err error) {
	for _, file := range p.Files {
		if name, found := strings.CutPrefix(file.Name, prefix); found {
			err = errors.Join(err, writeFile(filepath.Join(p.dir, name), file.Data))
		}
	}
	return err
}

// script runs one of the task's scripts, if it has it.
func (p project) script(ctx context.Context, name string) (string, error) {
	at := slices.IndexFunc(p.Files, func(file txtar.File) bool { return file.Name == name })
	if at < 0 {
		return "", nil
	}
	return p.shell(ctx, p.library+"\n"+string(p.Files[at].Data))
}

func (p project) shell(ctx context.Context, script string) (string, error) {
	return output(ctx, p.dir, append(os.Environ(), "CACHE="+p.cache), "sh", "-ec", script)
}

// output runs a program, and ends it with its children. An error holds what it printed.
func output(ctx context.Context, dir string, env []string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = dir, env, 5*time.Second
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	printed, err := cmd.CombinedOutput()
	if err != nil {
		err = fmt.Errorf("%s: %w\n%s", args[0], err, printed)
	}
	return string(printed), err
}

func emptyFolder(dir string) error { return errors.Join(os.RemoveAll(dir), os.MkdirAll(dir, 0o755)) }

func writeFile(path string, data []byte) error {
	return errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, data, 0o644))
}
