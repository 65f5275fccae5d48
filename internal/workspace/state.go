package workspace

import (
	"fmt"
	"hash/fnv"
	"hash/maphash"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/agentls/agentls/internal/diff"
)

// State identifies the files as a command saw them. Sessions are stored with it in this JSON form.
type State struct {
	Time  time.Time         `json:"time"`
	Texts map[string]uint64 `json:"texts,omitempty"` // a hash of each staged or open file; 0 if deleted
	Disk  uint64            `json:"disk,omitempty"`  // a hash of the other files' names and stamps; 0 if not recorded

	sum uint64 // a hash of Texts, so that equal states are compared once; 0 if unknown
}

// NewState records an overlay over the disk as a survey found it at a time.
func NewState(at time.Time, overlay map[string][]byte, files []Surveyed) State {
	state := State{Time: at, Texts: map[string]uint64{}}
	for name, text := range overlay {
		state.Texts[name] = hashText(string(text), text != nil)
		state.sum += hashText(fmt.Sprint(name, "\x00", state.Texts[name]), true)
	}
	state.Disk = state.hashDisk(files)
	return state
}

// hashDisk leaves out the files whose text is recorded, which an accept or a save rewrites.
func (s State) hashDisk(files []Surveyed) uint64 {
	sum := uint64(1)
	for _, file := range files {
		if _, recorded := s.Texts[file.Name]; !recorded {
			sum += file.stamp
		}
	}
	return sum
}

func hashText(text string, exists bool) uint64 {
	if !exists {
		return 0
	}
	hash := fnv.New64a()
	hash.Write([]byte(strings.ReplaceAll(text, "\r\n", "\n")))
	return hash.Sum64()
}

// TextHash changes whenever the staged text does.
func (s *Stage) TextHash() (sum uint64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	v := s.look()
	for _, name := range v.staged() {
		text, _ := v.read(name)
		sum += hashText(name+"\x00"+text, true)
	}
	return sum
}

var hunksSeed = maphash.MakeSeed()

// HunksHash changes whenever the undecided hunks do, within one process. Unlike TextHash it reads no file,
// and so is cheap enough for every step, and blind to the user's typing.
func (s *Stage) HunksHash() (sum uint64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var hash maphash.Hash
	for _, h := range s.hunks {
		if !h.Undecided() {
			continue
		}
		hash.SetSeed(hunksSeed)
		maphash.WriteComparable(&hash, [...]any{h.Kind, h.Path, h.To, h.Edit.Start, h.Edit.End})
		for _, line := range h.Edit.New {
			_, _ = hash.WriteString(line)
		}
		sum += hash.Sum64()
	}
	return sum
}

// Edition changes whenever a hunk is added or dropped, within one process. The user's typing and decisions leave it alone.
func (s *Stage) Edition() (sum uint64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, h := range s.hunks {
		sum += maphash.String(hunksSeed, h.ID)
	}
	return sum
}

// Differs reports, for each state, whether a staged or open file is no longer as it was in that state.
// An accept or a save changes nothing.
func (s *Stage) Differs(states ...State) []bool {
	if len(states) == 0 {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	now := comparer{view: s.look(), hashes: map[string]uint64{}, unsaved: map[string]bool{}}
	now.overlaid = slices.AppendSeq(now.staged(), maps.Keys(now.buffers()))
	differs := make([]bool, len(states))
	for i, state := range states {
		if i > 0 && state.sum != 0 && state.sum == states[i-1].sum {
			differs[i] = differs[i-1]
		} else {
			differs[i] = now.differs(state)
		}
	}
	return differs
}

// comparer compares states with one view, and reads each file once.
type comparer struct {
	*view
	overlaid []string // the staged and open files
	hashes   map[string]uint64
	unsaved  map[string]bool
}

func (c comparer) differs(state State) bool {
	for _, name := range c.overlaid {
		if _, recorded := state.Texts[name]; !recorded && c.differsFromDisk(name) {
			return true
		}
	}
	for name, hash := range state.Texts {
		if _, known := c.hashes[name]; !known {
			text, err := c.read(name)
			c.hashes[name] = hashText(text, err == nil)
		}
		if c.hashes[name] != hash {
			return true
		}
	}
	return false
}

func (c comparer) differsFromDisk(name string) bool {
	if _, known := c.unsaved[name]; !known {
		text, err := c.read(name)
		raw, errDisk := c.readDisk(name)
		saved, _ := c.asSaved(name, text, Decode(raw))
		c.unsaved[name] = (err == nil) != (errDisk == nil) || !diff.Same(saved, Decode(raw))
	}
	return c.unsaved[name]
}

// DiskDiffers reports whether a file whose text the state does not hold has been written, created, deleted or
// renamed since. Without a hash of the disk, only writes show.
func (s State) DiskDiffers(files []Surveyed) bool {
	if s.Disk != 0 {
		return s.Disk != s.hashDisk(files)
	}
	return slices.ContainsFunc(files, func(file Surveyed) bool {
		_, recorded := s.Texts[file.Name]
		return !recorded && file.written.After(s.Time) && file.written.Before(time.Now())
	})
}
