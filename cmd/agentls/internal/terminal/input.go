package terminal

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"unicode"
)

// errInterrupted is Ctrl+C at a prompt.
var errInterrupted = errors.New("interrupted")

// input is where the user's lines come from. Reading ends with io.EOF, errInterrupted or the error of ctx.
type input interface {
	// attended reports whether a person is there, who sees what they answer.
	attended() bool
	message(ctx context.Context, prompt string) (string, error)
	answer(ctx context.Context, prompt string) (string, error)
	// watch calls interrupt on Ctrl+C, until unwatch is called.
	watch(interrupt func()) (unwatch func())
}

// lines is a terminal without a line editor.
type lines struct {
	screen     *screen
	reader     *bufio.Reader
	reading    <-chan typed   // a read that an interrupt left waiting
	interrupts chan os.Signal // nil if they end the context instead
}

func newLines(screen *screen) *lines {
	return &lines{screen: screen, reader: bufio.NewReader(os.Stdin)}
}

func (l *lines) attended() bool { return true }

func (l *lines) message(ctx context.Context, prompt string) (string, error) {
	return l.answer(ctx, prompt)
}

func (l *lines) answer(ctx context.Context, prompt string) (string, error) {
	l.screen.write(bold, prompt)
	if l.reading == nil {
		l.reading = inBackground(l.read)
	}
	select {
	case line := <-l.reading:
		l.reading = nil
		if line.err == nil {
			l.screen.breaks = 1 // The terminal has echoed it.
		}
		return line.text, line.err
	case <-l.interrupts:
		return "", errInterrupted
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

func (l *lines) read() (string, error) {
	line, err := l.reader.ReadString('\n')
	if errors.Is(err, io.EOF) && line != "" {
		err = nil
	}
	return strings.TrimRightFunc(line, unicode.IsSpace), err
}

// discard drops the lines that were typed ahead.
func (l *lines) discard() {
	if l.reading == nil {
		l.reader.Reset(os.Stdin)
		discardTyped()
	}
}

func (l *lines) watch(interrupt func()) (unwatch func()) { return onSignal(l.interrupts, interrupt) }

func onSignal(signals <-chan os.Signal, do func()) (stop func()) {
	stopped := make(chan struct{})
	go func() {
		select {
		case <-signals:
			do()
		case <-stopped:
		}
	}()
	return func() { close(stopped) }
}

type typed struct {
	text string
	err  error
}

func inBackground(read func() (string, error)) <-chan typed {
	result := make(chan typed, 1)
	go func() {
		text, err := read()
		result <- typed{text, err}
	}()
	return result
}
