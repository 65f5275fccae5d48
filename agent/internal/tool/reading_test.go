package tool

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/agentls/agentls/index"
)

// A step is a call, and what its result must have. A text after "!" must be absent, and one after "=" is the whole result.
type step struct {
	tool      string
	arguments args
	want      []string
}

func play(t *testing.T, f *Files, steps []step) {
	t.Helper()
	for _, s := range steps {
		got := call(t, f, s.tool, s.arguments)
		for _, want := range s.want {
			ok := strings.Contains(got, want)
			switch want[0] {
			case '!':
				ok = !strings.Contains(got, want[1:])
			case '=':
				ok = got == want[1:]
			}
			if !ok || len(got) > f.Budget.Result+500 {
				t.Errorf("%s %v: want %q in %d bytes:\n%.1500s", s.tool, s.arguments, want, len(got), got)
			}
		}
	}
}

func has(texts ...string) []string { return texts }

const largeBudget = 48_000

func numbered(format string, count int) string {
	var out strings.Builder
	for i := range count {
		fmt.Fprintf(&out, format+"\n", i+1)
	}
	return out.String()
}

func TestGrepAndListTakeTheArgumentsThatModelsKnow(t *testing.T) {
	f := newFiles(t, map[string]string{
		"a/f.txt": numbered("line %d", 40), "a/f.md": "line 20\n", "b/c/g.py": "def run():\r\n\tx = 1\r\n\tprint(X)\r\n", "b/h.ts": "x(\n",
		".gitignore": "gen/\n", "gen/out.py": "x = 2\n",
	})
	play(t, f, []step{
		{"grep", args{"pattern": "line (20|22|30)", "context": 1, "glob": "**/*.txt"}, has("=a/f.txt\n19-line 19\n20:line 20\n21-line 21\n22:line 22\n23-line 23\n--\n29-line 29\n30:line 30\n31-line 31\n")},
		{"grep", args{"pattern": "x =", "-A": 9, "include": "*.py", "-n": true}, has("=b/c/g.py\n2 in run:\tx = 1\n3-\tprint(X)\n")},
		{"grep", args{"pattern": "x =", "-C": 1 << 62}, has("1-def run():", "3-\tprint")},
		{"grep", args{"pattern": "(x)", "literal": true, "-i": true}, has("=b/c/g.py:3 in run: print(X)\n")},
		{"grep", args{"pattern": "x", "type": "python"}, has("g.py", "!h.ts")},
		{"grep", args{"pattern": "x", "glob": []string{"*.ts", "*.py"}, "exclude": "c"}, has("h.ts", "!g.py")},
		{"grep", args{"pattern": "x", "glob": "gen/*.py"}, has("gen/out.py")},
		{"grep", args{"pattern": "x", "path": "b/**/*.py"}, has("g.py", "!h.ts")},
		{"grep", args{"pattern": "x", "glob": "*.rs"}, has("No file matches the glob")},
		{"grep", args{"pattern": "x", "glob": "*.{a"}, has("error: ", "not a valid glob")},
		{"grep", args{"pattern": "line", "output_mode": "files_with_matches"}, has("=a/f.md (1)\na/f.txt (40)\n")},
		{"grep", args{"pattern": "line", "path": "a/f.txt", "offset": 4, "head_limit": 1}, has("a/f.txt:5: line 5\n[more")},
		{"list_files", args{"pattern": "*.{py,ts}"}, has("b/c/g.py\nb/h.ts\n", "gen/", "!f.txt")},
		{"list_files", args{"path": "b", "glob": "c/*"}, has("=b/c/g.py\n")},
		{"list_files", args{"glob": "b/*"}, has("=b/h.ts\n")},
		{"list_files", args{"path": "b", "recursive": false}, has("=b/c/ (1 files)\nb/h.ts\n")},
		{"read_file", args{"file_path": "a/f.txt", "offset": 3, "limit": 2}, has("lines 3-4 of 40]\nline 3\nline 4\n")},
		{"read_file", args{"path": "a/f.txt", "view_range": []int{39, -1}}, has("lines 39-40 of 40]")},
	})
	for _, tool := range FileTools(f) {
		if short, full := string(tool.Schema), string(tool.Full.Schema); strings.Contains(short, "glob") || strings.Contains(full, "limit") {
			t.Errorf("%s shows too much: %s, %s", tool.Name, short, full)
		}
	}
}

func TestOnlyAHitNamesItsSymbol(t *testing.T) {
	f := newFiles(t, map[string]string{
		"a.py": "def one():\n    x = 1\ndef two():\n    x = 2\n",
	})
	play(t, f, []step{
		{"grep", args{"pattern": "x = 2", "context": 2}, has("=a.py\n2-    x = 1\n3-def two():\n4 in two:    x = 2\n")},
		{"grep", args{"pattern": "x =", "context": 1}, has("=a.py\n1-def one():\n2 in one:    x = 1\n3-def two():\n4 in two:    x = 2\n")},
	})
	page := linePage{lines: []string{"key: x\n"}}
	if got := page.hitLine(index.Hit{Line: 1, Name: "A::b", Certain: true}); got != "1 in \"A::b\":key: x\n" {
		t.Errorf("got %q", got)
	}
}

