package suite

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/agentls/agentls/agent/internal/mirror"
)

var update = flag.Bool("update", false, "rewrite what the recordings in testdata should give")

func newSite(t *testing.T) mirror.Site {
	open := func() *os.Root {
		root, err := os.OpenRoot(t.TempDir())
		must(t, err)
		t.Cleanup(func() { root.Close() })
		return root
	}
	colour := regexp.MustCompile("\x1b\\[[0-9;]*m")
	return mirror.Site{Tree: open(), Scratch: open(), Clean: func(text string) string { return colour.ReplaceAllString(text, "") }}
}

func put(t *testing.T, root *os.Root, name, text string) {
	must(t, root.MkdirAll(filepath.Dir(name), 0o755))
	must(t, root.WriteFile(name, []byte(text), 0o644))
}

func listing(r results) string {
	var out strings.Builder
	for _, name := range r.names(func(t test) bool { return t.status != group }) {
		t := r.tests[name]
		fmt.Fprintln(&out, map[status]string{broken: "broken", failed: "failed", passed: "passed", skipped: "skipped"}[t.status], name)
		for line := range strings.Lines(t.detail) {
			fmt.Fprintln(&out, "   ", strings.TrimSpace(line))
		}
	}
	return out.String()
}

// Each file in testdata has what the runner that starts its name printed and wrote, and last what that should give.
func TestRecordedRuns(t *testing.T) {
	names, _ := filepath.Glob("testdata/*.txtar")
	for _, name := range names {
		archive, err := txtar.ParseFile(name)
		must(t, err)
		program, _, _ := strings.Cut(strings.TrimSuffix(filepath.Base(name), ".txtar"), "-")
		r := &reporter{root: "/project", runner: map[string]runner{
			"go": newGoTest(false), "pytest": pytestRunner{}, "cargo": &cargoTest{}, "make": &makeRunner{},
			"maven": &jvmRunner{dir: "."}, "gradle": &jvmRunner{dir: ".", gradle: true},
			"vitest": nodeRunner{}, "jest": nodeRunner{}, "mocha": nodeRunner{}, "bun": nodeRunner{},
		}[program]}
		site := newSite(t)
		_, _, err = r.Start(site)
		must(t, err)
		for _, file := range archive.Files {
			switch place, inside, _ := strings.Cut(file.Name, "/"); place {
			case "output":
				for line := range strings.Lines(string(file.Data)) {
					r.Filter(line)
				}
			case "scratch":
				put(t, site.Scratch, inside, string(file.Data))
			case "tree":
				put(t, site.Tree, inside, string(file.Data))
			}
		}
		r.Finish(site)
		want := &archive.Files[len(archive.Files)-1]
		if got := listing(r.results); *update {
			want.Data = []byte(got)
			must(t, os.WriteFile(name, txtar.Format(archive), 0o644))
		} else if got != string(want.Data) || r.log.damaged {
			t.Errorf("%s (damaged: %v) gives\n%s", name, r.log.damaged, got)
		}
	}
}

func TestOnlyFreshWholeReportsCount(t *testing.T) {
	const report = `<testsuite><testcase classname="A" name="%s"/></testsuite>`
	site, r := newSite(t), &reporter{runner: &jvmRunner{dir: "."}}
	put(t, site.Tree, "target/surefire-reports/TEST-Stale.xml", fmt.Sprintf(report, "stale"))
	_, _, err := r.Start(site)
	must(t, err)
	put(t, site.Tree, "target/surefire-reports/TEST-A.xml", fmt.Sprintf(report, "fresh[Box@1b6d3586] \x01"))
	put(t, site.Tree, "target/surefire-reports/TEST-Cut.xml", `<testsuite><testcase name="cut"><failure>`)
	outside := filepath.Join(t.TempDir(), "report.xml")
	must(t, os.WriteFile(outside, fmt.Appendf(nil, report, "outside"), 0o644))
	_ = site.Tree.Symlink(outside, "target/surefire-reports/TEST-Link.xml") // Windows may refuse.
	r.Finish(site)
	if got := listing(r.results); got != "passed A.fresh[Box]  \n" || !r.log.damaged {
		t.Errorf("got %q, damaged: %v", got, r.log.damaged)
	}
}
