package langserver

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/agentls/agentls/agent/internal/mirror"
	"github.com/agentls/agentls/internal/display"
	"github.com/agentls/agentls/internal/workspace"
)

// A document is a file that is open in the server. It hides the one on disk.
type document struct {
	version int32
	text    string
}

func (s *server) uri(name string) uri.URI { return uri.File(filepath.Join(s.held.Dir(), name)) }

func (s *server) identify(name string) protocol.TextDocumentIdentifier {
	return protocol.TextDocumentIdentifier{URI: s.uri(name)}
}

// pathOf gives the path of a file's URI, and any other URI as it is.
func pathOf(address string) string {
	if u, err := uri.Parse(address); err == nil && u.IsFile() {
		return u.FsPath()
	}
	return address
}

// nameOf gives the project's name for a path of the server's, if the project has that file.
func (s *server) nameOf(path string) (name string, ok bool) {
	name, err := filepath.Rel(s.held.Dir(), path)
	name = filepath.ToSlash(name)
	return name, err == nil && s.held.Has(name)
}

// text gives a file of the mirror, decoded.
func (s *server) text(name string) (string, error) {
	raw, err := s.held.Read(name)
	return workspace.Decode(raw), err
}

// announce tells the server what a sync has changed.
func (s *server) announce(ctx context.Context, d mirror.Delta) {
	var events []protocol.FileEvent
	add := func(kind protocol.FileChangeType, names []string) {
		for _, name := range names {
			events = append(events, protocol.FileEvent{URI: s.uri(name), Type: kind})
		}
	}
	add(protocol.FileChangeTypeDeleted, d.Deleted)
	add(protocol.FileChangeTypeCreated, d.Created)
	add(protocol.FileChangeTypeChanged, d.Changed)
	for _, name := range slices.Concat(d.Deleted, d.Created, d.Changed) {
		if _, isOpen := s.open[name]; isOpen {
			_ = s.update(ctx, name) // It is closed if it cannot be read.
		}
	}
	if len(events) > 0 {
		s.notify(ctx, protocol.MethodWorkspaceDidChangeWatchedFiles, protocol.DidChangeWatchedFilesParams{Changes: events})
	}
}

// openOnly makes the files the open ones, and gives those that could be read.
func (s *server) openOnly(ctx context.Context, names []string) (opened []string) {
	for name := range s.open {
		if !slices.Contains(names, name) {
			s.closeDocument(ctx, name)
		}
	}
	for _, name := range names {
		if err := s.update(ctx, name); err == nil {
			opened = append(opened, name)
		}
	}
	return opened
}

// update opens a file or sends its new text. One that cannot be read is closed.
func (s *server) update(ctx context.Context, name string) error {
	text, err := s.text(name)
	old, isOpen := s.open[name]
	if err != nil && isOpen {
		s.closeDocument(ctx, name)
	}
	if err != nil || isOpen && old.text == text {
		return err
	}
	s.lastDocument++
	s.open[name] = document{s.lastDocument, text}
	if !utf8.ValidString(text) {
		text = string([]rune(text)) // One character for each bad byte, as positions are counted.
	}
	if isOpen {
		s.notify(ctx, protocol.MethodTextDocumentDidChange, protocol.DidChangeTextDocumentParams{
			TextDocument:   protocol.VersionedTextDocumentIdentifier{TextDocumentIdentifier: s.identify(name), Version: s.lastDocument},
			ContentChanges: []protocol.TextDocumentContentChangeEvent{&protocol.TextDocumentContentChangeWholeDocument{Text: text}},
		})
		return nil
	}
	s.notify(ctx, protocol.MethodTextDocumentDidOpen, protocol.DidOpenTextDocumentParams{TextDocument: protocol.TextDocumentItem{
		URI: s.uri(name), LanguageID: protocol.LanguageKind(languageID(name)), Version: s.lastDocument, Text: text,
	}})
	return nil
}

func (s *server) closeDocument(ctx context.Context, name string) {
	delete(s.open, name)
	s.notify(ctx, protocol.MethodTextDocumentDidClose, protocol.DidCloseTextDocumentParams{TextDocument: s.identify(name)})
}

// relative rewrites the paths in a server's words as the project's own, from its root.
func (s *server) relative(words string) string {
	if s.held != nil {
		words = s.held.ToProject(strings.ReplaceAll(words, string(s.uri("."))+"/", ""))
	}
	return strings.ReplaceAll(words, s.project.Root+string(filepath.Separator), "")
}

// phrase makes a server's words safe to show: one short line, without secrets.
func (s *server) phrase(words string) string {
	const maxRead, maxShown = 64 << 10, 400
	words = display.Text(strings.ToValidUTF8(words[:min(len(words), maxRead)], ""))
	words = strings.Join(strings.Fields(s.project.Secrets.Mask(s.relative(words))), " ")
	if runes := []rune(words); len(runes) > maxShown {
		return string(runes[:maxShown]) + "…"
	}
	return words
}
