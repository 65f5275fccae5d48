package tool

import (
	"maps"
	"sync"
)

// Seen is the text of each file as the model knows it, which is the base of a rewrite.
// A file that it has removed is known as empty. It is safe for concurrent use.
type Seen struct {
	mu    sync.Mutex
	files map[string]seenFile
}

type seenFile struct {
	text   string
	unread int // the first line that the model was never shown, or 0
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

// show records that the model was shown the lines from first to last of a text with count lines.
// A part does not replace what it knows of the whole.
func (s *Seen) show(name, text string, first, last, count int) {
	s.update(name, func(file seenFile, known bool) seenFile {
		if !known || first == 1 && last == count {
			file = seenFile{text, 1}
		}
		if file.unread >= first {
			file.unread = max(file.unread, last+1)
		}
		if file.unread > count {
			file.unread = 0
		}
		return file
	})
}

// revise records a change that the model made itself, to a file that it knows.
func (s *Seen) revise(name string, change func(text string) string) {
	if _, known := s.get(name); known {
		s.update(name, func(file seenFile, _ bool) seenFile { return seenFile{change(file.text), file.unread} })
	}
}

func (s *Seen) get(name string) (seenFile, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	file, known := s.files[name]
	return file, known
}

// Mark gives a function that brings back what is known now.
func (s *Seen) Mark() (restore func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	files := maps.Clone(s.files)
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.files = maps.Clone(files)
	}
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
