package deps

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/agentls/agentls/internal/workspace"
)

const askTimeout = 5 * time.Second

// answers holds what ask has learned, by the command and its environment.
var answers sync.Map

// contains reports whether the project, or the repository around it, could have put a file at a path.
func (p Project) contains(full string) bool {
	top := workspace.FindRoot(p.Root)
	for ; full != filepath.Dir(full); full = filepath.Dir(full) {
		if holds(top, workspace.Canonical(full)) {
			return true
		}
	}
	return false
}

// usersPath gives the folders on PATH that are not the project's.
func (p Project) usersPath() []string {
	return slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(folder string) bool { return !filepath.IsAbs(folder) || p.contains(folder) })
}

// program gives the first program on PATH with one of the names that is not the project's, or "".
func (p Project) program(names ...string) string {
	for _, folder := range p.usersPath() {
		for _, name := range names {
			full, err := exec.LookPath(filepath.Join(folder, name))
			if err == nil && !p.contains(full) {
				return full
			}
		}
	}
	return ""
}

// ask gives the lines that one of the user's programs prints, or none if it fails.
// It runs in the program's own folder, so that no file of the project bears on it.
func (p Project) ask(program string, variables []string, arguments ...string) []string {
	if program == "" {
		return nil
	}
	environment := slices.Concat(os.Environ(), variables, []string{
		"PATH=" + strings.Join(p.usersPath(), string(filepath.ListSeparator)), "PWD=" + filepath.Dir(program),
	})
	key := strings.Join(slices.Concat([]string{program}, arguments, environment), "\x00")
	if known, found := answers.Load(key); found {
		return known.([]string)
	}
	ctx, cancel := context.WithTimeout(context.Background(), askTimeout)
	defer cancel()
	command := exec.CommandContext(ctx, program, arguments...)
	command.Dir, command.Env, command.WaitDelay = filepath.Dir(program), environment, time.Second
	printed, err := command.Output()
	if err != nil {
		return nil
	}
	lines := strings.Split(strings.ReplaceAll(string(printed), "\r\n", "\n"), "\n")
	answers.Store(key, lines)
	return lines
}
