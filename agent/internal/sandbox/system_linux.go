package sandbox

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

var systemKinds = []Kind{Namespaces, Landlock, None}

var (
	tryNamespaces = sync.OnceValue(func() error { return trialLaunch(Namespaces) })
	tryLandlock   = sync.OnceValue(func() error { return trialLaunch(Landlock) })
)

// choose prefers namespaces, unless AGENTLS_SANDBOX=landlock turns them off.
func choose() Choice {
	refusal := errors.New("AGENTLS_SANDBOX turns them off")
	if Kind(os.Getenv("AGENTLS_SANDBOX")) != Landlock {
		refusal = tryNamespaces()
	}
	if refusal == nil {
		return Choice{Kind: Namespaces}
	}
	weakness := fmt.Sprintf("no namespaces: %v", refusal)
	restricted, _ := os.ReadFile("/proc/sys/kernel/apparmor_restrict_unprivileged_userns") // Most kernels lack it.
	if bytes.HasPrefix(restricted, []byte("1")) {
		weakness += "; AppArmor restricts them"
	}
	if err := tryLandlock(); err != nil {
		return Choice{None, fmt.Sprintf("%s; no Landlock: %v", weakness, err)}
	}
	return Choice{Landlock, weakness}
}

// executable names this program, even after an upgrade has replaced its file.
func executable() (string, error) { return "/proc/self/exe", nil }

// prepareLauncher gives the launcher the command's files, a session without our terminal, and its namespaces.
func prepareLauncher(launcher *exec.Cmd, req *request, files stdio) error {
	req.Stdio = passFiles(launcher, files)
	launcher.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if req.Kind != Namespaces {
		return nil
	}
	req.Hidden = slices.Concat(req.Hidden, outsideSockets()) // In its own network, the launcher could not list them.
	launcher.SysProcAttr.Cloneflags = commandNamespaces
	if !req.Network {
		launcher.SysProcAttr.Cloneflags |= unix.CLONE_NEWNET
	}
	addUserNamespace(launcher.SysProcAttr)
	return nil
}

// commandNamespaces are those that no two commands share.
const commandNamespaces = unix.CLONE_NEWNS | unix.CLONE_NEWPID | unix.CLONE_NEWIPC

// addUserNamespace gives a process one of its own, with the capabilities to set up a sandbox.
func addUserNamespace(attributes *syscall.SysProcAttr) {
	attributes.Cloneflags |= unix.CLONE_NEWUSER
	attributes.UidMappings = []syscall.SysProcIDMap{{ContainerID: os.Geteuid(), HostID: os.Geteuid(), Size: 1}}
	attributes.GidMappings = []syscall.SysProcIDMap{{ContainerID: os.Getegid(), HostID: os.Getegid(), Size: 1}}
	attributes.AmbientCaps = []uintptr{
		unix.CAP_SYS_ADMIN, unix.CAP_NET_ADMIN, unix.CAP_SETPCAP, unix.CAP_DAC_OVERRIDE, unix.CAP_FOWNER, unix.CAP_CHOWN,
	}
}

// startShell confines one thread and starts the shell from it. The launcher's other threads stay outside the
// confinement, where the command cannot reach them.
func startShell(req request, files stdio) (shell *os.Process, err error) {
	if err := unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0); err != nil {
		return nil, err
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		runtime.LockOSThread() // It is never unlocked, so the confined thread ends with this goroutine.
		err = confineThread(req)
		if err == nil {
			shell, err = startInGroup(shellCommand(shellArgs(req.Line), req.Dir, files))
		}
	}()
	<-done
	return shell, err
}

// confineThread confines the calling thread and the processes that it starts.
func confineThread(req request) error {
	if req.Kind == None {
		return nil
	}
	if req.Kind == Namespaces {
		if err := setUpNamespaces(req.Access); err != nil {
			return err
		}
	}
	if err := dropPrivileges(); err != nil {
		return fmt.Errorf("dropping privileges: %w", err)
	}
	abi := min(landlockABI(), req.MaxLandlockABI)
	if req.Kind == Namespaces {
		return restrictSockets(abi)
	}
	return restrictAccess(req, abi)
}

// dropPrivileges gives up all capabilities for good, and keeps the command from tracing the launcher.
func dropPrivileges() error {
	for capability := uintptr(0); ; capability++ {
		if err := unix.Prctl(unix.PR_CAPBSET_DROP, capability, 0, 0, 0); err != nil {
			break // This is past the last capability, or the user has none.
		}
	}
	var none [2]unix.CapUserData
	return errors.Join(
		unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0),
		unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0),
		unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &none[0]))
}

// signalAll signals the processes of the command. Without namespaces, one that has left the shell's group is
// reached only after its parent has died, which makes it a child of the launcher.
func signalAll(kind Kind, shell int, signal syscall.Signal) {
	if kind == Namespaces && os.Getpid() == 1 {
		_ = unix.Kill(-1, signal) // This reaches every process of the namespace but the launcher.
		return
	}
	_ = unix.Kill(-shell, signal)
	for _, pid := range childProcesses(os.Getpid()) {
		// The shell's group is not signalled twice, since many programs take a second SIGTERM as "quit now".
		group, err := unix.Getpgid(pid)
		if err == nil && group != shell {
			_ = unix.Kill(pid, signal)
		}
	}
}

func childProcesses(parent int) (pids []int) {
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", parent)) // The pattern is well formed.
	for _, name := range lists {
		raw, _ := os.ReadFile(name) // The thread may have ended.
		for field := range bytes.FieldsSeq(raw) {
			if pid, err := strconv.Atoi(string(field)); err == nil && pid > 0 {
				pids = append(pids, pid)
			}
		}
	}
	return pids
}
