# Programs that are missing are installed into .tools; see .ci/need.
export PATH := $(CURDIR)/.tools/bin:$(PATH)

VERSION := $(shell git describe --tags --always --long --dirty 2>/dev/null)
LDFLAGS := -s -w -X main.version=$(VERSION)
FUZZ := ./...
FUZZTIME := 10s
EXTENSION := vscode-extension
# The packages with code for macOS or Windows that need no cgo, and so compile from any system.
PORTABLE := ./agent/internal/mirror ./agent/internal/remote ./agent/internal/sandbox/... ./internal/builtin ./internal/model ./internal/workspace

.PHONY: build install dist demo test test-editors test-install test-live test-windows build-macos build-portable stress fuzz lint bench eval nvim node servers

build:
	go build -ldflags '$(LDFLAGS)' -o bin/ ./cmd/agentls

install:
	go install -ldflags '$(LDFLAGS)' ./cmd/agentls

# Packaging the extension builds bin/agentls too.
dist: $(EXTENSION)/node_modules
	cd $(EXTENSION) && npm run package
	internal/release/dist

demo: build
	@.ci/need ollama 'ollama=0.24.0=cpu*' ollama
	@internal/demo/run

# Vet is left to lint, where golangci-lint runs it.
test: build nvim servers $(EXTENSION)/node_modules
	go test -race -vet=off ./...
	editors/nvim/test/run
	cd $(EXTENSION) && npm test

# Real Helix, Emacs, Neovim 0.11 and VS Code.
test-editors: build $(EXTENSION)/node_modules
	editors/test
	cd $(EXTENSION) && npm run test:editor

test-install: dist
	internal/release/try

# Real projects with installed dependencies, and real MCP and A2A counterparts. It needs Python 3.10.
test-live: node
	TEST_REAL_PROJECTS=1 go test -run Real ./agent/internal/mirror
	agent/internal/remote/testdata/install.sh
	go test -tags live -run Live ./agent/internal/remote

# Under Wine, unless this is Windows.
test-windows:
	.ci/windows

build-macos:
	@.ci/need zig zig=0.15.2 zig 'zig version | grep ^0.15'
	.ci/macos

# A quick look at the code for other systems, with no C compiler for them.
build-portable:
	GOOS=darwin go build $(PORTABLE)
	GOOS=windows go build $(PORTABLE)

stress:
	go test -tags stress -run Stress -timeout 30m -v ./internal/bench

# go test lists a package's targets and then names the package. It fuzzes one target at a time.
fuzz:
	@listed=$$(go test -list '^Fuzz' $(FUZZ)) || { echo "$$listed"; exit 1; }; \
	echo "$$listed" | awk '/^Fuzz/ { found[++n] = $$1 } /^ok/ { while (n) print $$2, found[n--] }' | \
	while read -r package target; do \
		echo "== $$target"; go test -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 1x $$package || exit 1; \
	done

# Only version 2 of golangci-lint has fmt.
lint: $(EXTENSION)/node_modules
	@.ci/need golangci-lint golangci-lint=2.12.2 golangci-lint 'golangci-lint fmt --help'
	@.ci/need actionlint actionlint=1.7.12 actionlint
	env golangci-lint run ./...
	env actionlint
	editors/nvim/test/lint
	cd $(EXTENSION) && npm run lint

bench: node servers
	@.ci/need ctags universal-ctags universal-ctags 'ctags --version | grep Universal'
	@.ci/need rg ripgrep ripgrep
	go test -run '^$$' -bench Index -benchtime 1x ./internal/bench
	go test -run '^$$' -bench 'Server|Token|Step|TaskGrowth' -benchtime 5x ./internal/bench
	go test -run '^$$' -bench Verify -benchtime 1x -timeout 2h ./internal/bench
	go test -run '^$$' -bench . -benchtime 20x -p 1 ./agent/... ./internal/model ./internal/workspace

eval: node
	go run ./internal/bench/eval $(EVAL)

# The language servers that tests and benchmarks run.
servers: node
	@.ci/servers

nvim:
	@.ci/need nvim nvim=0.12.2 neovim 'nvim --clean --headless -c "if has(\"nvim-0.11\") | quit | else | cquit | endif"'

node:
	@.ci/need node nodejs=22 node 'node -e "process.exit(parseInt(process.versions.node) < 20 ? 1 : 0)"'
	@.ci/need npm nodejs=22 node

$(EXTENSION)/node_modules: $(EXTENSION)/package-lock.json | node
	cd $(EXTENSION) && npm ci
	@touch $@
