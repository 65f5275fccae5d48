package terminal

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/reeflective/readline"

	"github.com/agentls/agentls/internal/display"
)

// begunMention matches a mention that is being typed, and what it has so far, in quotes or bare.
var begunMention = regexp.MustCompile(`(?:^|[\s(])(@(?:"([^"\n]*)|([^\s"]*)))$`)

// mentions gives the names that may follow @ and start with begun.
type mentions func(begun string) []string

// complete gives a line with its mention as complete as the names allow, and those names if they are several.
// found is false if the line does not end in a mention.
func (m mentions) complete(line string) (completed string, choices []string, found bool) {
	parts := begunMention.FindStringSubmatch(line)
	if parts == nil {
		return line, nil, false
	}
	typed, begun := parts[1], parts[2]+parts[3]
	names := slices.DeleteFunc(m(begun), func(name string) bool { return display.Text(name) != name || strings.ContainsAny(name, "\"\n\t") })
	if exact := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !strings.HasPrefix(name, begun) }); len(exact) > 0 {
		names = exact
	}
	shared := commonStart(names)
	if len(names) > 1 {
		choices = names
	}
	if len(names) == 0 || len(shared) < len(begun) {
		return line, choices, true
	}
	isWhole := len(names) == 1 && !strings.HasSuffix(shared, "/")
	return strings.TrimSuffix(line, typed) + mention(shared, isWhole), choices, true
}

// mention writes a name so that a prompt's reader takes all of it. Its quotes stay open until it is whole.
func mention(name string, isWhole bool) string {
	quote := ""
	if strings.ContainsFunc(name, unicode.IsSpace) || isWhole && strings.TrimRight(name, ".,;:!?)'") != name {
		quote = `"`
	}
	if isWhole {
		return "@" + quote + name + quote + " "
	}
	return "@" + quote + name
}

func commonStart(names []string) string {
	if len(names) == 0 {
		return ""
	}
	shared := []rune(names[0])
	for _, name := range names[1:] {
		for !strings.HasPrefix(name, string(shared)) {
			shared = shared[:len(shared)-1]
		}
	}
	return string(shared)
}

// listChoices gives the last part of each name, as far as they fit in some columns.
func listChoices(names []string, columns int) string {
	list := ""
	for i, name := range names {
		name = name[strings.LastIndexByte(strings.TrimSuffix(name, "/"), '/')+1:]
		if len(list)+len(name) > columns {
			return fmt.Sprintf("%sand %d more", list, len(names)-i)
		}
		list += name + "  "
	}
	return strings.TrimSpace(list)
}

// completeOnTab has Tab complete commands and mentions. The line editor's own completion serves only commands,
// since it garbles a line whose last word is not ASCII.
func completeOnTab(shell *readline.Shell, names mentions) {
	const listedRows = 4
	shell.Completer = func(line []rune, cursor int) readline.Completions {
		return readline.CompleteValues(completions(string(line[:cursor]))...)
	}
	completeCommand := shell.Keymap.Commands()["complete"]
	shell.Keymap.Register(map[string]func(){"complete": func() {
		line, cursor := *shell.Line(), shell.Cursor().Pos()
		completed, choices, found := names.complete(string(line[:cursor]))
		if !found {
			completeCommand()
			return
		}
		shell.Line().Set(slices.Concat([]rune(completed), line[cursor:])...)
		shell.Cursor().Set(len([]rune(completed)))
		shell.Hint.SetTemporary(listChoices(choices, listedRows*terminalWidth()))
	}})
}
