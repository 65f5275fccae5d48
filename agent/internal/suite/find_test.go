package suite

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// withPrograms makes the programs the only ones that are installed.
func withPrograms(t *testing.T, programs string) {
	dir := t.TempDir()
	for name := range strings.FieldsSeq(programs) {
		must(t, os.WriteFile(filepath.Join(dir, name), nil, 0o755))
		must(t, os.WriteFile(filepath.Join(dir, name+".exe"), nil, 0o755))
	}
	t.Setenv("PATH", dir)
	t.Setenv("GOWORK", "")
	quoteFor(t, false)
}

func quoteFor(t *testing.T, windows bool) {
	old := onWindows
	onWindows = windows
	t.Cleanup(func() { onWindows = old })
}

// with gives some texts, and an empty file for each name.
func with(names string, texts files) files {
	all := files{}
	for name := range strings.FieldsSeq(names) {
		all[name] = ""
	}
	maps.Copy(all, texts)
	return all
}

func found(t *testing.T, content, changes files) string {
	root := writeProject(t, content)
	suites, why := Find(root, propose(root, changes))
	var commands []string
	for _, s := range suites {
		commands = append(commands, s.Command)
	}
	return strings.Join(commands, "; ") + why
}

const (
	script = `{"scripts": {"test": "node run.js"}}`
	recipe = "all:\n\tcc a.c\n\ntest: all\n\t./a.out\n"
)