func TestLimitsFollowTheWindow(t *testing.T) {
	f := newFiles(t, map[string]string{
		"f.txt": numbered("  line %d", 300), "flood.txt": numbered("flood %d", 9000),
		"a.go": "package a\n\n// Long is long.\nfunc Long() {\n" + numbered("\tstep(%d)", 200) + "}\n\nfunc step(int) {}\n",
	})
	play(t, f, []step{
		{"grep", args{"pattern": "line"}, has("f.txt:50: line 50\n[more lines")},
		{"symbol", args{"name": "Long"}, has("[it goes on to line 205]", "!step(60)")},
		{"symbol", args{"name": "step", "show": "references"}, has("[100 more")},
	})
	f.Budget.Result = largeBudget
	play(t, f, []step{
		{"grep", args{"pattern": "line"}, has("f.txt\n1:  line 1\n", "300:  line 300\n", "!more")},
		{"grep", args{"pattern": "line 77"}, has("76-  line 76\n77:")},
		{"grep", args{"pattern": "line 77", "context": 0}, has("=f.txt\n77:  line 77\n")},
		{"grep", args{"pattern": "flood"}, has("more lines match, in flood.txt (", "go on with offset")},
		{"grep", args{"pattern": "flood", "offset": 8999}, has("=flood.txt\n9000:flood 9000\n")},
		{"symbol", args{"name": "Long"}, has("a.go:3-205:\n// Long is long.\nfunc", "step(200)\n}\n")},
		{"symbol", args{"name": "step", "show": "callers"}, has("204 in Long:\tstep(200)\n", "!more", "!incomplete")},
	})
}

func TestTheGraphSaysWhatItMayHaveMissed(t *testing.T) {
	f := newFiles(t, map[string]string{
		"a.py":  "def save():\n    pass\n\n# save is used here.\ndef main():\n    save()\n\ndef lone():\n    pass\n",
		"b.py":  "import a\ngetattr(a, 'save')()\n",
		"c.yml": "hook: lone\nother: undeclared\n",
	})
	for _, f.Budget.Result = range []int{4000, largeBudget} {
		play(t, f, []step{
			{"symbol", args{"name": "save", "show": "callers"}, has("main", "may be incomplete", "getattr(a, 'save')", "!used here", "!def save")},
			{"symbol", args{"name": "a.py:1", "show": "references"}, has("save()", "getattr")},
			{"symbol", args{"name": "save", "show": "impact"}, has("main", "getattr")},
			{"symbol", args{"name": "lone", "show": "references"}, has("The index has no references", "hook: lone")},
			{"symbol", args{"name": "undeclared"}, has("other: undeclared")},
			{"symbol", args{"name": "absent"}, has("Try search or grep")},
		})
	}
}

func TestAnEditsResultSparesARead(t *testing.T) {
	f := newFiles(t, map[string]string{"a.py": "def f():\n\tx = 1\n\ty = 2\n\ndef g():\n\tx = 1\n"})
	f.Budget.Result = largeBudget
	edit := func(old, new string) args { return args{"path": "a.py", "old": old, "new": new} }
	play(t, f, []step{
		{"edit_file", edit("x = 1", "x = 3"), has("error: old occurs more than once", "5-def g():\n6:\tx = 1")},
		{"edit_file", edit("y = 2", "y = 3"), has("=Changed a.py.")},
		{"edit_file", edit("    y = 3", "    y = 4"), has("Lines 2-4 are now:\n\tx = 1\n\ty = 4\n")},
		{"edit_file", args{"path": "a.py", "old": "x = 1", "new": "x = 5", "all": true}, has("Replaced 2 times, from lines 2, 6.")},
		{"edit_file", edit("g():", "g(:"), has("syntax error", "def g(:\n\tx = 5")},
	})
}

func TestJSONContentIsWrittenAsItWasSent(t *testing.T) {
	for _, c := range []struct{ name, before, content, want string }{
		{"new.json", "", `{"z": 12345678901234567890123, "a": ["<é>", 1.0]}`, "{\n  \"z\": 12345678901234567890123,\n  \"a\": [\n    \"<é>\",\n    1.0\n  ]\n}\n"},
		{".babelrc", "{\r\n\t\"a\": 1\r\n}\r\n", `{"a": 2}`, "{\r\n\t\"a\": 2\r\n}\r\n"},
		{"list.json", "", `["a"]`, "[\n  \"a\"\n]\n"},
		{"rows.jsonl", "", `[{"a": 1}, {"a": 2}]`, "{\"a\":1}\n{\"a\":2}\n"},
		{"lines.py", "x\n", `["import os", "x"]`, "x\n"},
	} {
		f := newFiles(t, map[string]string{c.name: c.before})
		call(t, f, "read_file", args{"path": c.name})
		_, err := WriteFile(f).Run(t.Context(), json.RawMessage(`{"path": "`+c.name+`", "content": `+c.content+`}`))
		if got, _ := f.Stage.Read(c.name); got != c.want || (err != nil) != (c.want == c.before) {
			t.Errorf("%s: got %q, %v", c.name, got, err)
		}
	}
}
