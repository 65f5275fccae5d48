package lsp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/agentls/agentls/agent"
	"github.com/agentls/agentls/index"
	"github.com/agentls/agentls/internal/config"
	"github.com/agentls/agentls/internal/model"
)

// argument is the one object that every command takes.
type argument struct {
	Session     string       `json:"session,omitempty"`
	Prompt      string       `json:"prompt,omitempty"`
	Mode        string       `json:"mode,omitempty"`
	URI         string       `json:"uri,omitempty"`
	Range       *span        `json:"range,omitempty"`
	Diagnostics []diagnostic `json:"diagnostics,omitempty"`
	Answer      string       `json:"answer,omitempty"`
	Hunks       []string     `json:"hunks,omitempty"`
	Path        string       `json:"path,omitempty"`
	Text        string       `json:"text,omitempty"`
	Kind        string       `json:"kind,omitempty"`
	Target      string       `json:"target,omitempty"`
	Limit       int          `json:"limit,omitempty"`
}

type diagnostic struct {
	Range   span   `json:"range"`
	Message string `json:"message"`
}

type command func(s *server, ctx context.Context, a argument) (any, error)

var commands = map[string]command{
	"agentls.ask":       (*server).ask,
	"agentls.open":      (*server).open,
	"agentls.send":      onSession((*server).sendTyped),
	"agentls.review":    onSession((*server).review),
	"agentls.accept":    onSession((*server).accept),
	"agentls.reject":    onSession((*server).reject),
	"agentls.undo":      onSession((*server).undo),
	"agentls.sessions":  (*server).sessions,
	"agentls.delete":    (*server).deleteSession,
	"agentls.query":     (*server).query,
	"agentls.complete":  (*server).complete,
	"agentls.providers": (*server).providers,
	"agentls.status":    onSession(func(*server, *project, *agent.Session, argument) error { return nil }),
	"agentls.cancel": onSession(func(_ *server, _ *project, session *agent.Session, _ argument) error {
		session.Cancel()
		return nil
	}),
	"agentls.answer": onSession(func(_ *server, _ *project, session *agent.Session, a argument) error {
		return session.Answer(a.Answer)
	}),
	"agentls.revise": onSession(func(_ *server, _ *project, session *agent.Session, a argument) error {
		if len(a.Hunks) != 1 {
			return invalid(errors.New("hunks must hold one id"))
		}
		return session.Revise(a.Hunks[0], a.Text)
	}),
	"agentls.transcript": aboutSession(func(_ *project, session *agent.Session, _ argument) (any, error) {
		return session.Transcript(), nil
	}),
	"agentls.proposed": aboutSession(func(_ *project, session *agent.Session, a argument) (any, error) {
		return session.Proposed(a.Path)
	}),
	"agentls.trace": aboutSession(func(p *project, session *agent.Session, _ argument) (any, error) {
		var trace traceText
		err := p.agent.Trace(session.ID(), &trace)
		return trace.String(), err
	}),
	"agentls.models": aboutProject(func(ctx context.Context, p *project) (any, error) { return p.agent.Models(ctx) }),
	"agentls.trust":  aboutProject(func(_ context.Context, p *project) (any, error) { return nil, config.Trust(p.Root) }),
}

// traceText is bounded, since a trace repeats the whole history for each request.
type traceText struct{ strings.Builder }

func (t *traceText) Write(piece []byte) (int, error) {
	if t.Len()+len(piece) > 32<<20 {
		return 0, errors.New("the trace is larger than the limit of 32 MiB; read it with `agentls trace`")
	}
	return t.Builder.Write(piece)
}

// status is a session's status, with the folder that its paths are relative to.
type status struct {
	agent.Status
	Root string `json:"root"`
}

// onSession makes a command that acts on a session and gives its status.
func onSession(act func(*server, *project, *agent.Session, argument) error) command {
	return func(s *server, _ context.Context, a argument) (any, error) {
		p, session, err := s.session(a.Session)
		if err == nil {
			err = act(s, p, session, a)
		}
		if err != nil {
			return nil, err
		}
		return status{session.Status(), p.Root}, nil
	}
}

func aboutSession(get func(*project, *agent.Session, argument) (any, error)) command {
	return func(s *server, _ context.Context, a argument) (any, error) {
		p, session, err := s.session(a.Session)
		if err != nil {
			return nil, err
		}
		return get(p, session, a)
	}
}

func aboutProject(get func(context.Context, *project) (any, error)) command {
	return func(s *server, ctx context.Context, a argument) (any, error) {
		p, _, err := s.projectFor(a.URI)
		if err != nil {
			return nil, err
		}
		return get(ctx, p)
	}
}

type executeParams struct {
	Command   string
	Arguments []json.RawMessage
}

func (s *server) executeCommand(ctx context.Context, params executeParams) (any, error) {
	run, known := commands[params.Command]
	if !known {
		return nil, invalid(fmt.Errorf("there is no command %q", params.Command))
	}
	var a argument
	if len(params.Arguments) > 0 {
		first := params.Arguments[0]
		bare := params.Command == "agentls.ask" && json.Unmarshal(first, &a.Prompt) == nil
		if err := json.Unmarshal(first, &a); err != nil && !bare && string(first) != "[]" {
			return nil, invalid(err)
		}
	}
	s.awaitSettings()
	result, err := run(s, ctx, a)
	if err != nil {
		return nil, err
	}
	return plain(result), nil
}

func (s *server) sessions(context.Context, argument) (any, error) {
	statuses := []status{}
	for _, p := range s.allProjects() {
		for _, listed := range p.agent.Sessions() {
			statuses = append(statuses, status{listed, p.Root})
		}
	}
	slices.SortStableFunc(statuses, func(a, b status) int { return b.Updated.Compare(a.Updated) })
	return statuses, nil
}

// providers lets an editor send a key together with its address, which no weaker settings can then change.
func (*server) providers(context.Context, argument) (any, error) {
	addresses := map[string]string{}
	for _, preset := range model.Presets() {
		addresses[preset.Name] = preset.BaseURL
	}
	return addresses, nil
}

func (s *server) query(ctx context.Context, a argument) (any, error) {
	p, _, err := s.projectFor(a.URI)
	if err != nil {
		return nil, err
	}
	return p.query(ctx, index.Query{Kind: a.Kind, Target: a.Target, Limit: a.Limit})
}

// query asks the index about the text as the editor has it.
func (p *project) query(ctx context.Context, q index.Query) ([]index.Hit, error) {
	x, err := p.agent.Index()
	if err != nil {
		return nil, err
	}
	q.Overlay = map[string][]byte{}
	for name, text := range p.Buffers() {
		q.Overlay[name] = []byte(text)
	}
	return x.Query(ctx, q)
}
