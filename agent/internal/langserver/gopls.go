package langserver

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"go.lsp.dev/protocol"
)

// diagnoseFiles returns once gopls has pushed the errors of the files' whole modules.
const diagnoseFiles = "gopls.diagnose_files"

const systems = `(aix|android|darwin|dragonfly|freebsd|illumos|ios|js|linux|netbsd|openbsd|plan9|solaris|wasip1|windows|` +
	`386|amd64|arm|arm64|loong64|mips\w*|ppc64\w*|riscv64|s390x|wasm)`

var (
	// otherSystem ends a message that holds only in a build for another system, which gopls makes once such a file is open.
	otherSystem  = regexp.MustCompile(` \[` + systems + `(,\w+)?\]$`)
	systemSuffix = regexp.MustCompile(`_` + systems + `(_test)?\.go$`)
	noPackage    = regexp.MustCompile(`no package|no views|initialization failed`)
)

func (s *server) askGopls(ctx context.Context, a *answer, names []string) error {
	var built []string
	var addresses []any
	modules, folders := map[string]bool{}, map[string]bool{}
	for _, name := range names {
		if goIgnores(name) {
			a.skipped[name] = "Go builds leave out " + name
		} else {
			built = append(built, name)
		}
	}
	built = s.openOnly(ctx, built)
	for _, name := range built {
		addresses = append(addresses, s.uri(name))
		modules[s.moduleOf(name)], folders[path.Dir(name)] = true, true
	}
	if len(built) == 0 {
		return nil
	}
	if err := s.loadPackages(ctx, a, built); err != nil {
		return err
	}
	err := s.callAgain(ctx, protocol.MethodWorkspaceExecuteCommand, object{"command": diagnoseFiles, "arguments": []any{object{"Files": addresses}}}, nil)
	if err != nil {
		return err
	}
	s.takePushes(a, func(name string) bool {
		return !goIgnores(name) && (modules[s.moduleOf(name)] || path.Base(name) == "go.work")
	})
	for name, faults := range a.faults {
		if !folders[path.Dir(name)] {
			a.faults[name] = slices.DeleteFunc(faults, func(f fault) bool { return otherSystem.MatchString(f.message) })
		}
	}
	a.whole = !modules[""]
	return nil
}

// loadPackages asks a question about each file, which has gopls load its package. diagnoseFiles covers only those
// that are loaded, so it could call a new one clean. A file in no package shows by a refusal.
func (s *server) loadPackages(ctx context.Context, a *answer, names []string) error {
	for _, name := range names {
		err := s.callAgain(ctx, protocol.MethodTextDocumentDefinition, protocol.TextDocumentPositionParams{TextDocument: s.identify(name)}, nil)
		if err != nil && !isRefusal(err) {
			return err
		}
		if err != nil && noPackage.MatchString(err.Error()) {
			a.skipped[name] = name + " is in no package that it builds"
		}
	}
	return nil
}

// goIgnores reports whether the go command passes over a file because of its path.
func goIgnores(name string) bool {
	for element := range strings.SplitSeq(name, "/") {
		if element == "testdata" || element[0] == '_' || element[0] == '.' {
			return true
		}
	}
	return strings.HasSuffix(strings.ToLower(name), ".go") && !strings.HasSuffix(name, ".go")
}

// moduleOf gives the folder of a file's go.mod, or "".
func (s *server) moduleOf(name string) string {
	for dir := path.Dir(name); ; dir = path.Dir(dir) {
		if s.held.Has(path.Join(dir, "go.mod")) {
			return dir
		}
		if dir == "." {
			return ""
		}
	}
}

// onePerModule picks a file from the module of each of the concerned ones, since gopls then checks all of it.
// It is among the candidates, and built on every system.
func (s *server) onePerModule(concerned, candidates []string) (picked []string) {
	wanted := map[string]bool{}
	for _, name := range concerned {
		wanted[s.moduleOf(name)] = true
	}
	for _, name := range candidates {
		module := s.moduleOf(name)
		if !wanted[module] || goIgnores(name) || systemSuffix.MatchString(name) || strings.Contains("/"+name, "/vendor/") {
			continue
		}
		if text, err := s.text(name); err == nil && !strings.Contains(text, "//go:build") {
			picked, wanted[module] = append(picked, name), false
		}
	}
	return picked
}
