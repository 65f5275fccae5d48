package workspace

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

func TestAComparisonIsTheSameWhateverIsAccepted(t *testing.T) {
	const long = "1\r\n2\r\n3\r\n4\r\n5\r\n6\r\n"
	want := []Change{
		{Kind: Edit, Path: "edited", Before: long, After: "one\r\n2\r\n3\r\n4\r\n5\r\nsix\r\n"},
		{Kind: Delete, Path: "gone", Before: "x\n"},
		{Kind: Create, Path: "new", After: "n\n"},
		{Kind: Move, Path: "old", To: "sub/moved", Before: "m\n", After: "M\n"},
	}
	for accepted := range 1 << 6 {
		s := NewStage(Project{Root: t.TempDir()})
		var errs []error
		for name, text := range map[string]string{"edited": "\ufeff" + long, "gone": "x\n", "old": "m\n"} {
			errs = append(errs, os.WriteFile(filepath.Join(s.Root, name), []byte(text), 0o644))
		}
		put := func(name, text string) error {
			return s.Update(t.Context(), name, func(string, bool) (string, error) { return text, nil })
		}
		errs = append(errs, put("edited", want[0].After), put("new", "n\n"), put("old", "M\n"), s.Delete(t.Context(), "gone"), s.Move(t.Context(), "old", "sub/moved"))
		for i, h := range s.Hunks() {
			if accepted&(1<<i) != 0 {
				errs = append(errs, s.Accept([]string{h.ID}, s.Save))
			}
		}
		if err := errors.Join(errs...); err != nil || len(s.Hunks()) != 6 {
			t.Fatal(err, s.Hunks())
		}

		c := s.Compare(nil)
		if !reflect.DeepEqual(c.Changes, want) {
			t.Fatalf("with %06b accepted, got %q", accepted, c.Changes)
		}
		before := map[string][]byte{"edited": []byte("\ufeff" + long), "gone": []byte("x\n"), "new": nil, "old": []byte("m\n"), "sub/moved": nil}
		after := map[string][]byte{"edited": []byte("\ufeff" + want[0].After), "gone": nil, "new": []byte("n\n"), "old": nil, "sub/moved": []byte("M\n")}
		if !reflect.DeepEqual(c.Before.Raw.Files, before) || !reflect.DeepEqual(c.After.Raw.Files, after) {
			t.Errorf("with %06b accepted, got %q and %q", accepted, c.Before.Raw.Files, c.After.Raw.Files)
		}
		if settled := s.Compare(s.Stored()); accepted == 1<<6-1 && len(settled.Changes) > 0 {
			t.Errorf("settled hunks are still changes: %q", settled.Changes)
		}
	}
}

func TestAVersionHashesAlikeWhicheverFilesItHolds(t *testing.T) {
	s := NewStage(Project{Root: t.TempDir()})
	hashes := map[uint64]bool{}
	for _, name := range []string{"a", "b"} {
		if err := os.WriteFile(filepath.Join(s.Root, name), []byte("x\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	for _, name := range []string{"a", "b", "c"} {
		if err := s.Update(t.Context(), name, func(text string, _ bool) (string, error) { return strings.ToUpper(text) + "y\n", nil }); err != nil {
			t.Fatal(err)
		}
		c, onDisk := s.Compare(nil), new(Survey).Files(s.Root)
		hashes[c.Before.Hash(s.Root, onDisk)], hashes[c.After.Hash(s.Root, onDisk)] = true, true
	}
	if len(hashes) != 4 {
		t.Errorf("one version without the proposal and three with it have %d hashes", len(hashes))
	}
}
