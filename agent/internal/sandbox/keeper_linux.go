package sandbox

import (
	"encoding/gob"
	"errors"
	"io"
	"os"
	"runtime"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

// The keeper is this same program, started under keeperName, and is the parent of a Group's launchers.
// Under namespaces it holds the network and the overlays that they share: a Go program has threads, and so cannot join
// a user namespace that it was not born in. Under Landlock, being its descendant is what marks a server as the group's.
//
// Its standard input is a socket, on which each request follows the descriptors for the launcher. It exits once that is
// closed and its launchers have exited. They have lifelines of their own.
const keeperName = "agentls-keeper"

// A spawnRequest asks the keeper for a launcher.
type spawnRequest struct {
	Env      []string
	Network  bool
	Overlays []Overlay
}

// A spawnResponse gives the launcher's process id, or says why there is none.
type spawnResponse struct {
	Response response
	Launcher int
}

func init() {
	if len(os.Args) == 2 && os.Args[0] == keeperName {
		keeperMain(Kind(os.Args[1]))
		syscall.Exit(0)
	}
}

func keeperMain(kind Kind) {
	var launchers sync.WaitGroup
	defer launchers.Wait()
	runtime.LockOSThread() // This thread alone leaves the machine's network.
	if kind == Namespaces {
		err := errors.Join(unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""), unix.Unshare(unix.CLONE_NEWNET))
		if err != nil {
			return
		}
	}
	for {
		req, files, err := receiveRequest(os.Stdin)
		if err != nil {
			return
		}
		launcher, err := req.start(kind, files)
		for _, file := range files {
			file.Close()
		}
		answer := spawnResponse{Response: responseTo(err)}
		if err == nil {
			answer.Launcher = launcher.Pid
			launchers.Go(func() { _, _ = launcher.Wait() })
		}
		_ = gob.NewEncoder(os.Stdin).Encode(answer) // If agentls has died, so ends the next read.
	}
}

func receiveRequest(socket *os.File) (req spawnRequest, files []*os.File, err error) {
	const mostFiles = 2 * len(stdio{}) // the launcher's own streams, and the command's
	control := make([]byte, unix.CmsgSpace(4*mostFiles))
	_, size, _, _, err := unix.Recvmsg(int(socket.Fd()), make([]byte, 1), control, unix.MSG_CMSG_CLOEXEC)
	if err != nil {
		return req, nil, err
	}
	messages, _ := unix.ParseSocketControlMessage(control[:size])
	if len(messages) == 0 {
		return req, nil, io.EOF
	}
	descriptors, err := unix.ParseUnixRights(&messages[0])
	for _, descriptor := range descriptors {
		files = append(files, os.NewFile(uintptr(descriptor), "pipe"))
	}
	if err == nil {
		err = gob.NewDecoder(socket).Decode(&req)
	}
	return req, files, err
}

// start starts a launcher, which inherits the network of the thread that starts it.
func (r spawnRequest) start(kind Kind, files []*os.File) (launcher *os.Process, err error) {
	program, err := executable()
	if err != nil {
		return nil, err
	}
	attributes := &os.ProcAttr{Env: r.Env, Files: files, Sys: &syscall.SysProcAttr{Setsid: true}}
	if kind == Namespaces {
		attributes.Sys.Cloneflags = commandNamespaces
		for _, o := range r.Overlays {
			err := o.share()
			if err != nil {
				return nil, err
			}
		}
	}
	start := func() { launcher, err = os.StartProcess(program, []string{launcherName}, attributes) }
	if r.Network {
		var otherThread sync.WaitGroup
		otherThread.Go(start)
		otherThread.Wait()
	} else {
		start()
	}
	return launcher, err
}

// share mounts the overlay unless an earlier command has. Two mounts over one folder would not see each other's writes.
func (o Overlay) share() error {
	var info unix.Statx_t
	err := unix.Statx(unix.AT_FDCWD, o.Upper, unix.AT_SYMLINK_NOFOLLOW, 0, &info)
	if err == nil && info.Attributes&unix.STATX_ATTR_MOUNT_ROOT != 0 {
		dropCachedNames(o.Upper)
		return nil
	}
	err = os.MkdirAll(o.Work, 0o700)
	if err == nil {
		o.Work, err = os.MkdirTemp(o.Work, "") // A mount that is in use may have been given the same name.
	}
	if err != nil {
		return err
	}
	return o.mount()
}

// dropCachedNames has an overlay look at its folders anew, which have been changed from outside it.
// Any reconfiguration does that, even an empty one.
func dropCachedNames(mount string) {
	fd, err := unix.Fspick(unix.AT_FDCWD, mount, unix.FSPICK_CLOEXEC|unix.FSPICK_SYMLINK_NOFOLLOW)
	if err != nil {
		return
	}
	defer unix.Close(fd)
	_ = unix.FsconfigReconfigure(fd) // It is refused for a fallback, which is no overlay.
}
