package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io"
)

// ErrStopped is the error of Wait for a process that Stop ended.
var ErrStopped = errors.New("the process was stopped")

// A Process is a running shell and everything that it starts. Its methods are safe for concurrent use.
type Process struct {
	// Stdin is the standard input if Spec.OpenStdin is set, and nil otherwise.
	// Closing it ends the input and does not stop the process. It is closed when the process ends.
	Stdin io.WriteCloser

	pid    int                     // the launcher's
	stop   context.CancelCauseFunc // asks the launcher to end the command; the first cause is Wait's error
	exited chan struct{}           // closed once no process is left
	done   chan struct{}           // closed after that, once the output is delivered and exit and err are set
	exit   int
	err    error
}

// Start starts a command, and returns once its shell is running. The context limits only the launch: the process
// runs until its shell exits, Stop is called, or this program dies in any way. It needs no clean-up after that.
func Start(ctx context.Context, spec Spec) (*Process, error) {
	if err := spec.check(); err != nil {
		return nil, err
	}
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	p, started := launch(spec)
	var err error
	select {
	case err = <-started:
		if err == nil {
			return p, nil
		}
		err = fmt.Errorf("cannot start the command: %w", err)
	case <-ctx.Done():
		err = context.Cause(ctx)
	}
	p.stop(err)
	<-p.done
	return nil, err
}

// Run starts a command and waits for it. If the context ends first, the command is stopped and the error is the
// context's cause. The exit status is as for Wait.
func Run(ctx context.Context, spec Spec) (exit int, err error) {
	p, err := Start(ctx, spec)
	if err != nil {
		return 1, err
	}
	unwatch := context.AfterFunc(ctx, func() { p.stop(context.Cause(ctx)) })
	defer unwatch()
	return p.Wait()
}

// Wait returns when no process of the command is left and all its output has been written.
// The exit status is the shell's, or 128 plus the signal that ended it. The error says why the command was ended
// early, if it was; the status is then never zero.
func (p *Process) Wait() (exit int, err error) {
	<-p.done
	return p.exit, p.err
}

// Stop ends every process of the command, and returns when they are gone. On Unix they get SIGTERM, and SIGKILL
// after the grace period. Stop does not wait for the output, and does nothing to a process that has ended.
func (p *Process) Stop() {
	p.stop(ErrStopped)
	<-p.exited
}

// Ports returns, in order, the TCP ports at which the command listens. Only Linux can tell.
func (p *Process) Ports() []int {
	if isClosed(p.exited) {
		return nil
	}
	ours, _ := listeningPorts(p.pid)
	return ours
}

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

// launch runs the command in the background. The channel receives nil once the shell runs, or else why it cannot.
func launch(spec Spec) (*Process, <-chan error) {
	lifetime, stop := context.WithCancelCause(context.Background())
	p := &Process{stop: stop, exited: make(chan struct{}), done: make(chan struct{})}
	started := make(chan error, 1)
	go func() {
		defer close(p.done)
		defer stop(nil)
		streams := &streams{onWriteError: stop}
		p.exit, p.err = p.run(lifetime, spec, streams, started)
		close(p.exited)
		writeErr := streams.finish()
		if p.err == nil {
			p.err = writeErr
		}
		if p.err != nil {
			p.exit = max(p.exit, 1)
		}
	}()
	return p, started
}

// run sends on started exactly once, and returns when no process of the command is left.
func (p *Process) run(lifetime context.Context, spec Spec, streams *streams, started chan<- error) (exit int, err error) {
	if err := streams.open(spec); err != nil {
		started <- err
		return 0, err
	}
	if spec.OpenStdin {
		p.Stdin = streams.input
	}
	launcher, err := startLauncher(lifetime, spec, streams.commandEnds)
	streams.closeCommandEnds()
	if err != nil {
		started <- err
		return 0, err
	}
	p.pid = launcher.process.Pid
	started <- nil
	end := launcher.wait()
	if spec.Observed != nil {
		*spec.Observed = end.Observations
	}
	return end.Exit, context.Cause(lifetime)
}
