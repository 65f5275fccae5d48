package codeblock

import (
	"fmt"
	"maps"
	"strings"
	"testing"
)

type files = map[string]string

func TestRewrites(t *testing.T) {
	const (
		goFile = "package a\n\n// Add sums.\nfunc Add(a, b int) int {\n\treturn a - b\n}\n\nfunc Keep() {}\n"
		pyFile = "class Bag:\n    def size(self):\n        return 0\n\n    def keep(self):\n        pass\n"
		tsFile = "export class Bag {\n  size(): number {\n    return 0;\n  }\n}"
	)
	shown := files{"a.go": goFile, "pkg/bag.py": pyFile, "bag.ts": tsFile, "notes.txt": "one\ntwo\nthree\n",
		"A.java": "class A {\n  int f(int a) {\n    return 1;\n  }\n  int f(int a, int b) {\n    return 2;\n  }\n}\n"}
	edited := func(name string, pairs ...string) files {
		return files{name: strings.NewReplacer(pairs...).Replace(shown[name])}
	}
	for name, c := range map[string]struct {
		reply string
		want  files
	}{
		"a function, with spaces and a reworded comment": {
			"Sure.\n~go\n// Add subtracts.\nfunc Add(a, b int) int {\n    if a == 0 {\n        return b\n    }\n    return a + b\n}\n~\nUse it:\n~go\nfunc demo() { Add(1, 2) }\n~",
			edited("a.go", "\treturn a - b", "\tif a == 0 {\n\t\treturn b\n\t}\n\treturn a + b")},
		"only its comment": {
			"~go\n// Add gives a plus b.\nfunc Add(a, b int) int {\n    return a - b\n}\n~", edited("a.go", "sums", "gives a plus b")},
		"a file with an import and an example": {
			"~go\npackage main\n\nimport (\n    \"math\"\n)\n\nfunc Add(a, b int) int {\n    return math.MaxInt\n}\n\nfunc main() {}\n~",
			edited("a.go", "a - b", "math.MaxInt", "package a\n", "package a\n\nimport \"math\"\n")},
		"a new function": {
			"~go\nfunc Neg(a int) int {\n    return -a\n}\n~", files{"a.go": goFile + "\nfunc Neg(a int) int {\n\treturn -a\n}\n"}},
		"a first method, with spaces": {
			"~go\nfunc (t T) Neg() int {\n    return 1\n}\n~", files{"a.go": goFile + "\nfunc (t T) Neg() int {\n\treturn 1\n}\n"}},
		"a method without its class": {
			"~python\ndef size(self):\n    if self.n:\n        return 1\n    return 0\n~",
			edited("pkg/bag.py", "        return 0", "        if self.n:\n            return 1\n        return 0")},
		"part of a class, with a new method": {
			"~\nclass Bag:\n    def size(self):\n        return 1\n    def add(self):\n        self.n += 1\n~",
			files{"pkg/bag.py": strings.Replace(pyFile, "0", "1", 1) + "\n    def add(self):\n        self.n += 1\n"}},
		"a new method without its class": {"~\ndef add(self):\n    self.n += 1\n~", files{"pkg/bag.py": pyFile + "\n    def add(self):\n        self.n += 1\n"}},
		"a made-up stub": {
			"~\nclass Bag:\n    def size(self):\n        return 1\n    def load(self):\n        # Your code here.\n        pass\n~", edited("pkg/bag.py", "0", "1")},
		"a stub that it calls": {"~go\nfunc Add(a, b int) int {\n    Hook()\n    return a - b\n}\n\nfunc Hook() {\n}\n~",
			files{"a.go": strings.Replace(goFile, "\treturn", "\tHook()\n\treturn", 1) + "\nfunc Hook() {\n}\n"}},
		"one of two overloads": {"~java\nint f(int a, int b) {\n  return 3;\n}\n~", edited("A.java", "2", "3")},
		"an unknown overload":  {"~java\nint f(long a) {\n  return 3;\n}\n~", files{}},
		"a constant that it uses": {"~go\nconst Max = 9\n\nfunc Add(a, b int) int {\n    return Max\n}\n~",
			files{"a.go": strings.Replace(goFile, "a - b", "Max", 1) + "\nconst Max = 9\n"}},
		"a TypeScript method": {"~ts\nsize(): number {\n  return 1;\n}\n~", edited("bag.ts", "0", "1")},
		"a copy of a text":    {"~\none\n2\nthree\n~", files{"notes.txt": "one\n2\nthree\n"}},
		"a new file":          {"**lib/new.py**\n~\nx = 1\n~", files{"lib/new.py": "x = 1\n"}},
		"a fragment":          {"~go\nreturn a + b\n~", files{}},
		"broken code":         {"~go\nfunc Add(a, b int) int {\n    return (a +\n}\n~", files{}},
		"a block cut off":     {"~go\nfunc Add(a, b int) int {\n    return 1\n}\n", files{}},
	} {
		primary := "a.go"
		if strings.Contains(c.reply, "def ") {
			primary = "pkg/bag.py"
		}
		if got := Rewrites(strings.ReplaceAll(c.reply, "~", "```"), fmt.Sprint(shown), shown, primary); !maps.Equal(got, c.want) {
			t.Errorf("%s:\n got %q\nwant %q", name, got, c.want)
		}
	}
}

