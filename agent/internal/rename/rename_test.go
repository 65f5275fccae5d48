//go:build unix

package rename_test

import (
	"strings"
	"testing"

	"github.com/agentls/agentls/internal/config"
	"github.com/agentls/agentls/internal/workspace"
)

func TestGo(t *testing.T) {
	f := newFixture(t, "gopls", files{
		"go.mod": "module example.com/shop\n\ngo 1.22\n", ".gitignore": "made.go\n",
		"a.go": "package shop\n\ntype Saver interface{ Save() }\n\nfunc Keep(s Saver) { s.Save() }\n",
		"b.go": "package shop\n\ntype Disk struct{}\n\nfunc (Disk) Save() {}\n\nfunc Both(d Disk) { d.Save(); Keep(d) }\n",
		"c.go": "package shop\n\ntype Money struct{}\n\nfunc (Money) Save(n int) {}\n\nfunc (Money) String() string { return \"\" }\n",

		"far/far.go":   "package far\r\n\r\ntype Cloud struct{}\r\n\r\nfunc (Cloud) Save() {}\r\n\r\nfunc é(c Cloud) { _ = \"é😀\"; c.Save() }\r\n",
		"use/use.go":   "package use\n\nimport (\n\t\"example.com/shop\"\n\t\"example.com/shop/far\"\n)\n\nvar _ shop.Saver = far.Cloud{}\n",
		"os_unix.go":   "//go:build !plan9\n\npackage shop\n\nfunc sep() int { return 1 }\n\nvar _ = sep()\n",
		"os_plan9.go":  "package shop\n\nfunc sep() int { return 2 }\n\nvar _ = sep()\n",
		"made.go":      "package shop\n\nvar _ = Both\n",
		"end/a.go":     "package end\n\ntype Ender interface{ Close() error }\n\ntype Own struct{ Ender }\n",
		"end/b.go":     "package end\n\nimport \"io\"\n\ntype File struct{}\n\nfunc (File) Close() error { return nil }\n\nvar _ io.Closer = File{}\n",
		"local/sum.go": "package local\n\nfunc Sum(n int) int {\n\tm := n\n\treturn m + n\n}\n",
		"start/a.go":   "package start\n\nfunc init() {}\n\nvar ready bool\n",

		"start/a_test.go": "package start_test\n\nvar done bool\n",
	})
	for _, name := range []string{"Saver.Save", "Disk.Save"} {
		result := f.renames(name, "Store", f.replaced("Save(", "Store(", "a.go", "b.go", "far/far.go"))
		if !strings.HasSuffix(result, " to Store in a.go, b.go, far/far.go.") {
			t.Errorf("got %q", result)
		}
		f.reset()
	}
	result := f.renames("Ender.Close", "End", f.replaced("Close", "End", "end/a.go")) // File may fit by chance.
	if !strings.Contains(result, "\nend/b.go:7: func (File) Close") {
		t.Errorf("got %q", result)
	}
	f.reset()
	f.renames("sep", "separator", f.replaced("sep(", "separator(", "os_unix.go", "os_plan9.go"))
	f.reset()
	f.renames("ready", "done", f.replaced("ready", "done", "start/a.go")) // Only another package has that name.
	f.reset()
	f.renames("local/sum.go:4:2", "total", files{"local/sum.go": "package local\n\nfunc Sum(n int) int {\n\ttotal := n\n\treturn total + n\n}\n"})
	f.reset()

	f.refuses("Save", "Store", "\nc.go:5 method Money.Save")
	f.refuses("Coin.Save", "Store", "\nb.go:5 method Disk.Save")
	f.refuses("fmt.Println", "Say", "nothing outside it can be renamed")
	f.refuses("Keep", "Money", "is taken")
	f.refuses("Keep", "a b", "not a valid name")
	f.refuses("Keep", "func", "")
	f.refuses("Keep", "Keep", "has that name already")
	f.refuses("Money.String", "Text", "by its name")
	f.refuses("init", "setUp", "by its name")
	f.refuses("File.Close", "End", "")
	f.refuses("Both", "All", "made.go")
}

