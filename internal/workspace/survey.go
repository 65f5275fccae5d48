package workspace

import (
	"os"
	"path/filepath"
	"sync"
	"time"
)

// A walk of a large tree is too slow to repeat for every question, so it serves for a while.
const (
	largeTree  = 5000 // files
	surveyLife = 10 * time.Second
)

// Survey lists the files of one project. The zero value is ready, and safe for concurrent use.
type Survey struct {
	mu    sync.Mutex
	files []Surveyed // of a large tree
	taken time.Time
}

// Surveyed is a file, and the time of its last write.
type Surveyed struct {
	Name    string
	Written time.Time
}

// Files gives, in lexical order, the files that are neither ignored nor secret. The caller must not change them.
func (s *Survey) Files(root string) (files []Surveyed) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if time.Since(s.taken) < surveyLife {
		return s.files
	}
	Walk(root, ".", NewExclusions(nil), func(name string) {
		if info, err := os.Lstat(filepath.Join(root, name)); err == nil {
			files = append(files, Surveyed{name, info.ModTime()})
		}
	})
	if len(files) > largeTree {
		s.files, s.taken = files, time.Now()
	}
	return files
}
