package sandbox

import (
	"encoding/gob"
	"fmt"
	"os"
	"os/exec"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

// A Group is a set of commands that run side by side. Those with the network off reach each other's TCP servers over
// loopback, and those with the same overlay share its mount. All must be of one Kind.
// The zero value is ready, and safe for concurrent use.
type Group struct {
	mu     sync.Mutex
	keeper int      // the process that starts the launchers; see keeper_linux.go
	socket *os.File // to the keeper; nil while there is none
}

// Close lets the group's commands run to their end. Later ones form a new group.
func (g *Group) Close() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.disconnect()
}

func (g *Group) disconnect() {
	if g.socket != nil {
		g.socket.Close()
		g.socket = nil
	}
}

// serves reports whether a command needs the keeper. Under Landlock, one with the network on stays apart,
// or the others could get out through it.
func (g *Group) serves(spec Spec) bool {
	return g != nil && (spec.Kind == Namespaces || spec.Kind == Landlock && !spec.Network)
}

// spawn has the keeper start a launcher with the given descriptors, and fits the request to that.
func (g *Group) spawn(req *request, env []string, files []*os.File) (*os.Process, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.socket == nil {
		err := g.startKeeper(req.Kind)
		if err != nil {
			return nil, err
		}
	}
	answer, err := g.ask(spawnRequest{Env: env, Network: req.Network, Overlays: req.Overlays}, files)
	if err != nil {
		g.disconnect()
		return nil, fmt.Errorf("the keeper died: %w", err)
	}
	if answer.Response.Error != "" {
		return nil, answer.Response.err()
	}
	req.Overlays, req.Keeper = nil, g.keeper
	return os.FindProcess(answer.Launcher)
}

func (g *Group) ask(req spawnRequest, files []*os.File) (answer spawnResponse, err error) {
	var descriptors []int
	for _, file := range files {
		descriptors = append(descriptors, int(file.Fd()))
	}
	err = unix.Sendmsg(int(g.socket.Fd()), []byte{0}, unix.UnixRights(descriptors...), nil, unix.MSG_NOSIGNAL)
	if err == nil {
		err = gob.NewEncoder(g.socket).Encode(req)
	}
	if err == nil {
		err = gob.NewDecoder(g.socket).Decode(&answer)
	}
	return answer, err
}

func (g *Group) startKeeper(kind Kind) error {
	program, err := executable()
	if err != nil {
		return err
	}
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	ours, theirs := os.NewFile(uintptr(pair[0]), "keeper"), os.NewFile(uintptr(pair[1]), "agentls")
	defer theirs.Close()
	cmd := exec.Command(program)
	cmd.Args, cmd.Env, cmd.Stdin = []string{keeperName, string(kind)}, []string{}, theirs
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if kind == Namespaces {
		cmd.SysProcAttr.Cloneflags = unix.CLONE_NEWNS
		addUserNamespace(cmd.SysProcAttr)
	}
	err = cmd.Start()
	if err != nil {
		ours.Close()
		return err
	}
	go func() { _ = cmd.Wait() }()
	g.keeper, g.socket = cmd.Process.Pid, ours
	return nil
}
