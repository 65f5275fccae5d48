package terminal

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"
	"unicode/utf8"
)

// What a model gets of the user's own commands: the start and the end of each one's output, and the latest commands.
const (
	keptHead = 2 << 10
	keptTail = 6 << 10
	maxRuns  = 3
)

// stopPatience is how long a command has to end after Ctrl+C, and its children to close its output.
const stopPatience = 2 * time.Second

// runOwn runs the line after "!" in the user's shell and folder, unconfined, and keeps its output for the next prompt.
// After "!!" it keeps none.
func (c *conversation) runOwn(ctx context.Context, message string) error {
	line, isPrivate := strings.CutPrefix(strings.TrimPrefix(message, "!"), "!")
	line = strings.TrimSpace(line)
	switch {
	case line == "":
		return errors.New("give a command after the !, as in !git status")
	case strings.Contains(line, "\n"): // It is more likely pasted text.
		return errors.New("a command after ! is one line; to send this to the model, start it with a space")
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	kept, shown := &ends{}, &shownOutput{screen: c.screen}
	cmd := shellCommand(ctx, line)
	cmd.Dir, cmd.WaitDelay = filepath.Join(c.start.Root, filepath.FromSlash(c.start.Folder)), stopPatience
	cmd.Stdout = io.MultiWriter(kept, shown)
	cmd.Stderr = cmd.Stdout
	unwatch := c.input.watch(cancel)
	err := cmd.Run()
	unwatch()
	if cmd.ProcessState == nil {
		return fmt.Errorf("the command could not start: %w", err)
	}
	shown.end()
	ending := cmd.ProcessState.String()
	if ctx.Err() != nil {
		killRest(cmd)
		ending = "stopped by Ctrl+C"
	} else if errors.Is(err, exec.ErrWaitDelay) {
		ending += ", with a process left running"
	}
	if isPrivate {
		c.screen.line(dim, "  "+ending)
		return nil
	}
	c.screen.line(dim, "  "+ending+"; the output goes with your next prompt")
	run := fmt.Sprintf("The user ran this in their own shell (%s):\n$ %.1000s\n%s", ending, line, kept)
	c.runs = append(c.runs[max(0, len(c.runs)-maxRuns+1):], run)
	return nil
}

// escapeCode matches the codes for colours, moves and titles.
var escapeCode = regexp.MustCompile(`\x1b(\[[0-?]*[ -/]*[@-~]|\][^\a\x1b\n]*(\a|\x1b\\))`)

// shownOutput writes a command's output to the screen.
type shownOutput struct {
	screen *screen
	torn   []byte // the start of a character whose rest is yet to come
}

func (o *shownOutput) Write(data []byte) (int, error) {
	text, whole := append(o.torn, data...), len(o.torn)+len(data)
	for i := max(0, whole-utf8.UTFMax+1); i < whole; i++ {
		if !utf8.FullRune(text[i:]) {
			whole = i
		}
	}
	o.screen.write(plain, escapeCode.ReplaceAllString(string(text[:whole]), ""))
	o.torn = text[whole:]
	return len(data), nil
}

func (o *shownOutput) end() { o.screen.write(plain, string(o.torn)) }

// ends keeps the start and the end of a stream.
type ends struct {
	head, tail []byte
	size       int
}

func (e *ends) Write(data []byte) (int, error) {
	room := min(keptHead-len(e.head), len(data))
	e.head, e.tail = append(e.head, data[:room]...), append(e.tail, data[room:]...)
	e.tail = e.tail[max(0, len(e.tail)-keptTail):]
	e.size += len(data)
	return len(data), nil
}

// String cuts only between lines, since a part of a secret would not be recognised and masked.
func (e *ends) String() string {
	head, tail := string(e.head), string(e.tail)
	if len(head)+len(tail) < e.size {
		head = head[:strings.LastIndexByte(head, '\n')+1]
		_, tail, _ = strings.Cut(tail, "\n")
		head += fmt.Sprintf("[%d bytes are left out]\n", e.size-len(head)-len(tail))
	}
	return escapeCode.ReplaceAllString(head+tail, "")
}
