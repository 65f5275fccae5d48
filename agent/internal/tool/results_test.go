package tool

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

func TestALongLineCanBeReadToItsEnd(t *testing.T) {
	line := strings.Repeat("é", 4500) + "\n"
	f := newFiles(t, map[string]string{"f": line + "end\n"})
	read, next := "", args{"path": "f"}
	for next != nil {
		if got := call(t, f, "write_file", args{"path": "f", "content": "x"}); !strings.HasPrefix(got, "error: ") {
			t.Fatalf("after %d bytes: %q", len(read), got)
		}
		header, body, _ := strings.Cut(call(t, f, "read_file", next), "\n")
		read, next = read+body, nil
		if advice := regexp.MustCompile(`start_line (\d+)(?: and column (\d+))?`).FindStringSubmatch(header); advice != nil {
			next = args{"path": "f", "start_line": advice[1]}
			if advice[2] != "" {
				next["column"] = advice[2]
			}
		}
	}
	if got := call(t, f, "write_file", args{"path": "f", "content": "x"}); read != line+"end\n" || got != "Changed f." {
		t.Errorf("read %d bytes, and then: %q", len(read), got)
	}
}

func TestNothingIsCalledAbsentUnseen(t *testing.T) {
	f := newFiles(t, map[string]string{
		".gitignore": "gen/\nlogs/*\n*.out\n", "gen/api.py": "needle\n", "gen/.env": "needle\n", "logs/a": "needle\n", "a.out": "needle\n",
		"node_modules/x/i.js": "needle\n", "blob": "needle\x00", "src/a": "hay\n",
	})
	if err := os.Mkdir(f.Stage.OnDisk("empty"), 0o755); err != nil {
		t.Fatal(err)
	}
	call(t, f, "write_file", args{"path": "gen/new.py", "content": "needle\n"})
	for _, c := range []struct{ tool, path, want string }{
		{"grep", "gen", copyLine + "gen/api.py:1: needle\ngen/new.py:1: needle\n"},
		{"grep", "logs", "logs/a:1: needle\n"},
		{"grep", "a.out", copyLine + "a.out:1: needle\n"},
		{"grep", "node_modules/x", copyLine + "node_modules/x/i.js:1: needle\n"},
		{"grep", "blob", "error: blob is a binary file"},
		{"grep", "nowhere", "error: nowhere does not exist"},
		{"grep", "", "No line matches. Private and binary files are not searched, and ignored ones only if"},
		{"list_files", "gen", copyLine + "gen/api.py\ngen/new.py\n[not listed, as ignored or private: gen/.env]"},
		{"list_files", "logs", "logs/a\n"},
		{"list_files", "empty", "empty has no files."},
	} {
		arguments := args{"path": c.path}
		if c.tool == "grep" {
			arguments["pattern"] = "needle"
		}
		if got := call(t, f, c.tool, arguments); !strings.HasPrefix(got, c.want) {
			t.Errorf("%s %s: got %q, want %q", c.tool, c.path, got, c.want)
		}
	}
}
