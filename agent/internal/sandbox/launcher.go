package sandbox

import (
	"cmp"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"
)

// The launcher is this same program, started under launcherName. It reads a request from its standard input,
// starts the shell in the sandbox, and answers on its standard output. When the shell exits, it kills every
// process that is left, sends the outcome, and exits.
//
// Its standard input stays open as a lifeline, and when that closes, the launcher ends the command. The kernel
// closes it however agentls dies. Pdeathsig would not do: it fires when the OS thread that started the launcher
// exits, which may be long before agentls does, and only Linux has it.
const launcherName = "agentls-launcher"

const (
	defaultGracePeriod = 500 * time.Millisecond
	// launcherTimeout is how long a launcher gets, after the grace period, to end its command before it is killed.
	// It is generous, since only under namespaces and jobs does a killed launcher take the command with it.
	launcherTimeout = 10 * time.Second
)

// maxLandlockABI is the newest version of Landlock whose rights are used. Tests lower it to act as older kernels.
var maxLandlockABI = 9

// A request is the part of a Spec that the launcher needs.
type request struct {
	Kind      Kind
	Line, Dir string
	Access
	GracePeriod    time.Duration
	Linger         bool
	Keeper         int // the process whose descendants the command may connect to, or zero
	MaxLandlockABI int
	Stdio          [3]uintptr // the inherited descriptors for the command's stdio; zero for a nil file
}

// A response says whether the shell has started.
type response struct {
	Error          string // empty if it has
	OverlayRefused bool
}

// An outcome says how a command has ended.
type outcome struct {
	Exit int
	Observations
}

// A launcher is agentls's handle on a launcher process.
type launcher struct {
	process  *os.Process
	own      bool  // it is our child, and not a keeper's
	pipes    stdio // our ends of its standard streams
	answers  *gob.Decoder
	cleanups []func() // for when it has exited
}

// startLauncher returns once the shell is running. When lifetime ends, the launcher ends the command.
func startLauncher(lifetime context.Context, spec Spec, files stdio) (*launcher, error) {
	req := request{
		Kind: spec.Kind, Line: spec.Line, Dir: spec.Dir, Access: spec.Access, Linger: spec.Linger,
		GracePeriod: cmp.Or(spec.GracePeriod, defaultGracePeriod), MaxLandlockABI: maxLandlockABI,
	}
	l := &launcher{}
	err := l.spawn(spec, &req, files)
	if err != nil {
		l.pipes.close()
		return nil, err
	}
	l.answers = gob.NewDecoder(l.pipes[stdout])
	unwatch := context.AfterFunc(lifetime, func() {
		l.pipes[stdin].Close()
		time.AfterFunc(req.GracePeriod+launcherTimeout, func() { _ = l.process.Kill() }) // As a rule it has exited by then.
	})
	l.cleanups = append(l.cleanups, func() { unwatch() })
	crashReport := make(chan []byte, 1)
	go func() { crashReport <- readStart(l.pipes[stderr]) }()
	err = l.handshake(req)
	if err != nil {
		l.pipes[stdin].Close()
		if errors.Is(err, io.EOF) {
			err = fmt.Errorf("the launcher died: %s", awaitReport(crashReport))
		}
		l.wait()
		return nil, err
	}
	return l, nil
}

// spawn starts the launcher's process, and completes the request for it.
func (l *launcher) spawn(spec Spec, req *request, files stdio) error {
	program, err := executable()
	if err != nil {
		return err
	}
	var theirs stdio
	defer func() { theirs.close() }()
	var errs [3]error
	theirs[stdin], l.pipes[stdin], errs[stdin] = os.Pipe()
	l.pipes[stdout], theirs[stdout], errs[stdout] = os.Pipe()
	l.pipes[stderr], theirs[stderr], errs[stderr] = os.Pipe()
	cmd := exec.Command(program)
	cmd.Args, cmd.Env = []string{launcherName}, append([]string{}, spec.Env...) // Nil would pass on our own environment.
	cmd.Stdin, cmd.Stdout, cmd.Stderr = theirs[stdin], theirs[stdout], theirs[stderr]
	err = errors.Join(errors.Join(errs[:]...), prepareLauncher(cmd, req, files))
	if err != nil {
		return err
	}
	if spec.Group.serves(spec) {
		l.process, err = spec.Group.spawn(req, cmd.Env, append(theirs[:], cmd.ExtraFiles...))
		return err
	}
	err = cmd.Start()
	l.process, l.own = cmd.Process, true
	return err
}

