package langserver

import (
	"context"
	"encoding/json"
	"strings"
	"sync"
	"time"

	"go.lsp.dev/protocol"
)

// An inbox holds what a server has said unasked.
type inbox struct {
	mu    sync.Mutex
	news  chan struct{} // holds a value once something has come
	heard heard
}

type heard struct {
	pushes  map[string]push // the latest for each file, by its path as the server sees it
	count   int             // of all pushes
	pulls   bool            // the server has offered to answer pulls
	working map[string]bool // the tokens of work in progress
	ended   map[string]int  // how often the work of each token has ended
	warning string          // the last that was meant for the user
	status  rustStatus
}

type push struct {
	number  int // among all pushes, from 1
	version *int32
	items   []item
}

// An item is a diagnostic as servers send it.
type item struct {
	Range    *span
	Severity int
	Code     json.RawMessage
	Message  string
}

func newInbox() inbox {
	return inbox{news: make(chan struct{}, 1), heard: heard{pushes: map[string]push{}, working: map[string]bool{}, ended: map[string]int{}}}
}

// receive fails for diagnostics that make no sense.
func (b *inbox) receive(method string, params []byte) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	select {
	case b.news <- struct{}{}:
	default:
	}
	h := &b.heard
	switch method {
	case protocol.MethodTextDocumentPublishDiagnostics:
		var p struct {
			URI         string
			Version     *int32
			Diagnostics []item
		}
		if err := json.Unmarshal(params, &p); err != nil || p.URI == "" || !sound(p.Diagnostics) {
			return errNonsense
		}
		h.count++
		h.pushes[pathOf(p.URI)] = push{h.count, p.Version, p.Diagnostics}
	case protocol.MethodClientRegisterCapability:
		h.pulls = h.pulls || strings.Contains(string(params), `"`+protocol.MethodTextDocumentDiagnostic+`"`)
	case protocol.MethodProgress:
		var p struct {
			Token json.RawMessage
			Value struct{ Kind string }
		}
		_ = json.Unmarshal(params, &p) // Then it has no kind.
		switch token := string(p.Token); p.Value.Kind {
		case "begin":
			h.working[token] = true
		case "end":
			delete(h.working, token)
			h.ended[token]++
		}
	case protocol.MethodWindowShowMessage:
		var p struct {
			Type    protocol.MessageType
			Message string
		}
		if err := json.Unmarshal(params, &p); err == nil && p.Type <= protocol.MessageTypeWarning {
			h.warning = p.Message
		}
	case "experimental/serverStatus":
		h.status = rustStatus{}
		_ = json.Unmarshal(params, &h.status) // Then it is not ready.
	}
	return nil
}

// sound reports whether each diagnostic has a place and words.
func sound(items []item) bool {
	for _, it := range items {
		if it.Range == nil || it.Range.Start.Line < 0 || it.Message == "" && it.Severity <= 1 {
			return false
		}
	}
	return true
}

// look calls read with the lock held.
func (b *inbox) look(read func(h *heard)) {
	b.mu.Lock()
	defer b.mu.Unlock()
	read(&b.heard)
}

// await returns when done holds, or when the server has no work in progress and has been silent for a time, if that is not zero.
func (c *client) await(ctx context.Context, silence time.Duration, done func(h *heard) bool) error {
	defer c.count(time.Now())
	for {
		var finished bool
		var silent <-chan time.Time
		c.inbox.look(func(h *heard) {
			finished = done(h)
			if silence > 0 && len(h.working) == 0 {
				silent = time.After(silence)
			}
		})
		if finished {
			return nil
		}
		select {
		case <-c.inbox.news:
		case <-silent:
			return nil
		case <-c.alive.Done():
			return context.Cause(c.alive)
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}
