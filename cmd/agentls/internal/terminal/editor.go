package terminal

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/muesli/cancelreader"
	"github.com/reeflective/readline"
	"golang.org/x/term"
)

const (
	pasteStart, pasteEnd = "\x1b[200~", "\x1b[201~"
	pastesOn, pastesOff  = "\x1b[?2004h", "\x1b[?2004l"
)

// editor is the keyboard of a terminal, with line editing.
type editor struct {
	screen     *screen
	interrupts <-chan os.Signal
	pastes     pastes
	messages   *readline.Shell
	ahead      typeahead
}

func newEditor(screen *screen, interrupts <-chan os.Signal, historyFile string, names mentions) *editor {
	e := &editor{screen: screen, interrupts: interrupts}
	e.messages = newShell(&e.pastes)
	stored, _ := readline.NewHistoryFromFile(historyFile) // It is made by the first message.
	e.messages.History.Add("history", history{stored, &e.pastes})
	completeOnTab(e.messages, names)
	return e
}

func (*editor) attended() bool { return true }

func (e *editor) message(ctx context.Context, prompt string) (string, error) {
	e.messages.Keys.Feed(false, keysOf(e.ahead.take())...)
	return e.read(ctx, e.messages, prompt)
}

// keysOf prepares typed text for the line editor, which takes a fed paste byte by byte, and all else as characters.
func keysOf(text string) (keys []rune) {
	for text != "" {
		before, rest, found := strings.Cut(text, pasteStart)
		if keys = append(keys, []rune(before)...); !found {
			break
		}
		size := len(rest)
		if end := strings.Index(rest, pasteEnd); end >= 0 {
			size = end + len(pasteEnd)
		}
		for _, b := range []byte(pasteStart + rest[:size]) {
			keys = append(keys, rune(b))
		}
		text = rest[size:]
	}
	return keys
}

// answer reads with a new shell, so that no key typed before a question was seen can answer it.
func (e *editor) answer(ctx context.Context, prompt string) (string, error) {
	return e.read(ctx, newShell(&e.pastes), prompt)
}

func (e *editor) read(ctx context.Context, shell *readline.Shell, prompt string) (string, error) {
	cooked, err := term.GetState(int(os.Stdin.Fd()))
	if err != nil {
		return "", err
	}
	width := terminalWidth()
	shell.Prompt.Primary(func() string {
		if old := width; old != terminalWidth() {
			width = terminalWidth()
			fmt.Fprint(e.screen.out, reflowed(prompt, string((*shell.Line())[:shell.Cursor().Pos()]), old, width))
		}
		return e.screen.paint(bold, prompt)
	})
	select {
	case line := <-inBackground(shell.Readline):
		if e.screen.breaks = 1; errors.Is(line.err, readline.ErrInterrupt) {
			line.err = errInterrupted
		}
		return e.pastes.unfold(line.text), line.err
	case <-ctx.Done(): // The line editor cannot be stopped, but the process is about to end.
		e.screen.breaks = 0
		fmt.Fprint(e.screen.out, pastesOff)
		return "", errors.Join(ctx.Err(), term.Restore(int(os.Stdin.Fd()), cooked))
	}
}

// watch takes the keys while a task runs. They are not echoed into its output, but kept for the next
// message, and Ctrl+C is no signal that child processes would get too.
func (e *editor) watch(interrupt func()) (unwatch func()) {
	select {
	case <-e.interrupts: // It was not meant for this task.
	default:
	}
	stop := onSignal(e.interrupts, interrupt)
	keys, err := cancelreader.NewReader(os.Stdin)
	if err != nil {
		return stop
	}
	cooked, err := term.MakeRaw(int(os.Stdin.Fd()))
	if err != nil {
		_ = keys.Close()
		return stop
	}
	fmt.Fprint(e.screen.out, pastesOn)
	reading := inBackground(func() (string, error) { return "", e.collect(keys, interrupt) })
	return func() {
		stop()
		if keys.Cancel() {
			<-reading
		}
		fmt.Fprint(e.screen.out, pastesOff)
		_ = term.Restore(int(os.Stdin.Fd()), cooked)
		_ = keys.Close()
	}
}

func (e *editor) collect(keys cancelreader.CancelReader, interrupt func()) error {
	for buffer := make([]byte, 4096); ; {
		n, err := keys.Read(buffer)
		if err != nil {
			return err
		}
		interrupted := e.ahead.add(buffer[:n])
		if interrupted {
			interrupt()
		}
	}
}
