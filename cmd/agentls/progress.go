package main

import (
	"bufio"
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/term"

	"github.com/agentls/agentls/agent"
	"github.com/agentls/agentls/internal/display"
)

// progressView shows a task on standard error as it happens, and gets its questions answered.
type progressView struct {
	session     *agent.Session
	approveAll  bool
	interactive bool // somebody can answer
	watched     bool // standard error is a terminal, so the model's words are worth streaming
	input       *bufio.Reader

	mu       sync.Mutex
	midLine  bool
	question *agent.Question
	checks   int
}

func newProgressView(approveAll bool) *progressView {
	watched := term.IsTerminal(int(os.Stderr.Fd()))
	return &progressView{
		approveAll: approveAll, watched: watched, input: bufio.NewReader(os.Stdin),
		interactive: watched && term.IsTerminal(int(os.Stdin.Fd())),
	}
}

func (v *progressView) show(e agent.Event) {
	v.mu.Lock()
	defer v.mu.Unlock()
	switch {
	case e.Kind == "output", v.watched && (e.Kind == "text" || e.Kind == "reasoning"):
		v.write(e.Text)
	case e.Kind == "tool":
		v.line("> " + e.Text)
	case e.Kind == "notice", e.Kind == "result" && e.Failed:
		v.line("  " + e.Text)
	case e.Status != nil:
		for _, check := range e.Status.Checks[min(v.checks, len(e.Status.Checks)):] {
			v.line(fmt.Sprintf("  exit status %d (confinement: %s)", check.Exit, check.Sandbox))
		}
		v.checks = len(e.Status.Checks)
		if q := e.Status.Question; q != nil && q != v.question {
			v.question = q
			go v.answer(*q)
		}
	}
}

func (v *progressView) write(text string) {
	if text = display.Text(text); text != "" {
		fmt.Fprint(os.Stderr, text)
		v.midLine = !strings.HasSuffix(text, "\n")
	}
}

func (v *progressView) line(text string) {
	if v.midLine {
		text = "\n" + text
	}
	v.write(text + "\n")
}

func (v *progressView) say(text string) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.line(text)
}

func (v *progressView) answer(q agent.Question) {
	if v.approveAll && q.Kind == "approval" {
		_ = v.session.Answer("allow")
		return
	}
	v.say("? " + q.Text)
	for v.interactive {
		for i, option := range q.Options {
			v.say(fmt.Sprintf("  %d %s", i+1, option))
		}
		answer, err := v.input.ReadString('\n')
		if err != nil {
			break
		}
		if number, err := strconv.Atoi(strings.TrimSpace(answer)); err == nil && number >= 1 && number <= len(q.Options) {
			answer = q.Options[number-1]
		}
		if strings.TrimSpace(answer) != "" && v.session.Answer(answer) == nil {
			return
		}
	}
	v.say("  There is no terminal to ask in; --yes or --allow approves beforehand.")
	_ = v.session.Answer("")
}

func (v *progressView) finish(status agent.Status) {
	v.say(fmt.Sprintf("  %s, %s, session %s", status.State, display.Usage(status.Usage.Input, status.Usage.Output, status.Usage.Cost), status.Session))
}
