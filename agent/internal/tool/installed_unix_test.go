//go:build unix

package tool

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/agentls/agentls/internal/secret"
	"github.com/agentls/agentls/internal/workspace"
)

func TestDependenciesAreReadOnlyAndNothingElseIsReached(t *testing.T) {
	const crates, site = "cargo/registry/src/index/", "venv/lib/python3.12/site-packages/"
	user := newFiles(t, map[string]string{
		"diary.txt": "heron\n", "other/node_modules/x/i.js": "heron\n", "cargo/credentials.toml": "heron\n",
		"mod/example.com/!big@v1.2.0/sub/a.go": "package sub\n\n// Run runs.\nfunc Run() { wanted() }\n", "mod/example.com/!big@v1.3.0/sub/a.go": "heron\n",
		"mod/example.com/fork@v2.0.0+incompatible/f.go": "forked\n", "mod/example.com/local@v1.0.0/l.go": "heron\n", "mod/cache/vcs/x/config": "heron\n",
		"goroot/src/net/http/server.go":        "package http\n",
		crates + "serde-json-1.0.0/src/lib.rs": "direct\n", crates + "serde-json-2.0.0/src/lib.rs": "heron\n",
		site + "requests/api.py": "def get():\n    return 'hunter2-made-up-key'\n", site + "requests/.env": "heron\n", site + "paid/p.py": "heron\n",
		site + "app/main.py": "heron\n", site + "six.py": "six\n",
	}).Stage.Root
	f := newFiles(t, map[string]string{
		"go.mod": "module m\nrequire (\n example.com/Big v1.2.0\n example.com/old v1.0.0\n example.com/local v1.0.0\n)\n" +
			"replace example.com/old => example.com/fork v2.0.0+incompatible\nreplace example.com/local => " + user + "\n",
		"Cargo.toml": "", "Cargo.lock": `package = [{name = "m", dependencies = ["serde-json 1.0.0"]}, {name = "serde-json", version = "2.0.0", source = "registry+x"},
			{name = "serde-json", version = "1.0.0", source = "registry+x"}, {name = "up", version = "/../../../../..", source = "registry+x"}]`,
		"src/app/main.py": "", "package.json": "", "web/package.json": "", ".gitignore": "node_modules\n", "web/node_modules/@scope/pkg/i.js": "function pad() {}\n",
	})
	root := f.Stage.Root
	for path, script := range map[string]string{
		user + "/bin/go": "echo " + user + "/mod; echo " + user + "/goroot; echo go1.26.0", root + "/bin/python3": "echo " + user + "; : > " + user + "/ran",
	} {
		_ = os.MkdirAll(filepath.Dir(path), 0o755)
		if err := os.WriteFile(path, []byte("#!/bin/sh\n"+script+"\n"), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	for link, target := range map[string]string{
		user + "/" + site + "requests/out.txt": user + "/diary.txt", user + "/" + site + "away": user,
		root + "/node_modules": user + "/other/node_modules", user + "/bin/python3": root + "/bin/python3",
	} {
		if err := os.Symlink(target, link); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", root+"/bin:"+user+"/bin")
	t.Setenv("VIRTUAL_ENV", user+"/venv")
	t.Setenv("CARGO_HOME", user+"/cargo")
	f.Excluded, f.Secrets.Masker = workspace.NewExclusions(root, []string{"**/site-packages/paid/", "!.env"}), &secret.Masker{}
	f.Secrets.LearnKeys("hunter2-made-up-key")

	read := func(path string, want ...string) step {
		return step{"read_file", args{"path": path}, append(want, "!heron")}
	}
	play(t, f, []step{
		{"edit_file", args{"path": "requests/api.py", "old": "get", "new": "put"}, has("error: ", "read-only")},
		read("example.com/Big/sub/a.go", "[installed in "+user+"/mod, read-only]\n[example.com/!big@v1.2.0/sub/a.go", "wanted"),
		read("example.com/!big@v1.2.0/sub/a.go", "wanted"),
		read("example.com/old/f.go", "forked"),
		read("net/http", "net/http/server.go"),
		read("serde_json/src/lib.rs", "direct"),
		read("@scope/pkg/i.js", "[web/node_modules/@scope/pkg/i.js"),
		read("requests.api", "def get", "!hunter2"),
		read("requests/api.py", "def get"),
		read("six", "six.py"),
		read(user+"/"+site+"requests/api.py", "def get"),
		read("app/main.py", "the nearest name is src/app/main.py"),
		read("example.com/local/l.go", "error: "), read("example.com/local/diary.txt", "error: "), read("up/diary.txt", "error: "),
		read("requests/out.txt", "error: "), read("away/diary.txt", "error: "), read("requests/.env", "error: "), read("paid/p.py", "error: "),
		read("requests/../../../../../diary.txt", "error: "), read(user+"/diary.txt", "error: "), read(user+"/cargo/credentials.toml", "error: "),
		read(user+"/mod/cache/vcs/x/config", "error: "), read("node_modules/x/i.js", "error: "), read("x/i.js", "error: "),
		{"grep", args{"pattern": "heron|made", "path": "requests"}, has("requests/api.py:2: return '[masked", "!heron")},
		{"grep", args{"pattern": "heron", "path": user + "/" + site, "exclude": "app"}, has("No line matches")},
		{"grep", args{"pattern": "heron", "path": "away"}, has("error: ")},
		{"list_files", args{"glob": "example.com/Big/**/*.go"}, has("v1.2.0/sub/a.go")},
		{"symbol", args{"name": "sub.Run", "path": "example.com/Big"}, has("func Run() { wanted() }")},
		{"symbol", args{"name": "pad", "path": "@scope/pkg"}, has("function pad()", "!no definition")},
		{"symbol", args{"name": "requests/api.py", "show": "outline"}, has("def get()")},
		{"write_file", args{"path": "requests/api.py", "content": "x"}, has("error: ", "read-only", "./requests/api.py")},
		{"write_file", args{"path": user + "/" + site + "new.py", "content": "x"}, has("error: ", "read-only")},
		{"delete_file", args{"path": "web/node_modules/@scope/pkg/i.js"}, has("error: ", "read-only")},
		{"write_file", args{"path": "./requests/api.py", "content": "x"}, has("Created")},
	})
	if _, err := os.Stat(user + "/ran"); err == nil {
		t.Error("the project's program has run")
	}
}
