//go:build unix

package tool

import (
	"strings"
	"testing"
)

func TestACommandsExactRenameIsAMove(t *testing.T) {
	for line, want := range map[string]string{
		"git mv a c":                  "move a c",
		"mv a c && mv c d":            "move a d",
		"mv lib src":                  "move lib/empty src/empty move lib/x src/x move lib/y src/y",
		"mv lib/y y && mv lib/x z":    "move lib/x z move lib/y y",
		"cp a d && mv a c":            "move a c create d",
		"mv a c && echo more >>c":     "delete a create c",
		"rm lib/empty && touch other": "delete lib/empty create other",
	} {
		f := committedFiles(t, map[string]string{"a": "a\n", "lib/empty": "", "lib/x": "same\n", "lib/y": "same\n"})
		shell(t, f, "echo mine >>a")
		result := call(t, f, "run_command", args{"command": line})
		var got []string
		for _, h := range f.Stage.Hunks() {
			got = append(got, strings.TrimSpace(h.Kind+" "+h.Path+" "+h.To))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %q\n%s", line, got, result)
		}
	}
}
