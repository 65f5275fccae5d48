package suite

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
)

var golang = ecosystem{sources: "*.go go.sum", manifests: "go.mod go.work", setup: "go.mod go.work", find: findGo}

func findGo(p project, dir string) ([]Suite, string) {
	modules, alone := []string{dir}, false
	if top, used := goWorkspace(p, dir); slices.Contains(used, dir) || top == dir && !p.hasFile(path.Join(dir, "go.mod")) {
		dir, modules = top, used
	} else {
		alone = top != "" // Go refuses a module that the workspace around it does not use.
	}
	s := Suite{Command: "go test", dir: dir, newRunner: func() runner { return newGoTest(alone) }}
	hasTests := false
	for _, module := range modules {
		s.Command += " " + quote("./"+path.Join(pathFrom(dir, module), "..."))
		hasTests = hasTests || p.anyFile(module, func(name string) bool {
			return strings.HasSuffix(name, "_test.go") && goModule(p, name) == module
		})
	}
	switch {
	case !hasTests:
		return nil, noTests
	case !installed("go"):
		return nil, notInstalled("go")
	}
	for _, name := range p.Paths() {
		module := goModule(p, name)
		if !slices.Contains(modules, module) {
			continue
		}
		inside, _ := relative(module, path.Dir(name))
		s.packages = append(s.packages, path.Join(modfile.ModulePath([]byte(p.read(path.Join(module, "go.mod")))), inside))
		if strings.HasSuffix(name, "_test.go") && goSelection(p.read(name)) != goSelection(p.withoutProposal().read(name)) {
			s.setup = append(s.setup, name)
		}
	}
	return []Suite{s}, ""
}

// goWorkspace gives the folder of the nearest go.work, or "", and those of its modules that lie in the project.
func goWorkspace(p project, dir string) (top string, modules []string) {
	if os.Getenv("GOWORK") == "off" {
		return "", nil
	}
	for folder := range upwards(dir) {
		name := path.Join(folder, "go.work")
		if !p.hasFile(name) {
			continue
		}
		work, err := modfile.ParseWork(name, []byte(p.read(name)), nil)
		if err != nil {
			return folder, []string{dir} // The run will say what is wrong with it.
		}
		for _, use := range work.Use {
			if module := path.Join(folder, use.Path); !path.IsAbs(use.Path) && filepath.IsLocal(module) && canQuote(module) {
				modules = append(modules, module)
			}
		}
		return folder, modules
	}
	return "", nil
}

// goModule gives the folder of the module that holds a file, or "".
func goModule(p project, name string) string {
	for folder := range upwards(path.Dir(name)) {
		if p.hasFile(path.Join(folder, "go.mod")) {
			return folder
		}
	}
	return ""
}

var goSelectors = regexp.MustCompile(`(?m)^//go:build .*|^func TestMain\((?s:.*?)(^}|\z)`)

// goSelection gives the parts of a test file that can keep tests from running.
func goSelection(text string) string { return strings.Join(goSelectors.FindAllString(text, -1), "\n") }
