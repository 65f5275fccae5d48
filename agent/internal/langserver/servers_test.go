//go:build unix

package langserver

import (
	"strings"
	"testing"

	"github.com/agentls/agentls/internal/workspace"
)

// The other tests of real servers use the strongest sandbox.
func TestRealServersUnderLandlock(t *testing.T) {
	t.Setenv("AGENTLS_SANDBOX", "landlock")
	f := newFixture(t, files{
		"go.mod": "module shop\n\ngo 1.22\n", "tax.go": "package shop\n\nconst Rate = 1\n", "till.go": "package shop\n\nvar N int = Rate\n",
		"libs/a/tax.py": "RATE = 1\n", "till.py": "from tax import RATE\n\nn: int = RATE\n",
		"tsconfig.json": "{}", "tax.ts": "export const rate = 1\n", "till.ts": "import { rate } from './tax'\nconst n: number = rate\n",
		"pyrightconfig.json": `{"extraPaths": ["libs/a"]}`,
	})
	for _, name := range []string{"gopls", "pyright", "tsc"} {
		need(t, name)
	}
	f.finds("till.go:3", replace("tax.go", "1", `""`))
	f.finds("till.py:3", replace("libs/a/tax.py", "1", `""`))
	f.finds("till.ts:2", replace("tax.ts", "1", `""`))
	f.renames("RATE", "SHARE", []string{"libs/a/tax.py"}, files{"libs/a/tax.py": "SHARE = 1\n", "till.py": "from tax import SHARE\n\nn: int = SHARE\n"})
}

func TestGopls(t *testing.T) {
	need(t, "gopls")
	f := newFixture(t, files{
		"go.mod":          "module shop\n\ngo 1.22\n",
		"tax.go":          "package shop\r\n\r\nfunc /* é😀 */ Tax(n int) int { return n / 10 }\r\n",
		"till/till.go":    "\ufeffpackage till\n\nimport \"shop\"\n\nfunc Due(n int) int { return n + shop.Tax(n) }\n",
		"old/old.go":      "package old\n\nimport _ \"example.com/absent\"\n\nvar Twice, Twice int\n",
		"tagged.go":       "//go:build special\n\npackage shop\n",
		"testdata/bad.go": "package bad\n",
		"cli/go.mod":      "module cli\n\ngo 1.22\n\nrequire shop v0.0.0\n\nreplace shop => ../\n",
		"cli/tool.go":     "package cli\n\nimport \"shop\"\n\nvar N int = shop.Tax(1)\n",
	})
	const users = "cli/tool.go:5 till/till.go:5"
	f.finds(users, replace("tax.go", "int { return n / 10 }", `string { return "" }`))
	warm := f.running("gopls")
	f.finds("", replace("tax.go", "n / 10", "n / 5"))
	f.finds("", replace("old/old.go", "package old", "// Old.\n\npackage old"))
	f.finds("", move("old/old.go", "old/older.go"))
	f.finds("", create("more/more.go", "package more\n\nimport _ \"example.com/absent\"\n"))
	for range 5 { // gopls loads a new package while it is asked about it.
		f.finds("more/more.go:3", create("more/more.go", "package more\n\nimport _ \"example.com/other\"\n"))
	}
	f.finds("cli/tool.go:3 till/till.go:3", remove("tax.go"))
	f.finds("tax_windows.go:3", create("tax_windows.go", "package shop\n\nvar N int = \"\"\n"))
	f.leavesUnchecked("tagged.go is in no package", replace("tagged.go", "shop\n", "shop\n\nvar N int = \"\"\n"))
	f.leavesUnchecked("leave out testdata/bad.go", replace("testdata/bad.go", "bad\n", "bad\n\nvar N int = \"\"\n"))
	f.renames("Due", "Owed", []string{"till/till.go"}, files{"till/till.go": "package till\n\nimport \"shop\"\n\nfunc Owed(n int) int { return n + shop.Tax(n) }\n"})
	f.refusesRename("gopls refused: ", "Due", "1x", "till/till.go")

	f.write(files{"till/more.go": "package till\n\nvar More int = Due(1)\n"})
	f.finds("till/more.go:3", replace("till/till.go", "Due", "Owed"))
	if f.running("gopls") != warm {
		t.Error("gopls did not stay warm")
	}
	_, problems := f.check(replace("go.mod", "go 1.22", "go 1.22\nnonsense"))
	if len(problems) == 0 || problems[0].Path != "go.mod" {
		t.Errorf("a broken go.mod gave %+v", problems)
	}
}

func TestPyright(t *testing.T) {
	need(t, "pyright")
	testPython(t, nil)
}

