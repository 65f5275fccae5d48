package tool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agentls/agentls/agent/internal/deps"
	"github.com/agentls/agentls/index"
	"github.com/agentls/agentls/internal/match"
	"github.com/agentls/agentls/internal/workspace"
)

// maxInstalledFiles bounds a listing or a grep outside the project.
const maxInstalledFiles = 50_000

// reach is Locate for the tools that only read. A path that is not the project's may lead to an installed dependency.
// It gives the tree that the name is in: f, or one for the folder of installed packages, under the same rules.
func (f *Files) reach(written string) (*Files, string, error) {
	files, name, err := f.findTree(strings.TrimSpace(written))
	if err != nil || files.has(name) || !files.staysOnCopy(name) {
		return files, name, err
	}
	if staged, _, _ := files.filesUnder(name); len(staged) > 0 {
		return files, name, nil
	}
	return files, name, files.notFoundError(name)
}

func (f *Files) findTree(written string) (*Files, string, error) {
	name, err := f.Locate(written)
	if err == nil && (f.has(name) || filepath.IsAbs(written) || strings.HasPrefix(written, "./")) {
		return f, name, nil
	}
	place, found := f.findInstalled(written)
	if !found {
		return f, name, err
	}
	if _, err := f.Stage.Locate(place.Store); err == nil {
		name, err := f.Locate(filepath.Join(place.Store, place.Name))
		return f, name, err
	}
	store := &Files{
		Stage: workspace.NewStage(workspace.Project{Root: place.Store}), Excluded: f.exclusionsIn(place.Store), Secrets: f.Secrets,
		Seen: &Seen{}, Budget: f.Budget, Vision: f.Vision, installed: true,
	}
	name, err = store.Locate(place.Name)
	return store, name, err
}

// has reports whether a path exists on disk or in the stage.
func (f *Files) has(name string) bool {
	if _, err := os.Lstat(f.Stage.OnDisk(name)); err == nil {
		return true
	}
	_, err := f.Stage.Read(name)
	return !errors.Is(err, fs.ErrNotExist)
}

// findInstalled looks for a path among the dependencies, unless it more likely is a slip for one of the project's own.
func (f *Files) findInstalled(written string) (deps.Place, bool) {
	files, name := f.visibleFiles("."), path.Clean(filepath.ToSlash(written))
	first, _, _ := strings.Cut(name, "/")
	isMeant := func(file string) bool {
		return deps.Installed(file) == "" && !strings.HasPrefix(file, "vendor/") &&
			(strings.HasPrefix(file, first+"/") || strings.Contains("/"+file+"/", "/"+name+"/"))
	}
	if slices.ContainsFunc(files, isMeant) {
		return deps.Place{}, false
	}
	return deps.Project{Root: f.Stage.Root, Files: files, Read: f.Stage.Read}.Find(written)
}

// exclusionsIn gives the rules for a folder of installed packages. A pattern of the user's that goes through
// a folder of that name, such as node_modules/private, counts from there. None lets a secret in.
func (f *Files) exclusionsIn(store string) workspace.Exclusions {
	patterns := slices.Clone(deps.Private)
	for _, pattern := range f.Excluded.Patterns {
		if strings.HasPrefix(pattern, "!") {
			continue
		}
		patterns = append(patterns, pattern)
		if _, inside, found := strings.Cut("/"+pattern+"/", "/"+filepath.Base(store)+"/"); found {
			patterns = append(patterns, "/"+cmp.Or(strings.Trim(inside, "/"), "*"))
		}
	}
	return workspace.NewExclusions(store, patterns)
}

// origin gives the line that opens a result about installed packages, or "" for the project.
func (f *Files) origin() string {
	if !f.installed {
		return ""
	}
	return "[installed in " + f.Stage.Root + ", read-only]\n"
}

// installedFiles is walk in a folder of installed packages, where no ignore rule holds.
func (f *Files) installedFiles(dir string) (files, leftOut []string, err error) {
	count := 0
	files, leftOut = f.walk(dir, func(name string, _ bool) bool {
		count++
		return count > maxInstalledFiles || workspace.InGitFolder(name) || path.Base(name) == "__pycache__"
	})
	if count > maxInstalledFiles {
		return nil, nil, fmt.Errorf("%s has more than the limit of %d files; give the path of one package", f.Stage.OnDisk(dir), maxInstalledFiles)
	}
	return files, slices.DeleteFunc(leftOut, func(name string) bool { return path.Base(name) == "__pycache__" }), nil
}

// grepInstalled answers a query in a folder of installed packages. That has no index, so only grep finds anything.
func (f *Files) grepInstalled(ctx context.Context, q index.Query) (hits []index.Hit, _ error) {
	if q.Kind != "grep" {
		return nil, nil
	}
	pattern, err := match.Compile(q.Target)
	if err != nil {
		return nil, err
	}
	names, _, err := f.installedFiles(q.Under)
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if q.Keep != nil && !q.Keep(name) {
			continue
		}
		text, err := f.Stage.Project.Read(name) // It refuses a link.
		if err != nil || f.checkReadable(name, text) != nil {
			continue
		}
		text, _ = workspace.LineFeeds(text)
		for line := range pattern.Lines(f.view(name, text)) {
			hits = append(hits, index.Hit{
				Path: name, Line: line.Number, EndLine: line.Number, Column: line.Column, Certain: true,
				Text: strings.Clone(clipLine(strings.TrimSpace(line.Text))),
			})
			if len(hits) == q.Limit {
				return hits, nil
			}
		}
	}
	return hits, nil
}

// locateToChange is Locate for the tools that write. It refuses the files of installed dependencies, unless git tracks some of them.
func (f *Files) locateToChange(written string) (string, error) {
	written = strings.TrimSpace(written)
	name, err := f.Locate(written)
	if err != nil {
		return "", cmp.Or(f.refuseInstalled(written), err)
	}
	if f.Seen.isInstalled(written) && !f.has(name) {
		return "", fmt.Errorf("%w. For a new file of this name in the project, give the path ./%s", installedError(written), name)
	}
	if store := deps.Installed(name); store != "" && f.isFolder(store) && !workspace.NewIgnores(f.Stage.Root).Tracks(store, true) {
		return "", installedError(written)
	}
	return name, nil
}

// refuseInstalled gives an error if a path that the project lacks is that of a dependency.
func (f *Files) refuseInstalled(written string) error {
	if _, found := f.findInstalled(written); found {
		return installedError(written)
	}
	return nil
}

func installedError(written string) error {
	return fmt.Errorf("%s belongs to an installed dependency, which is read-only, since the next install would undo a change; "+
		"change the project's own code, or the version that it asks for", written)
}
