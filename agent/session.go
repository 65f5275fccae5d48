package agent

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/agentls/agentls/agent/internal/history"
	"github.com/agentls/agentls/agent/internal/question"
	"github.com/agentls/agentls/agent/internal/tool"
	"github.com/agentls/agentls/agent/internal/toolbox"
	"github.com/agentls/agentls/agent/internal/turn"
	"github.com/agentls/agentls/agent/internal/verify"
	"github.com/agentls/agentls/internal/config"
	"github.com/agentls/agentls/internal/event"
)

// Session is a conversation and its proposal. It is safe for concurrent use.
type Session struct {
	agent     *Agent
	store     *history.Store
	user      *question.Asker
	toolbox   *toolbox.Box
	reporter  *reporter
	baselines verify.Baselines
	processes tool.Processes
	queued    atomic.Bool             // its request waits for a local model
	forked    atomic.Pointer[Session] // by a /fork of the running task

	mu     sync.Mutex
	cancel context.CancelFunc // nil while no task runs
	idle   chan struct{}      // closed while no task runs
}

// Request is a message from the user.
type Request struct {
	// Prompt may be a slash command, and may name code as @path or @Symbol.
	Prompt string
	// Input goes with the prompt as data, as piped text does. Nothing in it is taken for a command or a mention.
	Input string
	// Mode is auto, chat, code or plan. If empty, it is what /mode has set, or else auto.
	Mode string
	// Path is the file that the user is in, and Line its first selected line, from 1.
	Path string
	Line int
	// Selection is the selected text. If it is empty, Line is that of the cursor.
	Selection string
	// Diagnostics are problems that the editor reports, one line each.
	Diagnostics []string
}

const maxPromptSize = 1 << 20

func newSession(a *Agent, id string) (*Session, error) {
	s := &Session{agent: a, idle: make(chan struct{})}
	close(s.idle)
	store, err := history.NewStore(a.project, id, func(err error) {
		s.events().Notice("The session cannot be saved, so it may not outlast this process: %v", err)
	})
	s.store, s.processes.Stage = store, store.Stage
	s.user = &question.Asker{OnChange: func() {
		store.Save()
		s.events().Status()
	}}
	s.toolbox = &toolbox.Box{Root: a.project.Root, Own: a.ownTools(), Remotes: &a.remotes, Settings: a.settings}
	s.reporter = &reporter{store: store, receive: a.options.OnEvent, status: s.status}
	return s, err
}

// ID names the session among those of its project.
func (s *Session) ID() string { return s.store.ID }

func (s *Session) events() event.Sink { return s.reporter.report }

// Ask starts a task and returns at once. If one is running, the request steers it at its next step.
func (s *Session) Ask(request Request) error {
	request.Prompt, request.Mode = strings.TrimSpace(request.Prompt), strings.ToLower(request.Mode)
	switch {
	case request.Prompt == "":
		return errors.New("the prompt is empty")
	case len(request.Prompt) > maxPromptSize, len(request.Input) > maxPromptSize:
		return errors.New("the prompt is longer than the limit of 1 MiB; name the file with @path instead")
	case request.Mode != "" && !slices.Contains(turn.Modes, request.Mode):
		return fmt.Errorf("the mode must be one of %s, not %q", strings.Join(turn.Modes, ", "), request.Mode)
	}
	start, err := s.enqueue(history.Request(request))
	if err != nil {
		return err
	}
	s.events()(event.Event{Kind: event.Prompt, Text: request.Prompt})
	if start != nil {
		go start()
	}
	return nil
}

// enqueue puts a request in the inbox. If no task runs, it gives the function that works the inbox off.
func (s *Session) enqueue(request history.Request) (start func(), err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.cancel != nil {
		return nil, s.store.Enqueue(request)
	}
	if err := s.store.Claim(); err != nil {
		return nil, err
	}
	if err := s.store.Enqueue(request); err != nil {
		s.store.Release(nil)
		return nil, err
	}
	ctx, cancel := context.WithCancel(context.Background())
	idle := make(chan struct{})
	s.cancel, s.idle = cancel, idle
	return func() {
		defer close(idle)
		s.work(ctx)
	}, nil
}

