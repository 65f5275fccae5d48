package deps

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// printPaths asks a Python where its packages and its standard library are.
const printPaths = `import site, sys, sysconfig
paths = [site.getusersitepackages(), *site.getsitepackages(), sysconfig.get_path("stdlib")]
sys.stdout.buffer.write("\n".join(p for p in paths if p != sys.prefix).encode())`

var pyenvVersion = regexp.MustCompile(`^\w+(?:[.-]\w+)*$`)

// pythonStores gives the packages of the project's virtual environments, of the active one, and of the Python on PATH.
func pythonStores(p Project) (stores []string) {
	for _, folder := range p.foldersWith("pyproject.toml", "setup.py", "requirements.txt") {
		for _, marker := range subfolders(folder, "*/pyvenv.cfg") {
			stores = append(stores, unlinked(sitePackages(filepath.Dir(marker)))...)
		}
	}
	python := p.program("python3", "python")
	environments := []string{os.Getenv("VIRTUAL_ENV"), os.Getenv("CONDA_PREFIX")}
	if prefix := filepath.Dir(filepath.Dir(python)); exists(filepath.Join(prefix, "pyvenv.cfg")) {
		environments = append(environments, prefix)
	}
	for _, environment := range environments {
		switch {
		case !filepath.IsAbs(environment):
		case p.contains(environment):
			stores = append(stores, unlinked(sitePackages(environment))...)
		default:
			stores = append(stores, usersOwn(sitePackages(environment)...)...)
		}
	}

	var variables []string
	text, _ := p.Read(".python-version")
	if wanted := strings.TrimSpace(text); pyenvVersion.MatchString(wanted) && os.Getenv("PYENV_VERSION") == "" {
		variables = []string{"PYENV_VERSION=" + wanted}
	}
	// With these flags it runs no code of any installed package, which may be the project's own.
	return slices.Concat(stores, usersOwn(p.ask(python, variables, "-I", "-S", "-c", printPaths)...))
}

func sitePackages(environment string) []string {
	return append(subfolders(environment, "lib/*/site-packages"), subfolders(environment, "Lib/site-packages")...)
}

// resolvePython takes a path in a package, a module such as os.path, or the name of a distribution that is named like its package.
func resolvePython(_ Project, name string) []string {
	if strings.Contains(name, "/") {
		return []string{name, name + ".py"}
	}
	if path.Ext(name) == ".py" {
		return []string{name}
	}
	module := strings.NewReplacer(".", "/", "-", "_").Replace(name)
	return []string{module, module + ".py", strings.ToLower(module)}
}
