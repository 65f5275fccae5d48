//go:build unix

package mirror

import (
	"errors"
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// openFolder fails, and does not block, if a pipe has taken the folder's place.
func openFolder(name string) (*os.File, error) {
	fd, err := unix.Open(name, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, &os.PathError{Op: "open", Path: name, Err: err}
	}
	return os.NewFile(uintptr(fd), name), nil
}

// isPrivateFolder reports whether a path is a folder, not a link, that only this user can enter.
func isPrivateFolder(name string) bool {
	info, err := os.Lstat(name)
	return err == nil && info.IsDir() && info.Mode().Perm() == 0o700 && int(info.Sys().(*syscall.Stat_t).Uid) == os.Geteuid()
}

func processExists(pid int) bool { return pid > 0 && unix.Kill(pid, 0) == nil }

// diskFull reports whether the file system of a folder has less than minFreeSpace left.
func diskFull(dir string) bool {
	var info unix.Statfs_t
	err := unix.Statfs(dir, &info)
	return err == nil && info.Blocks > 0 && uint64(info.Bavail)*uint64(info.Bsize) < minFreeSpace
}

// allocatedSize returns the disk space that a file takes.
func allocatedSize(info fs.FileInfo) int64 { return info.Sys().(*syscall.Stat_t).Blocks * 512 }

// maybeSparse reports whether a file takes less space than its size, as a compressed one also does.
func maybeSparse(info fs.FileInfo) bool { return allocatedSize(info) < info.Size() }

// allowHoles has nothing to do on Unix, where any file can have them.
func allowHoles(*os.File) {}

// nextData returns the first range at or after offset that is not a hole. It always ends after offset, and is
// empty at size if only holes are left. Where the file system cannot tell, all the rest counts as data.
func nextData(file *os.File, offset, size int64) (start, end int64) {
	start, err := file.Seek(offset, unix.SEEK_DATA)
	if errors.Is(err, unix.ENXIO) || start >= size {
		return size, size
	}
	if err != nil || start < offset {
		return offset, size
	}
	end, err = file.Seek(start, unix.SEEK_HOLE)
	if err != nil || end <= start {
		return start, size
	}
	return start, min(end, size)
}
