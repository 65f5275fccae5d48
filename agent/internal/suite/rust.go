package suite

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/agentls/agentls/agent/internal/mirror"
)

var rust = ecosystem{sources: "*.rs Cargo.lock", manifests: "Cargo.toml", setup: "Cargo.toml", find: findCargo}

var rustTest = regexp.MustCompile("#\\[[\\w:]*test|cfg\\(test\\)|```")

func findCargo(p project, dir string) ([]Suite, string) {
	s := Suite{Command: "cargo test", dir: dir, newRunner: func() runner { return &cargoTest{} }}
	for folder := range upwards(dir) {
		var manifest struct{ Workspace *struct{ Exclude []string } }
		_ = toml.Unmarshal([]byte(p.read(path.Join(folder, "Cargo.toml"))), &manifest) // The run will say what is wrong.
		if manifest.Workspace != nil && !slices.ContainsFunc(manifest.Workspace.Exclude, func(excluded string) bool {
			_, inside := relative(path.Join(folder, excluded), dir)
			return inside
		}) {
			s.Command, s.dir = "cargo test --workspace", folder
			break
		}
	}
	hasTests := p.anyFile(s.dir, func(name string) bool {
		return path.Ext(name) == ".rs" && (path.Base(path.Dir(name)) == "tests" || rustTest.MatchString(p.read(name)))
	})
	switch {
	case !hasTests:
		return nil, noTests
	case !installed("cargo"):
		return nil, notInstalled("cargo")
	}
	return []Suite{s}, ""
}

// cargoTest reads the lines of cargo test, whose JSON needs a nightly compiler.
type cargoTest struct {
	target   string           // the program that is running, without its hash
	listing  bool             // it is printing results, and not yet the output of its failures
	failures map[string]*ends // the output of its failed tests, by the names that it gives them
	current  *ends            // the one that is being printed
	other    ends             // its output outside tests, or the compiler's errors
	crashed  bool
	inError  bool // the compiler is printing an error, and not a warning
}

var (
	cargoTarget  = regexp.MustCompile(`^\s+(?:Running (?:unittests )?(.+) \(.*[/\\]([^/\\]+)-[0-9a-f]+(?:\.exe)?\)|Doc-tests (\S+))$`)
	cargoStart   = regexp.MustCompile(`^running \d+ tests?$`)
	cargoResult  = regexp.MustCompile(`^test (.+?)(?: - should panic| - compile fail| - compile)? \.\.\. (ok|FAILED|ignored)\b`)
	cargoOutput  = regexp.MustCompile(`^---- (.+) stdout ----$`)
	cargoUnbuilt = regexp.MustCompile("^error: (?:could not compile|failed to run custom build command for) `([^` ]+)")
	cargoLine    = regexp.MustCompile(` ?\(line \d+\)`)
	cargoStatus  = map[string]status{"ok": passed, "ignored": skipped}
)

func (*cargoTest) start(_ mirror.Site, online bool) (arguments string, env []string, err error) {
	arguments = " --no-fail-fast"
	if !online {
		arguments += " --offline"
	}
	// A test that prints as it runs would break up the lines of results.
	return arguments, []string{"CARGO_TERM_COLOR=never", "CARGO_TERM_QUIET=false", "CARGO_TERM_VERBOSE=false", "RUST_TEST_NOCAPTURE=0", "RUST_BACKTRACE=0"}, nil
}

func (c *cargoTest) read(raw string, l *log) string {
	line := strings.TrimRight(raw, "\r\n")
	target, result := cargoTarget.FindStringSubmatch(line), cargoResult.FindStringSubmatch(line)
	output, unbuilt := cargoOutput.FindStringSubmatch(line), cargoUnbuilt.FindStringSubmatch(line)
	switch {
	case line == "failures:" || strings.HasPrefix(line, "test result: "):
		c.listing, c.current = false, nil
	case output != nil && c.failures[output[1]] != nil:
		c.current = c.failures[output[1]]
	case c.current != nil:
		c.current.add(raw)
	case target != nil:
		c.endTarget(l)
		c.target = cmp.Or(target[3], target[2]) + " " + cmp.Or(strings.ReplaceAll(target[1], `\`, "/"), "doc-tests")
	case cargoStart.MatchString(line):
		c.listing = true
	case result != nil && c.listing && result[2] == "FAILED":
		if c.failures == nil {
			c.failures = map[string]*ends{}
		}
		c.failures[result[1]] = &ends{}
	case result != nil && c.listing:
		l.add(c.name(result[1]), cargoStatus[result[2]], "")
	case unbuilt != nil && c.target == "":
		if !slices.ContainsFunc(l.tests, func(t test) bool { return t.name == unbuilt[1] }) { // Each of a crate's targets says so.
			l.add(unbuilt[1], broken, c.other.String())
		}
		c.other = ends{}
	case strings.HasPrefix(line, "error: test failed") || strings.HasPrefix(line, "error: doctest failed"):
		c.crashed = c.listing || len(c.failures) == 0
	default:
		if strings.HasPrefix(line, "error") || strings.HasPrefix(line, "warning") {
			c.inError = line[0] == 'e'
		}
		if c.inError || c.target != "" {
			c.other.add(raw)
		}
	}
	return raw
}

func (c *cargoTest) name(test string) string {
	return strings.TrimPrefix(c.target+": ", ": ") + cargoLine.ReplaceAllString(test, "")
}

func (c *cargoTest) endTarget(l *log) {
	for name, output := range c.failures {
		l.add(c.name(name), failed, output.String())
	}
	if c.crashed {
		l.add(c.target, failed, c.other.String())
	} else if c.target != "" {
		l.add(c.target, group, "")
	}
	*c = cargoTest{}
}

func (c *cargoTest) finish(_ mirror.Site, l *log) {
	l.named = true
	c.endTarget(l)
}

func (*cargoTest) explains(exit int, r results) bool { return exit == 101 && r.hasFailures() }
