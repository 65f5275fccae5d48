package lsp

import (
	"context"
	"encoding/json"
	"sync"
	"time"

	"go.lsp.dev/protocol"

	"github.com/agentls/agentls/internal/config"
)

// editorSettings are the editor's two sources. The section overrides initializationOptions.
type editorSettings struct {
	mu               sync.Mutex
	initial, section config.Table
	pulled           chan struct{} // closed once the latest request for the section has ended
}

// ownSettings gives the flags over the editor's settings. A faulty source stays as it is, for a task to report.
func (s *server) ownSettings() config.Table {
	s.settings.mu.Lock()
	defer s.settings.mu.Unlock()
	sources := []config.Table{s.settings.initial, s.settings.section, s.options.Settings}
	for i, source := range sources {
		if checked, err := config.Check(config.OwnSource, source); err == nil {
			sources[i] = checked
		}
	}
	return config.Merge(sources...)
}

func (s *server) didChangeConfiguration(params struct{ Settings json.RawMessage }) {
	var pushed struct{ Agentls config.Table }
	if json.Unmarshal(params.Settings, &pushed) == nil && pushed.Agentls != nil {
		s.setSection(pushed.Agentls)
		go s.reportSettings()
		return
	}
	_, _ = s.pullSettings(s.ctx, nil)
}

func (s *server) pullSettings(context.Context, []byte) (any, error) {
	pulled := make(chan struct{})
	s.settings.mu.Lock()
	s.settings.pulled = pulled
	s.settings.mu.Unlock()
	go func() {
		defer s.reportSettings()
		defer close(pulled)
		if !s.editor.configuration {
			return
		}
		sections, err := s.client.Configuration(s.ctx, &protocol.ConfigurationParams{Items: []protocol.ConfigurationItem{{Section: new("agentls")}}})
		var section config.Table
		if err == nil && len(sections) == 1 && json.Unmarshal(sections[0], &section) == nil {
			s.setSection(section)
		}
	}()
	return nil, nil
}

func (s *server) setSection(section config.Table) {
	s.settings.mu.Lock()
	s.settings.section = section
	s.settings.mu.Unlock()
	for _, p := range s.allProjects() {
		p.agent.Configure(s.ownSettings())
	}
}

// awaitSettings gives the editor a moment to answer a request for its settings.
func (s *server) awaitSettings() {
	s.settings.mu.Lock()
	pulled := s.settings.pulled
	s.settings.mu.Unlock()
	if pulled != nil {
		select {
		case <-pulled:
		case <-time.After(time.Second):
		}
	}
}

func (s *server) reportSettings() {
	for _, p := range s.allProjects() {
		if _, err := config.Load(p.Root, s.ownSettings()); err != nil {
			s.say(protocol.MessageTypeError, err.Error())
			return
		}
	}
}

const trustAction = "Trust this project's settings"

// offerTrust asks, once, about a project whose settings are held back. It comes straight after the user's
// own action, and the task does not wait for it.
func (s *server) offerTrust(p *project) {
	if settings, _ := config.Load(p.Root, s.ownSettings()); !settings.Untrusted || p.trustOffered.Swap(true) {
		return
	}
	choice, _ := s.client.ShowMessageRequest(s.ctx, &protocol.ShowMessageRequestParams{
		Type:    protocol.MessageTypeWarning,
		Message: "agentls: this project's .agentls.toml or .mcp.json may run programs or send code elsewhere. Use them from the next message on?",
		Actions: []protocol.MessageActionItem{{Title: "Not now"}, {Title: trustAction}},
	})
	if choice != nil && choice.Title == trustAction {
		if err := config.Trust(p.Root); err != nil {
			s.say(protocol.MessageTypeError, err.Error())
		}
	}
}
