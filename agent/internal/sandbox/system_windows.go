package sandbox

import (
	"cmp"
	"errors"
	"os"
	"os/exec"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

var systemKinds = []Kind{Job}

func choose() Choice {
	return Choice{Job, "a job object ends a command's processes, but bars neither files nor the network; WSL 2 does"}
}

func executable() (string, error) { return os.Executable() }

// prepareLauncher gives the launcher the command's files, and no console window.
// An inherited handle has the same value in both processes.
func prepareLauncher(launcher *exec.Cmd, req *request, files stdio) error {
	attributes := &syscall.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW | windows.CREATE_NEW_PROCESS_GROUP}
	for i, file := range files {
		if file == nil {
			continue
		}
		handle := file.Fd()
		if err := windows.SetHandleInformation(windows.Handle(handle), windows.HANDLE_FLAG_INHERIT, windows.HANDLE_FLAG_INHERIT); err != nil {
			return err
		}
		req.Stdio[i] = handle
		attributes.AdditionalInheritedHandles = append(attributes.AdditionalInheritedHandles, syscall.Handle(handle))
	}
	launcher.SysProcAttr = attributes
	return nil
}

func inheritedFile(handle uintptr) *os.File { return os.NewFile(handle, "pipe") }

// containLauncher puts the launcher in a job, before it has a request and can start anything.
// Every process in the job ends when release is called or agentls dies.
func containLauncher(launcher *os.Process) (release func(), err error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, err
	}
	release = func() { _ = windows.CloseHandle(job) }
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	var assignErr error
	handleErr := launcher.WithHandle(func(process uintptr) {
		assignErr = windows.AssignProcessToJobObject(job, windows.Handle(process))
	})
	if err := errors.Join(err, handleErr, assignErr); err != nil {
		release()
		return nil, err
	}
	return release, nil
}

// startShell passes the line with /s, so that cmd.exe takes all between the outer quotes as it stands.
func startShell(req request, files stdio) (*os.Process, error) {
	cmd := shellCommand([]string{cmp.Or(os.Getenv("ComSpec"), "cmd.exe")}, req.Dir, files)
	cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: `cmd.exe /d /s /c "` + req.Line + `"`}
	err := cmd.Start()
	return cmd.Process, err
}

// supervise returns the shell's exit status, and kills the shell if stop is closed first. The job ends the rest.
func supervise(_ request, shell *os.Process, stop <-chan struct{}) outcome {
	go func() {
		<-stop
		_ = shell.Kill()
	}()
	state, err := shell.Wait()
	if err != nil {
		return outcome{Exit: 1}
	}
	return outcome{Exit: state.ExitCode()}
}