func TestOnlyWhatWasShownIsReplaced(t *testing.T) {
	const a, b = "class A:\n    def f(self):\n        return 1\n", "class B:\n    def f(self):\n        return 2\n    def g(self):\n        return 4\n"
	got := Rewrites("```\ndef f(self):\n    return 3\ndef g(self):\n    pass\n```", "def f(self):\n  return 2", files{"a.py": a + b}, "a.py")
	if want := a + strings.Replace(b, "2", "3", 1); got["a.py"] != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAnImportInUseStays(t *testing.T) {
	for _, use := range []string{`var x = "http://a/#" + os.Args[0]`, "var x = 1/os.PathSeparator", "func f(...os.Signal)", "var x = `'` + os.DevNull + `'`"} {
		after := "package a\nimport \"os\"\n" + use + "\n"
		if got := FixImports("a.go", "var x = os.Args\n", after, ""); got != after {
			t.Errorf("got %q, want %q", got, after)
		}
	}
}

func TestFixImports(t *testing.T) {
	for _, c := range []struct{ name, before, after, code, want string }{
		{"a.py", "x = 1\n", "x = math.pi\n", "", "import math\n\nx = math.pi\n"},
		{"a.py", "def f(time): pass\n", "def f(time): time.year\n", "", "def f(time): time.year\n"},
		{"a.py", "x = 1\n", "x = 2  # as os.sep\n", "import sys\n", "x = 2  # as os.sep\n"},
		{"a.py", "import os\n", "import os\nx = Path()\n", "from pathlib import Path\n", "from pathlib import Path\nimport os\nx = Path()\n"},
		{"a.go", "package a\n", "package a\nvar x = rand.Int()\n", "import (\n  \"fmt\"\n  \"math/rand\"\n)\n", "package a\n\nimport \"math/rand\"\nvar x = rand.Int()\n"},
		{"a.go", "package a\nimport \"x/errors\"\n", "package a\nimport \"x/errors\"\nvar e = errors.New()\n", "", "package a\nimport \"x/errors\"\nvar e = errors.New()\n"},
		{"a.py", "", "x = 'see os.sep'\ny = [\n  \"a.txt\"\n]\n", "y = [\n  \"a.txt\"\n]\n", "x = 'see os.sep'\ny = [\n  \"a.txt\"\n]\n"},
		{"a.py", "", "x = 7 // math.pi, f'os.sep {sys.argv}'\n", "", "import sys\nimport math\n\nx = 7 // math.pi, f'os.sep {sys.argv}'\n"},
		{"a.py", "", "\"\"\"To\nuse it\n\"\"\"\nx = os.sep\n", "", "\"\"\"To\nuse it\n\"\"\"\n\nimport os\nx = os.sep\n"},
		{"a.py", "", "#!python\nfrom __future__ import a\nos.sep\n", "", "#!python\nfrom __future__ import a\n\nimport os\nos.sep\n"},
		{"a.go", "", "package a\n// int f();\nimport \"C\"\nvar x = os.Args\n", "", "package a\n\nimport \"os\"\n// int f();\nimport \"C\"\nvar x = os.Args\n"},
		{"a.go", "", "import (\n\t\"x/yaml.v3\"\n)\n", "import \"x/yaml.v3\"\n", "import (\n\t\"x/yaml.v3\"\n)\n"},
		{"a.go", "var x = os.Args\n", "import \"os\"\nvar x = \"a\" +\n\t\"os\"\n", "", "var x = \"a\" +\n\t\"os\"\n"},
	} {
		if got := FixImports(c.name, c.before, c.after, c.code); got != c.want {
			t.Errorf("%q:\n got %q\nwant %q", c.after, got, c.want)
		}
	}
}
