//go:build unix

package git

import (
	"os/exec"
	"syscall"
	"time"
)

// detach starts a command apart from our terminal. A cancel interrupts it and its children as Ctrl-C would,
// so that a hook can put back what it has stashed, and kills those that are left after a while.
func detach(cmd *exec.Cmd) {
	const grace = 3 * time.Second
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error {
		group, deadline := -cmd.Process.Pid, time.Now().Add(grace)
		for err := syscall.Kill(group, syscall.SIGINT); err == nil; err = syscall.Kill(group, 0) {
			if time.Now().After(deadline) {
				return syscall.Kill(group, syscall.SIGKILL)
			}
			time.Sleep(20 * time.Millisecond)
		}
		return nil
	}
}
