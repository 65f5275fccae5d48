package terminal

import (
	"bytes"
	"strings"
	"sync"
)

// typeahead holds the keys that are typed while a task runs, for the next message. It is safe for concurrent use.
type typeahead struct {
	mu    sync.Mutex
	keys  []byte
	start int      // of the line that is being typed
	stops []string // lines that say /stop, which cannot wait for the task's end
}

const (
	ctrlC, ctrlH, ctrlU = 0x03, 0x08, 0x15
	backspace           = 0x7f
)

// add takes keys, and reports whether Ctrl+C is among them. It drops all that came before that.
func (a *typeahead) add(keys []byte) (interrupted bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, key := range keys {
		a.keys = append(a.keys, key)
		switch key {
		case ctrlC:
			a.keys, a.start, interrupted = nil, 0, true
		case '\r', '\n':
			a.endLine()
		}
	}
	return interrupted
}

// endLine takes the line out if it says /stop. A pasted line never does.
func (a *typeahead) endLine() {
	if line := a.line(); isStop(line) {
		a.keys, a.stops = a.keys[:a.start], append(a.stops, line)
	}
	a.start = len(a.keys)
}

// line gives the last line as the user has edited it, if it is a slash command and not pasted. The caller holds mu.
func (a *typeahead) line() string {
	const longest = 200
	typed := a.keys[a.start:]
	if len(typed) > longest {
		return ""
	}
	var line []rune
	for _, key := range string(typed) {
		switch key {
		case backspace, ctrlH:
			line = line[:max(0, len(line)-1)]
		case ctrlU:
			line = nil
		default:
			line = append(line, key)
		}
	}
	if len(line) == 0 || line[0] != '/' || bytes.LastIndex(a.keys, []byte(pasteStart)) > bytes.LastIndex(a.keys, []byte(pasteEnd)) {
		return ""
	}
	return strings.TrimRight(string(line), "\r\n")
}

// command gives the slash command that is being typed, and takes the /stop lines that have been entered.
func (a *typeahead) command() (begun string, stops []string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	stops, a.stops = a.stops, nil
	return a.line(), stops
}

// take gives all the keys, and starts anew.
func (a *typeahead) take() string {
	a.mu.Lock()
	defer a.mu.Unlock()
	keys := a.keys
	a.keys, a.start, a.stops = nil, 0, nil
	return string(keys)
}
