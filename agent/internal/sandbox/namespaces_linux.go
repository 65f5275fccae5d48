package sandbox

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// devices are all that a command finds in /dev, beside its own terminals and shared memory.
var devices = []string{"null", "zero", "full", "random", "urandom", "tty", "dri", "kfd", "nvidia*"}

// setUpNamespaces builds the command's view of the machine, in which only the writable binds can be changed.
func setUpNamespaces(access Access) error {
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return fmt.Errorf("mounting: %w", err)
	}
	for _, o := range access.Overlays {
		if err := o.mount(); err != nil {
			return err
		}
	}
	binds := append(deviceBinds(), access.Binds...)
	sources := make([]int, len(binds))
	for i, b := range binds { // All sources are opened first, since one bind may cover the source of the next.
		source, err := b.cloneSource()
		if err != nil {
			return fmt.Errorf("binding %s: %w", b.From, err)
		}
		sources[i] = source
	}
	if err := errors.Join(makeReadOnly(unix.AT_FDCWD, "/"), mountDevAndProc()); err != nil {
		return err
	}
	for i, b := range binds {
		if err := attach(sources[i], b.To); err != nil {
			return fmt.Errorf("binding %s: %w", b.To, err)
		}
	}
	for _, name := range access.Hidden {
		if err := hide(name); err != nil {
			return fmt.Errorf("hiding %s: %w", name, err)
		}
	}
	if access.Network {
		return nil
	}
	return enableLoopback()
}

// mount mounts the overlay, or else applies its fallback.
func (o Overlay) mount() error {
	err := o.tryMount()
	switch {
	case err == nil || o.IfRefused == ShowUpperOnly:
		return nil
	case o.IfRefused == FailToStart:
		return fmt.Errorf("%w: %w", ErrOverlayRefused, err)
	}
	source, err := Bind{From: o.Lower}.cloneSource()
	if err != nil {
		return nil // The folder has gone, or is another user's.
	}
	return attach(source, o.Upper)
}

// tryMount names folders by descriptor, since the options cannot hold every path.
// Without volatile, unmounting would flush the whole file system.
func (o Overlay) tryMount() error {
	if err := os.MkdirAll(o.Work, 0o700); err != nil {
		return err
	}
	var fds []any
	for _, dir := range []string{o.Lower, o.Upper, o.Work} {
		how := unix.OpenHow{Flags: unix.O_PATH | unix.O_DIRECTORY | unix.O_NOFOLLOW | unix.O_CLOEXEC}
		if dir == o.Upper {
			how.Resolve = unix.RESOLVE_NO_SYMLINKS // A command that still runs can put a link on the way.
		}
		fd, err := unix.Openat2(unix.AT_FDCWD, dir, &how)
		if err != nil {
			return err
		}
		defer unix.Close(fd)
		fds = append(fds, fd)
	}
	options := fmt.Sprintf("lowerdir=/proc/self/fd/%d,upperdir=/proc/self/fd/%d,workdir=/proc/self/fd/%d,userxattr,volatile", fds...)
	return unix.Mount("overlay", fmt.Sprint("/proc/self/fd/", fds[1]), "overlay", 0, options)
}

// cloneSource returns a descriptor for a detached mount of the bind's source.
func (b Bind) cloneSource() (int, error) {
	fd, err := unix.OpenTree(unix.AT_FDCWD, b.From, unix.OPEN_TREE_CLONE|unix.OPEN_TREE_CLOEXEC|unix.AT_RECURSIVE)
	if err == nil && !b.Writable {
		err = makeReadOnly(fd, "")
	}
	return fd, err
}

func makeReadOnly(dirfd int, name string) error {
	err := unix.MountSetattr(dirfd, name, unix.AT_RECURSIVE|unix.AT_EMPTY_PATH, &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY})
	return os.NewSyscallError("mount_setattr", err)
}

