package store

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/agentls/agentls/index/internal/lang"
)

func add(s *Store, word string, size int) File {
	c := &Content{Facts: lang.Empty()}
	c.Facts.Texts += word + strings.Repeat("\x00", size)
	c.Terms.Add(NewTerm('w', word), []byte(word))
	return File{Path: word, Doc: s.Add(KeyOf("", word), c)}
}

func holds(s *Store, f File) bool {
	for id, payload := range s.Postings(NewTerm('w', f.Path)) {
		return id == f.Doc && string(payload) == f.Path && s.Facts(id).Find(f.Path) != 0 && !s.Damaged()
	}
	return false
}

func TestCompactingSparesOtherUsers(t *testing.T) {
	dir := t.TempDir()
	first, _ := Open(dir, "1")
	defer first.Close()
	dead, live := add(first, "dead", 9<<20), add(first, "live", 1)
	first.Save([]File{live})

	second, files := Open(dir, "1")
	defer second.Close()
	if size := second.pack.size(); size > 1<<10 || !holds(second, files[0]) {
		t.Errorf("after compacting: %d bytes, files %v", size, files)
	}
	if !holds(first, dead) {
		t.Error("the first user lost its pack")
	}
	first.Save([]File{dead})
	third, files := Open(dir, "1")
	defer third.Close()
	if files[0].Path != "live" || !holds(third, files[0]) {
		t.Errorf("the first user's manifest replaced the second's: %v", files)
	}
}

func TestAnotherVersionStartsEmpty(t *testing.T) {
	dir := t.TempDir()
	old, _ := Open(dir, "1")
	old.Save([]File{add(old, "a", 1)})
	old.Close()
	s, files := Open(dir, "2")
	defer s.Close()
	if files != nil || s.pack.size() != 0 || s.Damaged() {
		t.Errorf("got %v and %d bytes", files, s.pack.size())
	}
}

func TestPruneDropsTheLeastRecent(t *testing.T) {
	folder := t.TempDir()
	for age, name := range []string{"new", "middle", "old", "kept"} {
		s, _ := Open(filepath.Join(folder, name), "1")
		add(s, "a", 1000)
		s.Close()
		if err := os.Chtimes(filepath.Join(folder, name, "pack"), time.Time{}, time.Now().Add(-time.Duration(age)*time.Hour)); err != nil {
			t.Fatal(err)
		}
	}
	Prune(folder, filepath.Join(folder, "kept"), 2500)
	if left, _ := filepath.Glob(filepath.Join(folder, "*")); len(left) != 3 || slices.Contains(left, filepath.Join(folder, "old")) {
		t.Errorf("left %v", left)
	}
}

func TestVectorsSurviveATornWrite(t *testing.T) {
	dir := t.TempDir()
	v := OpenVectors(dir, "m")
	v.Put(Sum{1}, []int8{1, -2})
	v.Put(Sum{2}, []int8{3, 4})
	if err := os.Truncate(v.path, 20); err != nil {
		t.Fatal(err)
	}
	OpenVectors(dir, "m").Put(Sum{3}, []int8{5, 6})
	v = OpenVectors(dir, "m")
	if !slices.Equal(v.Get(Sum{1}), []int8{1, -2}) || v.Get(Sum{2}) != nil || v.Get(Sum{3}) == nil || OpenVectors(dir, "other").Get(Sum{1}) != nil {
		t.Errorf("got %v", v.byKey)
	}
}

// FuzzDamage overwrites or cuts one of a store's files. What is then read is right, or known to be damaged.
func FuzzDamage(f *testing.F) {
	dir := f.TempDir()
	s, _ := Open(dir, "1")
	var files []File
	for i := range 40 { // enough for the postings to be sealed
		files = append(files, add(s, fmt.Sprint("word", i), i+1))
	}
	s.Save(files)
	s.Close()
	OpenVectors(dir, "m").Put(Sum{1}, []int8{1, -2})
	saved, _ := os.ReadDir(dir)
	for which := range saved {
		f.Add(uint8(which), uint32(11), []byte{0xff}, false)
		f.Add(uint8(which), uint32(700), []byte{}, true)
	}
	f.Fuzz(func(t *testing.T, which uint8, at uint32, junk []byte, cut bool) {
		damaged := t.TempDir()
		for i, file := range saved {
			data, _ := os.ReadFile(filepath.Join(dir, file.Name()))
			if at := int(at) % len(data); i == int(which)%len(saved) && cut {
				data = append(data[:at], junk...)
			} else if i == int(which)%len(saved) {
				copy(data[at:], junk)
			}
			if err := os.WriteFile(filepath.Join(damaged, file.Name()), data, 0o600); err != nil {
				t.Fatal(err)
			}
		}
		s, got := Open(damaged, "1")
		defer s.Close()
		if got != nil && !slices.Equal(got, files) || slices.ContainsFunc(got, func(f File) bool { return !holds(s, f) }) && !s.Damaged() {
			t.Errorf("the damage passes, with the files %v", got)
		}
		if v := OpenVectors(damaged, "m").Get(Sum{1}); v != nil && !slices.Equal(v, []int8{1, -2}) {
			t.Errorf("the vector is %v", v)
		}
	})
}
