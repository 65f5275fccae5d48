package terminal

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/agentls/agentls/agent"
	"github.com/agentls/agentls/internal/display"
)

// put gets the answer to a question, which is empty if nobody can give one.
func (f *follower) put(ctx context.Context, q agent.Question) (agent.Reply, error) {
	needsUser := q.Kind != "approval" || !slices.Contains(q.Options, "allow")
	if f.approveAll && !needsUser {
		return agent.Reply{Answer: "allow"}, nil
	}
	f.screen.question(q)
	switch {
	case f.input.attended():
	case needsUser:
		f.screen.line(dim, "  There is no terminal to ask in.")
		return agent.Reply{}, nil
	default:
		f.screen.line(dim, "  There is no terminal to ask in; --yes or --allow approves beforehand.")
		return agent.Reply{}, nil
	}
	if keyboard, isLines := f.input.(*lines); isLines && q.Kind == "approval" && needsUser {
		keyboard.discard() // A "y" that was meant for an earlier question must not run a command unconfined.
	}
	f.screen.options(q)
	for {
		typed, err := f.input.answer(ctx, "? ")
		if errors.Is(err, io.EOF) {
			return agent.Reply{}, nil
		}
		if err == nil && isStop(typed) {
			f.stop(typed)
			f.catchUp()
			continue
		}
		if reply := parseReply(q, typed); err != nil || reply.Answer != "" {
			return reply, err
		}
		f.screen.options(q)
	}
}

// question shows all of a question's text, in a way that no part of it can hide or pose as other output.
func (s *screen) question(q agent.Question) {
	s.endLine()
	margin, lines := "? ", strings.Split(q.Text, "\n")
	for _, line := range lines {
		s.write(yellow.with(bold), margin)
		s.exact(bold, line)
		s.write(plain, "\n")
		margin = "| "
	}
	if q.Kind == "approval" && (len(lines) > 5 || len(q.Text)+7*strings.Count(q.Text, "\t") > 400) {
		s.line(yellow, fmt.Sprintf("  That is %s and %s; its start may have scrolled away.", count(len(lines), "line"), count(len(q.Text), "byte")))
	}
}

var approvals = map[string]string{
	"allow": "once; or type y", "always": "exactly this, for the rest of this session", "online": "once, with the network on",
	"deny": "or type n; to tell the model why: n REASON", "run": "or type y", "skip": "or type n",
}

// alwaysHere starts the option that learns rules for the project.
const alwaysHere = "always in this project"

func (s *screen) options(q agent.Question) {
	for i, option := range q.Options {
		s.write(plain, fmt.Sprintf("  %d %-8s", i+1, display.Line(option)))
		switch {
		case q.Kind != "approval":
		case option == "allow" && !slices.Contains(q.Options, "always"): // The question says for how long it holds.
			s.write(dim, "or type y")
		case option == "deny" && !slices.Contains(q.Options, "always"): // No model has asked, so none gets a reason.
			s.write(dim, "or type n")
		case strings.HasPrefix(option, alwaysHere):
			s.write(dim, "  or type p")
		default:
			s.write(dim, approvals[option])
		}
		s.endLine()
	}
	if q.Kind != "approval" && len(q.Options) > 0 {
		s.line(dim, "  Type a number, or an answer of your own.")
	}
}

// parseReply gives the reply that the user means. Only a denial may have more words after it, which are its reason.
func parseReply(q agent.Question, typed string) agent.Reply {
	first, reason, _ := strings.Cut(strings.TrimSpace(typed), " ")
	if q.Kind == "approval" && choose(q, strings.TrimRight(first, ",.:;")) == "deny" {
		return agent.Reply{Answer: "deny", Reason: strings.TrimSpace(reason)}
	}
	return agent.Reply{Answer: choose(q, typed)}
}

// choose gives the answer that the user means, or "" if what they typed is none.
func choose(q agent.Question, typed string) string {
	typed = strings.TrimSpace(typed)
	if slices.Contains(q.Options, typed) { // An option may itself be a number.
		return typed
	}
	if n, err := strconv.Atoi(typed); err == nil && n >= 1 && n <= len(q.Options) {
		return q.Options[n-1]
	}
	if q.Kind != "approval" {
		return typed
	}
	for _, option := range q.Options {
		name, _, _ := strings.Cut(option, ":")
		if strings.EqualFold(option, typed) || slices.Contains(otherNames[name], strings.ToLower(typed)) {
			return option
		}
	}
	return ""
}

// otherNames are what the user may type for an option of an approval.
var otherNames = map[string][]string{
	"allow": {"y", "yes"}, "run": {"y", "yes"}, "deny": {"n", "no"}, "skip": {"n", "no"}, alwaysHere: {"p", "project", alwaysHere},
}
