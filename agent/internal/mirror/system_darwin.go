package mirror

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
)

func changeTime(info fs.FileInfo) int64 { return info.Sys().(*syscall.Stat_t).Ctimespec.Nano() }

func makeWhiteout(*os.File, string) error { return errors.ErrUnsupported }
