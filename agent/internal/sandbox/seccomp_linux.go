package sandbox

import (
	"fmt"
	"os"
	"runtime"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"
)

var auditArch = map[string]uint32{
	"amd64": unix.AUDIT_ARCH_X86_64, "arm64": unix.AUDIT_ARCH_AARCH64, "riscv64": unix.AUDIT_ARCH_RISCV64,
}

// bpf is a seccomp program, or a part of one.
type bpf = []unix.SockFilter

const (
	callField, archField, argumentsField = 0, 4, 16 // offsets in struct seccomp_data

	x32Calls       = 0x40000000 // the first number of the x32 ABI's calls
	socketTypeMask = 0xf
)

var (
	allowCall = returnAction(unix.SECCOMP_RET_ALLOW)
	denyCall  = returnAction(unix.SECCOMP_RET_ERRNO | uint32(unix.EPERM))
	notify    = returnAction(unix.SECCOMP_RET_USER_NOTIF)
)

// filterSockets denies the sockets that Landlock, at this version, would let out. Socket pairs always work.
func filterSockets(network bool, abi, keeper int) error {
	arch, ok := auditArch[runtime.GOARCH]
	if !ok {
		return fmt.Errorf("sockets cannot be filtered on %s", runtime.GOARCH)
	}
	program := func(otherSockets, otherCalls bpf) bpf {
		return slices.Concat(load(archField), ifMatch(unix.BPF_JEQ, arch,
			load(callField),
			ifMatch(unix.BPF_JGE, x32Calls, denyCall),
			ifMatch(unix.BPF_JEQ, unix.SYS_IO_URING_SETUP, denyCall), // A ring can make sockets too.
			ifMatch(unix.BPF_JEQ, unix.SYS_SOCKET, loadArgument(0),
				ifMatch(unix.BPF_JEQ, unix.AF_UNIX, allowIf(abi >= socketsABI)),
				ifMatch(unix.BPF_JEQ, unix.AF_NETLINK, allowCall),
				otherSockets),
			otherCalls), denyCall)
	}
	if !network && abi >= tcpABI {
		const flags = unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV
		listener, err := installFilter(program(tcpSocketsOnly(), loopbackCalls()), flags)
		if err == nil {
			broker = &loopbackBroker{listener: listener, keeper: keeper}
			go broker.serve()
			return nil
		}
		// A thread can have only one listener, and an outer sandbox may hold it. TCP is then denied altogether.
	}
	_, err := installFilter(program(allowIf(network), allowCall), 0)
	return err
}

// tcpSocketsOnly allows a call of socket only for TCP. Other internet sockets are left for the loopbackBroker to deny,
// so that it learns of each look-up of a name. It expects the address family to be loaded.
func tcpSocketsOnly() bpf {
	tcp := slices.Concat(loadArgument(1), bpf{{Code: unix.BPF_ALU | unix.BPF_AND | unix.BPF_K, K: socketTypeMask}},
		ifMatch(unix.BPF_JEQ, unix.SOCK_STREAM, loadArgument(2),
			ifMatch(unix.BPF_JEQ, 0, allowCall), ifMatch(unix.BPF_JEQ, unix.IPPROTO_TCP, allowCall)),
		notify)
	return slices.Concat(ifMatch(unix.BPF_JEQ, unix.AF_INET, tcp), ifMatch(unix.BPF_JEQ, unix.AF_INET6, tcp), denyCall)
}

// loopbackCalls hands bind, listen and connect to the loopbackBroker. It denies TCP Fast Open, which would connect
// without Landlock's knowing. It expects the number of the call to be loaded.
func loopbackCalls() bpf {
	noFastOpen := func(call, flagsArgument uint32) bpf {
		return ifMatch(unix.BPF_JEQ, call, loadArgument(flagsArgument), ifMatch(unix.BPF_JSET, unix.MSG_FASTOPEN, denyCall), allowCall)
	}
	return slices.Concat(
		ifMatch(unix.BPF_JEQ, unix.SYS_BIND, notify), ifMatch(unix.BPF_JEQ, unix.SYS_LISTEN, notify), ifMatch(unix.BPF_JEQ, unix.SYS_CONNECT, notify),
		noFastOpen(unix.SYS_SENDTO, 3), noFastOpen(unix.SYS_SENDMSG, 2), noFastOpen(unix.SYS_SENDMMSG, 3),
		allowCall)
}

func load(offset uint32) bpf {
	return bpf{{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}}
}

func loadArgument(n uint32) bpf { return load(argumentsField + 8*n) }

// ifMatch runs the parts if the loaded value passes the test, and skips them otherwise.
func ifMatch(test uint16, value uint32, parts ...bpf) bpf {
	body := slices.Concat(parts...)
	return append(bpf{{Code: unix.BPF_JMP | test | unix.BPF_K, K: value, Jf: uint8(len(body))}}, body...)
}

func returnAction(action uint32) bpf { return bpf{{Code: unix.BPF_RET, K: action}} }

func allowIf(allowed bool) bpf {
	if allowed {
		return allowCall
	}
	return denyCall
}

// installFilter applies a program to the calling thread. It returns a listener if the flags ask for one.
func installFilter(program bpf, flags uintptr) (listener int, err error) {
	fprog := unix.SockFprog{Len: uint16(len(program)), Filter: &program[0]}
	fd, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&fprog)))
	if errno != 0 {
		return 0, os.NewSyscallError("seccomp", errno)
	}
	return int(fd), nil
}
