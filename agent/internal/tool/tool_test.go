package tool

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/agentls/agentls/agent/internal/evidence"
	"github.com/agentls/agentls/index"
	"github.com/agentls/agentls/internal/event"
	"github.com/agentls/agentls/internal/workspace"
)

func newFiles(t *testing.T, files map[string]string) *Files {
	root := workspace.Canonical(t.TempDir())
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	for name, text := range files {
		path := filepath.Join(root, name)
		_ = os.MkdirAll(filepath.Dir(path), 0o755)
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	x := index.Open(root, index.Options{})
	t.Cleanup(func() { x.Close() })
	return &Files{Stage: workspace.NewStage(workspace.Project{Root: root}), Index: func() (*index.Index, error) { return x, nil }, Seen: &Seen{}, Budget: &Budget{Result: 4000}}
}

type args = map[string]any

// newCommands approves every command, and drops every event.
func newCommands(f *Files) *Commands {
	allow := func(context.Context, string, ...string) (string, error) { return "allow", nil }
	return &Commands{
		Files: f, Permissions: Permissions{Approve: allow}, Events: func(event.Event) {},
		Session: "one", Survey: &workspace.Survey{}, Ran: func(evidence.Check) {},
	}
}

func call(t *testing.T, f *Files, name string, arguments args) string {
	return callOneOf(t, append(FileTools(f), RunCommand(newCommands(f))), name, arguments)
}

func callOneOf(t *testing.T, tools []Tool, name string, arguments args) string {
	raw, _ := json.Marshal(arguments)
	for _, tool := range tools {
		if tool.Name == name {
			result, err := tool.Run(t.Context(), raw)
			if err != nil {
				return "error: " + err.Error()
			}
			return result.Text
		}
	}
	panic(name)
}

func TestChangesKeepEveryOtherByte(t *testing.T) {
	edit := func(old, new string) args { return args{"old": old, "new": new} }
	write := func(content string) args { return args{"content": content} }
	body := "func A() {\n\ta()\n}\nfunc B() {\n\tb()\n}\nfunc C() {\n\tc()\n}\n"
	for name, c := range map[string]struct {
		before    string
		arguments args
		after     string // or the words of a refusal, after "error: "
	}{
		"CRLF":                           {"a\r\nb\r\nc\r\n", edit("a\nb", "a\nx\nb"), "a\r\nx\r\nb\r\nc\r\n"},
		"CRLF from the model":            {"a\nb\n", edit("a\r\nb", "x\r\ny"), "x\ny\n"},
		"mixed endings":                  {"a\r\nb\nc\r\n", write("a\nb\nx\n"), "a\r\nb\nx\r\n"},
		"BOM":                            {"\ufeffk=1\n", edit("k=1", "k=2"), "\ufeffk=2\n"},
		"BOM, rewritten":                 {"\ufeffk=1\n", write("\ufeffk=2\n"), "\ufeffk=2\n"},
		"UTF-16":                         {"\xff\xfea\x00\r\x00\n\x00", write("é\n"), "\xff\xfe\xe9\x00\r\x00\n\x00"},
		"UTF-16, big-endian":             {"\xfe\xff\x00a", edit("a", "b"), "\xfe\xff\x00b"},
		"legacy bytes":                   {"// caf\xe9\nn=1\n", edit("n=1", "n=2"), "// caf\xe9\nn=2\n"},
		"legacy bytes on the line":       {"n=1 // caf\xe9\n", edit("n=1", "n=2"), "n=2 // caf\xe9\n"},
		"legacy bytes, rewritten":        {"// caf\xe9\nn=1\n", write("// caf\ufffd\nn=2\n"), "// caf\xe9\nn=2\n"},
		"legacy bytes, invented":         {"// caf\xe9\n", write("// caf\ufffd\ufffd\n"), "error: not UTF-8"},
		"legacy bytes, a new accent":     {"# caf\xe9\nm = hello\n", edit("hello", "déjà"), "error: not UTF-8"},
		"legacy bytes, swapped":          {"caf\xe9 d\xe0\n", write("d\ufffd caf\ufffd\n"), "error: not UTF-8"},
		"legacy bytes, removed":          {"# caf\xe9\nn=1\n", write("n=1\n"), "n=1\n"},
		"a second byte of Shift-JIS":     {"// \x95\\\x8e\xa6\na\\b\n", args{"old": `\`, "new": "/", "all": true}, "error: not UTF-8"},
		"beside Shift-JIS":               {"// \x95\\\x8e\xa6\na\\b\n", edit(`a\b`, "a/b"), "// \x95\\\x8e\xa6\na/b\n"},
		"CR alone":                       {"a\rb\rc\r", write("a\nB\nc\n"), "a\rB\rc\r"},
		"CR alone, edited":               {"a\rb\r", edit("a\nb", "a\nx\nb"), "a\rx\rb\r"},
		"line breaks escaped twice":      {"a: 1\nb: 2\n", write(`a: 1\nb: 3\n`), "error: real line breaks"},
		"one of them":                    {"import os\nimport re\n", write(`import os\nimport sys`), "error: real line breaks"},
		"in a docstring":                 {"\"\"\"Doc\nold\n\"\"\"\n", write(`"""Doc\nnew\n"""`), "error: real line breaks"},
		"CR alone, and a last LF":        {"a\rb\r\n", edit("a", "x\ny"), "x\ry\rb\r\n"},
		"and quotes too":                 {"f(\"a\")\ng()\n", write(`f(\"a\")\ng(\"b\")\n`), "error: real line breaks"},
		"and in an edit":                 {"if x:\n    a()\n", edit("a()", `a()\n    b()`), "error: real line breaks"},
		"escapes in strings":             {"x = 1\n", edit("1", `"\n--\n" + f'\n{a}\n' + s.split(/\n\n/)`), `x = "\n--\n" + f'\n{a}\n' + s.split(/\n\n/)` + "\n"},
		"an escape in a comment":         {"// ends\n", edit("ends", `ends in \n`), `// ends in \n` + "\n"},
		"an unknown argument":            {"a\n", args{"old": "a", "new": "b", "dry_run": true}, `error: no argument "dry_run"`},
		"two spellings that differ":      {"a\n", args{"old": "a", "new": "b", "new_string": "c"}, `error: no argument "new_string"`},
		"a remark":                       {"a\n", args{"old": "a", "new": "b", "description": "mend", "cwd": nil}, "b\n"},
		"no final newline":               {"a\nb", edit("a", "z"), "z\nb"},
		"no extra blank line":            {"a\nb\nc\n", edit("b\n", "x\n"), "a\nx\nc\n"},
		"append":                         {"a\r\nb", args{"content": "c\n", "append": "True"}, "a\r\nb\r\nc\r\n"},
		"spaces for tabs":                {"if x {\n\tf()\n}\n", edit("    f()", "    if y {\n        g()\n    }"), "if x {\n\tif y {\n\t\tg()\n\t}\n}\n"},
		"lost indentation":               {"def f():\n    a\n    b", edit("a\nb\n", "a\nif x:\n    b\n"), "def f():\n    a\n    if x:\n        b"},
		"lines deleted loosely":          {"a\n\tb \nc\n", edit("  b\n", ""), "a\nc\n"},
		"dollars":                        {"p=X;\n", edit("X", "$$ $& $1 ${a} $'"), "p=$$ $& $1 ${a} $';\n"},
		"a number for a string":          {"n=1\n", args{"oldString": 1, "new_str": 2}, "n=2\n"},
		"two matches":                    {"n=0\nm=1\nn=0\n", edit("n=0", "n=9"), "error: lines 1, 3"},
		"overlapping matches":            {"aaa", edit("aa", "b"), "error: more than once"},
		"two loose matches":              {"\ta\n\tb\n\ta\n", edit(" a ", "x"), "error: lines 1, 3"},
		"all":                            {"n=0\nm=1\nn=0\n", args{"old": "n=0", "new": "n=9", "all": true}, "n=9\nm=1\nn=9\n"},
		"a miss":                         {body, edit("func B(x) {\n\tb(x)", "y"), "error: nearest lines, 3-6, are:\n}\nfunc B() {\n\tb()\n}"},
		"no new text":                    {"a\n", args{"old": "a"}, `error: "new" is missing. Call edit_file with arguments like`},
		"line numbers":                   {"a\nb\nc\n", write("1|a\n2|b\n3|c\n"), "error: line numbers"},
		"the header of a read":           {"a\n", write("[f, lines 1-1 of 1]\na\n"), "error: header"},
		"data that looks numbered":       {"a\nb\n", write("7|a\n40|b\n"), "7|a\n40|b\n"},
		"placeholder in a rewrite":       {body, write("func A() {}\n// ... rest of code\n"), "error: would replace real code"},
		"placeholder in an edit":         {body, edit(body[11:], "setup()\n# ... unchanged ...\n"), "error: would replace real code"},
		"an ordinary ellipsis":           {body, edit(body[11:], "\t// wait...\n\t...\n}\n"), "func A() {\n\t// wait...\n\t...\n}\n"},
		"a spread":                       {"f({\n  a,\n  b,\n  c,\n})\n", edit("  a,\n  b,\n  c,", "  ...rest,"), "f({\n  ...rest,\n})\n"},
		"a rewrite after a partial read": {strings.Repeat("some words\n", 999), write("few\n"), "error: not read f from line 364 on"},
		"binary":                         {"a\x00b", edit("a", "b"), "error: binary file"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFiles(t, map[string]string{"f": c.before})
			call(t, f, "read_file", args{"filename": "f"})
			c.arguments["path"] = "f"
			result := call(t, f, map[bool]string{true: "write_file", false: "edit_file"}[c.arguments["content"] != nil], c.arguments)
			if words, refused := strings.CutPrefix(c.after, "error: "); refused {
				if c.after = c.before; !strings.HasPrefix(result, "error: ") || !strings.Contains(result, words) {
					t.Errorf("the result %q lacks %q", result, words)
				}
			}
			err := f.Stage.Accept(nil, f.Stage.Save)
			if got, _ := os.ReadFile(f.Stage.OnDisk("f")); string(got) != c.after || err != nil {
				t.Errorf("got %q, want %q (%s; %v)", got, c.after, result, err)
			}
		})
	}
}

func TestResultsAreShortAndSayWhatToDo(t *testing.T) {
	files := map[string]string{
		"src/app.go": "package app\n\nfunc Run() {\n\tstart()\n}\n", "long.txt": strings.Repeat("some words\n", 5000),
		"line.txt": strings.Repeat("x", 1<<20), "huge.txt": strings.Repeat("x\n", 5<<20), "logo.png": "\x89PNG\r\n\x1a\n\x00",
	}
	for i := range 200 {
		files[fmt.Sprintf("src/deep/file%d.txt", i)] = ""
	}
	f := newFiles(t, files)
	for _, c := range []struct {
		tool      string
		arguments args
		want      string
	}{
		{"read_file", args{"path": "long.txt"}, "lines 1-363 of 5000; go on with start_line 364"},
		{"read_file", args{"path": "long.txt", "start_line": "4999"}, "lines 4999-5000 of 5000]"},
		{"read_file", args{"path": "long.txt", "start_line": 9000}, "error: long.txt has lines 1 to 5000"},
		{"read_file", args{"path": "line.txt"}, "characters 1-4000 of 1048576; go on with start_line 1 and column 4001"},
		{"read_file", args{"path": "huge.txt"}, "error: huge.txt is larger than the limit of 8 MiB"},
		{"read_file", args{"path": "logo.png"}, "error: logo.png is an image, and this model cannot see"},
		{"read_file", args{"path": "src"}, "error: src is a folder"},
		{"read_file", args{"path": "App.go"}, "the nearest name is src/app.go"},
		{"read_file", args{"path": "/home/user/app.go"}, "outside the project; use a path relative to the project's root, such as src/app.go"},
		{"read_file", args{"path": []int{1}}, `error: the argument "path" cannot be of type array`},
		{"list_files", args{}, "src/app.go\nsrc/deep/ (200 files)\n"},
		{"grep", args{"pattern": "words"}, "narrow the pattern"},
		{"grep", args{"pattern": "start", "path": "src"}, "src/app.go:4 in Run: start()"},
		{"grep", args{"pattern": "("}, "error: "},
		{"symbol", args{"name": "Run"}, "src/app.go:3: \nfunc Run() {\n\tstart()\n}"},
		{"write_file", args{"path": "src/app.go", "content": "x"}, "error: src/app.go exists; read it"},
		{"write_file", args{"path": "src/app.go/x", "content": "x"}, "error: "},
		{"edit_file", args{"path": "src/app.go", "old": "start()", "new": "start("}, "Warning: this adds a syntax error near line"},
	} {
		if got := call(t, f, c.tool, c.arguments); !strings.Contains(got, c.want) || len(got) > f.Budget.Result+100 {
			t.Errorf("%s %v: got %d bytes, %.300q; want %q", c.tool, c.arguments, len(got), got, c.want)
		}
	}
	if got := call(t, f, "edit_file", args{"path": "src/app.go", "old": "Run", "new": "Go"}); got != "Changed src/app.go." {
		t.Errorf("an old syntax error was reported again: %q", got)
	}
}
