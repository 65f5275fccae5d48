package sandbox

import (
	"os/exec"
	"runtime"
)

// Unconfined gives this system's kind that limits nothing, and only ends a command's processes.
func Unconfined() Kind { return systemKinds[len(systemKinds)-1] }

// Shell names the program that reads a command's line.
func Shell() string {
	_, err := exec.LookPath("bash")
	switch {
	case runtime.GOOS == "windows":
		return "cmd.exe"
	case err != nil:
		return "sh"
	}
	return "bash"
}
