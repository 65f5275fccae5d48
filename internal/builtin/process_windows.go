package builtin

import (
	"os"
	"os/exec"
	"strconv"
	"syscall"

	"golang.org/x/sys/windows"
)

func detached() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP | windows.CREATE_NO_WINDOW}
}

func ownGroup() *syscall.SysProcAttr { return detached() }

// interrupt ends the whole tree, as Windows has no signal that asks a process to stop.
func interrupt(p *os.Process) error {
	return exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(p.Pid)).Run()
}

// killGroup does nothing: Windows cannot find the children of a process that has ended.
func killGroup(*os.Process) {}
