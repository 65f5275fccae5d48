//go:build unix

package remote

import (
	"os/exec"
	"syscall"
)

// watchdog leads a server's process group, and ends it when its input closes: that is, if we are killed.
const watchdog = `trap '' TERM; read line; kill -s TERM 0; sleep 1; kill -s KILL 0`

// startGroup starts a program in a process group that cannot outlive us. end ends the group sooner.
func startGroup(cmd *exec.Cmd, exited <-chan struct{}) (end func(), err error) {
	leader := exec.Command("/bin/sh", "-c", watchdog)
	leader.Env, leader.SysProcAttr = cmd.Env, &syscall.SysProcAttr{Setpgid: true}
	if _, err := leader.StdinPipe(); err != nil { // leader holds our end open until Wait.
		return nil, err
	}
	if err := leader.Start(); err != nil {
		return nil, err
	}
	group := leader.Process.Pid
	kill := func() {
		_ = syscall.Kill(-group, syscall.SIGKILL)
		_ = leader.Wait()
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: group}
	if err := cmd.Start(); err != nil {
		kill()
		return nil, err
	}
	return func() {
		_ = syscall.Kill(-group, syscall.SIGTERM)
		within(grace, exited)
		kill()
	}, nil
}
