package terminal

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"
)

// command is a slash command that the conversation carries out itself. The agent has the others.
type command struct {
	name, arguments, purpose string
	run                      func(c *conversation, ctx context.Context, arguments []string) error
}

func commands() []command {
	return []command{
		{"/diff", "[HUNK|PATH]...", "show the proposal", (*conversation).diff},
		{"/accept", "[HUNK|PATH]...", "write it to your files", (*conversation).accept},
		{"/reject", "[HUNK|PATH]...", "give it up", (*conversation).reject},
		{"/undo", "", "take the last accept back out", (*conversation).undo},
		{"/resume", "[SESSION]", "go on with another session", (*conversation).resume},
		{"/new", "", "start a new session", (*conversation).renew},
		{"/stop", "[ID]", "end a background process, or all, while the task goes on", (*conversation).stop},
	}
}

// otherCommands are offered by Tab too.
var otherCommands = []string{
	"/approvals", "/commit", "/compact", "/effects", "/fork", "/help", "/mode", "/model", "/proceed", "/quit", "/recheck", "/redo",
	"/remember", "/retry", "/review", "/rewind", "/turns",
}

var knownArguments = map[string][]string{"/accept": {"review"}, "/approvals": {"revoke"}, "/mode": {"auto", "chat", "code", "plan"}}

// split gives a message's first word in lower case, and the others.
func split(message string) (name string, arguments []string) {
	words := strings.Fields(message)
	if len(words) == 0 {
		return "", nil
	}
	return strings.ToLower(words[0]), words[1:]
}

// Navigates reports whether a message only lists a session's turns or moves among them. Whatever is pending
// after it is earlier work, and must not be applied unasked.
func Navigates(message string) bool {
	name, _ := split(message)
	return name == "/turns" || name == "/rewind" || name == "/fork"
}

// takesInput reports whether a message can come to a new prompt for the model.
func takesInput(message string) bool {
	name, _ := split(message)
	return !slices.Contains(otherCommands, name) || name == "/proceed" || name == "/redo" || name == "/review"
}

func isRecheck(message string) bool {
	name, _ := split(message)
	return name == "/recheck"
}

// leaves reports whether a message ends the conversation.
func leaves(message string) bool {
	name, arguments := split(message)
	switch {
	case len(arguments) > 0 || slices.Contains([]string{"/edit", "/exist", "/quiet", "/quiz", "/suit"}, name):
		return false // Those are words, and may be skills.
	case slices.Contains([]string{"/q", ":q", "exit", "quit", "stop"}, name):
		return true
	}
	return isSlip(name, "/quit") || isSlip(name, "/exit")
}

// isSlip reports whether typed is the command name, but for one letter or the order of the letters.
func isSlip(typed, name string) bool {
	letters := func(word string) []byte { return slices.Sorted(slices.Values([]byte(word))) }
	return strings.HasPrefix(typed, "/") && len(typed) <= len(name)+1 &&
		(levenshtein.ComputeDistance(typed, name) <= 1 || slices.Equal(letters(typed), letters(name)))
}

// completions gives what the last word of a line could become.
func completions(line string) (words []string) {
	name, _ := split(line)
	last := line[strings.LastIndexFunc(line, unicode.IsSpace)+1:]
	candidates := knownArguments[name]
	if line == last && line != "" {
		candidates = slices.Clone(otherCommands)
		for _, c := range commands() {
			candidates = append(candidates, c.name)
		}
	}
	for _, word := range candidates {
		if strings.HasPrefix(word, last) {
			words = append(words, word)
		}
	}
	slices.Sort(words)
	return words
}

// help shows the keys and the conversation's own commands. The agent's list follows it.
func (c *conversation) help() {
	text := markdown{screen: c.screen}
	c.screen.gap()
	text.write("Ctrl+C stops a task. Alt+Enter adds a line. Tab completes a command, or a name after @.\n\n")
	text.write("- !COMMAND: run it in your own shell; its output goes with your next prompt, unless you type !!\n")
	for _, own := range commands() {
		text.write(fmt.Sprintf("- %s: %s\n", strings.TrimSpace(own.name+" "+own.arguments), own.purpose))
	}
	text.write("- /accept review: decide hunk by hunk\n- /quit: leave; a pending proposal is kept\n")
}
