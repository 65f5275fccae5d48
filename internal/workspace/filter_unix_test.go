//go:build unix

package workspace

import (
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
)

func TestIgnoreFilesThatArePipesAreNotOpened(t *testing.T) {
	stage := newStage(t, map[string]string{"main.go": ""})
	for _, name := range []string{".gitignore", "sub/.gitignore", ".git/info/exclude"} {
		must(t, os.MkdirAll(filepath.Dir(stage.OnDisk(name)), 0o755))
		must(t, syscall.Mkfifo(stage.OnDisk(name), 0o644))
	}
	must(t, create(stage.OnDisk("sub/a.go"), nil))
	var got []string
	Walk(stage.Root, ".", NewExclusions(nil), func(name string) { got = append(got, name) })
	if want := []string{"main.go", "sub/a.go"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestIgnoreRulesRankAndFollowLinksAsInGit(t *testing.T) {
	stage := newStage(t, map[string]string{".gitignore": "!kept.local\n", "rules": "*.local\n!kept.global\n"})
	t.Setenv("HOME", stage.Root)
	t.Setenv("XDG_CONFIG_HOME", stage.Root)
	must(t, create(stage.OnDisk("git/ignore"), []byte("*.global\n")))
	for _, name := range []string{".git/info/exclude", "sub/.gitignore"} {
		must(t, os.MkdirAll(filepath.Dir(stage.OnDisk(name)), 0o755))
		must(t, os.Symlink(stage.OnDisk("rules"), stage.OnDisk(name)))
	}
	ignores := NewIgnores(stage.Root)
	for name, want := range map[string]bool{"a.global": true, "kept.global": false, "a.local": true, "kept.local": false, "sub/kept.local": false} {
		if ignores.Match(name, false) != want {
			t.Errorf("%s: want ignored to be %v", name, want)
		}
	}
}
