package sandbox

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

// This file makes the system calls itself, because they must restrict one thread only and go-landlock restricts all.

const (
	readRights = unix.LANDLOCK_ACCESS_FS_EXECUTE | unix.LANDLOCK_ACCESS_FS_READ_FILE
	fileRights = readRights | unix.LANDLOCK_ACCESS_FS_WRITE_FILE | unix.LANDLOCK_ACCESS_FS_TRUNCATE
	allRights  = ^uint64(0)
)

// The first versions of Landlock that can restrict each thing.
const (
	referABI    = 2 // links and renames between folders
	truncateABI = 3
	tcpABI      = 4
	scopesABI   = 6 // signals and abstract sockets
	socketsABI  = 9 // sockets that have a path
)

// landlockABI returns the kernel's version of Landlock, or zero if it has none.
func landlockABI() int {
	version, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	if errno != 0 {
		return 0
	}
	return int(version)
}

// restrictAccess lets the thread read all but the hidden paths, and write only to the writable ones.
func restrictAccess(req request, abi int) error {
	access := req.Access
	if abi == 0 {
		return errors.New("the kernel lacks it or has it turned off")
	}
	handled := uint64(unix.LANDLOCK_ACCESS_FS_REFER - 1) // All the rights of version 1.
	for since, right := range map[int]uint64{
		referABI:    unix.LANDLOCK_ACCESS_FS_REFER,
		truncateABI: unix.LANDLOCK_ACCESS_FS_TRUNCATE,
		socketsABI:  unix.LANDLOCK_ACCESS_FS_RESOLVE_UNIX,
	} {
		if abi >= since {
			handled |= right
		}
	}
	var network uint64
	if !access.Network && abi >= tcpABI {
		network = unix.LANDLOCK_ACCESS_NET_BIND_TCP | unix.LANDLOCK_ACCESS_NET_CONNECT_TCP
	}
	r, err := newRuleset(abi, handled, network)
	if err != nil {
		return err
	}
	r.allow("/", unix.LANDLOCK_ACCESS_FS_READ_DIR)
	r.allowReading("/", append(access.Hidden, "/dev"))
	for _, name := range access.Readable {
		r.allow(name, readRights)
	}
	for _, name := range append(access.Writable, "/dev/shm") {
		r.allow(name, allRights&^unix.LANDLOCK_ACCESS_FS_RESOLVE_UNIX)
	}
	for _, b := range deviceBinds() {
		r.allow(b.From, fileRights)
	}
	if err := r.enforce(); err != nil {
		return err
	}
	return filterSockets(access.Network, abi, req.Keeper)
}

// restrictSockets closes, where the kernel can, the outside sockets that no mount covers.
func restrictSockets(abi int) error {
	if abi < scopesABI {
		return nil
	}
	var handled uint64
	if abi >= socketsABI {
		handled = unix.LANDLOCK_ACCESS_FS_RESOLVE_UNIX | unix.LANDLOCK_ACCESS_FS_REFER
	}
	r, err := newRuleset(abi, handled, 0)
	if err != nil {
		return err
	}
	r.allow("/", unix.LANDLOCK_ACCESS_FS_REFER) // Any ruleset for files denies this unless told.
	return r.enforce()
}

// A ruleset collects the exceptions to what Landlock will deny.
type ruleset struct {
	fd      uintptr
	handled uint64 // the rights to files that are denied unless a rule allows them
}

func newRuleset(abi int, handled, network uint64) (ruleset, error) {
	attr := unix.LandlockRulesetAttr{Handled_access_fs: handled, Handled_access_net: network}
	if abi >= scopesABI {
		attr.Scoped = unix.LANDLOCK_SCOPE_ABSTRACT_UNIX_SOCKET | unix.LANDLOCK_SCOPE_SIGNAL
	}
	fd, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&attr)), unsafe.Sizeof(attr), 0)
	if errno != 0 {
		return ruleset{}, fmt.Errorf("making Landlock rules: %w", errno)
	}
	return ruleset{fd, handled}, nil
}

// allow grants rights under a path, but never through a link. A rule that fails only leaves the path closed.
func (r ruleset) allow(name string, rights uint64) {
	fd, err := unix.Open(name, unix.O_PATH|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return
	}
	defer unix.Close(fd)
	rule := unix.LandlockPathBeneathAttr{Allowed_access: rights & r.handled, Parent_fd: int32(fd)}
	_, _, _ = unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, r.fd, unix.LANDLOCK_RULE_PATH_BENEATH, uintptr(unsafe.Pointer(&rule)), 0, 0, 0)
}

// allowReading opens all under a path but what is hidden. Landlock cannot make an exception,
// so each neighbour on the way to a hidden path gets a rule.
func (r ruleset) allowReading(name string, hidden []string) {
	if slices.Contains(hidden, name) {
		return
	}
	prefix := strings.TrimSuffix(name, "/") + "/"
	if !slices.ContainsFunc(hidden, func(h string) bool { return strings.HasPrefix(h, prefix) }) {
		r.allow(name, readRights)
		return
	}
	children, _ := os.ReadDir(name) // What cannot be listed stays closed.
	for _, child := range children {
		r.allowReading(filepath.Join(name, child.Name()), hidden)
	}
}

// enforce applies the rules to the calling thread, and closes the ruleset.
func (r ruleset) enforce() error {
	defer unix.Close(int(r.fd))
	_, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, r.fd, 0, 0)
	if errno != 0 {
		return fmt.Errorf("enforcing Landlock rules: %w", errno)
	}
	return nil
}
