package lsp

import (
	"fmt"
	"strings"
	"time"

	"go.lsp.dev/protocol"

	"github.com/agentls/agentls/internal/display"
)

// progress shows a task in the editor's own progress indicator.
type progress struct{ messages chan string }

func (s *server) beginProgress(session string) *progress {
	bar := &progress{make(chan string, 8)}
	if !s.editor.progress {
		return bar
	}
	go func() {
		token := protocol.String(fmt.Sprint(session, "/", time.Now().UnixNano()))
		if s.client.WorkDoneProgressCreate(s.ctx, &protocol.WorkDoneProgressCreateParams{Token: token}) != nil {
			return
		}
		send := func(value any) {
			encoded, _ := protocol.Marshal(value)
			_ = s.client.Progress(s.ctx, &protocol.ProgressParams{Token: token, Value: encoded})
		}
		send(protocol.WorkDoneProgressBegin{Kind: "begin", Title: "agentls", Cancellable: new(true)})
		for message := range bar.messages {
			send(protocol.WorkDoneProgressReport{Kind: "report", Message: &message})
		}
		send(protocol.WorkDoneProgressEnd{Kind: "end"})
	}()
	return bar
}

// report drops a message if the editor is behind.
func (p *progress) report(message string) {
	select {
	case p.messages <- display.Line(message):
	default:
	}
}

func (p *progress) end() { close(p.messages) }

func (s *server) cancelProgress(params struct{ Token string }) {
	go func() {
		id, _, _ := strings.Cut(params.Token, "/")
		if _, session, err := s.session(id); err == nil {
			session.Cancel()
		}
	}()
}
