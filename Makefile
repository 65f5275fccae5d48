# Programs that are missing are installed into .tools; see .ci/need.
export PATH := $(CURDIR)/.tools/bin:$(PATH)

VERSION := $(shell git describe --tags --always --dirty 2>/dev/null)
LDFLAGS := -X main.version=$(VERSION)

.PHONY: build install demo test test-live lint bench nvim

build:
	go build -ldflags '$(LDFLAGS)' -o bin/ ./cmd/agentls

install:
	go install -ldflags '$(LDFLAGS)' ./cmd/agentls

demo: build
	@.ci/need ollama 'ollama=0.24.0=cpu*' ollama
	@internal/demo/run

test: nvim
	go test -race ./...

lint:
	@.ci/need golangci-lint golangci-lint=2.12.2 golangci-lint 'golangci-lint version | grep -E "version v?2\."'
	go vet ./...
	env golangci-lint run ./...

nvim:
	@.ci/need nvim nvim=0.12.2 neovim 'nvim --clean --headless -c "if has(\"nvim-0.11\") | quit | else | cquit | endif"'