func TestEachChangeGoesToItsSuite(t *testing.T) {
	withPrograms(t, "go pytest uv npm pnpm yarn bun cargo mvn gradle make")
	members := func(top string) files {
		return files{
			"package.json":     top,
			"p/a/package.json": `{"name": "a"}`,
			"p/b/package.json": `{"name": "b", "scripts": {"test": "x"}, "dependencies": {"a": "*"}}`,
			"p/c/package.json": `{"name": "c", "scripts": {"test": "x"}, "devDependencies": {"b": "*"}}`,
			"p/d/package.json": `{"name": "d", "scripts": {"test": "x"}}`,
			"node_modules/x":   "",
		}
	}
	const dependants = "cd p/b && npm test; cd p/c && npm test"
	for _, c := range []struct {
		content       files
		changed, want string
	}{
		{with("go.mod a_test.go", nil), "cmd/a.go README.md", "go test ./..."},
		{with("go.mod a_test.go tool/go.mod tool/a_test.go", nil), "tool/a.go", "cd tool && go test ./..."},
		{with("go.mod a_test.go tool/go.mod", nil), "tool/a.go", noTests},
		{with("go.mod tool/go.mod tool/a_test.go vendor/x/a_test.go", nil), "a.go", noTests},
		{with("go.mod", nil), "a_test.go", "go test ./..."},
		{with("go.mod a_test.go testdata/x/go.mod", nil), "testdata/x/a.go testdata/b.py", "go test ./..."},
		{with("a/go.mod b/go.mod b/b_test.go", files{"go.work": "use (\n./a\n./b\n../c\n)\n"}), "a/a.go", "go test ./a/... ./b/..."},
		{with("a/go.mod a/a_test.go", files{"go.work": "use ./b\n"}), "a/a.go", "cd a && go test ./..."},
		{with("go.mod a_test.go", nil), "a.py", noTests},
		{with("go.mod a_test.go", files{"web/package.json": script}), "a.go web/a.css", "go test ./...; cd web && npm test"},
		{with("go.mod a_test.go", files{"Makefile": recipe}), "a.go", "go test ./..."},

		{with("tests/test_a.py", nil), "a.py", "pytest"},
		{with(".venv/pyvenv.cfg .venv/bin/pytest api/setup.py api/a_test.py", nil), "api/a.py", "cd api && ../.venv/bin/python -m pytest"},
		{with("venv/pyvenv.cfg test_a.py", nil), "a.py", "pytest is not installed in venv"},
		{with(".venv/pyvenv.cfg .venv/lib/test_a.py", nil), "a.py", noTests},
		{with("test_a.py", files{"uv.lock": `name = "pytest"`}), "a.py", "uv run pytest"},
		{with("check.py", files{"pytest.ini": "python_files = check.py"}), "a.py", "pytest"},
		{with("a/pyproject.toml a/test_a.py", files{"pyproject.toml": "[tool.uv.workspace]"}), "a/a.py", "pytest"},

		{files{"package.json": script, "src/package.json": "{}"}, "src/a.ts", "npm test"},
		{files{"package.json": "\ufeff" + script + "\r\n"}, "a.js", "npm test"},
		{files{"package.json": "\xff\xfe" + strings.Join(strings.Split(script, ""), "\x00") + "\x00"}, "a.js", "npm test"},
		{files{"package.json": `{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}`}, "a.js", noCommand},
		{files{"package.json": `{"scripts": {"test": "jest"},}`}, "a.js", "package.json is not valid JSON"},
		{files{"package.json": `{"scripts": {"test": "node --test"}}`}, "a.js", noTests},
		{files{"package.json": `{"scripts": {"test": "x"}, "devDependencies": {"x": "1"}}`}, "a.js", "the dependencies in package.json are not installed"},
		{with("yarn.lock", files{"package.json": `{"packageManager": "pnpm@10", "scripts": {"test": "x"}}`}), "a.js", "pnpm test"},
		{with("yarn.lock", files{"web/package.json": script}), "web/a.js", "cd web && yarn test"},
		{with("bun.lock", files{"package.json": script}), "a.js", "bun run test"},
		{with("bun.lock package.json a.test.ts", nil), "a.ts", "bun test"},
		{members(`{"workspaces": ["p/*"]}`), "p/a/a.js", dependants},
		{members(`{"workspaces": {"packages": ["./p/**", "!p/c"]}}`), "p/a/a.js", "cd p/b && npm test"},
		{members(`{"workspaces": ["p/*"]}`), "tsconfig.json", dependants + "; cd p/d && npm test"},
		{members(`{"workspaces": ["p/*"], "scripts": {"test": "npm test --workspaces"}}`), "p/a/a.js", dependants},
		{members(`{"workspaces": ["p/*"], "scripts": {"test": "bun run --filter '*' test"}}`), "p/a/a.js", dependants},
		{members(`{"workspaces": ["p/*"], "scripts": {"test": "pnpm -r --stream --no-bail test"}}`), "p/a/a.js", dependants},
		{members(`{"workspaces": ["p/*"], "scripts": {"test": "pnpm -F b test"}}`), "p/a/a.js", "npm test"},
		{members(`{"workspaces": ["p/*"], "scripts": {"test": "node e2e.js"}}`), "p/a/a.js", dependants + "; npm test"},
		{members(`{"workspaces": ["p/*"], "scripts": {"test": "turbo test"}}`), "p/a/a.js", "npm test"},
		{files{"package.json": "{}", "pnpm-workspace.yaml": "packages: [a]", "a/package.json": script}, "a.js", "cd a && pnpm test"},

		{with("Cargo.toml", files{"src/lib.rs": "#[test]"}), "src/a.rs", "cargo test"},
		{with("Cargo.toml src/main.rs", nil), "src/a.rs", noTests},
		{with("a/Cargo.toml b/tests/b.rs", files{"Cargo.toml": "[workspace]"}), "a/a.rs", "cargo test --workspace"},
		{with("a/Cargo.toml a/tests/a.rs", files{"Cargo.toml": "[workspace]\nexclude = ['a']"}), "a/a.rs", "cd a && cargo test"},
		{with("a/pom.xml b/src/test/B.java", files{"pom.xml": "<module>a</module>"}), "a/A.java", "mvn test"},
		{with("pom.xml a/pom.xml a/mvnw a/src/test/A.java", nil), "a/A.java", "cd a && sh mvnw test"},
		{with("settings.gradle.kts a/build.gradle.kts b/src/test/B.kt", nil), "a/A.kt", "gradle test"},

		{files{"Makefile": recipe}, "src/a.c a.py", "make test"},
		{files{"GNUmakefile": "lint check::\r\n\ttrue\r\n"}, "a.c", "make check"},
		{files{"Makefile": ".PHONY: test\ntest := 1\nunit-test:\n"}, "a.c", noCommand},
	} {
		changes := files{}
		for name := range strings.FieldsSeq(c.changed) {
			changes[name] = "x"
		}
		if got := found(t, c.content, changes); got != c.want {
			t.Errorf("%s in %q:\n got %s\nwant %s", c.changed, slices.Sorted(maps.Keys(c.content)), got, c.want)
		}
	}
}

