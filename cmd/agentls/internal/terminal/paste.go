package terminal

import (
	"fmt"
	"slices"
	"strings"

	"github.com/reeflective/readline"

	"github.com/agentls/agentls/internal/display"
)

// pastes are the texts too large to edit on one screen. A label stands for each in the line.
type pastes []string

// fold gives text as it goes into the line.
func (p *pastes) fold(text string) string {
	if text = display.Text(text); len(text) <= 800 && strings.Count(text, "\n") < 8 {
		return text
	}
	if !slices.Contains(*p, text) {
		*p = append(*p, text)
	}
	return p.label(slices.Index(*p, text))
}

func (p *pastes) label(i int) string {
	return fmt.Sprintf("[paste %d: %s]", i+1, count(strings.Count(strings.TrimSuffix((*p)[i], "\n"), "\n")+1, "line"))
}

func (p *pastes) unfold(line string) string {
	var pairs []string
	for i, text := range *p {
		pairs = append(pairs, p.label(i), text)
	}
	text := strings.NewReplacer(pairs...).Replace(line)
	if strings.HasPrefix(text, "!") && !strings.HasPrefix(line, "!") { // What the user has not seen must not run as their command.
		return " " + text
	}
	return text
}

// maxHistoryEntry keeps an entry, however it is escaped, within the 64 KiB that the history file's reader takes.
const maxHistoryEntry = 10_000

// history stores messages whole, and recalls them folded.
type history struct {
	readline.History
	pastes *pastes
}

func (h history) Write(line string) (int, error) {
	if line = h.pastes.unfold(line); len(line) > maxHistoryEntry || leaves(line) {
		return h.Len(), nil
	}
	return h.History.Write(line)
}

func (h history) GetLine(i int) (string, error) {
	line, err := h.History.GetLine(i)
	return h.pastes.fold(line), err
}
