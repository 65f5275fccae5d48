package suite

import (
	"cmp"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/agentls/agentls/agent/internal/mirror"
)

// goTest reads the events of go test -json, and shows about what go test would show without that flag.
type goTest struct {
	alone    bool // the module is not part of the workspace around it
	packages map[string]*goPackage
	builds   map[string]*ends // the compiler's output, by import path
	plain    ends             // before Go 1.24, that output is not in events
}

// A goPackage is a package whose tests are running.
type goPackage struct {
	output    ends
	running   map[string]*ends
	parents   map[string]bool // for each test with subtests, whether one has failed
	anyFailed bool
}

type goEvent struct{ Action, Package, Test, Output, ImportPath, FailedBuild string }

func newGoTest(alone bool) *goTest {
	return &goTest{alone: alone, packages: map[string]*goPackage{}, builds: map[string]*ends{}}
}

// start turns off the cache of results, which does not notice a change in a program that a test builds or starts.
func (g *goTest) start(mirror.Site, bool) (arguments string, env []string, err error) {
	if g.alone {
		env = []string{"GOWORK=off"}
	}
	return " -json -count=1 -failfast=false", env, nil
}

var goBuildFailed = regexp.MustCompile(`(?m)^FAIL\s+(\S+) \[(?:build|setup) failed\]`)

func (g *goTest) read(line string, l *log) string {
	var e goEvent
	if err := json.Unmarshal([]byte(line), &e); err != nil || e.Action == "" {
		if match := goBuildFailed.FindStringSubmatch(line); match != nil {
			l.add(match[1], broken, g.plain.String())
		}
		g.plain.add(line)
		return line
	}
	if e.Action == "build-output" {
		g.builds[e.ImportPath] = cmp.Or(g.builds[e.ImportPath], &ends{})
		g.builds[e.ImportPath].add(e.Output)
		return e.Output
	}
	if e.Package == "" {
		return ""
	}
	if g.packages[e.Package] == nil {
		g.packages[e.Package] = &goPackage{running: map[string]*ends{}, parents: map[string]bool{}}
	}
	if e.Test != "" {
		return g.packages[e.Package].testEvent(e, l)
	}
	return g.packageEvent(e, l)
}

func (g *goTest) packageEvent(e goEvent, l *log) (shown string) {
	p := g.packages[e.Package]
	switch e.Action {
	case "output":
		p.output.add(e.Output)
		if e.Output == "PASS\n" {
			return ""
		}
		return e.Output
	case "pass", "skip":
		l.add(e.Package, group, "")
	case "fail":
		// A crash or an exit ends the tests that are running. Subtests sort after their parents.
		for _, name := range slices.Backward(slices.Sorted(maps.Keys(p.running))) {
			shown += p.testEvent(goEvent{Action: "fail", Package: e.Package, Test: name}, l)
		}
		switch output := p.output.String(); {
		case e.FailedBuild != "" || goBuildFailed.MatchString(output):
			l.add(e.Package, broken, cmp.Or(g.builds[e.FailedBuild].String(), g.plain.String()))
		case p.anyFailed:
			l.add(e.Package, group, "")
		default:
			l.add(e.Package, failed, output)
		}
	default:
		return ""
	}
	delete(g.packages, e.Package)
	return shown
}

var goStatus = map[string]status{"pass": passed, "fail": failed, "skip": skipped}

func (p *goPackage) testEvent(e goEvent, l *log) (shown string) {
	output, s := p.running[e.Test], goStatus[e.Action]
	switch {
	case e.Action == "run":
		p.running[e.Test] = &ends{}
	case e.Action == "pause": // A test that waits for its turn is not to blame for a crash.
		delete(p.running, e.Test)
	case e.Action == "cont":
		p.running[e.Test] = &ends{}
	case e.Action == "output" && output != nil && !strings.HasPrefix(e.Output, "=== "):
		output.add(e.Output)
	}
	if s == absent {
		return ""
	}
	delete(p.running, e.Test)
	if s == failed {
		p.anyFailed, shown = true, output.String()
	}
	for i, c := range e.Test {
		if parent := e.Test[:i]; c == '/' {
			p.parents[parent] = p.parents[parent] || s == failed
		}
	}
	if childFailed, isParent := p.parents[e.Test]; isParent && (childFailed || s == passed) {
		s = group
	}
	if s == group && shown != "" {
		passPanicDown(e.Package+"."+e.Test+"/", shown, l)
	}
	l.add(e.Package+"."+e.Test, s, shown)
	return shown
}

// passPanicDown gives a subtest the trace of its panic, which Go files under the outermost test.
func passPanicDown(prefix, output string, l *log) {
	_, trace, panicked := strings.Cut(output, "\npanic: ")
	for i := len(l.tests) - 1; panicked && i >= 0; i-- {
		if t := &l.tests[i]; t.status == failed && strings.HasPrefix(t.name, prefix) {
			t.detail += "panic: " + trace
			return
		}
	}
}

func (*goTest) finish(_ mirror.Site, l *log) { l.named = true }

func (*goTest) explains(exit int, r results) bool { return exit == 1 && r.hasFailures() }
