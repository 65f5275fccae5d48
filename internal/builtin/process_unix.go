//go:build unix

package builtin

import (
	"os"
	"syscall"
)

// detached keeps a process clear of the signals sent to its starter's terminal or group.
func detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

func interrupt(p *os.Process) error { return p.Signal(syscall.SIGTERM) }

func killGroup(p *os.Process) { _ = syscall.Kill(-p.Pid, syscall.SIGKILL) }
