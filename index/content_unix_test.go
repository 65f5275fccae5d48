//go:build unix

package index

import (
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
)

func TestPipesAreSkippedWhateverTheirName(t *testing.T) {
	root := project(t, "a.go", "package a\nimport \"x/b\"\nfunc F() { b.G() }\n", "a.ts", "import 'b';\n", "a.rs", "use b::c;\n")
	var want []Skipped
	for _, name := range []string{".gitignore", "Cargo.toml", "b.go", "go.mod", "package.json", "tsconfig.json"} {
		must(t, syscall.Mkfifo(filepath.Join(root, name), 0o644))
		want = append(want, Skipped{name, irregular})
	}
	x := open(t, root, Options{})
	if stats := refresh(t, x); !slices.Equal(stats.Skipped, want) {
		t.Errorf("got %v, want to skip %v", stats.Skipped, want)
	}
	for _, name := range []string{"a.go", "a.ts", "a.rs"} {
		expect(t, x, Query{Kind: "imports", Target: name}, "")
	}
	expect(t, x, Query{Kind: "grep", Target: "func"}, "F")

	// A file can become a pipe after the scan, and one with a writer never ends.
	writer, err := os.OpenFile(filepath.Join(root, "b.go"), os.O_RDWR, 0)
	must(t, err)
	defer writer.Close()
	if _, err := readText(writer.Name(), maxFileSize); err == nil {
		t.Error("a pipe was read")
	}
}
