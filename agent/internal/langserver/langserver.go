// Package langserver runs real language servers, confined, on mirrors of a project. It asks them which errors
// a proposal adds, and how to rename a symbol.
package langserver

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/agentls/agentls/agent/internal/sandbox"
	"github.com/agentls/agentls/index"
	"github.com/agentls/agentls/internal/config"
	"github.com/agentls/agentls/internal/workspace"
)

// idleAfter is how long an unused server is kept. Tests shorten it.
var idleAfter = 10 * time.Minute

// confines is replaced by tests.
var confines = func() bool { return sandbox.Choose().Kind.Confines() }

var errClosed = errors.New("agentls is closing")

// Project is what a request needs to know. Settings may differ from one request to the next.
type Project struct {
	Root     string
	Settings config.Settings
	Keys     []string // of providers, which no server may get
	Secrets  workspace.Secrets
	Index    func() (*index.Index, error)
	// Approve is asked before a server starts where there is no real confinement.
	Approve func(ctx context.Context, name, line string) bool
	// Progress is told, in one line, which server is at work.
	Progress func(text string)
}

// Pool keeps the servers of one project warm, and stops those that are idle. The zero value is ready,
// and safe for concurrent use.
type Pool struct {
	mu      sync.Mutex
	servers map[[2]string]*server // by root and name
	open    context.Context       // ends at Close
	close   context.CancelFunc
}

// init needs the lock.
func (p *Pool) init() {
	if p.servers == nil {
		p.servers = map[[2]string]*server{}
		p.open, p.close = context.WithCancel(context.Background())
	}
}

// Close ends every server, and the requests to them. None starts afterwards.
func (p *Pool) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.init()
	p.close()
	var stopping sync.WaitGroup
	for _, s := range p.servers {
		stopping.Go(func() {
			s.turn <- struct{}{}
			s.release()
			<-s.turn
		})
	}
	stopping.Wait()
}

func (p *Pool) server(root, name string) *server {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.init()
	key := [2]string{root, name}
	if p.servers[key] == nil {
		p.servers[key] = &server{turn: make(chan struct{}, 1)}
	}
	return p.servers[key]
}

// use waits for the server's turn, and runs work within the time limit. If work fails, the server is ended,
// and the error is a phrase that is safe to show.
func (p *Pool) use(ctx context.Context, project Project, r recipe, work func(context.Context, *server) error) error {
	s := p.server(project.Root, r.name)
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if p.open.Err() != nil {
		return errClosed
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(p.open, func() { cancel(errClosed) })()

	s.configure(project, r)
	if err := s.approve(ctx); err != nil {
		return err
	}
	limit := project.Settings.Timeout()
	if limit > 0 {
		defer time.AfterFunc(limit, func() { cancel(fmt.Errorf("it gave no answer in %g s", limit.Seconds())) }).Stop()
	}
	err := work(ctx, s)
	if err == nil {
		s.releaseWhenIdle()
		return nil
	}
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	err = errors.New(s.phrase(err.Error()))
	s.release()
	return err
}

// approve asks once for each command line, where nothing would confine it.
func (s *server) approve(ctx context.Context) error {
	line := commandLine(s.recipe.program, s.recipe.args)
	if confines() || s.approved == line {
		return nil
	}
	allowed := s.project.Approve != nil && s.project.Approve(ctx, s.recipe.name, line)
	if !allowed {
		return errors.New("it was not allowed to run unconfined")
	}
	s.approved = line
	return nil
}

// releaseWhenIdle needs the turn.
func (s *server) releaseWhenIdle() {
	if s.idle != nil {
		s.idle.Stop()
	}
	var idle *time.Timer
	idle = time.AfterFunc(idleAfter, func() {
		s.turn <- struct{}{}
		defer func() { <-s.turn }()
		if s.idle == idle {
			s.release()
		}
	})
	s.idle = idle
}
