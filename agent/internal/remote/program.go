package remote

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/agentls/agentls/internal/display"
)

// grace is how long a server has for each step of its ending.
const grace = time.Second

// program is an MCP server on standard input and output.
type program struct {
	input    io.WriteCloser
	messages io.ReadCloser
	exited   chan struct{}
	state    *os.ProcessState // once exited is closed
	errors   tail
	stop     func() // ends it and all that it started, and waits for that
}

// start runs a peer's command in the project's root, until ctx ends at the latest.
func start(ctx context.Context, p peer) (_ *program, err error) {
	r := &program{exited: make(chan struct{})}
	cmd := exec.Command(p.Command, p.Args...)
	output, sink := io.Pipe()
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = p.root, environment(p), sink, &r.errors, grace/4
	if r.input, err = cmd.StdinPipe(); err != nil {
		return nil, err
	}
	endGroup, err := startGroup(cmd, r.exited)
	if err != nil {
		return nil, err
	}
	r.messages = onlyMessages(output)
	go func() {
		_ = cmd.Wait()
		r.state = cmd.ProcessState
		close(r.exited)
		sink.Close()
	}()
	r.stop = sync.OnceFunc(func() {
		r.input.Close()
		r.messages.Close()
		within(grace/2, r.exited)
		endGroup()
	})
	context.AfterFunc(ctx, r.stop)
	return r, nil
}

func (r *program) transport() mcp.Transport {
	return &mcp.IOTransport{Reader: r.messages, Writer: r.input}
}

// onlyMessages drops the banners and logs that many servers print among their messages.
func onlyMessages(output io.ReadCloser) io.ReadCloser {
	messages, sink := io.Pipe()
	go func() {
		defer output.Close()
		lines := bufio.NewScanner(output)
		lines.Buffer(nil, mcp.DefaultMaxLineLength)
		for lines.Scan() {
			if line := bytes.TrimSpace(lines.Bytes()); isMessage(line) {
				_, _ = sink.Write(append(slices.Clip(line), '\n')) // If nobody listens, the server must still not block.
			}
		}
		if lines.Err() != nil {
			sink.CloseWithError(errTooLarge)
		}
		sink.Close()
	}()
	return messages
}

// isMessage also takes one that is malformed or nested too deeply, so that its call fails at once.
func isMessage(line []byte) bool {
	return bytes.Contains(line, []byte(`"jsonrpc"`)) && (bytes.HasPrefix(line, []byte(`{"`)) && bytes.HasSuffix(line, []byte("}")) || json.Valid(line))
}

var errTooLarge = fmt.Errorf("it sent a message beyond the limit of %d MiB", mcp.DefaultMaxLineLength>>20)

// blame adds what a program has said to an error, and says so if it has ended. The program may be nil.
func (r *program) blame(err error) error {
	if r == nil || err == nil || errors.Is(err, errTooLarge) {
		return err
	}
	if within(grace/4, r.exited) && r.state.ExitCode() > 0 {
		err = fmt.Errorf("it ended with %s", r.state)
	}
	if said := r.errors.String(); said != "" {
		return fmt.Errorf("%w; its last words: %s", err, said)
	}
	return err
}

// environment is ours without the keys of models and search services, and then what the settings add.
func environment(p peer) []string {
	env := slices.DeleteFunc(os.Environ(), func(setting string) bool {
		name, value, _ := strings.Cut(setting, "=")
		name = strings.ToUpper(name)
		return strings.HasPrefix(name, "AGENTLS_") || strings.HasSuffix(name, "_API_KEY") ||
			slices.Contains([]string{"ANTHROPIC_AUTH_TOKEN", "HF_TOKEN", "LM_API_TOKEN", "PWD"}, name) ||
			slices.ContainsFunc(p.keys, func(key string) bool { return value == key || len(key) >= minSecret && strings.Contains(value, key) })
	})
	for name, value := range p.Env {
		env = append(env, name+"="+value)
	}
	return env
}

// tail keeps the end of what is written to it.
type tail struct {
	mu   sync.Mutex
	last []byte
}

func (t *tail) Write(more []byte) (int, error) {
	const kept = 400
	t.mu.Lock()
	defer t.mu.Unlock()
	t.last = append(t.last, more...)
	t.last = t.last[max(0, len(t.last)-kept):]
	return len(more), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return display.Line(strings.ToValidUTF8(string(t.last), ""))
}

// within reports whether done is closed before limit has passed.
func within(limit time.Duration, done <-chan struct{}) bool {
	select {
	case <-done:
		return true
	case <-time.After(limit):
		return false
	}
}
