//go:build unix

package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// trialLaunch runs a command that does nothing, to learn whether a kind of sandbox works here.
func trialLaunch(kind Kind) error {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	exit, err := Run(ctx, Spec{Kind: kind, Line: ":", Dir: "/"})
	if err == nil && exit != 0 {
		return fmt.Errorf("a trial command ended with status %d", exit)
	}
	return err
}

// passFiles makes the launcher inherit the files, and returns the descriptors that they will have there.
func passFiles(launcher *exec.Cmd, files stdio) (descriptors [3]uintptr) {
	const firstExtraFile = 3
	for i, file := range files {
		if file != nil {
			descriptors[i] = uintptr(firstExtraFile + len(launcher.ExtraFiles))
			launcher.ExtraFiles = append(launcher.ExtraFiles, file)
		}
	}
	return descriptors
}

// inheritedFile opens a descriptor from passFiles, and keeps the shell from inheriting it under that number.
func inheritedFile(descriptor uintptr) *os.File {
	unix.CloseOnExec(int(descriptor))
	return os.NewFile(descriptor, "pipe")
}

// containLauncher has nothing to do on Unix, where the launcher ends the command's processes itself.
func containLauncher(*os.Process) (release func(), err error) { return func() {}, nil }

// shellArgs runs a line in bash where there is one, since models write for it.
func shellArgs(line string) []string {
	shell, err := exec.LookPath("bash")
	if err != nil {
		shell = "/bin/sh"
	}
	return []string{shell, "-c", "--", line}
}

// startInGroup starts a program in a process group of its own.
func startInGroup(cmd *exec.Cmd) (*os.Process, error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	err := cmd.Start()
	return cmd.Process, err
}

// supervise waits until the shell exits or stop is closed, and then ends every process of the command.
// It returns once none is left.
func supervise(req request, shell *os.Process, stop <-chan struct{}) (end outcome) {
	var exit int
	shellExited, allExited := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(allExited)
		reapChildren(func(pid int, status syscall.WaitStatus) {
			if pid == shell.Pid && !isClosed(shellExited) { // A later child may get the shell's id again.
				exit = exitStatus(status)
				close(shellExited)
			}
		})
	}()
	finished := shellExited
	if req.Linger {
		finished = allExited
	}
	select {
	case <-finished:
		end.LeftProcesses = leavesProcesses(shell.Pid, allExited)
	case <-stop:
		signalAll(req.Kind, shell.Pid, unix.SIGTERM)
		select {
		case <-allExited:
		case <-time.After(req.GracePeriod):
		}
	}
	// Killing a parent hands its children to the launcher, so this may take several rounds.
	for {
		signalAll(req.Kind, shell.Pid, unix.SIGKILL)
		select {
		case <-allExited:
			end.Exit = exit
			return end
		case <-time.After(10 * time.Millisecond):
		}
	}
}

// leavesProcesses reports whether a shell that has exited leaves any. Those that it has just killed get a moment to go.
func leavesProcesses(shell int, allExited <-chan struct{}) bool {
	select {
	case <-allExited:
		return unix.Kill(-shell, 0) == nil // On macOS, orphans do not become children of the launcher.
	case <-time.After(100 * time.Millisecond):
		return true
	}
}

func exitStatus(status syscall.WaitStatus) int {
	if status.Signaled() {
		return 128 + int(status.Signal())
	}
	return status.ExitStatus()
}

// reapChildren waits for each child of this process, and returns when it has none.
func reapChildren(exited func(pid int, status syscall.WaitStatus)) {
	for {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, 0, nil)
		if err == nil {
			exited(pid, status)
		} else if !errors.Is(err, unix.EINTR) {
			return
		}
	}
}
