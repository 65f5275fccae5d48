//go:build live && unix

package langserver

import (
	"testing"

	"github.com/agentls/agentls/internal/config"
)

func without(name string) func(*fixture) {
	return func(f *fixture) {
		f.Settings.LanguageServers = map[string]config.LanguageServer{name: {Disabled: true}}
	}
}

func TestLiveTy(t *testing.T) {
	need(t, "ty")
	underEachSandbox(t, func(t *testing.T) { testPython(t, without("pyright")) })
}

func TestLiveTypeScriptLanguageServer(t *testing.T) {
	need(t, "typescript-language-server")
	underEachSandbox(t, func(t *testing.T) { testTypeScript(t, without("tsc")) })
}

func TestLiveClangd(t *testing.T) {
	need(t, "clangd")
	underEachSandbox(t, func(t *testing.T) {
		f := newFixture(t, files{
			"include/tax.h": "int tax(int n);\n",
			"till.c":        "#include \"tax.h\"\n\nint due(int n) { return tax(n); }\nint old = never;\n",
		})
		f.write(files{"compile_commands.json": `[{"directory": "` + f.Root + `", "file": "till.c", "arguments": ["cc", "-Iinclude", "till.c"]}]`})
		f.finds("till.c:3", replace("include/tax.h", "int n", "int n, int rate"))
		f.finds("", replace("include/tax.h", "int n", "int amount"))
		f.finds("till.c:1 till.c:3", remove("include/tax.h"))
		f.renames("due", "owed", []string{"till.c"}, files{"till.c": "#include \"tax.h\"\n\nint owed(int n) { return tax(n); }\nint old = never;\n"})
	})
}

func TestLiveRustAnalyzer(t *testing.T) {
	need(t, "rust-analyzer")
	underEachSandbox(t, func(t *testing.T) {
		f := newFixture(t, files{
			"Cargo.toml":   "[package]\nname = \"shop\"\nversion = \"0.1.0\"\nedition = \"2021\"\n",
			"src/lib.rs":   "mod rates;\n\npub fn due(n: i32) -> i32 { n + rates::tax(n) }\n",
			"src/rates.rs": "pub fn tax(n: i32) -> i32 { n / 10 }\n",
			"src/loose.rs": "fn loose() {}\n",
		})
		f.finds("src/lib.rs:3", replace("src/rates.rs", "i32 { n / 10 }", "String { n.to_string() }"))
		f.finds("", replace("src/rates.rs", "10", "5"))
		f.finds("src/rates.rs:1", replace("src/rates.rs", "n / 10", "n /= 10; n"))
		f.finds("", replace("src/lib.rs", "n +", "1 +"))
		f.leavesUnchecked("in no crate", replace("src/loose.rs", "{}", "{ 1 }"))
		f.renames("tax", "levy", []string{"src/rates.rs"}, files{
			"src/lib.rs":   "mod rates;\n\npub fn due(n: i32) -> i32 { n + rates::levy(n) }\n",
			"src/rates.rs": "pub fn levy(n: i32) -> i32 { n / 10 }\n",
		})
		f.leavesUnchecked("cannot load", replace("Cargo.toml", "[package]", "[package"))
	})
}
