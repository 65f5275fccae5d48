package suite

import (
	"regexp"
	"strings"

	"github.com/agentls/agentls/agent/internal/mirror"
)

const makefiles = "GNUmakefile makefile Makefile"

var makefile = ecosystem{manifests: makefiles, setup: makefiles + " *.mk", nests: true, find: findMake}

func findMake(p project, dir string) ([]Suite, string) {
	old := p.withoutProposal()
	text, before := p.read(p.first(dir, makefiles)), old.read(old.first(dir, makefiles))
	for _, target := range []string{"test", "check"} {
		rule := makeRule(text, target)
		switch {
		case rule == "" && makeRule(before, target) != "":
			return nil, "the proposal removes the makefile's " + target + " target"
		case rule == "":
			continue
		case !installed("make"):
			return nil, notInstalled("make")
		}
		s := Suite{Command: "make " + target, dir: dir, rewritten: rule != makeRule(before, target)}
		s.newRunner = func() runner { return &makeRunner{} }
		return []Suite{s}, ""
	}
	return nil, noCommand
}

// makeRule gives the rules for a target with their recipes, or "".
func makeRule(text, target string) string {
	rule := regexp.MustCompile(`(?m)^(?:[^\s:=#]+ +)*` + target + `(?: +[^\s:=#]+)* *::?(?:[^=:\n](?:.*\\\n)*.*)?$(?:\n+[\t#](?:.*\\\n)*.*)*`)
	var lines []string
	for _, found := range rule.FindAllString(strings.ReplaceAll(text, "\r\n", "\n"), -1) {
		for line := range strings.SplitSeq(found, "\n") {
			if line != "" && line[0] != '#' {
				lines = append(lines, line)
			}
		}
	}
	return strings.Join(lines, "\n")
}

// makeRunner picks up the lines in which Go, Cargo and Automake name tests. They can show that a test newly fails,
// but not that all else is well, since a recipe may run anything besides.
type makeRunner struct{ cargo cargoTest }

var (
	makeResult = regexp.MustCompile(`^(?:--- (PASS|FAIL|SKIP): (\S+) \([\d.]+s\)|(PASS|FAIL|SKIP): (\S+))\s*$`)
	makeStatus = map[string]status{"PASS": passed, "FAIL": failed, "SKIP": skipped}
)

func (*makeRunner) start(mirror.Site, bool) (arguments string, env []string, err error) {
	return " -k", []string{"CI=true"}, nil
}

func (r *makeRunner) read(line string, l *log) string {
	if match := makeResult.FindStringSubmatch(line); match != nil {
		l.add(match[2]+match[4], makeStatus[match[1]+match[3]], "")
	}
	return r.cargo.read(line, l)
}

func (r *makeRunner) finish(_ mirror.Site, l *log) {
	r.cargo.endTarget(l)
	l.stopsEarly = true
}

func (*makeRunner) explains(_ int, r results) bool { return r.hasFailures() }
