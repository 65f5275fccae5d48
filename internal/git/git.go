// Package git reads a user's repository, and makes commits in it. Reading runs no program that the repository's
// settings name. Only what commit.go has changes anything, or runs the user's filters and hooks.
package git

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Repository is where git keeps one work tree's data. All paths are absolute.
type Repository struct {
	Top    string // the work tree
	Dir    string // its HEAD and index
	Common string // objects, refs and settings, which linked worktrees share
}

// At gives the repository whose work tree starts at top.
func At(top string) (r Repository, found bool) {
	dir := filepath.Join(top, ".git")
	if _, err := os.Lstat(dir); err != nil {
		return r, false
	}
	dir = follow(dir, "gitdir:", dir)
	return Repository{top, dir, follow(filepath.Join(dir, "commondir"), "", dir)}, true
}

// follow gives the folder that a file names after a prefix, or else fallback.
func follow(file, prefix, fallback string) string {
	info, err := os.Stat(file)
	if err != nil || !info.Mode().IsRegular() || info.Size() > 8<<10 {
		return fallback
	}
	raw, _ := os.ReadFile(file)
	target, found := strings.CutPrefix(string(raw), prefix)
	if target = strings.TrimSpace(target); !filepath.IsAbs(target) {
		target = filepath.Join(filepath.Dir(file), target)
	}
	resolved, err := filepath.EvalSymlinks(target)
	if !found || err != nil {
		return fallback
	}
	return resolved
}

// Find gives the innermost repository that holds a folder, which need not exist.
func Find(dir string) (r Repository, found bool) {
	for {
		r, found = At(dir)
		if found || filepath.Dir(dir) == dir {
			return r, found
		}
		dir = filepath.Dir(dir)
	}
}

// Name gives git's name for an absolute path in the work tree.
func (r Repository) Name(path string) string {
	name, _ := filepath.Rel(r.Top, path)
	return filepath.ToSlash(name)
}

// Index is the path of the index file.
func (r Repository) Index() string { return filepath.Join(r.Dir, "index") }

type listing struct {
	index os.FileInfo
	names []string
}

var listings sync.Map // the latest listing of each index file

// Tracked gives the sorted names in the index, or none if git cannot read it. The caller must not change them.
func (r Repository) Tracked() []string {
	now, err := os.Stat(r.Index())
	if err != nil || !now.Mode().IsRegular() {
		return nil
	}
	cached, _ := listings.Load(r.Index())
	if last, ok := cached.(listing); ok && os.SameFile(last.index, now) && last.index.ModTime().Equal(now.ModTime()) && last.index.Size() == now.Size() {
		return last.names
	}
	out, _ := r.Command(context.Background(), "ls-files", "-z").Output()
	names := records(string(out))
	slices.Sort(names)
	listings.Store(r.Index(), listing{now, names})
	return names
}

// Blobs gives the content of each object, named as in HEAD:path, or nil where there is no such file.
func (r Repository) Blobs(ctx context.Context, objects []string) [][]byte {
	cmd := r.Command(ctx, "cat-file", "--batch=%(objecttype) %(objectsize)")
	cmd.Stdin = strings.NewReader(strings.Join(objects, "\n") + "\n")
	out, _ := cmd.Output()
	blobs := make([][]byte, len(objects))
	for i := range blobs {
		header, rest, _ := bytes.Cut(out, []byte("\n"))
		kind, number, _ := strings.Cut(string(header), " ")
		size, err := strconv.Atoi(number)
		if out = rest; err != nil || size >= len(rest) {
			continue
		}
		if out = rest[size+1:]; kind == "blob" {
			blobs[i] = rest[:size:size]
		}
	}
	return blobs
}
