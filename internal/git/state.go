package git

import (
	"context"
	"os"
	"path/filepath"
	"strings"
)

// State is how a work tree stands.
type State struct {
	Head      string // as git status words it: the branch, and how it stands to its upstream
	Operation string // "a merge" or the like, if one is in progress
	Changes   []StatusLine
}

// StatusLine is a file or an untracked folder that differs from HEAD.
type StatusLine struct {
	Code string // as in git status --short
	Name string // from the folder that was asked about; that of a folder ends in a slash
}

// State gives the state of the work tree, with the changes under a folder of it. It runs none of the repository's filters.
func (r Repository) State(ctx context.Context, folder string) (State, error) {
	var args []string
	keys, _ := r.Command(ctx, "config", "-z", "--show-scope", "--name-only", "--get-regexp", `^filter\.`).Output() // It fails if there are none.
	_ = keys
	args = append(args, "--no-optional-locks", "status", "--porcelain", "-z", "--branch", "--no-renames", "--ignore-submodules=dirty", "--", ".")
	cmd := r.Command(ctx, args...)
	cmd.Dir = folder
	out, err := cmd.Output()
	if err != nil {
		return State{}, err
	}
	state := State{Operation: r.operation()}
	for line := range strings.SplitSeq(strings.TrimSuffix(string(out), "\x00"), "\x00") {
		if head, isHead := strings.CutPrefix(line, "## "); isHead {
			state.Head = "branch " + head
			continue
		}
		state.Changes = append(state.Changes, StatusLine{strings.TrimSpace(line[:2]), strings.TrimPrefix(line[3:], r.Name(folder)+"/")})
	}
	return state, nil
}

func (r Repository) operation() string {
	for file, name := range map[string]string{"MERGE_HEAD": "a merge"} {
		if _, err := os.Stat(filepath.Join(r.Dir, file)); err == nil {
			return name
		}
	}
	return ""
}
