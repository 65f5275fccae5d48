package deps

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// cargoStores gives the unpacked crates of each registry.
func cargoStores(Project) []string {
	home, _ := os.UserHomeDir()
	return usersOwn(subfolders(cmp.Or(os.Getenv("CARGO_HOME"), filepath.Join(home, ".cargo")), "registry/src/*")...)
}

// resolveCrate takes a crate's name to the version in Cargo.lock. Of several, it prefers one that the project uses directly.
func resolveCrate(p Project, name string) []string {
	crate, rest, _ := strings.Cut(name, "/")
	for _, folder := range p.foldersWith("Cargo.toml") {
		var lock struct {
			Package []struct {
				Name, Version, Source string
				Dependencies          []string
			}
		}
		relative, _ := filepath.Rel(p.Root, filepath.Join(folder, "Cargo.lock"))
		text, _ := p.Read(filepath.ToSlash(relative))
		_ = toml.Unmarshal([]byte(text), &lock) // A broken file names no version.
		var direct []string
		for _, locked := range lock.Package {
			if locked.Source == "" {
				direct = append(direct, locked.Dependencies...)
			}
		}
		var found string
		for _, locked := range lock.Package {
			isNamed := strings.ReplaceAll(locked.Name, "-", "_") == strings.ReplaceAll(crate, "-", "_")
			fromRegistry := strings.HasPrefix(locked.Source, "registry+") || strings.HasPrefix(locked.Source, "sparse+")
			if isNamed && fromRegistry && (found == "" || slices.Contains(direct, locked.Name+" "+locked.Version)) {
				found = path.Join(locked.Name+"-"+locked.Version, rest)
			}
		}
		if found != "" {
			return []string{found}
		}
	}
	return []string{name}
}
