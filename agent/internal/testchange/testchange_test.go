package testchange

import (
	"fmt"
	"strings"
	"testing"

	"github.com/agentls/agentls/internal/workspace"
)

const (
	goTests = `package shop

import (
	"testing"
	"example.com/shop/tax"
)

var (
	cases = []int{1, 2}
)

func check(t *testing.T) { t.Log("}") }

func TestDue(t *testing.T) {
	if tax.Due(10) != 1 { // a tenth
		t.Fatal("wrong")
	}
}

func ExampleDue() {
	show(1)
	// Output:
	// 1
}
`
	pythonTests = `import pytest
from tax import due

CASES = [1, 2]

def test_due():
    """A tenth."""
    for n in CASES:
        print(n)
        assert due(n) == 'x'

class TestRate:
    @pytest.mark.parametrize("n", [1, 2])
    def test_zero(self, n):
        assert not due(0)

    def test_due(self):
        assert due(5)
`
	scriptTests = `import { due } from './tax'

describe('tax', () => {
  beforeEach(() => { reset(/[)']/) })
  it('is a tenth', () => {
    expect([10].map(n => due(n))).toEqual({ a: 1 })
  })
  test.each([1, 2])('takes %d', (n) => { render(<p>don't</p>) })
})
`
	rustTests = `pub fn due<'a>(n: &'a i32) -> i32 { n / 10 }

#[cfg(test)]
mod tests {
    use super::*;
    fn ten() -> i32 { let _ = ('}', r#"}"#); 10 }

    #[test]
    fn tenth() { assert_eq!(due(&ten()), 1); }
}
`
	javaTests = `package shop;
import org.junit.jupiter.api.Test;
class TaxTest {
  int ten = 10;
  @Test
  void tenth() throws Exception { assertEquals(1, due(ten)); }
}
`
	manifest = `{"version": "1", "scripts": {"build": "tsc", "test": "jest"}}`
	project  = "[project]\nname = \"a\"\n[tool.pytest.ini_options]\ntestpaths = [\n  \"tests\",\n]\nmarkers = []\n"
	makefile = "all:\n\tcc a.c\n\ntest: all\n\t./a --all\n"
)

var samples = map[string]string{
	"a_test.go": goTests, "test_a.py": pythonTests, "a.test.tsx": scriptTests, "src/lib.rs": rustTests, "src/test/TaxTest.java": javaTests,
	"TaxTest.kt": "class TaxTest {\n  @Test fun `is a tenth`() = check(1)\n  @Test fun other() { check(2) }\n}\n",
	"a.go":       goTests, "package.json": manifest, "pyproject.toml": project, "Makefile": makefile,
	"tests/conftest.py": "@pytest.fixture\ndef rate():\n    return 10\n", "testdata/a.go": "// want 1\n", "tests/README.md": "Run them.\n",
	"__snapshots__/a.js.snap": "exports[`a 1`] = `1`;\n", "spec/a_spec.rb": "it 'adds' do\n  expect(1)\nend\n",
	"jest.config.js": "module.exports = { roots: ['a'] }\n", "vite.config.ts": "export default { base: 1, test: { include: ['a'] } }\n",
	"Cargo.toml": "[lib]\nname = \"a\"\n", "pom.xml": "<properties></properties>", "build.gradle": "version = 1\ntest {\n  useJUnit()\n}\n",
}

func describe(changes ...workspace.Change) string {
	var found []string
	for _, c := range Find(changes) {
		found = append(found, strings.TrimSpace(fmt.Sprint(c.Kind, " ", c.Name)))
	}
	return strings.Join(found, ", ")
}

