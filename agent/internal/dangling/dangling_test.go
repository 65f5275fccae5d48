package dangling

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/agentls/agentls/index"
	"github.com/agentls/agentls/internal/workspace"
)

func init() { timeLimit = time.Hour }

type files = map[string]string

// A step changes a stage.
type step func(*testing.T, *workspace.Stage) error

func replace(name, old, new string) step {
	return func(t *testing.T, s *workspace.Stage) error {
		return s.Update(t.Context(), name, func(text string, _ bool) (string, error) {
			if !strings.Contains(text, old) {
				return "", fmt.Errorf("%s has no %q", name, old)
			}
			return strings.Replace(text, old, new, 1), nil
		})
	}
}

func remove(name string) step {
	return func(t *testing.T, s *workspace.Stage) error { return s.Delete(t.Context(), name) }
}

func move(from, to string) step {
	return func(t *testing.T, s *workspace.Stage) error { return s.Move(t.Context(), from, to) }
}

func find(t *testing.T, project files, steps ...step) string {
	root := workspace.Canonical(t.TempDir())
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	for name, text := range project {
		_ = os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o755)
		if err := os.WriteFile(filepath.Join(root, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	x, stage := index.Open(root, index.Options{}), workspace.NewStage(workspace.Project{Root: root})
	defer x.Close()
	for _, step := range steps {
		if err := step(t, stage); err != nil {
			t.Fatal(err)
		}
	}
	var lines []string
	for _, p := range Find(t.Context(), x, stage.Compare(nil)) {
		lines = append(lines, fmt.Sprintf("%s:%d: %s", p.Path, p.Line, p.Message))
	}
	return strings.Join(lines, "\n")
}

func with(project, more files) files {
	all := maps.Clone(project)
	maps.Copy(all, more)
	return all
}

const (
	percent = "    def percent(self):\n        return 10\n"
	due     = "def due(n):\n    return n\n"
	goDue   = "func Due() int { return 1 }\n"
	goClose = "func (Rate) Close() {}\n"
	tsDue   = "export function due() { return 1 }\n"
)

var (
	python = files{
		"tax.py":  "class Rate:\n    kind = 1\n" + percent + "\n\n" + due,
		"till.py": "from tax import Rate, due\n\nprint('é', Rate().percent())\ndue(1)\n",
	}
	golang = files{
		"go.mod":     "module example.com/shop\n",
		"tax/tax.go": "package tax\n\ntype Rate struct {\n\tn int\n}\n\n" + goClose + "\n" + goDue,
		"till.go":    "package shop\n\nimport \"example.com/shop/tax\"\n\nfunc f(r tax.Rate) {\n\tr.Close()\n\ttax.Due()\n}\n",
	}
	script = files{"tax.ts": tsDue, "till.ts": "import { due } from './tax'\ndue()\n"}
	java   = files{
		"a/Tax.java":  "package a;\npublic class Tax {\n  public int due() { return 1; }\n  public int due(int n) { return n; }\n  public String toString() { return \"\"; }\n}\n",
		"b/Till.java": "package b;\nimport a.Tax;\nclass Till {\n  void f(Tax t) {\n    t.due();\n    t.toString();\n  }\n}\n",
	}
)

func TestWhatIsLeftBehind(t *testing.T) {
	const renamed = "Rate.percent no longer exists; is it now share?"
	rename := replace("tax.py", "def percent", "def share")
	for name, c := range map[string]struct {
		project files
		steps   []step
		want    string
	}{
		"a renamed method":     {python, []step{rename}, "till.py:3: " + renamed},
		"a deleted method":     {python, []step{replace("tax.py", percent, "")}, "till.py:3: Rate.percent no longer exists"},
		"a changed line":       {python, []step{rename, replace("till.py", "print(", "\n\nshow(1, ")}, "till.py:5: " + renamed},
		"a new use":            {python, []step{rename, replace("tax.py", "return n", "return Rate().percent()")}, "tax.py:8: " + renamed + "\ntill.py:3: " + renamed},
		"a namesake elsewhere": {with(python, files{"b.py": "class B:\n" + percent}), []step{rename}, "till.py:3: " + renamed},
		"CRLF":                 {with(python, files{"tax.py": strings.ReplaceAll(python["tax.py"], "\n", "\r\n")}), []step{rename}, "till.py:3: " + renamed},
		"tests last": {with(python, files{"a_test.py": python["till.py"]}), []step{rename},
			"till.py:3: " + renamed + "\na_test.py:3: " + renamed},
		"its own file": {files{"a.py": "import os\n\n" + due + "\nx = 1\nprint(due(1))\n"},
			[]step{replace("a.py", "import os\n", "import os\nimport re\n"), replace("a.py", due, "")}, "a.py:6: due no longer exists"},
		"a function in another module": {python, []step{replace("tax.py", due, ""), replace("new.py", "", due)},
			"till.py:1: due is no longer in tax.py; is it now in new.py?\ntill.py:4: due is no longer in tax.py; is it now in new.py?"},
		"a deleted module": {python, []step{remove("tax.py")}, "till.py:1: tax.py no longer exists"},
		"a moved module":   {script, []step{move("tax.ts", "lib/tax.ts")}, "till.ts:1: tax.ts no longer exists; is it now lib/tax.ts?"},
		"a moved importer": {script, []step{move("till.ts", "lib/till.ts")}, "lib/till.ts:1: this import no longer leads to tax.ts, since the file has moved"},
		"a Go function":    {golang, []step{replace("tax/tax.go", "Due", "Owed")}, "till.go:7: Due no longer exists; is it now Owed?"},
		"a Go method":      {golang, []step{replace("tax/tax.go", goClose, "")}, "till.go:6: Rate.Close no longer exists"},
		"a Go package":     {golang, []step{move("tax/tax.go", "levy/tax.go")}, "till.go:3: the package in tax no longer exists; is it now in levy?"},
		"a Java class":     {java, []step{remove("a/Tax.java")}, "b/Till.java:2: Tax no longer exists\nb/Till.java:4: Tax no longer exists"},
	} {
		if got := find(t, c.project, c.steps...); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestHarmlessChanges(t *testing.T) {
	inherits := func(base string) files {
		return with(python, files{"tax.py": base + strings.Replace(python["tax.py"], "Rate:", "Rate(Base):", 1)})
	}
	dropPercent := replace("tax.py", "kind = 1\n"+percent, "kind = 1\n")
	for name, c := range map[string]struct {
		project files
		steps   []step
	}{
		"all uses are renamed":       {python, []step{replace("tax.py", "percent", "share"), replace("till.py", "percent", "share")}},
		"the use is a comment":       {python, []step{dropPercent, replace("till.py", "print", "# print")}},
		"the user is deleted":        {python, []step{dropPercent, remove("till.py")}},
		"inherited":                  {inherits("class Base:\n" + percent), []step{dropPercent}},
		"inherited from a library":   {inherits("from lib import Base\n"), []step{dropPercent}},
		"made at run time":           {python, []step{replace("tax.py", "percent(self)", "__getattr__(self, name)")}},
		"imported from a library":    {python, []step{replace("tax.py", due, "from lib import due\n")}},
		"a module becomes a package": {python, []step{move("tax.py", "tax/__init__.py")}},
		"a syntax error":             {python, []step{replace("tax.py", "def due(n):", "def (n")}},
		"built in":                   {files{"a.go": "package a\n\nfunc min(a, b int) int { return a }\n\nvar x = min(1, 2)\n"}, []step{replace("a.go", "func min(a, b int) int { return a }\n", "")}},
		"moved within the package":   {golang, []step{replace("tax/tax.go", goDue, ""), replace("tax/due.go", "", "package tax\n"+goDue)}},
		"a Go file is renamed":       {golang, []step{move("tax/tax.go", "tax/rate.go")}},
		"embedded":                   {golang, []step{replace("tax/tax.go", goClose, ""), replace("tax/tax.go", "n int", "*lib.File")}},
		"exported again":             {script, []step{replace("tax.ts", tsDue, "export * from './due'\n"), replace("due.ts", "", tsDue)}},
		"a new extension":            {script, []step{move("tax.ts", "tax/index.tsx")}},
		"an overload":                {java, []step{replace("a/Tax.java", "  public int due(int n) { return n; }\n", "")}},
		"a method of every object":   {java, []step{replace("a/Tax.java", "  public String toString() { return \"\"; }\n", "")}},
	} {
		if got := find(t, c.project, c.steps...); got != "" {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestALargeProposalIsCutShort(t *testing.T) {
	var declared, used strings.Builder
	for i := range 2 * maxProblems {
		fmt.Fprintf(&declared, "func f%d() {}\n", i)
		fmt.Fprintf(&used, "var _ = f%d\n", i)
	}
	got := find(t, files{"a.go": "package a\n" + declared.String(), "b.go": "package a\n" + used.String()}, remove("a.go"))
	if count := strings.Count(got, "no longer exists"); count != maxProblems {
		t.Errorf("got %d problems", count)
	}
}
