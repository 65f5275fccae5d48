package terminal

import (
	"os"

	"golang.org/x/sys/windows"
)

// enableEscapes reports whether a console takes escape codes, which it does only when asked to.
func enableEscapes(file *os.File) bool {
	console, mode := windows.Handle(file.Fd()), uint32(0)
	return windows.GetConsoleMode(console, &mode) == nil &&
		windows.SetConsoleMode(console, mode|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING) == nil
}
