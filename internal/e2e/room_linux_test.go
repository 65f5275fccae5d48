package e2e

import (
	"strconv"

	"golang.org/x/sys/unix"
)

func init() {
	// room [BYTES]: fills the disk for the server, so that it can write no file past that size, or frees it.
	steps["room"] = func(w *world, args []string) (string, error) {
		limit := unix.Rlimit{Cur: unix.RLIM_INFINITY, Max: unix.RLIM_INFINITY}
		if size, err := strconv.ParseUint(args[0], 10, 64); err == nil {
			limit.Cur = size
		}
		return "", unix.Prlimit(w.editor.Process.Process.Pid, unix.RLIMIT_FSIZE, &limit, nil)
	}
}