func testPython(t *testing.T, adjust func(*fixture)) {
	f := newFixture(t, files{
		"tax.py":      "class Rate:\r\n    def percent(self) -> int:\r\n        return 10\r\n",
		"rates.py":    "from tax import Rate\n\n\ndef usual() -> Rate:\n    return Rate()\n",
		"the till.py": "\ufefffrom rates import usual\n\nprint('😀', usual().percent())\n",
		"old.py":      "import absent\n\n\nclass Old:\n    pass\n\n\nOld().never\n",
	})
	if adjust != nil {
		adjust(f)
	}
	f.finds("the till.py:3", replace("tax.py", "def percent", "def share"))
	f.finds("", replace("tax.py", "10", "20"))
	f.finds("", replace("old.py", "class Old", "# Old.\nclass Old"))
	f.finds("", replace("old.py", "class Old", "class Older"), replace("old.py", "Old()", "Older()"))
	f.finds("old.py:8", replace("old.py", "never", "ever"))
	f.finds("", create("new/new.py", "import absent\n"))
	f.finds("", create("new/new.py", "import fresh_one\n"), create("requirements.txt", "fresh-one==1\n"))
	f.finds("new/new.py:1", create("new/new.py", "import fresh_one\n"))
	f.finds("rates.py:1", move("tax.py", "levy.py"))
	f.finds("", move("tax.py", "money/levy.py"), replace("rates.py", "from tax", "from money.levy"))
	f.finds("LOUD.PY:1", create("LOUD.PY", "n: int = ''\n"))
	f.renames("percent", "share", []string{"tax.py"}, files{
		"tax.py":      "class Rate:\r\n    def share(self) -> int:\r\n        return 10\r\n",
		"the till.py": "from rates import usual\n\nprint('😀', usual().share())\n",
	})
}

func TestTsc(t *testing.T) {
	need(t, "tsc")
	f := testTypeScript(t, nil)
	f.finds("tsconfig.json:1", replace("tsconfig.json", `"strict"`, `"strictest"`))
	f.write(files{"tsconfig.json": `{"compilerOptions": {"strictest": true}}`, "old.ts": ""})
	f.finds("", create("new.ts", "export const n = 1\n"))
	f.finds("", replace("tsconfig.json", "{", "\n{"))
}

func TestTscChecksAFileInItsOwnProject(t *testing.T) {
	need(t, "tsc")
	f := newFixture(t, files{
		"package.json":        `{"type": "module"}`,
		"tsconfig.json":       `{"files": [], "references": [{"path": "./tsconfig.build.json"}, {"path": "./tsconfig.spec.json"}]}`,
		"tsconfig.build.json": `{"compilerOptions": {"composite": true, "moduleResolution": "bundler"}, "include": ["src"]}`,
		"tsconfig.spec.json":  `{"compilerOptions": {"composite": true, "moduleResolution": "bundler"}, "include": ["src"]}`,
		"src/rate.ts":         "export const rate = 10\n",
		"src/tax.ts":          "export const tax = 1\n",
		"src/index.ts":        "export { tax } from './tax'\n",
		"bench/tsconfig.json": `{"compilerOptions": {"module": "nodenext"}}`,
		"bench/run.mts":       "import { tax } from '../src/tax.js'\nimport '../src/index.js'\nexport const n: number = tax\n",
	})
	f.finds("", replace("src/tax.ts", "export const tax = 1", "import { rate } from './rate'\nexport const tax = rate"))
	f.finds("bench/run.mts:3", replace("src/tax.ts", "1", `""`))
}

func testTypeScript(t *testing.T, adjust func(*fixture)) *fixture {
	const till = "import { tax } from './all'\nexport const due: number = /* 😀 */ tax(100)\nexport const kit = { tax }\n"
	f := newFixture(t, files{
		"tsconfig.json": `{"compilerOptions": {"strict": true, "noEmit": true}}`,
		"tax.ts":        "export function tax(n: number) { return n / 10 }\r\n",
		"all.ts":        "export { tax } from './tax'\n",
		"till é.ts":     string(workspace.Encode(till, []byte("\xff\xfe"))),
		"old.ts":        "import 'absent'\nimport { a } from 'absent'\nexport const n: number = ''\nexport let spare = a\n",
		"plain.js":      "export const n = 1\n",
	})
	if adjust != nil {
		adjust(f)
	}
	f.finds("till é.ts:2", replace("tax.ts", "n / 10", "String(n)"))
	f.finds("", replace("tax.ts", "10", "5"))
	f.finds("all.ts:1", remove("tax.ts"))
	f.finds("", move("old.ts", "lib/old.ts"))
	f.finds("", replace("old.ts", "export const n: number = ''\n", ""), create("new.ts", "export const n: number = ''\n"))
	f.finds("new.ts:1", create("new.ts", "export const n: number = ''\n"))
	f.finds("", create("new.ts", "export { b } from 'absent'\n"))
	f.leavesUnchecked("only the syntax of plain.js", replace("plain.js", "1", "2"))
	f.renames("tax", "levy", []string{"tax.ts"}, files{
		"tax.ts":    "export function levy(n: number) { return n / 10 }\r\n",
		"all.ts":    "export { levy } from './tax'\n",
		"till é.ts": strings.NewReplacer("{ tax } from", "{ levy } from", "tax(", "levy(", "{ tax }", "{ tax: levy }").Replace(till),
	})
	f.finds("tax.ts:1", replace("tax.ts", "n / 10", "10"), replace("tsconfig.json", `"strict"`, `"noUnusedParameters": true, "strict"`))
	return f
}
