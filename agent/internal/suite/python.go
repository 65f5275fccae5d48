package suite

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agentls/agentls/agent/internal/mirror"
)

const pytestSettings = "pytest.toml .pytest.toml pytest.ini .pytest.ini pyproject.toml tox.ini setup.cfg"

var python = ecosystem{
	sources: "*.py *.pyi requirements*.txt uv.lock", manifests: pytestSettings + " setup.py .venv/pyvenv.cfg venv/pyvenv.cfg",
	setup: pytestSettings + " conftest.py", optional: true, nests: true, find: findPytest,
}

func findPytest(p project, dir string) ([]Suite, string) {
	roots := importRoots(p, dir)
	for folder := range upwards(dir) {
		if strings.Contains(p.read(path.Join(folder, "pyproject.toml")), "[tool.uv.workspace]") {
			dir, roots = folder, importRoots(p, folder)
			break
		}
	}
	if !hasPythonTests(p, dir) {
		return nil, noTests
	}
	command, why := pytestCommand(p, dir)
	if command == "" {
		return nil, why
	}
	return []Suite{{Command: command, dir: dir, newRunner: func() runner { return pytestRunner{roots: roots} }}}, ""
}

func hasPythonTests(p project, dir string) bool {
	patterns := "test_*.py *_test.py"
	for name := range strings.FieldsSeq(pytestSettings) {
		if text := p.read(path.Join(dir, name)); strings.Contains(text, "python_files") || strings.Contains(text, "--doctest-modules") {
			patterns = "*.py" // The project has its own idea of a test file.
		}
	}
	return p.anyFile(dir, func(name string) bool { return matches(patterns, name) })
}

// pytestCommand prefers the project's own environment, since no other is likely to have its dependencies.
func pytestCommand(p project, dir string) (command, why string) {
	interpreter, script := "bin/python", "bin/pytest"
	if onWindows {
		interpreter, script = "Scripts/python.exe", "Scripts/pytest.exe"
	}
	for folder := range upwards(dir) {
		if marker := p.first(folder, ".venv/pyvenv.cfg venv/pyvenv.cfg"); marker != "" {
			environment := path.Dir(marker)
			sharesPackages := strings.Contains(p.read(marker), "include-system-site-packages = true")
			if !p.hasFile(path.Join(environment, script)) && !sharesPackages {
				return "", notInstalled("pytest") + " in " + path.Base(environment)
			}
			return quotePath(pathFrom(dir, path.Join(environment, interpreter))) + " -m pytest", ""
		}
	}
	switch {
	case strings.Contains(p.read(path.Join(dir, "uv.lock")), `name = "pytest"`) && installed("uv"):
		return "uv run pytest", ""
	case installed("pytest"):
		return "pytest", ""
	}
	return "", notInstalled("pytest")
}

// importRoots are the folders that go before any installed copy of the project's code: dir, as with python -m,
// its src, and those of the same kind that hold a changed file.
func importRoots(p project, dir string) []string {
	roots := []string{dir}
	for _, name := range append([]string{path.Join(dir, "src", "any.py")}, p.Paths()...) {
		if _, ok := relative(dir, name); !ok || path.Ext(name) != ".py" {
			continue
		}
		for folder := range upwards(path.Dir(name)) {
			if isImportRoot(p, folder) {
				if !slices.Contains(roots, folder) {
					roots = append(roots, folder)
				}
				break
			}
		}
	}
	return roots
}

func isImportRoot(p project, dir string) bool {
	const manifests = "pyproject.toml setup.py setup.cfg"
	switch {
	case p.hasFile(path.Join(dir, "__init__.py")):
		return false
	case p.first(dir, manifests) != "":
		return true
	case !matches("src lib python", dir):
		return false
	}
	// A loose src may be imported as a package, and a types.py in it must not hide the standard library's.
	return p.first(dir, "types.py typing.py logging.py email.py random.py token.py queue.py enum.py io.py") == ""
}

type pytestRunner struct {
	plainOutput
	roots []string
}

// start overrides the settings that stop at a failure, or that choose tests by the results of an earlier run.
func (r pytestRunner) start(site mirror.Site, online bool) (arguments string, env []string, err error) {
	var roots []string
	for _, root := range r.roots {
		roots = append(roots, filepath.Join(site.Root, root))
	}
	separator := string(os.PathListSeparator)
	env = []string{prepend("PYTHONPATH", strings.Join(roots, separator), separator), "UV_FROZEN=1"}
	if !online {
		env = append(env, "UV_OFFLINE=1")
	}
	arguments = " --continue-on-collection-errors --maxfail=0 --tb=short -o junit_family=xunit1 -o junit_logging=no" +
		" -o " + quote("cache_dir="+filepath.Join(site.ScratchPath, "cache")) +
		" " + quote("--junitxml="+filepath.Join(site.ScratchPath, "pytest.xml"))
	return arguments, env, nil
}

func (pytestRunner) finish(site mirror.Site, l *log) {
	l.named = true
	readReport(site.Scratch.FS(), "pytest.xml", l, junitReader(pytestCase))
}

func (pytestRunner) explains(exit int, r results) bool {
	const testsFailed, noneCollected = 1, 5
	return exit == testsFailed && r.hasFailures() || exit == noneCollected
}

// pytestCase gives a test the name by which pytest would run it.
func pytestCase(c junitCase) (name string, isFile bool) {
	file := filepath.ToSlash(c.File)
	module := strings.ReplaceAll(strings.TrimSuffix(file, ".py"), "/", ".")
	if c.Class == "" && file != "" {
		return file, true
	}
	if classes, ok := strings.CutPrefix(c.Class+".", module+"."); ok {
		return file + "::" + strings.ReplaceAll(classes, ".", "::") + c.Name, false
	}
	return c.Class + "::" + c.Name, c.Class == ""
}
