// Package deps finds the source of a project's installed dependencies.
//
// The folders outside the project that hold them come from the user's environment and programs alone.
// The project's files only choose among the packages and versions in those folders.
package deps

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/agentls/agentls/internal/workspace"
)

// A Project is what asks for its dependencies.
type Project struct {
	Root  string                            // absolute, with links resolved
	Files []string                          // its own, relative to Root
	Read  func(name string) (string, error) // gives the text of one of them
}

// A Place is a file or folder in a folder of installed packages.
type Place struct {
	Store string // absolute, with links resolved; it may lie in the project
	Name  string // relative to Store, with slashes; it may be a link that leads out, which the caller must refuse
}

// Private has the patterns, as in .gitignore, for what a store keeps beside source. Addresses with logins may be among it.
var Private = []string{"/cache/download/", "/cache/vcs/", "/cache/lock", "direct_url.json"}

// An ecosystem is one language's way to install packages.
type ecosystem struct {
	markers []string // the endings of the names of the files that show a project to use it
	stores  func(Project) []string
	// resolve gives the paths, relative to a store, that an import path or a package's name may stand for.
	resolve func(p Project, name string) []string
}

var ecosystems = []ecosystem{
	{[]string{"go.mod"}, goStores, resolveGo},
	{[]string{"Cargo.toml"}, cargoStores, resolveCrate},
	{[]string{"package.json", ".js", ".ts"}, nodeStores, resolveNode},
	{[]string{".py", ".ipynb", "pyproject.toml", "requirements.txt"}, pythonStores, resolvePython},
}

// Find gives the place of an absolute path in a store, which need not exist, or that of a package's name or an import path,
// which may go on with a path in the package.
func (p Project) Find(written string) (Place, bool) {
	if strings.ContainsFunc(written, unicode.IsControl) {
		return Place{}, false
	}
	if filepath.IsAbs(written) || strings.HasPrefix(filepath.ToSlash(written), "../") {
		full := workspace.Project{Root: p.Root}.OnDisk(written)
		for _, e := range ecosystems {
			if place, found := placeOf(e.stores(p), full); found {
				return place, true
			}
		}
		return Place{}, false
	}
	name := path.Clean(filepath.ToSlash(written))
	if !filepath.IsLocal(name) || name == "." {
		return Place{}, false
	}
	for _, e := range ecosystems {
		if len(p.filesEndingIn(e.markers...)) == 0 {
			continue
		}
		if place, found := firstPresent(e.stores(p), e.resolve(p, name)); found {
			return place, true
		}
	}
	return Place{}, false
}

func firstPresent(stores, names []string) (Place, bool) {
	for _, store := range stores {
		for _, name := range names {
			if place, found := placeOf([]string{store}, filepath.Join(store, name)); found && exists(filepath.Join(store, name)) {
				return place, true
			}
		}
	}
	return Place{}, false
}

// placeOf finds the first of the stores that holds an absolute path.
func placeOf(stores []string, full string) (Place, bool) {
	// The last name may be a link, and stays as written so that the rules for names see it.
	for _, full := range []string{filepath.Join(workspace.Canonical(filepath.Dir(full)), filepath.Base(full)), workspace.Canonical(full)} {
		for _, store := range stores {
			if holds(store, full) {
				name, _ := filepath.Rel(store, full)
				return Place{store, filepath.ToSlash(name)}, true
			}
		}
	}
	return Place{}, false
}

// Installed gives the folder of installed packages that a path in a project lies in, or "".
func Installed(name string) string {
	parts := strings.Split(name, "/")
	i := slices.IndexFunc(parts[:len(parts)-1], func(part string) bool {
		return slices.Contains([]string{"node_modules", "site-packages", "dist-packages"}, strings.ToLower(part))
	})
	return strings.Join(parts[:i+1], "/")
}

// filesEndingIn gives the project's files whose names have one of the endings, those nearest to the root first.
func (p Project) filesEndingIn(endings ...string) (names []string) {
	for _, name := range p.Files {
		if Installed(name) == "" && slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(name, ending) }) {
			names = append(names, name)
		}
	}
	slices.SortStableFunc(names, func(a, b string) int { return strings.Count(a, "/") - strings.Count(b, "/") })
	return names
}

// foldersWith gives the root and the folders that have one of the named files, as absolute paths.
func (p Project) foldersWith(manifests ...string) []string {
	folders := []string{p.Root}
	for _, name := range p.filesEndingIn(manifests...) {
		if path.Dir(name) != "." {
			folders = append(folders, filepath.Join(p.Root, path.Dir(name)))
		}
	}
	return slices.Compact(folders)
}

// unlinked keeps the folders that exist and are reached through no link, which a project could aim anywhere.
func unlinked(folders []string) []string {
	return slices.DeleteFunc(folders, func(folder string) bool { return !exists(folder) || workspace.Canonical(folder) != folder })
}

// usersOwn resolves the folders that the user's environment names, and keeps those that exist.
func usersOwn(folders ...string) (resolved []string) {
	for _, folder := range folders {
		if filepath.IsAbs(folder) && exists(folder) {
			resolved = append(resolved, workspace.Canonical(folder))
		}
	}
	return resolved
}

// subfolders gives the paths in a folder that match a pattern. The folder's own name is taken literally.
func subfolders(folder, pattern string) (paths []string) {
	names, _ := fs.Glob(os.DirFS(folder), pattern) // The patterns are well formed.
	for _, name := range names {
		paths = append(paths, filepath.Join(folder, name))
	}
	return paths
}

func holds(folder, full string) bool {
	name, err := filepath.Rel(folder, full)
	return err == nil && filepath.IsLocal(name)
}

func exists(full string) bool {
	_, err := os.Stat(full)
	return err == nil
}
