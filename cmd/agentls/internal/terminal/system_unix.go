//go:build unix

package terminal

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"
)

// shellCommand runs a line in the user's shell. It has a session of its own, so that the end of ctx interrupts
// all its processes and no others, and so that one which wants the terminal fails instead of waiting.
func shellCommand(ctx context.Context, line string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, cmp.Or(os.Getenv("SHELL"), "/bin/sh"), "-c", line)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGINT) }
	return cmd
}

// killRest ends those processes of a shellCommand that have outlived the interrupt.
func killRest(cmd *exec.Cmd) { _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }

// discardTyped drops the lines that wait in the terminal.
func discardTyped() {
	waiting, buffer := []unix.PollFd{{Fd: int32(os.Stdin.Fd()), Events: unix.POLLIN}}, make([]byte, 4096)
	for {
		_, _ = unix.Poll(waiting, 0)
		if waiting[0].Revents != unix.POLLIN {
			return
		}
		if _, err := os.Stdin.Read(buffer); err != nil {
			return
		}
	}
}
