//go:build unix

package langserver

import (
	"errors"
	"fmt"
	"testing"
)

func TestRenameUnitesEditsOrRefuses(t *testing.T) {
	f := newFixture(t, files{"a.toy": "é old old\r\n", "b.toy": "\nold", "node_modules/c.toy": "old", "c.txt": "old"})
	at := func(line, start, end int) string {
		return fmt.Sprintf(`{"range": {"start": {"line": %d, "character": %d}, "end": {"line": %[1]d, "character": %[3]d}}, "newText": "new"}`, line, start, end)
	}
	f.useFake("pulls", `{"changes": {"ROOT/a.toy": [`+at(0, 7, 99)+`,`+at(0, 3, 6)+`]}}`)
	f.renames("old", "new", []string{"a.toy", "b.toy"}, files{"a.toy": "é new new\r\n"})
	f.useFake("pulls", `{"documentChanges": [{"textDocument": {"uri": "ROOT/b.toy"}, "edits": [`+at(1, 0, 3)+`]}]}`)
	f.renames("old", "new", []string{"a.toy"}, files{"b.toy": "\nnew"})

	for _, bad := range [][2]string{
		{"null", "nothing to rename at a.toy:1"},
		{`{"changes": {"ROOT/a.toy": [` + at(0, 3, 6) + `,` + at(0, 4, 8) + `]}}`, "overlap at a.toy:1"},
		{`{"changes": {"ROOT/../a.toy": [` + at(0, 0, 1) + `]}}`, "outside the project"},
		{`{"changes": {"ROOT/node_modules/c.toy": [` + at(0, 0, 1) + `]}}`, "installed"},
		{`{"documentChanges": [{"kind": "rename", "oldUri": "ROOT/a.toy", "newUri": "ROOT/z.toy"}]}`, "rename a file"},
		{`{"changes": {"ROOT/a.toy": [` + at(0, 1, 2) + `]}}`, "protocol"},
		{`{"changes": {"ROOT/a.toy": [` + at(7, 0, 1) + `]}}`, "protocol"},
	} {
		f.useFake("pulls", bad[0])
		f.refusesRename(bad[1], "old", "new", "a.toy")
	}
	if _, err := f.rename("old", "new", "c.txt"); !errors.Is(err, ErrNoServer) {
		t.Errorf("got %v", err)
	}
}
