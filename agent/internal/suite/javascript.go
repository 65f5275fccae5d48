package suite

import (
	"encoding/json"
	"maps"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strings"
)

var javascript = ecosystem{
	sources:   "*.js *.jsx *.[cm]js *.ts *.tsx *.[cm]ts *.vue *.svelte tsconfig*.json package-lock.json pnpm-*.yaml yarn.lock bun.lock",
	manifests: "package.json",
	setup:     "jest.config.* vitest.config.* vitest.workspace.* vite.config.* .mocharc.* bunfig.toml pnpm-workspace.yaml",
	nests:     true, find: findJavaScript,
}

// A nodePackage is a package.json and its folder.
type nodePackage struct {
	dir     string
	invalid bool

	Name, PackageManager                            string
	Scripts                                         map[string]any
	Dependencies, DevDependencies, PeerDependencies map[string]any
	Workspaces                                      json.RawMessage
	Jest, Mocha, Ava                                any
}

func readPackage(p project, dir string) nodePackage {
	n, text := nodePackage{dir: dir}, p.read(path.Join(dir, "package.json"))
	_ = json.Unmarshal([]byte(text), &n) // A member of an odd type is left out.
	n.invalid = text != "" && !json.Valid([]byte(text))
	return n
}

// script gives the test script, unless it is the one that npm init writes or only prints something.
func (n nodePackage) script() string {
	script, _ := n.Scripts["test"].(string)
	if placeholder.MatchString(script) {
		return ""
	}
	return script
}

var placeholder = regexp.MustCompile(`^\s*(echo\b[^&|;]*|true|exit \d+)?(\s*(&&|;)\s*exit \d+)?\s*$`)

// testScripts gives the test script with those that run around it or that it names, by name.
func (n nodePackage) testScripts() map[string]string {
	used := map[string]string{}
	for todo := []string{"test"}; len(todo) > 0; todo = todo[1:] {
		script, ok := n.Scripts[todo[0]].(string)
		if _, seen := used[todo[0]]; ok && !seen {
			used[todo[0]] = script
			todo = append(append(todo, "pre"+todo[0], "post"+todo[0]), strings.Fields(script)...)
		}
	}
	return used
}

func (n nodePackage) needs(name string) bool {
	return n.Dependencies[name] != nil || n.DevDependencies[name] != nil || n.PeerDependencies[name] != nil
}

func findJavaScript(p project, dir string) ([]Suite, string) {
	var found finding
	for _, n := range concernedPackages(p, dir) {
		found.add(packageSuite(p, n))
	}
	return found.suites, found.why
}

func packageSuite(p project, n nodePackage) finding {
	before, manifest := readPackage(p.withoutProposal(), n.dir), path.Join(n.dir, "package.json")
	if n.invalid { // The run will fail, and say why.
		n.Scripts = before.Scripts
	}
	manager, script := packageManager(p, n.dir), n.script()
	s := Suite{Command: manager + " test", dir: n.dir}
	switch {
	case script != "" && manager == "bun":
		s.Command = "bun run test" // "bun test" is Bun's own runner, whatever the script says.
	case script != "":
	case n.invalid:
		return finding{why: someOf([]string{manifest}) + " is not valid JSON"}
	case before.script() != "":
		return finding{why: "the proposal removes the test script from " + someOf([]string{manifest})}
	case manager == "bun" && n.Workspaces == nil && hasScriptTests(p, n.dir):
		script = s.Command
	default:
		return finding{why: noCommand}
	}
	switch {
	case searchesForTests.MatchString(script) && !hasScriptTests(p, n.dir):
		return finding{why: noTests}
	case !installed(manager):
		return finding{why: notInstalled(manager)}
	case len(before.Dependencies)+len(before.DevDependencies) > 0 && !hasDependencies(p, n.dir):
		return finding{why: "the dependencies in " + someOf([]string{manifest}) + " are not installed"}
	}
	s.rewritten = !maps.Equal(n.testScripts(), before.testScripts())
	if s.rewritten || !reflect.DeepEqual([]any{n.Jest, n.Mocha, n.Ava}, []any{before.Jest, before.Mocha, before.Ava}) {
		s.setup = []string{manifest}
	}
	r := nodeRunner{dir: n.dir, manager: manager, endsInBunTest: endsInBunTest.MatchString(script)}
	for _, used := range n.testScripts() {
		r.stopsEarly = r.stopsEarly || runsMembers.MatchString(used) || chainsTests.MatchString(used)
	}
	s.newRunner = func() runner { return r }
	return finding{suites: []Suite{s}}
}

var (
	searchesForTests = regexp.MustCompile(`^(node --test|jest|vitest( run)?|mocha|bun test)$`)
	endsInBunTest    = regexp.MustCompile(`(^|&& )bun test\b[^&|;<>]*$`)
	chainsTests      = regexp.MustCompile(`(test|jest|mocha|unit).*&&.*(test|jest|mocha|e2e|integration)|\b(run-s|npm-run-all)\b`)
	scriptTest       = regexp.MustCompile(`(?i)(test|spec).*\.[cm]?[jt]sx?$`)
)

func hasScriptTests(p project, dir string) bool {
	return p.anyFile(dir, func(name string) bool {
		inside, _ := relative(dir, name)
		return scriptTest.MatchString(inside) || matches("vite.config.* jest.config.* .mocharc.*", name)
	})
}

func hasDependencies(p project, dir string) bool {
	for folder := range upwards(dir) {
		if p.mode(path.Join(folder, "node_modules")).IsDir() || p.hasFile(path.Join(folder, ".pnp.cjs")) {
			return true
		}
	}
	return false
}

var (
	packageManagers = []string{"pnpm", "yarn", "bun", "npm"} // npm is last, since it leaves its lock file wherever it is tried
	lockFiles       = map[string]string{
		"pnpm": "pnpm-lock.yaml pnpm-workspace.yaml", "yarn": "yarn.lock", "bun": "bun.lock bun.lockb", "npm": "package-lock.json",
	}
)

// packageManager goes by the nearest package.json that names one, or the nearest lock file.
func packageManager(p project, dir string) string {
	for folder := range upwards(dir) {
		name, _, _ := strings.Cut(readPackage(p, folder).PackageManager, "@")
		if slices.Contains(packageManagers, name) {
			return name
		}
		for _, manager := range packageManagers {
			if p.first(folder, lockFiles[manager]) != "" {
				return manager
			}
		}
	}
	return "npm"
}
