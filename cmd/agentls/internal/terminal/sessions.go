package terminal

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/agentls/agentls/agent"
	"github.com/agentls/agentls/internal/display"
)

// enter makes a session the current one, and shows where it stood: its last exchange, plan and proposal.
func (c *conversation) enter(session *agent.Session) {
	c.session, c.mode = session, c.start.Mode
	events, status := session.Transcript(), session.Status()
	if len(events) == 0 {
		return
	}
	c.screen.line(dim, fmt.Sprintf("Session %s: %s", status.Session, status.Title))
	c.screen.gap()
	view := newView(c.screen, agent.Status{})
	for _, e := range lastExchange(events) {
		if e.Kind == "prompt" {
			view.prompt(e.Text)
		} else if e.Kind != "reasoning" {
			view.show(e)
			view.switchTo("")
		}
	}
	view.steps(status.Plan, "  ")
	if status.Error != "" {
		view.line(red, "error: "+status.Error)
	}
	c.preview(status)
	c.standing(status)
	c.remindOfEffects(status)
}

// lastExchange gives the events from the last message that was no slash command, or else all.
func lastExchange(events []agent.Event) []agent.Event {
	for i, e := range slices.Backward(events) {
		if e.Kind == "prompt" && !strings.HasPrefix(e.Text, "/") {
			return events[i:]
		}
	}
	return events
}

// leave says how to get the current session back.
func (c *conversation) leave() {
	c.screen.endLine()
	status := c.session.Status()
	if open := len(undecided(status)); open > 0 {
		c.screen.line(plain, fmt.Sprintf("The proposal (%s) is kept: agentls run --resume %s", count(open, "hunk"), status.Session))
	} else if status.Model != "" {
		c.screen.line(dim, "To go on with this session: agentls run --resume "+status.Session)
	}
}

func (c *conversation) renew(context.Context, []string) error {
	c.leave()
	c.enter(c.start.Agent.NewSession())
	c.screen.line(plain, "This is a new session.")
	return nil
}

// enterFork goes on in a fork of the current session, in the same mode.
func (c *conversation) enterFork(id string) error {
	fork, err := c.start.Agent.Session(id)
	if err != nil {
		return err
	}
	c.leave()
	c.session = fork
	c.screen.line(plain, "You are now in the session "+id+".")
	c.standing(fork.Status())
	return nil
}

func (c *conversation) resume(ctx context.Context, arguments []string) error {
	const listed = 15
	others := slices.DeleteFunc(c.start.Agent.Sessions(), func(s agent.Status) bool { return s.Session == c.session.ID() })
	choice := strings.Join(arguments, " ")
	if choice == "" {
		if len(others) == 0 {
			return errors.New("this project has no other session")
		}
		for i, s := range others[:min(len(others), listed)] {
			c.listSession(i+1, s)
		}
		if len(others) > listed {
			c.screen.line(dim, fmt.Sprintf("    \"agentls sessions\" lists all %d.", len(others)))
		}
		if choice = c.consult(ctx, "Resume which (Enter for none)? "); choice == "" {
			return nil
		}
	}
	if n, err := strconv.Atoi(choice); err == nil && n >= 1 && n <= len(others) {
		choice = others[n-1].Session
	}
	session, err := c.start.Agent.Session(strings.ToLower(choice))
	if err == nil {
		c.leave()
		c.enter(session)
	}
	return err
}

func (c *conversation) listSession(number int, s agent.Status) {
	c.screen.write(plain, fmt.Sprintf("%2d  ", number))
	c.screen.write(dim, s.Session+"  "+s.Updated.Format("Jan _2 15:04")+"  ")
	c.screen.write(plain, fmt.Sprintf("%.40s", display.Line(s.Title)))
	if open := len(undecided(s)); open > 0 {
		c.screen.write(yellow, "  "+count(open, "hunk"))
	}
	c.screen.endLine()
}

// consult gives a line from the user, or "" if they give none.
func (c *conversation) consult(ctx context.Context, prompt string) string {
	if !c.input.attended() {
		return ""
	}
	line, err := c.input.answer(ctx, prompt)
	if err != nil {
		return ""
	}
	return strings.TrimSpace(line)
}