// attach puts a detached mount at a path, and closes its descriptor. A missing mount point is created,
// which works only inside a writable mount.
func attach(source int, to string) error {
	defer unix.Close(source)
	var info unix.Stat_t
	if err := unix.Fstat(source, &info); err != nil {
		return err
	}
	if info.Mode&unix.S_IFMT == unix.S_IFDIR {
		_ = os.MkdirAll(to, 0o755) // If this mattered, the mount fails.
	} else {
		_ = unix.Mknod(to, unix.S_IFREG|0o644, 0)
	}
	return unix.MoveMount(source, "", unix.AT_FDCWD, to, unix.MOVE_MOUNT_F_EMPTY_PATH|unix.MOVE_MOUNT_T_SYMLINKS)
}

func deviceBinds() (binds []Bind) {
	for _, pattern := range devices {
		names, _ := filepath.Glob("/dev/" + pattern) // The patterns are well formed.
		for _, name := range names {
			binds = append(binds, Bind{From: name, To: name})
		}
	}
	return binds
}

// mountDevAndProc gives the command a /dev and a /proc of its own. Root could change the kernel through
// parts of /proc even without capabilities, so those are read-only.
func mountDevAndProc() error {
	errs := []error{
		unix.Mount("tmpfs", "/dev", "tmpfs", unix.MS_NOSUID, "mode=755"),
		unix.Mkdir("/dev/shm", 0o777),
		unix.Mkdir("/dev/pts", 0o755),
		unix.Mount("devpts", "/dev/pts", "devpts", unix.MS_NOSUID|unix.MS_NOEXEC, "newinstance,ptmxmode=0666"),
		unix.Mount("proc", "/proc", "proc", unix.MS_NOSUID|unix.MS_NODEV|unix.MS_NOEXEC, ""),
	}
	for name, target := range map[string]string{
		"ptmx": "pts/ptmx", "fd": "/proc/self/fd", "stdin": "fd/0", "stdout": "fd/1", "stderr": "fd/2",
	} {
		errs = append(errs, unix.Symlink(target, "/dev/"+name))
	}
	for _, name := range []string{"/proc/bus", "/proc/irq", "/proc/sys", "/proc/sysrq-trigger"} {
		if _, err := os.Stat(name); err != nil {
			continue
		}
		errs = append(errs, unix.Mount(name, name, "", unix.MS_BIND, ""), makeReadOnly(unix.AT_FDCWD, name))
	}
	for _, err := range errs {
		if err != nil {
			return fmt.Errorf("mounting /dev and /proc: %w", err)
		}
	}
	return nil
}

// hide mounts an empty folder or file over a path, if the command could see it.
func hide(name string) error {
	info, err := os.Stat(name)
	if err != nil {
		return nil
	}
	if info.IsDir() {
		err = unix.Mount("tmpfs", name, "tmpfs", unix.MS_RDONLY, "mode=555")
	} else {
		err = unix.Mount(os.DevNull, name, "", unix.MS_BIND, "")
	}
	if err != nil {
		if _, statErr := os.Stat(name); errors.Is(statErr, os.ErrNotExist) {
			return nil // It was removed meanwhile, as other programs' sockets often are.
		}
	}
	return err
}

// outsideSockets returns the paths at which other programs listen. A read-only mount does not close them,
// and some, like Docker's and the session bus, would run anything for a command.
func outsideSockets() (sockets []string) {
	names := []string{"/run/docker.sock", "/var/run/docker.sock"} // In a container the kernel does not list these.
	raw, _ := os.ReadFile("/proc/net/unix")
	for line := range strings.Lines(string(raw)) {
		if i := strings.Index(line, " /"); i >= 0 {
			names = append(names, strings.TrimSuffix(line[i+1:], "\n"))
		}
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		resolved, err := filepath.EvalSymlinks(name)
		if err != nil {
			continue
		}
		if info, err := os.Stat(resolved); err == nil && info.Mode()&os.ModeSocket != 0 {
			sockets = append(sockets, resolved)
		}
	}
	slices.Sort(sockets)
	return slices.Compact(sockets)
}

// enableLoopback brings up the loopback device, which is down in a new network namespace.
func enableLoopback() error {
	fd, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP | unix.IFF_LOOPBACK | unix.IFF_RUNNING)
	return os.NewSyscallError("enabling loopback", unix.IoctlIfreq(fd, unix.SIOCSIFFLAGS, request))
}
