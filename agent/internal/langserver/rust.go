package langserver

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"go.lsp.dev/protocol"
)

// rustStatus says whether rust-analyzer has loaded the project, and how that went.
type rustStatus struct {
	Quiescent       bool
	Health, Message string
}

// hasRustAnalyzer is false for rustup's proxy if no toolchain has the component.
func hasRustAnalyzer(program string) bool {
	proxy, _ := os.Stat(program)
	rustup, err := os.Stat(lookIn(filepath.Dir(program), "rustup"))
	if err != nil || !os.SameFile(proxy, rustup) {
		return true
	}
	home, _ := os.UserHomeDir()
	toolchains := filepath.Join(cmp.Or(os.Getenv("RUSTUP_HOME"), filepath.Join(home, ".rustup")), "toolchains")
	found, _ := filepath.Glob(filepath.Join(globQuote(toolchains), "*", "bin", "rust-analyzer*"))
	return len(found) > 0
}

// rustOptions leave the errors to cargo check, which runs only when asked. The server's own miss most type errors.
func rustOptions(*server) object {
	options := object{"checkOnSave": false, "diagnostics": object{"enable": false}, "cachePriming": object{"enable": false}}
	return object{"": options, "rust-analyzer": options}
}

// awaitRust returns once the project is loaded.
func (s *server) awaitRust(ctx context.Context) error {
	var status rustStatus
	s.catchUp(ctx)
	err := s.await(ctx, 0, func(h *heard) bool {
		status = h.status
		return status.Quiescent
	})
	if err == nil && status.Health == "error" {
		return errors.New("it cannot load the project: " + status.Message)
	}
	return err
}

// askRustAnalyzer has it run cargo check, and waits for the end of that work.
func (s *server) askRustAnalyzer(ctx context.Context, a *answer, names []string) error {
	if err := s.awaitRust(ctx); err != nil {
		return err
	}
	checks := func(h *heard) (ended int) {
		for token, count := range h.ended {
			if strings.Contains(token, "flycheck") {
				ended += count
			}
		}
		return ended
	}
	var earlier int
	var ran bool
	var warning string
	s.inbox.look(func(h *heard) { earlier, h.warning = checks(h), "" })
	s.notify(ctx, "rust-analyzer/runFlycheck", object{"textDocument": nil})
	err := s.await(ctx, maxSilence, func(h *heard) bool {
		ran, warning = checks(h) > earlier && len(h.working) == 0, h.warning
		return ran
	})
	switch {
	case err != nil:
		return err
	case !ran || strings.Contains(warning, "cargo check failed"):
		return errors.New(cmp.Or(warning, "it did not run cargo check"))
	}
	err = s.askEach(ctx, a, names, func(ctx context.Context, a *answer, name string) error {
		var parents []json.RawMessage
		err := s.callAgain(ctx, "experimental/parentModule", protocol.TextDocumentPositionParams{TextDocument: s.identify(name)}, &parents)
		if err == nil && len(parents) == 0 {
			a.skipped[name] = name + " is in no crate that it builds"
		}
		return err
	})
	s.catchUp(ctx)
	s.takePushes(a, func(string) bool { return true })
	a.whole = true
	return err
}
