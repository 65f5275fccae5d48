package langserver

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
)

// Only a server that neither answers pulls nor gives versions is waited for by the clock. Tests shorten these.
var (
	maxSilence = 10 * time.Second       // until a file that it has said nothing about counts as not checked
	settleTime = 500 * time.Millisecond // of silence, until its last word counts
)

// A fault is an error in a file of the project.
type fault struct {
	path          string
	line          int // from 0
	code, message string
}

// An answer is what a server says of one version of the project.
type answer struct {
	faults  map[string][]fault // by path
	skipped map[string]string  // why it did not check some of the files that it was asked about
	whole   bool
}

func newAnswer() *answer { return &answer{faults: map[string][]fault{}, skipped: map[string]string{}} }

// ask starts the server if need be, and gives the errors in the files, and in any others that it tells of.
// How it knows that they are complete depends on what the server offers.
func (s *server) ask(ctx context.Context, names []string) (*answer, error) {
	if err := s.start(ctx); err != nil {
		return nil, err
	}
	a := newAnswer()
	for _, name := range names {
		if _, err := s.text(name); err != nil {
			a.skipped[name] = fmt.Sprintf("%s cannot be read: %v", name, err)
		}
	}
	switch {
	case s.offers.command(diagnoseFiles):
		return a, s.askGopls(ctx, a, names)
	case s.offers.command(tsserverRequest):
		return a, s.askEach(ctx, a, names, s.askTsserver)
	case s.offers.ServerInfo.Name == "rust-analyzer":
		return a, s.askRustAnalyzer(ctx, a, names)
	case !s.pulls():
		err := s.awaitPushes(ctx, a, names)
		if err != nil || !s.pulls() { // It may have offered pulls meanwhile.
			return a, err
		}
	}
	return a, s.askEach(ctx, a, names, s.pull)
}

func (s *server) pulls() (offered bool) {
	s.inbox.look(func(h *heard) { offered = h.pulls })
	return offered || !slices.Contains([]string{"", "null", "false"}, string(s.offers.Capabilities.DiagnosticProvider))
}

// askEach opens the files, project by project, and makes a request for each. What is wrong with a project's
// configuration comes by push.
func (s *server) askEach(ctx context.Context, a *answer, names []string, request func(context.Context, *answer, string) error) error {
	for _, group := range s.byProject(names) {
		for _, name := range s.openOnly(ctx, group) {
			err := request(ctx, a, name)
			if isRefusal(err) {
				a.skipped[name] = fmt.Sprintf("it refused %s: %v", name, err)
			} else if err != nil {
				return err
			}
		}
		s.takePushes(a, func(name string) bool { return s.recipe.isConfig(name) && a.faults[name] == nil })
	}
	return nil
}

func (s *server) pull(ctx context.Context, a *answer, name string) error {
	var report struct {
		Kind             string
		Items            []item
		RelatedDocuments map[string]struct{ Items []item }
	}
	if err := s.callAgain(ctx, protocol.MethodTextDocumentDiagnostic, protocol.DocumentDiagnosticParams{TextDocument: s.identify(name)}, &report); err != nil {
		return err
	}
	if report.Items == nil && report.Kind != "full" || !sound(report.Items) {
		return errNonsense
	}
	s.take(a, name, report.Items)
	for address, related := range report.RelatedDocuments {
		if other, ok := s.nameOf(pathOf(address)); ok && related.Items != nil && sound(related.Items) {
			s.take(a, other, related.Items)
		}
	}
	return nil
}

// take keeps the errors among a file's diagnostics. One without a severity is an error.
func (s *server) take(a *answer, name string, items []item) {
	delete(a.faults, name)
	for _, it := range items {
		if it.Severity <= int(protocol.DiagnosticSeverityError) {
			a.faults[name] = append(a.faults[name], fault{name, it.Range.Start.Line, strings.Trim(string(it.Code), `"`), s.relative(it.Message)})
		}
	}
}

func (s *server) takePushes(a *answer, wanted func(name string) bool) {
	s.inbox.look(func(h *heard) {
		for path, p := range h.pushes {
			if name, ok := s.nameOf(path); ok && wanted(name) {
				s.take(a, name, p.items)
			}
		}
	})
}

// awaitPushes opens the files afresh, and waits for a push for each: one with the version that was sent, or else
// one without a version that silence follows. It returns early if the server offers pulls.
func (s *server) awaitPushes(ctx context.Context, a *answer, names []string) error {
	if len(s.open) > 0 {
		s.openOnly(ctx, nil)
		s.catchUp(ctx) // Closing a file clears its diagnostics, which must not pass for the next answer.
	}
	var earlier int
	s.inbox.look(func(h *heard) { earlier = h.count })
	waiting := s.openOnly(ctx, names)
	for _, name := range waiting {
		s.notify(ctx, protocol.MethodTextDocumentDidSave, protocol.DidSaveTextDocumentParams{TextDocument: s.identify(name)})
	}
	versioned, silence := true, maxSilence
	if s.offers.ServerInfo.Name == "clangd" { // It always answers, and is silent while it compiles.
		silence = 0
	}
	err := s.await(ctx, silence, func(h *heard) bool {
		waiting = slices.DeleteFunc(waiting, func(name string) bool {
			p := h.pushes[s.uri(name).FsPath()]
			answered := p.number > earlier && (p.version == nil || *p.version == s.open[name].version)
			versioned = versioned && (!answered || p.version != nil)
			return answered
		})
		return len(waiting) == 0 || h.pulls
	})
	switch {
	case err != nil || s.pulls():
		return err
	case len(waiting) > 0 && len(waiting) == len(s.open):
		return errors.New("it said nothing about the files")
	case versioned:
		s.catchUp(ctx)
	default:
		err = s.await(ctx, settleTime, func(*heard) bool { return false })
	}
	for _, name := range waiting {
		a.skipped[name] = "it said nothing about " + name
	}
	s.takePushes(a, func(name string) bool { return a.skipped[name] == "" })
	if s.alive.Err() != nil {
		return context.Cause(s.alive)
	}
	return err
}

// catchUp returns once the server has dealt with what was sent, by a request that the protocol has it refuse.
// One that ignores the request is given a little time instead.
func (s *server) catchUp(ctx context.Context) {
	defer context.AfterFunc(ctx, s.stop)()
	defer s.count(time.Now())
	limited, cancel := context.WithTimeout(ctx, 4*settleTime)
	defer cancel()
	_, _ = s.conn.Call(limited, "$/agentls/ping", object{}, new(jsonrpc2.RawMessage))
}

// inFolder reports whether a file of the project lies under one of its folders.
func inFolder(dir, name string) bool {
	return dir == "." || strings.HasPrefix(name, dir+"/")
}
