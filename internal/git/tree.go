package git

import (
	"context"
	"slices"
	"strconv"
	"strings"
)

// The modes of entries.
const (
	Regular    = "100644"
	Executable = "100755"
	Submodule  = "160000"
)

// Entry is a file in a commit or the index. The zero value stands for none.
type Entry struct{ Mode, ID string }

// Exists reports whether there is such a file.
func (e Entry) Exists() bool { return e.ID != "" }

// IsFile reports whether it is neither missing, a link nor a submodule.
func (e Entry) IsFile() bool { return strings.HasPrefix(e.Mode, "100") }

// Tree holds entries by their names.
type Tree map[string]Entry

// list runs a command that prints fields, a tab and a name for each file, and visits the files with the given names.
func (r Repository) list(ctx context.Context, names []string, visit func(name string, fields []string), args ...string) error {
	const longestNames = 8000 // A command line is short on Windows. Past this, all files are listed.
	args = append([]string{"--literal-pathspecs"}, append(args, "--")...)
	if len(strings.Join(names, " ")) < longestNames {
		args = append(args, names...)
	}
	if len(names) == 0 {
		return nil
	}
	out, err := output(r.Command(ctx, args...), nil)
	names = slices.Sorted(slices.Values(names))
	for _, record := range records(out) {
		fields, name, _ := strings.Cut(record, "\t")
		if _, wanted := slices.BinarySearch(names, name); wanted {
			visit(name, strings.Fields(fields))
		}
	}
	return err
}

// Files gives those of the named files that a commit has. The commit "" has none.
func (r Repository) Files(ctx context.Context, commit string, names []string) (Tree, error) {
	tree := Tree{}
	if commit == "" {
		return tree, nil
	}
	return tree, r.list(ctx, names, func(name string, fields []string) { tree[name] = Entry{fields[0], fields[2]} }, "ls-tree", "-r", "-z", commit)
}

// Staged gives those of the named files that the index has.
func (r Repository) Staged(ctx context.Context, names []string) (Tree, error) {
	tree := Tree{}
	return tree, r.list(ctx, names, func(name string, fields []string) { tree[name] = Entry{fields[0], fields[1]} }, "ls-files", "--stage", "-z")
}

// Contents gives the bytes of entries by their ids. It leaves out what is no file or has more than each bytes,
// and what would bring the sum over total.
func (r Repository) Contents(ctx context.Context, entries []Entry, each, total int) map[string][]byte {
	var asked []byte
	for _, e := range entries {
		if e.IsFile() {
			asked = append(asked, e.ID+"\n"...)
		}
	}
	sizes, _ := output(r.Command(ctx, "cat-file", "--batch-check=%(objectname) %(objectsize)"), asked)
	var ids []string
	for line := range strings.Lines(sizes) {
		id, number, _ := strings.Cut(strings.TrimSpace(line), " ")
		if size, err := strconv.Atoi(number); err == nil && size <= min(each, total) {
			ids, total = append(ids, id), total-size
		}
	}
	contents := map[string][]byte{}
	for i, blob := range r.Blobs(ctx, ids) {
		if blob != nil {
			contents[ids[i]] = blob
		}
	}
	return contents
}

// Between names the files that differ between two commits. from may be "", for no commit.
func (r Repository) Between(ctx context.Context, from, to string) ([]string, error) {
	args := []string{"diff-tree", "-r", "-z", "--name-only", "--no-renames", from, to, "--"}
	if from == "" {
		args = []string{"ls-tree", "-r", "-z", "--name-only", to}
	}
	out, err := output(r.Command(ctx, args...), nil)
	return records(out), err
}

// Dirty names the files under a folder that are staged, changed or untracked. It does not look into submodules.
// No filter runs, so a file that has one may be named though only its time has changed.
func (r Repository) Dirty(ctx context.Context, dir string) (names []string, err error) {
	var filtersOff []string
	for _, key := range records(r.line(ctx, "config", "-z", "--name-only", "--get-regexp", `^filter\.`)) {
		filtersOff = append(filtersOff, key, "")
	}
	cmd := r.Command(ctx, "--no-optional-locks", "--literal-pathspecs", "status", "--porcelain", "-z", "--no-renames",
		"--untracked-files=all", "--ignore-submodules=dirty", "--", dir)
	cmd.Env = append(cmd.Env, Settings(filtersOff...)...)
	out, err := output(cmd, nil)
	for _, record := range records(out) {
		names = append(names, strings.TrimSuffix(record[len("XY "):], "/"))
	}
	return names, err
}

// Submodules names those that .gitmodules lists.
func (r Repository) Submodules(ctx context.Context) (names []string) {
	for _, record := range records(r.line(ctx, "config", "-z", "--file", ".gitmodules", "--get-regexp", `^submodule\..*\.path$`)) {
		_, name, _ := strings.Cut(record, "\n")
		names = append(names, name)
	}
	return names
}
