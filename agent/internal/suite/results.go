package suite

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// A status is how a test ended.
type status int

const (
	absent status = iota
	broken        // a package or file that does not build or load
	failed        // a test, or a program that fails outside its tests
	passed
	skipped // also a failure that was expected
	group   // a package or test that holds tests, and has no failure of its own
)

func (s status) fails() bool { return s == broken || s == failed }

func (s status) ran() bool { return s == passed || s == failed }

type test struct {
	name   string // the same in every run
	status status
	detail string // of a failure
}

// results are what one run says about each test. All their text is fit to show.
type results struct {
	tests       map[string]test
	named       bool // the runner names each test that it runs
	stopsEarly  bool // a failure may have kept other steps from running
	unexplained bool // no named failure accounts for the exit status
}

// names gives, in order, the tests that are wanted.
func (r results) names(wanted func(test) bool) (names []string) {
	for name, t := range r.tests {
		if wanted(t) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

func (r results) count(wanted func(status) bool) (n int) {
	for t := range maps.Values(r.tests) {
		if wanted(t.status) {
			n++
		}
	}
	return n
}

func (r results) hasFailures() bool { return r.count(status.fails) > 0 }

// ranNothing reports whether it is known that no test ran.
func (r results) ranNothing() bool { return r.named && r.count(status.ran) == 0 }

// fails reports whether anything is wrong. Some scripts exit with 0 though a test fails.
func (r results) fails() bool { return r.unexplained || r.hasFailures() }

const (
	maxTests   = 500_000
	maxName    = 300
	maxRawName = 4 << 10
	maxLogged  = 64 << 20 // bytes of names and details
)

// A log gathers results as the runner words them.
type log struct {
	tests      []test
	size       int
	named      bool
	stopsEarly bool
	damaged    bool // some results could not be read or kept
}

func (l *log) add(name string, s status, detail string) {
	name = strings.Clone(name[:min(len(name), maxRawName)])
	if !s.fails() || l.size > maxLogged/2 {
		detail = ""
	}
	detail = endsOf(detail)
	if len(l.tests) >= maxTests || l.size > maxLogged {
		l.damaged = true
		return
	}
	l.size += len(name) + len(detail)
	l.tests = append(l.tests, test{name, s, detail})
}

var oneLine = strings.NewReplacer("\n", " ", "\r", " ", "\t", " ")

// results cleans the texts, and only then cuts them, so that no secret is cut before it is masked.
// Tests that share a name are numbered with the failures first, which makes their order in the run irrelevant.
func (l *log) results(clean func(string) string) results {
	slices.SortStableFunc(l.tests, func(a, b test) int { return cmp.Compare(a.status, b.status) })
	r := results{tests: make(map[string]test, len(l.tests)), named: l.named, stopsEarly: l.stopsEarly}
	seen := map[string]int{}
	for _, t := range l.tests {
		t.name = clip(clean(oneLine.Replace(t.name)), maxName)
		seen[t.name]++
		if n := seen[t.name]; n > 1 {
			t.name = fmt.Sprintf("%s #%d", t.name, n)
		}
		if t.detail != "" {
			t.detail = tellingLines(clean(t.detail))
		}
		r.tests[t.name] = t
	}
	return r
}
