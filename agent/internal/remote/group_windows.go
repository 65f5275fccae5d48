package remote

import (
	"os/exec"
	"strconv"
	"syscall"

	"golang.org/x/sys/windows"
)

// startGroup starts a program apart from our console. end ends it and its children.
// If we are killed, it only sees its input close.
func startGroup(cmd *exec.Cmd, exited <-chan struct{}) (end func(), err error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP | windows.CREATE_NO_WINDOW}
	return func() {
		select {
		case <-exited: // Its id may be another's by now.
		default:
			_ = exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(cmd.Process.Pid)).Run()
		}
	}, cmd.Start()
}
