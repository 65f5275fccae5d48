package tool

import (
	"maps"
	"sync"
)

// Seen is the text of each file as the model knows it, which is the base of a rewrite.
// A file that it has removed is known as empty. It is safe for concurrent use.
type Seen struct {
	mu          sync.Mutex
	files       map[string]seenFile
	primary     string          // see SetPrimary
	installed   map[string]bool // the paths by which it has read files of dependencies
	suspectLine string          // the last line that looked wrongly escaped
}

type seenFile struct {
	text   string
	unread int // the first line that the model was not shown to its end, or 0
	column int // how many characters of that line it was shown
}

// RestoreSeen is the inverse of All and Unread. A file with no entry in unread counts as not read at all.
func RestoreSeen(texts map[string]string, unread map[string]int) *Seen {
	s := &Seen{files: map[string]seenFile{}}
	for name, text := range texts {
		line, known := unread[name]
		if !known && text != "" {
			line = 1
		}
		s.files[name] = seenFile{text: text, unread: line}
	}
	return s
}

func (s *Seen) update(name string, change func(file seenFile, known bool) seenFile) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.files == nil {
		s.files = map[string]seenFile{}
	}
	file, known := s.files[name]
	s.files[name] = change(file, known)
}

// Set records that the model knows all of a file's text.
func (s *Seen) Set(name, text string) {
	s.update(name, func(seenFile, bool) seenFile { return seenFile{text: text} })
}

// recordLines records that the model was shown the lines from first to last of a text with count lines.
// The known text is replaced only if the whole file was shown.
func (s *Seen) recordLines(name, text string, first, last, count int) {
	s.update(name, func(file seenFile, known bool) seenFile {
		if !known || first == 1 && last == count {
			file = seenFile{text: text, unread: 1}
		}
		if file.unread >= first {
			file.unread, file.column = max(file.unread, last+1), 0
		}
		if file.unread > count {
			file.unread = 0
		}
		return file
	})
}

// recordColumns records that the model was shown the characters from first to last of one line.
// It reports whether they continue what the model has read, with no gap.
func (s *Seen) recordColumns(name, text string, line, first, last int) (contiguous bool) {
	s.update(name, func(file seenFile, known bool) seenFile {
		if !known {
			file = seenFile{text: text, unread: 1}
		}
		contiguous = file.unread == line && file.column+1 >= first
		if contiguous {
			file.column = max(file.column, last)
		}
		return file
	})
	return contiguous
}

// Doubt marks every known file as unread, for when the model may no longer have what it was shown.
func (s *Seen) Doubt() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for name, file := range s.files {
		if file.text != "" {
			s.files[name] = seenFile{text: file.text, unread: 1}
		}
	}
}

// swapSuspectLine records a line that looks wrongly escaped, and gives the one that was recorded before.
func (s *Seen) swapSuspectLine(line string) (previous string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	previous, s.suspectLine = s.suspectLine, line
	return previous
}

// recordInstalled records that a path has led the model to a dependency's file.
func (s *Seen) recordInstalled(path string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.installed == nil {
		s.installed = map[string]bool{}
	}
	s.installed[path] = true
}

func (s *Seen) isInstalled(path string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.installed[path]
}

// recordEdit records a change that the model made itself, to a file that it knows.
func (s *Seen) recordEdit(name string, change func(text string) string) {
	if _, known := s.get(name); known {
		s.update(name, func(file seenFile, _ bool) seenFile {
			file.text = change(file.text)
			return file
		})
	}
}

func (s *Seen) get(name string) (seenFile, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	file, known := s.files[name]
	return file, known
}

// Fork gives a copy, which changes independently.
func (s *Seen) Fork() *Seen {
	s.mu.Lock()
	defer s.mu.Unlock()
	return &Seen{files: maps.Clone(s.files), installed: maps.Clone(s.installed), primary: s.primary, suspectLine: s.suspectLine}
}

// Adopt replaces the state of s with that of fork. The two stay independent.
func (s *Seen) Adopt(fork *Seen) {
	state := fork.Fork()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.files, s.installed, s.primary, s.suspectLine = state.files, state.installed, state.primary, state.suspectLine
}

// SetPrimary records the file that came first with the latest request, or "" for none.
// A model that asks for a file that does not exist is reminded of it.
func (s *Seen) SetPrimary(name string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.primary = name
}

func (s *Seen) primaryFile() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.primary
}

// All gives every known text, by path.
func (s *Seen) All() map[string]string {
	s.mu.Lock()
	defer s.mu.Unlock()
	texts := map[string]string{}
	for name, file := range s.files {
		texts[name] = file.text
	}
	return texts
}

// Unread gives, for every known file, the first line that the model has not read, or 0.
func (s *Seen) Unread() map[string]int {
	s.mu.Lock()
	defer s.mu.Unlock()
	lines := map[string]int{}
	for name, file := range s.files {
		lines[name] = file.unread
	}
	return lines
}
