//go:build unix

package langserver

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/agentls/agentls/internal/config"
)

func TestLanguages(t *testing.T) {
	f := newFixture(t, files{
		"bin/gopls": "", "bin/ty": "", "bin/typescript-language-server": "", "bin/rustup": "", "bin/zls": "",
		"old/bin/tsc": "", "old/package.json": `{"name": "typescript", "version": "5.9.3"}`,
		"near/clangd": "", "tools/lsp": "", ".venv/bin/pyright-langserver": "",
		"node_modules/.bin/tsc": "", "node_modules/typescript/package.json": `{"name": "typescript", "version": "7.1.2"}`,
	})
	bin := filepath.Join(f.Root, "bin")
	must(t, os.Symlink("rustup", filepath.Join(bin, "rust-analyzer")))
	must(t, os.Symlink("../old/bin/tsc", filepath.Join(bin, "tsc")))
	t.Chdir(f.Root)
	t.Setenv("PATH", "near:./near::"+bin)
	t.Setenv("RUSTUP_HOME", f.Root)

	type servers = map[string]config.LanguageServer
	for _, c := range []struct {
		file    string
		trusted bool
		servers servers
		want    string
	}{
		{"a.go", false, nil, "Go gopls bin/gopls"},
		{"A.PY", false, nil, "Python ty bin/ty"},
		{"a.py", true, nil, "Python pyright .venv/bin/pyright-langserver"},
		{"a.py", true, servers{"pyright": {Disabled: true}}, "Python ty bin/ty"},
		{"a.tsx", false, nil, "TypeScript typescript-language-server bin/typescript-language-server"},
		{"a.js", true, nil, "TypeScript tsc node_modules/.bin/tsc"},
		{"a.rs", false, nil, "Rust rustup component add rust-analyzer no language server is installed"},
		{"a.c", true, nil, "C and C++ apt install clangd no language server is installed"},
		{"a.go", false, servers{"gopls": {Disabled: true}}, "Go the settings turn its language server off"},
		{"a.py", true, servers{"python": {Disabled: true}}, "Python the settings turn its language server off"},
		{"a.go", false, servers{"gopls": {Args: []string{"serve"}}}, "Go gopls bin/gopls"},
		{"a.py", false, servers{"pyright": {Command: "absent"}}, "Python the command absent was not found"},
		{"a.zig", false, servers{"zls": {Extensions: []string{".Zig"}}}, "zls zls bin/zls"},
		{"a.go", true, servers{"own": {Command: "tools/lsp", Extensions: []string{"go"}}}, "own own tools/lsp"},
		{"a.go", false, servers{"own": {Command: "tools/lsp", Extensions: []string{"go"}}}, "own the command tools/lsp was not found"},
		{"package.json", false, nil, ""},
	} {
		var got []string
		for _, l := range Languages(f.Root, config.Settings{Trusted: c.trusted, LanguageServers: c.servers}, []string{c.file}) {
			got = strings.Fields(fmt.Sprintln(l.Name, l.Server, strings.TrimPrefix(l.Program, f.Root+"/"), l.Install, l.Missing))
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
	if runs := f.leavesUnchecked("no language server is installed", create("a.c", "int n;\n")); runs[0].Name != "a server for C and C++" {
		t.Errorf("got %+v", runs)
	}
}
