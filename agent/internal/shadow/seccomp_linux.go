package shadow

import (
	"fmt"
	"os"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

var auditArch = map[string]uint32{
	"amd64": unix.AUDIT_ARCH_X86_64, "arm64": unix.AUDIT_ARCH_AARCH64, "riscv64": unix.AUDIT_ARCH_RISCV64,
}

// filterSockets lets the thread make internet and Unix sockets only as stated. Socket pairs always work.
func filterSockets(internet, local bool) error {
	arch, ok := auditArch[runtime.GOARCH]
	if !ok {
		return fmt.Errorf("sockets cannot be filtered on %s", runtime.GOARCH)
	}
	const (
		callOffset, archOffset, familyOffset = 0, 4, 16 // in struct seccomp_data
		x32Calls                             = 0x40000000
	)
	load := func(offset uint32) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}
	}
	when := func(test uint16, value uint32) unix.SockFilter { // runs the next instruction, or else skips it
		return unix.SockFilter{Code: unix.BPF_JMP | test | unix.BPF_K, K: value, Jf: 1}
	}
	unless := func(value uint32) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: value, Jt: 1}
	}
	allowIf := func(allowed bool) unix.SockFilter {
		if allowed {
			return unix.SockFilter{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ALLOW}
		}
		return unix.SockFilter{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ERRNO | uint32(unix.EPERM)}
	}
	program := []unix.SockFilter{
		load(archOffset),
		unless(arch), allowIf(false),
		load(callOffset),
		when(unix.BPF_JGE, x32Calls), allowIf(false),
		when(unix.BPF_JEQ, unix.SYS_IO_URING_SETUP), allowIf(false), // A ring can make sockets too.
		unless(unix.SYS_SOCKET), allowIf(true),
		load(familyOffset),
		when(unix.BPF_JEQ, unix.AF_UNIX), allowIf(local),
		when(unix.BPF_JEQ, unix.AF_NETLINK), allowIf(true),
		allowIf(internet),
	}
	filter := unix.SockFprog{Len: uint16(len(program)), Filter: &program[0]}
	if _, _, errno := unix.Syscall(unix.SYS_PRCTL, unix.PR_SET_SECCOMP, unix.SECCOMP_MODE_FILTER, uintptr(unsafe.Pointer(&filter))); errno != 0 {
		return os.NewSyscallError("seccomp", errno)
	}
	return nil
}
