package mirror

import (
	"errors"
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/sys/windows"
)

func openFolder(name string) (*os.File, error) { return os.Open(name) }

func isPrivateFolder(string) bool { return false }

func processExists(pid int) bool {
	process, err := os.FindProcess(pid)
	if err != nil {
		return false
	}
	_ = process.Release()
	return true
}

// diskFull reports whether the volume of a folder has less than minFreeSpace left.
func diskFull(dir string) bool {
	name, err := windows.UTF16PtrFromString(dir)
	if err != nil {
		return false
	}
	var free uint64
	err = windows.GetDiskFreeSpaceEx(name, &free, nil, nil)
	return err == nil && free < minFreeSpace
}

func makeWhiteout(*os.File, string) error { return errors.ErrUnsupported }

// changeTime returns zero, since Windows' folder listings do not have it.
func changeTime(fs.FileInfo) int64 { return 0 }

// allocatedSize returns a file's full size, since Windows' folder listings do not have the space that it takes.
func allocatedSize(info fs.FileInfo) int64 { return info.Size() }

func maybeSparse(info fs.FileInfo) bool {
	attributes, ok := info.Sys().(*syscall.Win32FileAttributeData)
	return ok && attributes.FileAttributes&windows.FILE_ATTRIBUTE_SPARSE_FILE != 0
}

// allowHoles marks a file as sparse. On a volume that has no such files, its holes are filled with zeros.
func allowHoles(file *os.File) {
	var returned uint32
	_ = windows.DeviceIoControl(windows.Handle(file.Fd()), windows.FSCTL_SET_SPARSE, nil, 0, nil, 0, &returned, nil)
}

// nextData counts all the rest of a file as data. Its holes are read, and writeSparse makes them again.
func nextData(_ *os.File, offset, size int64) (start, end int64) { return offset, size }
