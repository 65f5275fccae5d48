//go:build unix

package policy

import (
	"strings"
	"testing"
)

func TestAKnownShapeIsOffered(t *testing.T) {
	for line, want := range map[string]string{
		"go test ./... -run 'A|B'": "go test", "npm run build -- --watch": "npm run build", "python -m pytest -x": "python -m pytest",
		"cargo test": "cargo test", "cd web && npm test 2>&1 | tail": "cd, npm test, tail", "ls && go vet . && go vet ./x": "go vet",
		"CGO_ENABLED=0 go build": "CGO_ENABLED=0 go build", "uv run pytest -q": "uv run pytest", "npx tsc --noEmit": "npx tsc",
		".venv/bin/python3.12 -m unittest": ".venv/bin/python3.12 -m unittest", "pnpm test:unitFast": "pnpm test:unitFast",
		`"git" di\ff HEAD`: "git diff", "make lint": "make lint",
	} {
		if got := strings.Join(Prefixes([]string{"ls"}, line), ", "); got != want {
			t.Errorf("%q offers %q, want %q", line, got, want)
		}
	}
}

func TestNothingElseIsOffered(t *testing.T) {
	for _, line := range []string{
		"", "ls", "sh x.sh", "bash -c 'go test'", "python x.py", "python -m pip install x", "python -c 1", "node x.js", "env go test",
		"sudo go test", "xargs go test", "npx left-pad", "npx", "git", "git push", "git -c a=b status", "git clean -f", "rm x", "curl x",
		"go run .", "go", "npm install", "npm run env", "npm exec x", "yarn node", "bun run x.ts", "uv run x.py", "make", "make install",
		"find .", "sed -n 1p a", "go test && rm x", "go test | sh", "go test > out", "go test $X", "go test -exec x", "gofmt -w .",
		"PATH=. go test", "GOFLAGS=-exec=x go test", "'go test'", "CI='1 go' test", "./go test", "go test; go test -exec x", "go testx",
		"cd a; pwd; cat a; head a; tail a; wc a",
	} {
		if got := Prefixes([]string{"ls"}, line); got != nil {
			t.Errorf("%q offers %q", line, got)
		}
	}
}

func TestTheGuardOfAFolderNeedsNoRule(t *testing.T) {
	const line = "cd web || exit; ls; ls"
	if got := Prefixes([]string{"ls"}, line); len(got) != 1 || got[0] != "cd" || Allows([]string{"ls"}, line) || !Allows([]string{"cd", "ls"}, line) {
		t.Errorf("it is offered as %q", got)
	}
}