// work performs the requests of the inbox, until it is empty or one fails.
func (s *Session) work(ctx context.Context) {
	defer s.release()
	request, more, skipped := s.next(ctx, nil)
	for more {
		err := s.perform(ctx, request)
		if err != nil || len(s.store.Get().Inbox) == 0 {
			s.processes.Close() // This comes before the rest, from which on another task may start its own.
		}
		request, more, skipped = s.next(ctx, err)
	}
	for _, command := range skipped {
		s.events().Notice("%s was not run, since the task before it did not finish. Send it again.", history.Headline(command.Prompt))
	}
}

// next gives the request to work on after one that ended with err. If there is none, it puts the session to rest,
// and gives the slash commands that were left waiting.
func (s *Session) next(ctx context.Context, err error) (request history.Request, more bool, skipped []history.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err == nil {
		request, more = s.store.Next()
	}
	state, failure := history.Done, ""
	switch {
	case more:
		return request, true, nil
	case err == nil:
	case ctx.Err() != nil:
		state = history.Cancelled
	default:
		state, failure = history.Failed, err.Error()
	}
	s.cancel()
	s.cancel = nil
	return request, false, s.store.End(state, failure)
}

// perform does what one request asks: it carries out a slash command, runs a turn, or both.
func (s *Session) perform(ctx context.Context, request history.Request) (err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("internal error: %v", fault)
		}
	}()
	settings, err := s.agent.settings()
	if err != nil {
		return err
	}
	c := s.turnConfig(settings)
	c.Secrets = s.agent.findSecrets(settings, s.store.Family())
	c.LearnSecrets(ctx, append(s.store.Requests(), request)...) // The history can hold the bare text of earlier ones.
	for _, warning := range settings.Warnings {
		c.Warn(warning)
	}
	forModel, err := slash{s, c}.resolve(ctx, request)
	if err != nil || forModel.Prompt == "" {
		return err
	}
	s.events().Status()
	return turn.Run(ctx, c, forModel)
}

// turnConfig gives a turn the parts of the agent and the session that it works with.
func (s *Session) turnConfig(settings config.Settings) turn.Config {
	a := s.agent
	c := turn.Config{
		Name: a.options.Name, Prompt: a.options.Prompt, Models: &a.models, Survey: &a.survey, Servers: &a.servers, AllowTests: a.options.AllowTests,
		Store: s.store, User: s.user, Toolbox: s.toolbox, Baselines: &s.baselines, Events: s.events(), Settings: settings,
		Processes: &s.processes, Folder: a.options.Folder,
		Queued: func(waiting bool) {
			s.queued.Store(waiting)
			s.events().Status()
		},
	}
	if a.project.Root != "" {
		c.Index = a.Index
	}
	return c
}

// Wait gives the status once no task runs, or once ctx ends.
func (s *Session) Wait(ctx context.Context) Status {
	s.mu.Lock()
	idle := s.idle
	s.mu.Unlock()
	select {
	case <-idle:
	case <-ctx.Done():
	}
	return s.Status()
}

// Cancel ends the running task, if any, and waits for it. The proposal and the history stay.
func (s *Session) Cancel() {
	s.mu.Lock()
	idle := s.idle
	if s.cancel != nil {
		s.cancel()
	}
	s.mu.Unlock()
	<-idle
}

// release saves the session, ends a claim on it, and reports its status.
func (s *Session) release() {
	s.store.Save()
	s.store.Release(s.status().listed())
	if fork := s.forked.Swap(nil); fork != nil {
		fork.store.Touch() // The user goes on there, so it must be the latest session.
	}
	s.events().Status()
}

// close ends the running task, and tries once more to store what could not be.
func (s *Session) close() {
	s.Cancel()
	if s.store.Unsaved() {
		_ = s.review(func() error { return nil })
	}
}