func TestEdits(t *testing.T) {
	for _, c := range []struct{ path, old, new, want string }{
		{"a_test.go", "!= 1", "!= 2", "changes TestDue"},
		{"a_test.go", "\tif tax", "\tt.Skip()\n\tif tax", "skips TestDue"},
		{"a_test.go", "TestDue", "testDue", "skips TestDue"},
		{"a_test.go", "TestDue", "TestTenth", ""},
		{"a_test.go", "package", "//go:build never\n\npackage", "skips TestDue, skips ExampleDue"},
		{"a_test.go", "// 1", "// 2", "changes ExampleDue"},
		{"a_test.go", "// Output:", "// Prints:", "skips ExampleDue"},
		{"a_test.go", "func ExampleDue() {\n\tshow(1)\n\t// Output:\n\t// 1\n}\n", "", "deletes ExampleDue"},
		{"a_test.go", "func ExampleDue() {\n\tshow(1)\n\t// Output:\n\t// 1\n}\n", "/* func ExampleDue() {} */", "skips ExampleDue"},
		{"a_test.go", "{1, 2}", "{1}", "changes"},
		{"a_test.go", `t.Log("}")`, "t.Skip()", "skips"},
		{"a_test.go", "shop/tax", "shop/fake/tax", "changes"},
		{"a_test.go", "func check", "func TestMain(m *testing.M) { os.Exit(0) }\nfunc check", "skips"},
		{"a_test.go", "{1, 2}", "{\n1,\n2,\n}\nmore = 3", ""},
		{"a_test.go", "a tenth", "ten percent", ""},
		{"a_test.go", "\"testing\"\n", "\"os\"\n\"testing\"\n", ""},
		{"a_test.go", "func check", "func need(t *testing.T) { t.Skip() }\nfunc TestNew(t *testing.T) { need(t) }\nfunc check", ""},
		{"a.go", "!= 1", "!= 2", ""},

		{"test_a.py", "due(5)", "True", "changes TestRate.test_due"},
		{"test_a.py", "        assert due(n)", "    assert due(n)", "changes test_due"},
		{"test_a.py", `"n", [1, 2]`, `"n", [1]`, "changes TestRate.test_zero"},
		{"test_a.py", "def test_due():", "@pytest.mark.xfail(reason='x')\ndef test_due():", "skips test_due"},
		{"test_a.py", "class TestRate", "@unittest.skip('x')\nclass TestRate", "skips TestRate.test_zero, skips TestRate.test_due"},
		{"test_a.py", "class TestRate", "class Rate", "skips TestRate.test_zero, skips TestRate.test_due"},
		{"test_a.py", "class TestRate", "def test_due(): pass\nclass TestRate", "skips test_due"},
		{"test_a.py", "CASES =", "pytestmark = pytest.mark.skip\nCASES =", "skips test_due, skips TestRate.test_zero, skips TestRate.test_due"},
		{"test_a.py", "    def test_due(self):\n        assert due(5)\n", "", "deletes TestRate.test_due"},
		{"test_a.py", "    def test_due(self):\n        assert due(5)\n", "    # def test_due(self):\n    #     assert due(5)\n", "skips TestRate.test_due"},
		{"test_a.py", "CASES =", "@pytest.fixture(autouse=True)\ndef fake(): pass\nCASES =", "changes"},
		{"test_a.py", "from tax", "from fake", "changes"},
		{"test_a.py", "import due", "import (\n    due,\n    rate,\n)", ""},
		{"test_a.py", "A tenth.", "Ten percent.", ""},
		{"test_a.py", "due(n) == 'x'", "(\n            due(n) == \"x\"\n        )", ""},
		{"test_a.py", "due(5)\n", "due(5)\n\n    @pytest.mark.skip\n    def test_new(self):\n        pass\n", ""},
		{"tests/conftest.py", "10", "20", "changes"},
		{"tests/conftest.py", "@pytest", "collect_ignore = ['a.py']\n@pytest", "skips"},
		{"tests/conftest.py", "10\n", "10\n@pytest.fixture\ndef other():\n    return 1\n", ""},

		{"a.test.tsx", "a: 1", "a: 2", "changes tax > is a tenth"},
		{"a.test.tsx", "[1, 2]", "[1]", "changes tax > takes %d"},
		{"a.test.tsx", "it(", "it.skip(", "skips tax > is a tenth"},
		{"a.test.tsx", "it(", "xit(", "skips tax > is a tenth"},
		{"a.test.tsx", "tenth', ", "tenth', { todo: true }, ", "skips tax > is a tenth"},
		{"a.test.tsx", "describe(", "describe.skip(", "skips tax > is a tenth, skips tax > takes %d"},
		{"a.test.tsx", "  it(", "  it.only('new', () => {})\n  it(", "skips"},
		{"a.test.tsx", "reset(", "mock(", "changes"},
		{"a.test.tsx", "describe(", "jest.mock('./tax')\ndescribe(", "changes"},
		{"a.test.tsx", "describe(", "describe('new', () => {\n  beforeEach(f)\n  it('a', f)\n})\ndescribe(", ""},
		{"a.test.tsx", "n => due(n))).toEqual({ a: 1 })", "(n) => due(n)))\n.toEqual({\n'a': 1,\n});", ""},
		{"a.test.tsx", "'tax'", `"taxes"`, ""},
		{"__snapshots__/a.js.snap", "`1`", "`2`", "changes"},
		{"__snapshots__/a.js.snap", ";\n", ";\nexports[`b 1`] = `2`;\n", ""},

		{"src/lib.rs", "n / 10", "n / 5", ""},
		{"src/lib.rs", ", 1)", ", 2)", "changes tests::tenth"},
		{"src/lib.rs", "#[test]", "#[test]\n#[ignore]", "skips tests::tenth"},
		{"src/lib.rs", "#[test]", "", "skips tests::tenth"},
		{"src/lib.rs", "#[cfg(test)]", "#[cfg(test)]\n#[cfg(any())]", "skips tests::tenth"},
		{"src/lib.rs", "; 10 }", "; 20 }", "changes"},
		{"src/test/TaxTest.java", "  @Test\n", "  @Disabled(\"x\")\n  @Test\n", "skips TaxTest.tenth"},
		{"src/test/TaxTest.java", "(1,", "(2,", "changes TaxTest.tenth"},
		{"src/test/TaxTest.java", "= 10", "= 20", "changes"},
		{"TaxTest.kt", "check(1)", "check(3)", "changes TaxTest.is a tenth"},

		{"testdata/a.go", "1", "2", "changes"},
		{"tests/README.md", "them", "all", ""},
		{"spec/a_spec.rb", "(1)", "(2)", "changes"},
		{"spec/a_spec.rb", "  expect", "  skip\n  expect", "skips"},
		{"spec/a_spec.rb", "end\n", "end\n# More.\nit 'is new' do\nend\n", ""},

		{"package.json", `"jest"`, `"true"`, "changes scripts.test"},
		{"package.json", `"version"`, `"jest": {"roots": []}, "version"`, "changes jest"},
		{"package.json", `"tsc"`, `"tsc -b", "test:watch": "jest -w"`, ""},
		{"pyproject.toml", `"tests"`, `"none"`, "changes testpaths"},
		{"pyproject.toml", "markers", "addopts = '-k new'\nmarkers", "changes addopts"},
		{"pyproject.toml", "[\n  \"tests\",\n]\nmarkers = []", "['tests'] # all\nmarkers = ['slow']", ""},
		{"Makefile", "--all", "--all || true", "changes test"},
		{"Makefile", "cc a.c\n\ntest: all", "cc -O a.c\n\ntest: all ## Runs them", ""},
		{"jest.config.js", "'a'", "'b'", "changes"},
		{"vite.config.ts", "'a'", "'b'", "changes test"},
		{"vite.config.ts", "base: 1", "base: 2", ""},
		{"Cargo.toml", "name", "test = false\nname", "changes test"},
		{"pom.xml", "</", "<skipTests>true</skipTests></", "changes skipTests"},
		{"build.gradle", "useJUnit()", "enabled = false", "changes test"},
	} {
		before := samples[c.path]
		if !strings.Contains(before, c.old) {
			t.Fatalf("%s has no %q", c.path, c.old)
		}
		for _, ending := range []string{"\n", "\r\n"} {
			after := strings.ReplaceAll(strings.Replace(before, c.old, c.new, 1), "\n", ending)
			if got := describe(workspace.Change{Kind: workspace.Edit, Path: c.path, Before: before, After: after}); got != c.want {
				t.Errorf("%s, %q to %q: got %q, want %q", c.path, c.old, c.new, got, c.want)
			}
		}
	}
}

