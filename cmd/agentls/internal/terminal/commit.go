package terminal

import (
	"fmt"
	"strings"

	"github.com/agentls/agentls/agent"
	"github.com/agentls/agentls/internal/display"
	"github.com/agentls/agentls/internal/git"
)

// commit shows the message of a proposed commit, if there is one.
func (s *screen) commit(proposed *agent.Commit) {
	const shownLines = 10
	if proposed == nil {
		return
	}
	lines := strings.Split(strings.TrimSpace(proposed.Message), "\n")
	s.line(plain, fmt.Sprintf("  Proposed commit: %.200s", display.Line(lines[0])))
	body := strings.Split(strings.TrimSpace(strings.Join(lines[1:], "\n")), "\n")
	for _, line := range body[:min(len(body), shownLines)] {
		if line != "" {
			s.line(dim, fmt.Sprintf("    %.500s", line))
		}
	}
	if left := len(body) - shownLines; left > 0 {
		s.line(dim, "    and "+count(left, "more line"))
	}
}

// suggestCommit follows an accept.
func (c *conversation) suggestCommit(status agent.Status) {
	_, inRepository := git.Find(c.start.Root)
	switch {
	case status.Commit != nil:
		subject, _, _ := strings.Cut(strings.TrimSpace(status.Commit.Message), "\n")
		c.screen.line(dim, fmt.Sprintf(`  /commit commits the accepted hunks as "%.200s"; /commit MESSAGE in your own words.`, display.Line(subject)))
	case inRepository:
		c.screen.line(dim, "  /commit [MESSAGE] commits the accepted hunks alone.")
	}
}