func TestTheProposedTextCounts(t *testing.T) {
	withPrograms(t, "go npm make")
	for _, c := range []struct {
		content, changes files
		want             string
	}{
		{nil, with("go.mod a_test.go", nil), "go test ./..."},
		{with("go.mod a_test.go", nil), files{"a_test.go": deleted}, noTests},
		{files{"package.json": script}, files{"package.json": "{}"}, "the proposal removes the test script from package.json"},
		{files{"package.json": script}, files{"package.json": "{"}, "npm test"},
		{files{"Makefile": recipe}, files{"Makefile": "all:\n"}, "the proposal removes the makefile's test target"},
		{with("test_a.py", nil), files{"a.py": ""}, "pytest is not installed"},
		{with("package.json/a", nil), files{"a.js": ""}, noCommand},
	} {
		if got := found(t, c.content, c.changes); got != c.want {
			t.Errorf("%q:\n got %s\nwant %s", c.changes, got, c.want)
		}
	}
}

func TestChangesToHowTestsRunAreNoted(t *testing.T) {
	withPrograms(t, "go pytest npm make")
	const chain = `{"version": "1", "scripts": {"test": "npm run unit", "unit": "jest", "start": "a"}}`
	for _, c := range []struct {
		content          files
		name, text       string
		setup, rewritten bool
	}{
		{files{"package.json": chain}, "package.json", strings.Replace(chain, `"a"`, `"b"`, 1), false, false},
		{files{"package.json": chain}, "package.json", strings.Replace(chain, "jest", "jest a", 1), true, true},
		{files{"package.json": chain}, "package.json", strings.Replace(chain, "version", "jest", 1), true, false},
		{files{"package.json": chain}, "jest.config.js", "x", true, false},
		{files{"Makefile": recipe}, "Makefile", strings.Replace(recipe, "a.c", "b.c", 1), true, false},
		{files{"Makefile": recipe}, "Makefile", strings.Replace(recipe, "./a.out", "-./a.out", 1), true, true},
		{with("tests/test_a.py", nil), "tests/conftest.py", "x", true, false},
		{with("go.mod a_test.go", nil), "a_test.go", "func TestA() {}", false, false},
		{with("go.mod a_test.go", nil), "a_test.go", "//go:build never\n", true, false},
		{with("go.mod a_test.go", nil), "b_test.go", "func TestMain(*testing.M) {}", true, false},
	} {
		root := writeProject(t, c.content)
		suites, _ := Find(root, propose(root, files{c.name: c.text}))
		if len(suites) != 1 || len(suites[0].setup) > 0 != c.setup || suites[0].rewritten != c.rewritten {
			t.Errorf("%s as %q: got %+v", c.name, c.text, suites)
		}
	}
}

func TestFoldersAreQuoted(t *testing.T) {
	withPrograms(t, "go")
	const refused = "the name of the tests' folder cannot be given to the shell"
	for _, c := range []struct{ dir, unix, windows string }{
		{"a b/c&d", `cd 'a b/c&d'`, `cd "a b\c&d"`},
		{"it's $(x)", `cd 'it'\''s $(x)'`, `cd "it's $(x)"`},
		{"-P", "cd ./-P", `cd .\-P`},
		{"%PATH%", "cd '%PATH%'", refused},
		{"a\nb", refused, refused},
	} {
		for windows, want := range map[bool]string{false: c.unix, true: c.windows} {
			quoteFor(t, windows)
			got := found(t, nil, files{c.dir + "/go.mod": "", c.dir + "/a_test.go": ""})
			if strings.TrimSuffix(got, " && go test ./...") != want {
				t.Errorf("got %s, want %s", got, want)
			}
		}
	}
}
