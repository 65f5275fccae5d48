package git

import (
	"cmp"
	"context"
	"slices"
	"strings"
)

// State is how a work tree stands.
type State struct {
	Head      string // a phrase for the branch, and how it stands to its upstream
	Operation string // "merge" or the like, if one is in progress
	Changes   []StatusLine
}

// StatusLine is a file or an untracked folder that differs from HEAD.
type StatusLine struct {
	Code string // as in git status --short
	Name string // from the folder that was asked about; that of a folder ends in a slash
}

// State gives the state of the work tree, with the changes under a folder of it. No filter runs, as with Dirty.
func (r Repository) State(ctx context.Context, folder string) (State, error) {
	lines, err := r.status(ctx, r.Name(folder), "--branch", "--untracked-files=normal")
	if err != nil {
		return State{}, err
	}
	state := State{Head: "branch " + strings.TrimPrefix(lines[0], "## "), Operation: r.Operation(ctx)}
	if name, unborn := strings.CutPrefix(lines[0], "## No commits yet on "); unborn {
		state.Head = "branch " + name + ", with no commit yet"
	}
	if lines[0] == "## HEAD (no branch)" {
		state.Head = "detached HEAD"
	}
	for _, line := range lines[1:] {
		name := strings.TrimPrefix(line[len("XY "):], r.Name(folder)+"/")
		state.Changes = append(state.Changes, StatusLine{strings.TrimSpace(line[:2]), cmp.Or(name, "./")})
	}
	return state, nil
}

// status gives the records of git status for a folder, by its name in the repository.
func (r Repository) status(ctx context.Context, dir string, flags ...string) ([]string, error) {
	var filtersOff []string
	for _, key := range records(r.line(ctx, "config", "-z", "--name-only", "--get-regexp", `^filter\.`)) {
		filtersOff = append(filtersOff, key, "")
	}
	args := []string{"--no-optional-locks", "--literal-pathspecs", "status", "--porcelain", "-z", "--no-renames", "--ignore-submodules=dirty"}
	cmd := r.Command(ctx, slices.Concat(args, flags, []string{"--", dir})...)
	cmd.Env = append(cmd.Env, Settings(filtersOff...)...)
	out, err := output(cmd, nil)
	return records(out), err
}
