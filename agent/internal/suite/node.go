package suite

import (
	_ "embed"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"github.com/agentls/agentls/agent/internal/mirror"
)

var (
	//go:embed scripts/preload.cjs
	preloadScript []byte
	//go:embed scripts/reporters.cjs
	reportersScript []byte
)

// nodeRunner runs a test script. A script can reach its runner in any way, so flags are not added to the line:
// each Node process loads preload.cjs, which adds them if the process is a runner that it knows.
type nodeRunner struct {
	plainOutput
	dir, manager  string
	endsInBunTest bool
}

const nodeReports = "reports"

func (r nodeRunner) start(site mirror.Site, _ bool) (arguments string, env []string, err error) {
	if err := site.Scratch.WriteFile("preload.cjs", preloadScript, 0o644); err != nil {
		return "", nil, err
	}
	if err := site.Scratch.WriteFile("reporters.cjs", reportersScript, 0o644); err != nil {
		return "", nil, err
	}
	preload := strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(filepath.Join(site.ScratchPath, "preload.cjs"))
	env = []string{
		prepend("NODE_OPTIONS", `--require "`+preload+`"`, " "), "AGENTLS_TEST_ROOT=" + site.Root,
		"CI=true", "npm_config_update_notifier=false", // With CI, runners do not watch or ask.
	}
	if r.manager == "pnpm" {
		env = append(env, "npm_config_bail=false", "npm_config_verify_deps_before_run=false", "pnpm_config_verify_deps_before_run=false")
	}
	if r.endsInBunTest {
		folder := filepath.Join(nodeReports, r.dir)
		if r.manager == "npm" {
			arguments = " --"
		}
		arguments += " --reporter=junit " + quote("--reporter-outfile="+filepath.Join(site.ScratchPath, folder, "bun.xml"))
		err = site.Scratch.MkdirAll(folder, 0o755)
	}
	return arguments, env, err
}

// finish reads the reports. Each lies in a folder named like the one that its runner ran in.
func (nodeRunner) finish(site mirror.Site, l *log) {
	files := site.Scratch.FS()
	_ = fs.WalkDir(files, nodeReports, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return nil
		}
		l.named = true
		dir, _ := relative(nodeReports, path.Dir(name))
		switch {
		case path.Base(name) == "bun.xml":
			readReport(files, name, l, junitReader(bunCase(dir)))
		case path.Ext(name) == ".xml":
			readReport(files, name, l, junitReader(vitestCase(dir)))
		default:
			readReport(files, name, l, readJest)
		}
		return nil
	})
}

// explains takes any status, since Mocha exits with the number of failures.
func (nodeRunner) explains(_ int, r results) bool { return r.hasFailures() }

func vitestCase(dir string) func(junitCase) (string, bool) {
	return func(c junitCase) (name string, isFile bool) {
		if c.Name == c.Class {
			return path.Join(dir, c.Class), true
		}
		return path.Join(dir, c.Class) + " > " + c.Name, false
	}
}

func bunCase(dir string) func(junitCase) (string, bool) {
	return func(c junitCase) (name string, isFile bool) {
		if c.Class != "" {
			c.Name = c.Class + " > " + c.Name
		}
		return path.Join(dir, c.File) + " > " + c.Name, false
	}
}
