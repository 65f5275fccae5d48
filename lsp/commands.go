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
	"github.com/agentls/agentls/lsp/internal/chatfile"
	"github.com/agentls/agentls/lsp/internal/document"
)

// argument is the one object that every command takes.
type argument struct {
	Session     string          `json:"session,omitempty"`
	Prompt      string          `json:"prompt,omitempty"`
	Mode        string          `json:"mode,omitempty"`
	URI         string          `json:"uri,omitempty"`
	Range       *document.Range `json:"range,omitempty"`
	Diagnostics []diagnostic    `json:"diagnostics,omitempty"`
	Question    string          `json:"question,omitempty"`
	Answer      string          `json:"answer,omitempty"`
	Reason      string          `json:"reason,omitempty"`
	Message     string          `json:"message,omitempty"`
	Process     string          `json:"process,omitempty"`
	Turn        string          `json:"turn,omitempty"`
	Hunks       []string        `json:"hunks,omitempty"`
	Path        string          `json:"path,omitempty"`
	Text        string          `json:"text,omitempty"`
	Kind        string          `json:"kind,omitempty"`
	Target      string          `json:"target,omitempty"`
	Limit       int             `json:"limit,omitempty"`
}

type diagnostic struct {
	Range   document.Range `json:"range"`
	Message string         `json:"message"`
}

// status is a session's status, with the folder that its paths are relative to.
type status struct {
	agent.Status
	Root string `json:"root"`
}

type command func(context.Context, argument) (any, error)

// commandTable gives every command by its name. docs/protocol.md describes them.
func commandTable(ps *projects, prompts prompter, reviews reviewer, commits committer, files *chatfile.Files) map[string]command {
	return map[string]command{
		"agentls.ask":        prompts.ask,
		"agentls.open":       prompts.open,
		"agentls.send":       onSession(ps, prompts.send),
		"agentls.status":     onSession(ps, doNothing),
		"agentls.cancel":     onSession(ps, cancelTask),
		"agentls.stop":       onSession(ps, stopProcess),
		"agentls.answer":     onSession(ps, answer),
		"agentls.rewind":     onSession(ps, rewind),
		"agentls.fork":       aboutSession(ps, prompts.fork),
		"agentls.accept":     onSession(ps, reviews.accept),
		"agentls.reject":     onSession(ps, reviews.reject),
		"agentls.undo":       onSession(ps, reviews.undo),
		"agentls.revise":     onSession(ps, revise),
		"agentls.commit":     commits.commit,
		"agentls.review":     onSession(ps, showDiff(files)),
		"agentls.delete":     aboutSession(ps, deleteSession(files)),
		"agentls.transcript": aboutSession(ps, transcript),
		"agentls.proposed":   aboutSession(ps, proposed),
		"agentls.trace":      aboutSession(ps, trace),
		"agentls.query":      aboutProject(ps, query),
		"agentls.complete":   aboutProject(ps, completeMention),
		"agentls.models":     aboutProject(ps, models),
		"agentls.trust":      aboutProject(ps, trust),
		"agentls.sessions":   listSessions(ps),
		"agentls.providers":  providers,
	}
}

// commands answers workspace/executeCommand.
type commands struct {
	byName   map[string]command
	settings *editorSettings
}

type executeParams struct {
	Command   string
	Arguments []json.RawMessage
}

func (c commands) execute(ctx context.Context, params executeParams) (any, error) {
	run, known := c.byName[params.Command]
	if !known {
		return nil, invalid(fmt.Errorf("there is no command %q", params.Command))
	}
	a, err := params.argument()
	if err != nil {
		return nil, invalid(err)
	}
	if params.Command != "agentls.cancel" && params.Command != "agentls.stop" { // They wait for no reply of the editor's.
		c.settings.awaitPull()
	}
	result, err := run(ctx, a)
	if err != nil {
		return nil, err
	}
	return rawJSON(result), nil
}

func (p executeParams) argument() (a argument, err error) {
	if len(p.Arguments) == 0 || string(p.Arguments[0]) == "[]" { // Editors send [] for an empty object.
		return a, nil
	}
	if p.Command == "agentls.ask" {
		if err := json.Unmarshal(p.Arguments[0], &a.Prompt); err == nil {
			return a, nil
		}
	}
	err = json.Unmarshal(p.Arguments[0], &a)
	return a, err
}

type (
	sessionAction func(*project, *agent.Session, argument) error
	sessionQuery  func(*project, *agent.Session, argument) (any, error)
	projectQuery  func(context.Context, *project, argument) (any, error)
)

