package suite

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
)

func TestTheCommandSuitsTheFileAndCanRun(t *testing.T) {
	programs := t.TempDir()
	for _, name := range []string{"go", "npm", "pytest", "go.exe", "npm.exe", "pytest.exe"} {
		if err := os.WriteFile(filepath.Join(programs, name), nil, 0o755); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", programs)
	const mocha = `{"scripts": {"test": "mocha"}, "devDependencies": {"mocha": "11"}}`
	for _, c := range []struct{ files, manifest, changed, want string }{
		{"go.mod test_a.py", "", "cmd/A.GO", "go test ./..."},
		{"go.mod", "", "README.md", ""},
		{"tool/go.mod", "", "tool/a.go", ""},
		{"Cargo.toml", "", "src/a.rs", ""},
		{"go.mod test_a.py", "", "a.py", "pytest -q --tb=short -o pythonpath=."},
		{"tests/unit/test_a.py src/a.py .venv/bin/pytest", "", "src/a.py", ".venv/bin/pytest -q --tb=short -o pythonpath=src"},
		{"a.py", "", "a.py", ""},
		{"node_modules/a", mocha, "a.ts", "npm test"},
		{"node_modules/a", "\ufeff" + mocha, "a.ts", "npm test"},
		{"", mocha, "a.ts", ""},
		{"", `{"scripts": {"test": "node --test"}}`, "a.js", "npm test"},
		{"", `{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}`, "a.js", ""},
		{"", `{"scripts": `, "a.js", ""},
	} {
		project := fstest.MapFS{"package.json": {Data: []byte(c.manifest)}}
		for name := range strings.FieldsSeq(c.files) {
			project[name] = &fstest.MapFile{}
		}
		if got := Command(project, c.changed); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}