// readStart reads r to its end, so that its writer never blocks, and returns the first few lines' worth.
func readStart(r io.Reader) []byte {
	start, _ := io.ReadAll(io.LimitReader(r, 1<<10))
	_, _ = io.Copy(io.Discard, r)
	return start
}

// awaitReport returns what a launcher that has died wrote to its standard error.
func awaitReport(report <-chan []byte) string {
	select {
	case text := <-report:
		return cmp.Or(string(text), "it gave no reason")
	case <-time.After(drainTimeout):
		return "it gave no reason"
	}
}

// handshake sends the request and waits for the response. The error is io.EOF if the launcher died without one.
func (l *launcher) handshake(req request) error {
	release, err := containLauncher(l.process)
	if err != nil {
		return err
	}
	l.cleanups = append(l.cleanups, release)
	_ = gob.NewEncoder(l.pipes[stdin]).Encode(req) // If the launcher has gone, reading the response fails too.
	var resp response
	err = l.answers.Decode(&resp)
	if err != nil {
		return err
	}
	return resp.err()
}

func responseTo(err error) response {
	if err == nil {
		return response{}
	}
	return response{Error: err.Error(), OverlayRefused: errors.Is(err, ErrOverlayRefused)}
}

func (resp response) err() error {
	switch {
	case resp.OverlayRefused:
		return ErrOverlayRefused
	case resp.Error != "":
		return errors.New(resp.Error)
	}
	return nil
}

// wait returns once the launcher has ended the command, or has been killed.
func (l *launcher) wait() (end outcome) {
	err := l.answers.Decode(&end)
	if err != nil {
		end.Exit = 128 + int(syscall.SIGKILL)
	}
	if l.own {
		_, _ = l.process.Wait() // The outcome says more.
	}
	for _, cleanup := range l.cleanups {
		cleanup()
	}
	l.pipes.close()
	return end
}

// init turns any program that imports this package into the launcher, before its main function runs.
func init() {
	if len(os.Args) == 1 && os.Args[0] == launcherName {
		syscall.Exit(launcherMain())
	}
}

// launcherMain runs in the launcher process, and returns its exit status.
func launcherMain() int {
	var req request
	if err := gob.NewDecoder(os.Stdin).Decode(&req); err != nil {
		fmt.Fprint(os.Stderr, err)
		return 1
	}
	// These signals would kill the launcher and leave the command running.
	// SIGPIPE comes if agentls dies before the response is written.
	lifetime, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP, syscall.SIGPIPE)
	defer stop()
	lifetime, cancel := context.WithCancel(lifetime)
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		cancel()
	}()

	var files stdio
	for i, descriptor := range req.Stdio {
		if descriptor != 0 {
			files[i] = inheritedFile(descriptor)
		}
	}
	stayedLocal := watchNetwork(req)
	shell, err := startShell(req, files)
	files.close()
	answers := gob.NewEncoder(os.Stdout)
	_ = answers.Encode(responseTo(err)) // This fails only if agentls has died, and then the lifeline is closed.
	if err != nil {
		return 1
	}
	end := supervise(req, shell, lifetime.Done())
	end.StayedLocal = stayedLocal()
	_ = answers.Encode(end)
	return 0
}

// shellCommand prepares a program to run in the launcher's environment, on the command's streams.
func shellCommand(args []string, dir string, files stdio) *exec.Cmd {
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir, cmd.Env = dir, os.Environ()
	cmd.Stdout, cmd.Stderr = files[stdout], files[stdout]
	if files[stderr] != nil {
		cmd.Stderr = files[stderr]
	}
	if files[stdin] != nil {
		cmd.Stdin = files[stdin]
	}
	return cmd
}