func TestPython(t *testing.T) {
	f := newFixture(t, "pyright-langserver", files{
		"tax.py": "class Rate:\n    def percent(self):\n        return 10\n\n    def other(self):\n        return 0\n\n\ndef due(n):\n    return n\n",
		"low.py": "\ufefffrom tax import Rate\r\n\r\n\r\nclass Low(Rate):\r\n    def percent(self):\r\n        return len('é😀') + super().percent()\r\n" +
			"\r\n    def lower(self):\r\n        pass\r\n",
		"high.py":   "from tax import Rate\n\n\nclass High(Rate):\n    def percent(self):\n        return 20\n\n\nHigh().percent()\nRate().missing\n",
		"till.py":   "from tax import due\n\n\ndef show(rate, total):\n    print(rate.percent(), due(1))\n    getattr(rate, 'percent')\n",
		"worker.py": "import threading\n\n\nclass Worker(threading.Thread):\n    def run(self):\n        pass\n\n    def begin(self):\n        pass\n",
		"hub.py":    "import abc\n\n\nclass Hub(abc.ABC):\n    def register(self):\n        pass\n",
		"README.md": "Call `Rate.percent()`.\n",
	})
	f.refuses("Low.percent", "share", "till.py:5")
	want := f.replaced("percent", "share", "tax.py", "low.py", "high.py")
	want["till.py"] = strings.Replace(f.content["till.py"], "rate.percent", "rate.share", 1)
	f.renames("Low.percent", "share", want, "all", "true")
	f.reset()
	result := f.renames("Low.percent", "share", f.replaced("percent", "share", "tax.py", "low.py", "high.py"), "all", "false")
	if _, rest, _ := strings.Cut(result, "mean it:\n"); !strings.HasPrefix(rest, "till.py:5: print(") || strings.Count(rest, "\n") != 2 {
		t.Errorf("got %q", result)
	}
	f.reset()
	f.renames("Rate", "Ratio", f.replaced("Rate", "Ratio", "tax.py", "low.py", "high.py")) // An old error quotes the name.
	f.reset()
	f.renames("Hub.register", "enrol", f.replaced("register", "enrol", "hub.py")) // Only the metaclass has that name.
	f.reset()

	f.refuses("percent", "other", "is taken")
	f.refuses("Rate.percent", "lower", "Low.lower")
	f.refuses("due", "total", "till.py:5")
	f.refuses("Worker.run", "work", "outside the project")
	f.refuses("Worker.begin", "start", "inherits")
}

var script = files{
	"tsconfig.json": `{"compilerOptions": {"strict": true, "noEmit": true}}`,
	"tax.ts":        "export function tax(n: number) { return n / 10 }\n\nexport const first = 1\nexport const second = 2\n",
	"index.ts":      "export { tax } from './tax'\n",
	"till.ts":       "import { tax } from './index'\r\n\r\nexport const all = { tax }\r\nconsole.log('é😀', tax(1), all.tax(2))\r\nall.tax(3)\r\n",
	"shape.ts": "interface Shape { area(): number }\nclass Box implements Shape {\n  area() { return 1 }\n}\n" +
		"export const sum = (a: Shape, b: Box) => a.area() + b.area()\n",
}

func TestTypeScript(t *testing.T) {
	f := newFixture(t, "tsc", script)
	want := f.replaced("{ tax }", "{ levy }", "index.ts")
	want["tax.ts"] = strings.Replace(script["tax.ts"], "tax", "levy", 1)
	want["till.ts"] = "import { levy } from './index'\r\n\r\nexport const all = { tax: levy }\r\nconsole.log('é😀', levy(1), all.tax(2))\r\nall.tax(3)\r\n"
	f.renames("tax.ts:1", "levy", want)
	f.reset()
	f.renames("Box.area", "size", f.replaced("area", "size", "shape.ts"))
	f.reset()
	f.refuses("tax.ts:1", "first", "is taken")
	f.refuses("tax.ts:1", "all", "till.ts")
	f.refuses("tax.ts:1", "class", "")
}

