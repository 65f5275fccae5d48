package builtin

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"
)

// The locks through which processes share one Ollama.
const (
	usersLock      = "users"      // shared by all users; the supervisor stops Ollama once it gets this
	supervisorLock = "supervisor" // held by the supervisor while it lives
	startLock      = "start"      // held while finding or starting the supervisor
)

const (
	poll         = 25 * time.Millisecond
	startTimeout = 2 * time.Minute // Ollama's first search for GPUs can be slow
)

// join becomes a user of the shared Ollama, starting it if it is not running.
func join(ctx context.Context, h home, program string) (*Server, error) {
	if err := os.MkdirAll(h.path("locks"), 0o700); err != nil {
		return nil, fmt.Errorf("cannot make the folder for models (XDG_DATA_HOME moves it): %w", err)
	}
	ctx, cancel := context.WithTimeoutCause(ctx, startTimeout, fmt.Errorf("no answer from Ollama in %v; see %s", startTimeout, h.log()))
	defer cancel()
	use := h.lock(usersLock)
	if _, err := use.TryRLockContext(ctx, poll); err != nil {
		return nil, err
	}
	url, err := findOrStart(ctx, h, program)
	if err != nil {
		use.Close()
		return nil, err
	}
	return &Server{URL: url, use: use}, nil
}

func findOrStart(ctx context.Context, h home, program string) (string, error) {
	start := h.lock(startLock)
	if _, err := start.TryLockContext(ctx, poll); err != nil {
		return "", err
	}
	defer start.Close()
	for spawned := false; ; {
		switch {
		case supervised(h):
			address, _ := os.ReadFile(h.address())
			if url := "http://" + string(address); ollama(url).version(ctx) != "" {
				return url, nil
			}
		case spawned:
			return "", fmt.Errorf("%s did not start: %s (see %s)", program, lastLine(h.log()), h.log())
		default:
			if err := spawnSupervisor(h, program); err != nil {
				return "", fmt.Errorf("cannot start Ollama's supervisor: %w", err)
			}
			spawned = true
		}
		if err := sleep(ctx, poll); err != nil {
			return "", err
		}
	}
}

func supervised(h home) bool {
	lock := h.lock(supervisorLock)
	free, _ := lock.TryLock()
	lock.Close()
	return !free
}

// spawnSupervisor returns once the supervisor holds its lock and has recorded its address, or has failed.
func spawnSupervisor(h home, program string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	cmd := exec.Command(self, supervisorArg, string(h), program)
	cmd.Dir = string(h)
	cmd.SysProcAttr = detached()
	ready, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	_, _ = ready.Read(make([]byte, 1))
	go func() { _ = cmd.Wait() }()
	return nil
}

func lastLine(path string) string {
	data, _ := os.ReadFile(path)
	text := strings.TrimSpace(string(data))
	return text[strings.LastIndexByte(text, '\n')+1:]
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(d):
		return nil
	}
}
