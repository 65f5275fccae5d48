package terminal

import (
	"os"
	"strings"

	"github.com/reeflective/readline"
	"github.com/reeflective/readline/inputrc"
	"github.com/rivo/uniseg"
	"golang.org/x/term"

	"github.com/agentls/agentls/internal/display"
)

// rowDown scrolls at the bottom of the screen.
const rowDown, rowUp = "\x1bD", "\x1bM"

const altEnter = "\u008d" // a carriage return with the meta bit

// newShell sets the line editor up for prose in any script.
func newShell(pastes *pastes) *readline.Shell {
	shell := readline.NewShell(inputrc.WithApp("agentls"))
	for name, value := range map[string]any{
		"enable-bracketed-paste": true, "multiline-column": false, "menu-complete-display-prefix": true,
		"convert-meta": false, "input-meta": true, "output-meta": true,
		"comment-begin": "\x00", // Or else all after a # turns grey.
		// It would lose the keys that arrive with the terminal's reply, and hang where none comes.
		"cursor-position-probe": false,
	} {
		_ = shell.Config.Set(name, value)
	}
	// Not knowing where the screen ends, it needs spare rows under the line.
	shell.SyntaxHighlighter = func(line []rune) string { return string(line) + rowDown + rowDown + rowUp + rowUp }
	shell.PasteTransformer = pastes.fold
	shell.Keymap.Register(map[string]func(){
		"insert-newline": func() { shell.Cursor().InsertAt('\n') },
		"interrupt": func() { // Its own does nothing if more keys follow at once.
			shell.Display.AcceptLine()
			shell.History.Accept(false, false, errInterrupted)
		},
		"self-insert": func() { // Its own misplaces the cursor after a wide character, and drops combining ones.
			shell.History.SkipSave()
			shell.Cursor().InsertAt([]rune(display.Text(string(shell.Keys.Caller())))...)
		},
	})
	for _, keymap := range []string{"emacs", "vi-insert"} {
		for keys, action := range map[string]string{
			altEnter: "insert-newline", `\C-c`: "interrupt",
			`\M-[A`: "up-line-or-history", `\M-[B`: "down-line-or-history",
		} {
			_ = shell.Config.Bind(keymap, inputrc.Unescape(keys), action, false)
		}
	}
	return shell
}

func terminalWidth() int {
	if width, _, _ := term.GetSize(int(os.Stdout.Fd())); width > 0 {
		return width
	}
	return 80
}

// reflowed gives the moves that make up for a terminal having wrapped the text before the cursor anew.
// The line editor still goes up by the old number of rows to redraw it.
func reflowed(prompt, text string, oldWidth, width int) string {
	rows := 0
	for line := range strings.SplitSeq(text, "\n") {
		columns := uniseg.StringWidth(prompt + line)
		rows += columns/oldWidth - columns/width
	}
	return strings.Repeat(rowDown, max(0, rows)) + strings.Repeat(rowUp, max(0, -rows))
}
