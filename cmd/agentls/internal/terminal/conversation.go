package terminal

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"reflect"
	"strings"
	"time"

	"github.com/agentls/agentls/agent"
	"github.com/agentls/agentls/internal/dirs"
)

// Conversation says where a conversation starts.
type Conversation struct {
	Agent   *agent.Agent
	Root    string
	Folder  string // the one that the user is in, as a slash path under Root
	Session *agent.Session
	Mode    string // holds in each session until /mode or /proceed
}

type conversation struct {
	*Terminal
	start   Conversation
	session *agent.Session
	mode    string
	failed  int      // messages that ended in an error
	runs    []string // what the user's own commands have printed since the last prompt
	// checkFailed has the sessions in which the check has failed, and not passed since.
	checkFailed map[string]bool
}

// Converse takes messages from standard input until the user leaves. If that is a terminal, it takes the
// interrupt signal over from whoever had it. Otherwise it fails at the end if any message or the check did.
func (t *Terminal) Converse(ctx context.Context, start Conversation) error {
	t.screen = newScreen(os.Stdout)
	t.input = conversationInput(t.screen, start)
	c := &conversation{Terminal: t, start: start, checkFailed: map[string]bool{}}
	if t.input.attended() {
		t.screen.write(bold, "agentls")
		t.screen.write(dim, " in "+start.Root+". /help lists the commands.\n")
	}
	c.enter(start.Session)
	err := c.talk(ctx)
	c.leave()
	switch {
	case err != nil || t.input.attended():
		return err
	case c.failed > 0:
		return fmt.Errorf("%s failed", count(c.failed, "message"))
	case len(c.checkFailed) > 0:
		return errors.New("the check failed")
	}
	return nil
}

func conversationInput(screen *screen, start Conversation) input {
	if !isTerminal(os.Stdin) {
		return newScript(os.Stdin, start.Agent.HasCommand)
	}
	lines := newLines(screen)
	lines.interrupts = make(chan os.Signal, 1)
	signal.Reset(os.Interrupt)
	signal.Notify(lines.interrupts, os.Interrupt)
	if !screen.live {
		return lines
	}
	_ = os.MkdirAll(dirs.Project(start.Root), 0o700) // The editor says so if it cannot keep the history.
	return newEditor(screen, lines.interrupts, filepath.Join(dirs.Project(start.Root), "history"), func(begun string) []string {
		ctx, cancel := context.WithTimeout(context.Background(), time.Second) // No key is taken meanwhile.
		defer cancel()
		return start.Agent.Mentions(ctx, begun)
	})
}

func (c *conversation) talk(ctx context.Context) error {
	for ctx.Err() == nil {
		c.screen.gap()
		message, err := c.input.message(ctx, "> ")
		isOwnCommand := c.input.attended() && strings.HasPrefix(message, "!") // Piped text may be anyone's.
		message = strings.TrimSpace(message)
		switch interrupted := errors.Is(err, errInterrupted); {
		case errors.Is(err, io.EOF), interrupted && message == "", err == nil && leaves(message):
			return nil
		case interrupted, err == nil && message == "":
		case err != nil:
			return err
		case isOwnCommand:
			c.handle(ctx, message, c.runOwn)
		default:
			c.handle(ctx, message, c.dispatch)
		}
	}
	return ctx.Err()
}

func (c *conversation) handle(ctx context.Context, message string, do func(context.Context, string) error) {
	if !c.input.attended() {
		c.screen.line(bold, "> "+message)
	}
	err := do(ctx, message)
	if err != nil && ctx.Err() == nil {
		c.failed++
		c.screen.line(red, "error: "+err.Error())
	}
}

func (c *conversation) dispatch(ctx context.Context, message string) error {
	name, arguments := split(message)
	for _, own := range commands() {
		if own.name == name {
			return own.run(c, ctx, arguments)
		}
	}
	if name == "/mode" && len(arguments) == 0 {
		message += " " + c.mode
	}
	if name == "/help" {
		c.help()
	}
	err := c.ask(ctx, message)
	if err == nil && (name == "/mode" || name == "/proceed") {
		c.mode = "" // The session has it from now on.
	}
	for _, own := range commands() {
		if err != nil && isSlip(name, own.name) && strings.HasPrefix(err.Error(), "there is no command") {
			return fmt.Errorf("there is no command %s; did you mean %s?", name, own.name)
		}
	}
	return err
}

// ask has the agent work on a message, and shows what came of it.
func (c *conversation) ask(ctx context.Context, message string) error {
	before := c.session.Status()
	view := newView(c.screen, before)
	view.abridge = c.screen.live
	request := agent.Request{Prompt: message, Mode: c.mode}
	if takesInput(message) {
		request.Input = strings.Join(c.runs, "\n")
	}
	outcome, err := c.perform(ctx, c.session, request, view)
	if err != nil {
		return err
	}
	if request.Input != "" && len(outcome.Turns) > len(before.Turns) {
		c.runs = nil
	}
	if outcome.Fork != "" {
		return c.enterFork(outcome.Fork)
	}
	status := outcome.Status
	if outcome.Rewound && !status.CheckFailed() {
		delete(c.checkFailed, status.Session)
	}
	if status.State == agent.Cancelled {
		c.screen.line(yellow, "Stopped.")
	}
	switch {
	case status.Usage != (agent.Usage{}) && !Navigates(message): // A model has worked on it.
		c.conclude(before, status)
	case isRecheck(message):
		c.noteCheck(status)
		c.standing(status)
	case outcome.Rewound:
		c.standing(status)
	}
	if status.State == agent.Failed {
		return errors.New(status.Error)
	}
	return nil
}

// noteCheck keeps how the check has come out, for the exit status.
func (c *conversation) noteCheck(status agent.Status) {
	if status.CheckFailed() {
		c.checkFailed[status.Session] = true
	} else if status.Verdict == agent.VerdictPassed || checkPassed(status) {
		delete(c.checkFailed, status.Session)
	}
}

func (c *conversation) conclude(before, status agent.Status) {
	c.noteCheck(status)
	c.screen.line(dim, "  "+usage(status))
	if status.Diff != before.Diff {
		c.preview(status)
	}
	c.standing(status)
	if len(undecided(status)) == 0 && status.Commit != nil && !reflect.DeepEqual(status.Commit, before.Commit) {
		c.suggestCommit(status) // It is for hunks that were accepted before.
	}
	c.remindOfEffects(status)
	if status.State == agent.Done && status.Mode == "plan" && status.Diff == "" {
		c.screen.line(dim, "  /proceed carries out the plan.")
	}
}
