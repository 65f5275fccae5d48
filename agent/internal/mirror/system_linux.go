package mirror

import (
	"io/fs"
	"os"
	"syscall"
)

func changeTime(info fs.FileInfo) int64 { return info.Sys().(*syscall.Stat_t).Ctim.Nano() }

// makeWhiteout creates the marker by which overlayfs hides a path of the lower folder.
func makeWhiteout(folder *os.File, name string) error {
	return syscall.Mknodat(int(folder.Fd()), name, syscall.S_IFCHR, 0)
}
