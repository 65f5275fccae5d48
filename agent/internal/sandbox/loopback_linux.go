package sandbox

import (
	"encoding/binary"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A loopbackBroker lets a command with the network off reach the TCP servers that it started, as tests often do,
// and those of its group.
//
// Landlock tells peers apart only by port, so it denies every bind and connect. Seccomp hands those calls to the
// broker first, which runs in the launcher. The broker makes the calls that stay within the command, on its own
// copy of the address, and passes all others on to Landlock.
type loopbackBroker struct {
	listener int         // seccomp's descriptor for notifications
	servers  sync.Map    // the addresses at which the command has listened
	keeper   int         // of the command's group, or zero
	refused  atomic.Bool // it has kept the command from reaching something
}

// broker is the launcher's own, if it has one.
var broker *loopbackBroker

// A notification is the kernel's seccomp_notif, with the arguments named as for bind and connect.
type notification struct {
	id          uint64
	thread, _   uint32
	call, _     uint32
	_           uint64
	fd, address uint64
	length      uint64
	_           [3]uint64
}

// A notificationResponse is the kernel's seccomp_notif_resp.
type notificationResponse struct {
	id    uint64
	_     int64
	errno int32 // negative
	flags uint32
}

// errPassOn means that the kernel is to carry out the call itself, under Landlock's rules.
var errPassOn = errors.New("the kernel decides this call")

func (b *loopbackBroker) serve() {
	for {
		var n notification
		errno := b.ioctl(unix.SECCOMP_IOCTL_NOTIF_RECV, unsafe.Pointer(&n))
		switch errno {
		case 0:
			go b.respond(n)
		case unix.EINTR, unix.ENOENT: // The caller has gone.
		default:
			return
		}
	}
}

func (b *loopbackBroker) ioctl(request uintptr, argument unsafe.Pointer) unix.Errno {
	_, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(b.listener), request, uintptr(argument))
	return errno
}

func (b *loopbackBroker) respond(n notification) {
	resp := notificationResponse{id: n.id}
	var errno unix.Errno
	err := b.perform(n)
	if errors.As(err, &errno) {
		resp.errno = -int32(errno)
	} else if err != nil {
		resp.flags = unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE
	}
	_ = b.ioctl(unix.SECCOMP_IOCTL_NOTIF_SEND, unsafe.Pointer(&resp)) // It fails only if the caller has gone.
}

// perform makes a call for the command. It returns the call's own result, or errPassOn.
func (b *loopbackBroker) perform(n notification) error {
	if n.call == unix.SYS_SOCKET {
		b.refused.Store(true)
		return unix.EPERM
	}
	socket, err := n.socket()
	if err != nil {
		return errPassOn
	}
	defer unix.Close(socket)
	if protocol, _ := unix.GetsockoptInt(socket, unix.SOL_SOCKET, unix.SO_PROTOCOL); protocol != unix.IPPROTO_TCP {
		return errPassOn
	}
	if n.call == unix.SYS_LISTEN {
		backlog := int(int32(n.address)) // It is listen's second argument.
		return b.listen(socket, backlog)
	}
	address := n.socketAddress()
	switch peer := addrPort(address); {
	case address == nil:
		return errPassOn
	case n.call == unix.SYS_BIND:
		return unix.Bind(socket, address)
	case !peer.Addr().IsLoopback():
		b.refused.Store(true)
		return errPassOn
	case b.mayReach(peer):
		return unix.Connect(socket, address)
	}
	b.refused.Store(true)
	return unix.ECONNREFUSED
}

// mayReach reports whether a loopback address is the command's own, or its port is the group's alone.
func (b *loopbackBroker) mayReach(peer netip.AddrPort) bool {
	_, own := b.servers.Load(peer)
	if own || b.keeper == 0 {
		return own
	}
	ours, others := listeningPorts(b.keeper)
	return slices.Contains(ours, int(peer.Port())) && !slices.Contains(others, int(peer.Port()))
}

// listen ties the socket to the loopback device, so that no other machine reaches it.
func (b *loopbackBroker) listen(socket, backlog int) error {
	if device, _ := unix.GetsockoptString(socket, unix.SOL_SOCKET, unix.SO_BINDTODEVICE); device != "lo" {
		if err := unix.BindToDevice(socket, "lo"); err != nil {
			return err
		}
	}
	if err := unix.Listen(socket, backlog); err != nil {
		return err
	}
	address, err := unix.Getsockname(socket)
	server := addrPort(address)
	b.servers.Store(server, true)
	if v6, ok := address.(*unix.SockaddrInet6); ok && v6.Addr == [16]byte{} {
		if only, _ := unix.GetsockoptInt(socket, unix.IPPROTO_IPV6, unix.IPV6_V6ONLY); only == 0 {
			b.servers.Store(netip.AddrPortFrom(localhost, server.Port()), true)
		}
	}
	return err
}

var localhost = netip.AddrFrom4([4]byte{127, 0, 0, 1})

// addrPort converts a socket address. The unspecified address becomes localhost, as it does for connect.
func addrPort(address unix.Sockaddr) netip.AddrPort {
	var ip netip.Addr
	var port int
	switch a := address.(type) {
	case *unix.SockaddrInet4:
		ip, port = netip.AddrFrom4(a.Addr), a.Port
	case *unix.SockaddrInet6:
		ip, port = netip.AddrFrom16(a.Addr).Unmap(), a.Port
	}
	switch ip {
	case netip.IPv4Unspecified():
		ip = localhost
	case netip.IPv6Unspecified():
		ip = netip.IPv6Loopback()
	}
	return netip.AddrPortFrom(ip, uint16(port))
}

// socket duplicates the caller's descriptor.
func (n notification) socket() (int, error) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", n.thread)) // Without it, Atoi fails.
	_, rest, _ := strings.Cut(string(status), "\nTgid:\t")
	number, _, _ := strings.Cut(rest, "\n")
	pid, err := strconv.Atoi(number)
	if err != nil {
		return 0, err
	}
	process, err := unix.PidfdOpen(pid, 0)
	if err != nil {
		return 0, err
	}
	defer unix.Close(process)
	return unix.PidfdGetfd(process, int(int32(n.fd)), 0)
}

// socketAddress reads the call's internet address from the caller's memory, or gives nil.
func (n notification) socketAddress() unix.Sockaddr {
	var raw [unix.SizeofSockaddrInet6]byte
	size := int(min(uint32(n.length), uint32(len(raw))))
	local := unix.Iovec{Base: &raw[0]}
	local.SetLen(size)
	remote := unix.RemoteIovec{Base: uintptr(n.address), Len: size}
	if _, err := unix.ProcessVMReadv(int(n.thread), []unix.Iovec{local}, []unix.RemoteIovec{remote}, 0); err != nil {
		return nil
	}
	port := int(binary.BigEndian.Uint16(raw[2:]))
	switch binary.NativeEndian.Uint16(raw[:]) {
	case unix.AF_INET:
		return &unix.SockaddrInet4{Port: port, Addr: [4]byte(raw[4:])}
	case unix.AF_INET6:
		return &unix.SockaddrInet6{Port: port, Addr: [16]byte(raw[8:])}
	}
	return nil
}