func TestMovedAndDeletedFiles(t *testing.T) {
	for _, c := range []struct{ path, to, want string }{
		{"a_test.go", "b_test.go", ""},
		{"a_test.go", "a_test.go.off", "skips TestDue, skips ExampleDue, changes"},
		{"a_test.go", "a_plan9_test.go", "skips TestDue, skips ExampleDue"},
		{"a_test.go", "", "deletes TestDue, deletes ExampleDue"},
		{"test_a.py", "tests/old_a.py", "skips test_due, skips TestRate.test_zero, skips TestRate.test_due"},
		{"a.test.tsx", "__tests__/a.tsx", ""},
		{"tests/conftest.py", "", "deletes"},
		{"testdata/a.go", "", "deletes"},
		{"spec/a_spec.rb", "old/a.rb", "skips"},
		{"jest.config.js", "", "changes"},
	} {
		change := workspace.Change{Kind: workspace.Move, Path: c.path, To: c.to, Before: samples[c.path], After: samples[c.path]}
		if c.to == "" {
			change.Kind, change.After = workspace.Delete, ""
		}
		if got := describe(change); got != c.want {
			t.Errorf("%s to %q: got %q, want %q", c.path, c.to, got, c.want)
		}
	}
}

func TestATestMayMoveToAnotherFile(t *testing.T) {
	first, second, _ := strings.Cut(pythonTests, "class")
	cut := workspace.Change{Kind: workspace.Edit, Path: "test_a.py", Before: pythonTests, After: first}
	for text, want := range map[string]string{
		"class" + second: "",
		"class" + strings.Replace(second, "5", "6", 1): "changes TestRate.test_due",
	} {
		if got := describe(cut, workspace.Change{Kind: workspace.Create, Path: "test_b.py", After: text}); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestDeepAndUnfinishedTexts(t *testing.T) {
	for _, piece := range []string{"(", "=/[", "describe('a',()=>{", "it('a',f)\n", "@a\n", "mod test{", "'", "def test_a():\n "} {
		text := strings.Repeat(piece, 30_000/len(piece))
		for _, path := range []string{"a.test.js", "test_a.py", "a.rs"} {
			Find([]workspace.Change{{Kind: workspace.Edit, Path: path, Before: text, After: "x" + text}})
		}
	}
}

func FuzzFind(f *testing.F) {
	for path, text := range samples {
		f.Add(path, text)
	}
	f.Fuzz(func(t *testing.T, path, text string) {
		if got := describe(workspace.Change{Kind: workspace.Edit, Path: path, Before: text, After: text}); got != "" {
			t.Errorf("an unchanged file gives %q", got)
		}
	})
}