// onSession makes a command that acts on the argument's session, and gives its status.
func onSession(ps *projects, act sessionAction) command {
	return aboutSession(ps, func(p *project, session *agent.Session, a argument) (any, error) {
		if err := act(p, session, a); err != nil {
			return nil, err
		}
		return status{session.Status(), p.Root}, nil
	})
}

// aboutSession makes a command that needs the argument's session.
func aboutSession(ps *projects, get sessionQuery) command {
	return func(_ context.Context, a argument) (any, error) {
		p, session, err := ps.session(a.Session)
		if err != nil {
			return nil, err
		}
		return get(p, session, a)
	}
}

// aboutProject makes a command that needs the project of the argument's document.
func aboutProject(ps *projects, get projectQuery) command {
	return func(ctx context.Context, a argument) (any, error) {
		p, err := ps.forDocument(a.URI)
		if err != nil {
			return nil, err
		}
		return get(ctx, p, a)
	}
}

func doNothing(*project, *agent.Session, argument) error { return nil }

func cancelTask(_ *project, session *agent.Session, _ argument) error {
	session.Cancel()
	return nil
}

func stopProcess(_ *project, session *agent.Session, a argument) error {
	return session.Stop(a.Process)
}

func answer(_ *project, session *agent.Session, a argument) error {
	return session.Reply(agent.Reply{Question: a.Question, Answer: a.Answer, Reason: a.Reason})
}

func rewind(_ *project, session *agent.Session, a argument) error {
	return turnError(session.Rewind(a.Turn))
}

// turnError makes an unknown turn the fault of the request's parameters.
func turnError(err error) error {
	if errors.Is(err, agent.ErrNoSuchTurn) {
		return invalid(err)
	}
	return err
}

func revise(_ *project, session *agent.Session, a argument) error {
	if len(a.Hunks) != 1 {
		return invalid(errors.New("hunks must hold one id"))
	}
	return session.Revise(a.Hunks[0], a.Text)
}

func showDiff(files *chatfile.Files) sessionAction {
	return func(p *project, session *agent.Session, _ argument) error {
		return files.ShowDiff(p.Root, session.Status())
	}
}

func deleteSession(files *chatfile.Files) sessionQuery {
	return func(p *project, session *agent.Session, _ argument) (any, error) {
		if err := p.agent.Delete(session.ID()); err != nil {
			return nil, err
		}
		files.Forget(session.ID())
		return nil, nil
	}
}

func transcript(_ *project, session *agent.Session, _ argument) (any, error) {
	return session.Transcript(), nil
}

func proposed(_ *project, session *agent.Session, a argument) (any, error) {
	return session.Proposed(a.Path)
}

func trace(p *project, session *agent.Session, _ argument) (any, error) {
	var text traceText
	err := p.agent.Trace(session.ID(), &text)
	return text.String(), err
}

// traceText is bounded, since a trace repeats the whole history for each request.
type traceText struct{ strings.Builder }

func (t *traceText) Write(piece []byte) (int, error) {
	if t.Len()+len(piece) > 32<<20 {
		return 0, errors.New("the trace is larger than the limit of 32 MiB; read it with `agentls trace`")
	}
	return t.Builder.Write(piece)
}

func query(ctx context.Context, p *project, a argument) (any, error) {
	return p.query(ctx, index.Query{Kind: a.Kind, Target: a.Target, Limit: a.Limit})
}

func completeMention(ctx context.Context, p *project, a argument) (any, error) {
	return p.mentions(ctx, a.Text), nil
}

func models(ctx context.Context, p *project, _ argument) (any, error) { return p.agent.Models(ctx) }

func trust(_ context.Context, p *project, _ argument) (any, error) { return nil, config.Trust(p.Root) }

func listSessions(ps *projects) command {
	return func(context.Context, argument) (any, error) {
		statuses := []status{}
		for _, p := range ps.all() {
			for _, listed := range p.agent.Sessions() {
				statuses = append(statuses, status{listed, p.Root})
			}
		}
		slices.SortStableFunc(statuses, func(a, b status) int { return b.Updated.Compare(a.Updated) })
		return statuses, nil
	}
}

// providers lets an editor send a key together with its address, which no weaker settings can then change.
func providers(context.Context, argument) (any, error) {
	addresses := map[string]string{}
	for _, preset := range model.Presets() {
		addresses[preset.Name] = preset.BaseURL
	}
	return addresses, nil
}
