// Package terminal is the front end of "agentls run": one task's progress, or a whole conversation.
package terminal

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/agentls/agentls/agent"
	"github.com/agentls/agentls/internal/display"
)

// Terminal shows tasks as they happen, and gets their questions answered.
type Terminal struct {
	approveAll bool
	screen     *screen
	input      input

	mu      sync.Mutex
	events  []agent.Event
	arrived chan struct{}
}

// New makes a Terminal. With approveAll it answers "allow", unasked, wherever that is an option.
func New(approveAll bool) *Terminal {
	return &Terminal{approveAll: approveAll, arrived: make(chan struct{}, 1)}
}

// Receive is the agent's OnEvent. If a command prints faster than it can be shown, some of that is skipped.
func (t *Terminal) Receive(e agent.Event) {
	const maxBacklog = 4096
	t.mu.Lock()
	defer t.mu.Unlock()
	if e.Kind != "output" || len(t.events) < maxBacklog {
		t.events = append(t.events, e)
	}
	select {
	case t.arrived <- struct{}{}:
	default:
	}
}

func (t *Terminal) take() (events []agent.Event) {
	t.mu.Lock()
	defer t.mu.Unlock()
	events, t.events = t.events, nil
	return events
}

// Outcome is how a task ended.
type Outcome struct {
	agent.Status
	Rewound bool   // /rewind or /retry has taken turns back
	Fork    string // the session that /fork has made
}

// Run does one task, with its progress on standard error.
func (t *Terminal) Run(ctx context.Context, session *agent.Session, request agent.Request) (Outcome, error) {
	t.attachToStderr()
	view := newView(t.screen, session.Status())
	view.words = isTerminal(os.Stderr)
	outcome, err := t.perform(ctx, session, request, view)
	if err != nil {
		return outcome, err
	}
	ending := outcome.State
	if !isRecheck(request.Prompt) {
		ending += ", " + usage(outcome.Status)
	}
	view.line(dim, fmt.Sprintf("  %s, session %s", ending, cmp.Or(outcome.Fork, outcome.Session)))
	return outcome, nil
}

// attachToStderr readies t for tasks outside a conversation.
func (t *Terminal) attachToStderr() {
	t.screen = newScreen(os.Stderr)
	t.input = newScript(os.Stdin, nil) // It is asked for no message.
	if isTerminal(os.Stdin) && isTerminal(os.Stderr) {
		t.input = newLines(t.screen)
	}
}

// SharesScreen reports whether standard output is a terminal that has shown what Run wrote.
func SharesScreen() bool { return isTerminal(os.Stdout) && isTerminal(os.Stderr) }

func usage(status agent.Status) string {
	return display.Usage(status.Usage.Input, status.Usage.Output, status.Usage.Cost)
}

// perform starts a task and shows it to its end. Ctrl+C or the end of ctx cancels it.
func (t *Terminal) perform(ctx context.Context, session *agent.Session, request agent.Request, view *view) (Outcome, error) {
	t.take()
	if err := session.Ask(request); err != nil {
		return Outcome{}, err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		session.Wait(ctx)
		session.Cancel()
	}()
	f := follower{Terminal: t, session: session, view: view, ended: ended, began: time.Now()}
	if keyboard, isEditor := t.input.(*editor); isEditor {
		f.ahead, view.takesStop = &keyboard.ahead, true
	}
	for {
		unwatch := t.input.watch(cancel)
		question := f.follow()
		unwatch()
		view.switchTo("")
		if question == nil {
			f.outcome.Status = session.Status()
			return f.outcome, nil
		}
		reply, err := f.put(ctx, *question)
		if err != nil {
			cancel()
			continue
		}
		reply.Question = question.ID
		_ = session.Reply(reply) // It fails only if the question is no longer open.
	}
}

// follower shows the events of a running task.
type follower struct {
	*Terminal
	session *agent.Session
	ahead   *typeahead // nil where no keys are taken during a task
	view    *view
	ended   <-chan struct{}
	began   time.Time
	asked   string // the id of the last question that was put
	outcome Outcome
}

// follow goes on until the task has a new question, or gives nil at its end.
func (f *follower) follow() *agent.Question {
	ticker := time.NewTicker(frame)
	defer ticker.Stop()
	for {
		select {
		case <-f.ended:
			f.catchUp()
			return nil
		case <-f.arrived:
			f.catchUp()
			if question := f.view.status.Question; question != nil && question.ID != f.asked {
				f.asked = question.ID
				return question
			}
		case <-ticker.C:
			f.tick()
		}
	}
}

// tick carries out each /stop that has been typed, and turns the spinner.
func (f *follower) tick() {
	typed, stops := "", []string(nil)
	if f.ahead != nil {
		typed, stops = f.ahead.command()
	}
	for _, message := range stops {
		f.stop(message)
	}
	f.view.spin(time.Since(f.began), typed)
}

// catchUp shows the events that have arrived.
func (f *follower) catchUp() {
	for _, e := range f.take() {
		if e.Session != f.view.status.Session {
			continue // A fork has events of its own.
		}
		f.view.show(e)
		switch {
		case e.Kind == "fork":
			f.outcome.Fork = e.ID
		case e.Kind == "rewind":
			f.outcome.Rewound = true
		case e.Kind == "prompt" && f.outcome.Rewound: // The user has not typed the prompt that /retry runs.
			f.view.prompt(e.Text)
		}
	}
}
