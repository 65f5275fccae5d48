package deps

import (
	"cmp"
	"go/version"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
)

// goStores gives the vendor folders, the module cache and the standard library.
func goStores(p Project) []string {
	lines := p.ask(p.program("go"), []string{"GOTOOLCHAIN=local"}, "env", "GOMODCACHE", "GOROOT", "GOVERSION")
	if len(lines) < 3 {
		return nil
	}
	cache, root, installed := lines[0], lines[1], lines[2]
	stores := []string{cache, filepath.Join(root, "src")}
	for _, file := range p.goModules() {
		// If a module needs a newer Go, that has been fetched into the cache.
		var wanted string
		if file.Go != nil {
			wanted = "go" + file.Go.Version
		}
		if file.Toolchain != nil {
			wanted = file.Toolchain.Name
		}
		if version.Compare(wanted, installed) > 0 && !strings.ContainsAny(wanted, `/\`) {
			toolchain := "toolchain@v0.0.1-" + wanted + "." + runtime.GOOS + "-" + runtime.GOARCH
			stores = slices.Insert(stores, 1, filepath.Join(cache, "golang.org", toolchain, "src"))
			break
		}
	}
	var vendored []string
	for _, folder := range p.foldersWith("go.mod") {
		if exists(filepath.Join(folder, "vendor", "modules.txt")) {
			vendored = append(vendored, filepath.Join(folder, "vendor"))
		}
	}
	return append(unlinked(vendored), usersOwn(stores...)...)
}

func (p Project) goModules() (files []*modfile.File) {
	for _, name := range p.filesEndingIn("go.mod") {
		text, _ := p.Read(name)
		file, err := modfile.Parse(name, []byte(text), nil)
		if err != nil { // It may have a directive that is newer than this parser.
			file, err = modfile.ParseLax(name, []byte(text), nil)
		}
		if err == nil {
			files = append(files, file)
		}
	}
	return files
}

// resolveGo takes an import path to the version that go.mod requires. Any other name may be in the standard library.
func resolveGo(p Project, name string) []string {
	first, _, _ := strings.Cut(name, "/")
	if !strings.Contains(first, ".") || strings.Contains(name, "@") {
		return []string{name}
	}
	for _, file := range p.goModules() {
		var used module.Version
		for _, required := range file.Require {
			if strings.HasPrefix(name+"/", required.Mod.Path+"/") && len(required.Mod.Path) > len(used.Path) {
				used = required.Mod
			}
		}
		if used.Path == "" {
			continue
		}
		source := used
		for _, replaced := range file.Replace {
			if replaced.Old == used || replaced.Old == (module.Version{Path: used.Path}) && source == used {
				source = replaced.New
			}
		}
		folder, pathErr := module.EscapePath(source.Path) // It refuses a replacement by a local folder.
		suffix, versionErr := module.EscapeVersion(source.Version)
		if cmp.Or(pathErr, versionErr) != nil {
			return nil
		}
		return []string{path.Join(folder+"@"+suffix, strings.TrimPrefix(name, used.Path)), name} // A vendor folder has it by its own name.
	}
	return nil
}
