//go:build unix

package suite

import (
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/agentls/agentls/agent/internal/mirror"
	"github.com/agentls/agentls/internal/secret"
)

const password = "made-up-key-0123456789"

// newMirror gives a command for a new project, or skips the test if a program is missing.
func newMirror(t *testing.T, program string, content files) mirror.Command {
	if !installed(program) {
		t.Skip(notInstalled(program))
	}
	cache, _ := exec.Command("go", "env", "GOCACHE").Output()
	t.Setenv("GOCACHE", strings.TrimSpace(string(cache)))
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	t.Cleanup(func() { must(t, mirror.Clean()) })
	c := mirror.Command{Root: writeProject(t, content), Session: "one", Timeout: 5 * time.Minute}
	c.Secrets.Masker = &secret.Masker{}
	c.Secrets.LearnKeys(password)
	return c
}

type realCase struct {
	changes files
	want    string // the summary
	detail  string // parts of the detail or the reason, separated by "|"
}

func checkForReal(t *testing.T, c mirror.Command, cases ...realCase) {
	t.Helper()
	var shown strings.Builder
	c.Output = func(text string) { shown.WriteString(text) }
	for _, rc := range cases {
		r := judgeForReal(t, c, rc.changes)[0]
		if got := summary(r); got != rc.want {
			t.Errorf("%q:\n got %s (%s)\nwant %s", rc.changes, got, r.Reason, rc.want)
		}
		for part := range strings.SplitSeq(rc.detail, "|") {
			if !strings.Contains(r.Detail+r.Reason, part) {
				t.Errorf("%q: no %q in\n%s%s", rc.changes, part, r.Detail, r.Reason)
			}
		}
		for _, unwanted := range []string{password, "\x1b", "[31m", `"Action"`} {
			if strings.Contains(summary(r)+r.Detail+shown.String(), unwanted) {
				t.Errorf("%q: %q is shown", rc.changes, unwanted)
			}
		}
		if strings.Contains(summary(r)+r.Detail, "/tree/") {
			t.Errorf("%q: the mirror's path is shown in\n%s", rc.changes, r.Detail)
		}
	}
}

func TestGoForReal(t *testing.T) {
	const head = "package shop\n\n"
	c := newMirror(t, "go", files{
		"it's/go.mod": "module shop\n\ngo 1.22\n",
		"it's/tax.go": head + "func Tax(n int) int { return n / 10 }\n",
		"it's/tax_test.go": head + `import "testing"
func TestOld(t *testing.T) { t.Fatal("always") }
func TestTax(t *testing.T) {
	t.Run("zero", func(t *testing.T) {})
	t.Run("ten", func(t *testing.T) {
		if Tax(10) != 1 {
			t.Error("\x1b[31mwrong with ` + password + `")
		}
	})
}`,
	})
	tax := func(body string) files { return files{"it's/tax.go": head + "func Tax(n int) int { " + body + " }\n"} }
	checkForReal(t, c,
		realCase{tax("return n * 10 / 100"), "no_worse old[shop.TestOld]", ""},
		realCase{tax("return n"), "failed new[shop.TestTax/ten] old[shop.TestOld]", "tax_test.go:9: wrong with"},
		realCase{tax(`panic("oh")`), "failed new[shop.TestTax/ten] old[shop.TestOld]", "panic: oh|it's/tax.go:3"},
		realCase{tax("return m"), "failed new[shop]", "tax.go:3:30: undefined: m"},
	)
}

func TestPytestForReal(t *testing.T) {
	c := newMirror(t, "pytest", files{
		"pytest.ini":           "[pytest]\naddopts = -x --color=yes\n",
		"src/shop/__init__.py": "def tax(n):\n    return n // 10\n",
		"tests/test_a.py":      "import missing\n",
		"tests/test_b.py":      "import shop\ndef test_old():\n    assert False\nclass TestTax:\n    def test_ten(self):\n        assert shop.tax(10) == 1, '" + password + "'\n",
	})
	const old = " old[tests/test_a.py, tests/test_b.py::test_old]"
	checkForReal(t, c,
		realCase{files{"src/shop/__init__.py": "def tax(n):\n    return n\n"}, "failed new[tests/test_b.py::TestTax::test_ten]" + old, "test_b.py:6|assert 10 == 1"},
		realCase{files{"pytest.ini": "[pytest]\naddopts = -k ten --ignore tests/test_a.py\n"}, "inconclusive missing[tests/test_b.py::test_old]", "do not run"},
	)
}

func TestNodeForReal(t *testing.T) {
	const head = "const { test, describe } = require('node:test'), assert = require('assert')\n"
	c := newMirror(t, "npm", files{
		"package.json": `{"scripts": {"test": "node --test"}}`,
		"tax.js":       "exports.tax = n => n / 10\n",
		"a.test.js":    head + "test('ten', () => assert.fail('always'))\n",
		"b.test.js":    head + "const { tax } = require('./tax')\ndescribe('tax', () => { test('ten', () => assert.equal(tax(10), 1)) })\n",
	})
	checkForReal(t, c,
		realCase{files{"tax.js": "exports.tax = n => n\n"}, "failed new[b.test.js > tax > ten] old[a.test.js > ten]", "10 == 1|b.test.js:3"},
		realCase{files{"tax.js": "exports.tax = =>\n"}, "failed new[b.test.js] old[a.test.js > ten]", "SyntaxError|tax.js:1"},
		realCase{files{"package.json": `{"scripts": {"test": "node --test --test-reporter=dot b.test.js"}}`}, "inconclusive missing[a.test.js > ten]", ""},
	)
}

func TestCargoForReal(t *testing.T) {
	const tests = "#[test] fn old() { panic!() }\n#[test] fn ten() { assert_eq!(tax(10), 1) }\n"
	c := newMirror(t, "cargo", files{
		".gitignore": "target\n",
		"Cargo.toml": "[package]\nname = \"shop\"\nversion = \"0.1.0\"\nedition = \"2021\"\n",
		"src/lib.rs": "pub fn tax(n: i32) -> i32 { n / 10 }\n" + tests,
	})
	checkForReal(t, c,
		realCase{files{"src/lib.rs": "pub fn tax(n: i32) -> i32 { n }\n" + tests}, "failed new[shop src/lib.rs: ten] old[shop src/lib.rs: old]", "src/lib.rs:3|left: 10"},
	)
}

func TestMakeForReal(t *testing.T) {
	c := newMirror(t, "make", files{"Makefile": "test:\n\tgrep -c right a.txt\n", "a.txt": "right\n"})
	checkForReal(t, c,
		realCase{files{"a.txt": "all right\n"}, "passed", ""},
		realCase{files{"a.txt": "wrong\n"}, "failed", "exits with 2|grep -c right"},
		realCase{files{"a.txt": "wrong\n", "Makefile": "test:\n\ttrue\n"}, "inconclusive", "changes the test command"},
	)
}
