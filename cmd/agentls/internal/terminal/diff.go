package terminal

import (
	"fmt"
	"os"
	"strings"

	"github.com/agentls/agentls/agent"
)

// PrintAnswer writes a reply to standard output, styled if that is a terminal.
func PrintAnswer(answer string) {
	reply := markdown{screen: newScreen(os.Stdout)}
	reply.write(answer + "\n")
}

// PrintDiff writes a unified diff to standard output: coloured for a terminal, and else byte for byte.
func PrintDiff(diff string) {
	if isTerminal(os.Stdout) {
		newScreen(os.Stdout).diff(diff)
	} else {
		fmt.Print(diff)
	}
}

var diffLooks = map[byte]style{'+': green, '-': red, '@': cyan, '\\': dim}

func (s *screen) diff(diff string) {
	s.endLine()
	inHeader := false
	for line := range strings.Lines(diff) {
		look := diffLooks[line[0]]
		if inHeader = strings.HasPrefix(line, "diff ") || inHeader && look != cyan; inHeader {
			look = bold
		}
		s.exact(look, strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r"))
		s.write(plain, "\n")
	}
}

// hunkBody gives a hunk's lines from a proposal's diff, or without their context if the diff lacks it.
func hunkBody(h agent.Hunk, diff string) string {
	var body strings.Builder
	inside := false
	for line := range strings.Lines(diff) {
		if line[0] == '@' || line[0] == 'd' {
			inside = line[0] == '@' && strings.HasSuffix(line, "@@ "+h.ID+"\n")
		} else if inside {
			body.WriteString(line)
		}
	}
	if body.Len() > 0 {
		return body.String()
	}
	return marked("-", h.Old) + marked("+", h.New)
}

func marked(mark, text string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		out.WriteString(mark + strings.TrimSuffix(line, "\n") + "\n")
	}
	return out.String()
}

// hunkTitle says which hunk it is, and what it does where.
func hunkTitle(h agent.Hunk) string {
	switch h.Kind {
	case "move":
		return fmt.Sprintf("%s move %s to %s", h.ID, h.Path, h.To)
	case "create", "delete":
		return fmt.Sprintf("%s %s %s", h.ID, h.Kind, h.Path)
	}
	return fmt.Sprintf("%s %s:%d", h.ID, h.Path, h.Line)
}