func TestPlainJavaScript(t *testing.T) {
	f := newFixture(t, "tsc", files{
		"tax.mjs":  "export function tax(n) { return n }\nexport class Rate {\n  percent() { return this.unknown }\n  toJSON() { return 1 }\n}\n",
		"till.mjs": "#!/usr/bin/env node\nimport { tax, Rate } from './tax.mjs'\nconst all = 1\nconsole.log(tax(all), new Rate().percent())\n",
		"due.cjs":  "function due() {}\nmodule.exports = { due }\n",
		"use.cjs":  "const { due } = require('./due.cjs')\ndue()\n",
	})
	f.renames("tax.mjs:1", "levy", files{
		"tax.mjs":  strings.Replace(f.content["tax.mjs"], "tax", "levy", 1),
		"till.mjs": strings.NewReplacer("tax,", "levy,", "tax(", "levy(").Replace(f.content["till.mjs"]),
	})
	f.reset()
	f.renames("Rate.percent", "share", f.replaced("percent", "share", "tax.mjs", "till.mjs"))
	f.reset()
	f.renames("due.cjs:1", "owed", files{"due.cjs": "function owed() {}\nmodule.exports = { due: owed }\n"})
	f.reset()
	f.refuses("tax.mjs:1", "all", "till.mjs:")
	f.refuses("Rate.toJSON", "plain", "by its name")
}

func TestARenameIsOneOfManyChanges(t *testing.T) {
	const (
		declares = "export function due() { return 1 }\n\n\nexport const a = 1\n"
		uses     = "import { due } from './a'\n\n\nconsole.log(due())\n"
	)
	owed := strings.NewReplacer("due", "owed").Replace
	f := newFixture(t, "tsc", files{
		"tsconfig.json": script["tsconfig.json"], "a.ts": declares, "b.ts": uses,
		"wide.ts": string(workspace.Encode(uses, []byte("\xff\xfe"))), "latin.ts": uses + "// cr\xe8me\n", "mac.ts": strings.ReplaceAll(uses, "\n", "\r"),
	})
	all := func(changed files) files {
		want := f.replaced("due", "owed", "a.ts", "b.ts", "latin.ts", "mac.ts")
		want["wide.ts"] = string(workspace.Encode(owed(uses), []byte("\xff\xfe")))
		for name, text := range changed {
			want[name] = text
		}
		return want
	}
	typeMeanwhile := func(text string) {
		f.project.Progress = func(string) { f.buffers = files{"b.ts": text} }
	}

	f.call("read_file", "path", "a.ts")
	f.call("edit_file", "path", "b.ts", "old", "due())", "new", "due(), due)")
	f.buffers["latin.ts"] = uses + "// crème\n"
	f.renames("due", "owed", all(files{"b.ts": owed(strings.Replace(uses, "due())", "due(), due)", 1))}))
	f.call("write_file", "path", "a.ts", "content", strings.Replace(declares, "a = 1", "a = 2", 1))
	f.call("edit_file", "path", "a.ts", "old", "owed() { return 1", "new", "owed() { return 3")
	if text, _ := f.files.Stage.Read("a.ts"); text != "export function owed() { return 3 }\n\n\nexport const a = 2\n" {
		t.Errorf("after a rewrite from the old reading, and an edit: %q", text)
	}
	f.reset()

	typeMeanwhile(strings.Replace(uses, "\n\n\n", "\n\n// Typed.\n\n", 1))
	f.renames("due", "owed", all(files{"b.ts": owed(strings.Replace(uses, "\n\n\n", "\n\n// Typed.\n\n", 1))}))
	f.reset()
	typeMeanwhile(strings.Replace(uses, "log", "warn", 1))
	f.refuses("due", "owed", "the user has just changed")
	f.refuses("due", "dû", "latin.ts")
}

func TestWithNoWorkingServer(t *testing.T) {
	f := newFixture(t, "false", files{"a.rb": "def due\nend\n", "a.lua": "function owed() end\n"})
	f.refuses("due", "tax", "edit_file")
	f.project.Settings.LanguageServers = map[string]config.LanguageServer{"dead": {Command: "false", Extensions: []string{".lua"}}}
	f.refuses("owed", "tax", "dead failed")
}
