package policy

import (
	"regexp"
	"slices"
	"strings"
)

// The parts that several shapes share.
const (
	variable   = `(CI|NO_COLOR|CGO_ENABLED|GOOS|GOARCH|NODE_ENV|PYTHONPATH|RUST_BACKTRACE)=\S+`
	script     = `(test|tests|build|lint|check|typecheck|type-check|format|fmt|compile|coverage|bench|docs|dev|e2e|vet)([:_-][\w:-]+)?`
	venv       = `((\./)?\.?venv/bin/|uv run |poetry run )?`
	pythonTool = `(pytest|mypy|pyright|flake8|pylint|black|ruff check|ruff format)`
	nodeTool   = `(tsc|jest|vitest|mocha|eslint|prettier)`
)

// shapes are the prefixes that are worth remembering. Each builds, tests, checks or reads, whatever follows it.
var shapes = []string{
	`go (test|build|vet|fmt|list|doc|version|mod tidy)|gofmt|golangci-lint run|staticcheck`,
	`cargo (test|build|check|clippy|fmt|doc|bench|tree|nextest run)`,
	`(npm|pnpm|yarn|bun) (test|run ` + script + `)|(pnpm|yarn) ` + script + `|npm ls|deno (test|check|lint|fmt)`,
	`(npx |pnpm exec |pnpm |yarn |(\./)?node_modules/\.bin/)?` + nodeTool,
	venv + `(` + pythonTool + `|python(3(\.\d+)?)? -m (unittest|` + pythonTool + `))`,
	`(make|just) ` + script + `|ctest|cmake --build`,
	`(mvn|\./mvnw) (test|compile|verify)|(gradle|\./gradlew) (test|build|check)`,
	`(dotnet|swift|zig) (test|build)|mix (test|compile)|(bundle exec )?(rspec|rubocop|rake test)`,
	`git (status|diff|log|show|blame|grep|ls-files|rev-parse)`,
	`cd|pwd|ls|cat|head|tail|wc|grep|rg|diff|sort|cut|tr|echo|true`,
}

var (
	knownShape = regexp.MustCompile(`^(` + variable + ` )*(` + strings.Join(shapes, "|") + `)$`)
	// bareWord needs no quotes in a rule, and can hide nothing in a question.
	bareWord = regexp.MustCompile(`^[\w./:=-]{1,40}$`)
)

// The most words in a prefix, and prefixes in an offer.
const maxWords, maxPrefixes = 6, 5

// Prefixes gives the rules that a line lacks to run unasked. It gives none unless each has a known shape,
// and they would do.
func Prefixes(rules []string, line string) (prefixes []string) {
	for _, c := range parse(line) {
		if c.isAllowed(rules) || c.isAllowed(prefixes) {
			continue
		}
		prefix := c.knownPrefix()
		if prefix == "" || len(prefixes) == maxPrefixes {
			return nil
		}
		prefixes = append(prefixes, prefix)
	}
	if !Allows(slices.Concat(rules, prefixes), line) {
		return nil
	}
	return prefixes
}

// knownPrefix gives the shortest start of a command that has a known shape, or "".
func (c command) knownPrefix() string {
	prefix := ""
	for _, w := range c[:min(len(c), maxWords)] {
		if !bareWord.MatchString(w.text) {
			break
		}
		prefix = strings.TrimSpace(prefix + " " + w.text)
		if knownShape.MatchString(prefix) {
			return prefix
		}
	}
	return ""
}
