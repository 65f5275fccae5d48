package workspace

import (
	"os"
	"slices"
	"testing"
)

func TestWalkLeavesOutIgnoredAndExcludedFiles(t *testing.T) {
	stage := newStage(t, nil)
	for name, text := range map[string]string{
		".gitignore": "\ufeffout/\r\n*.log\r\n", "out/a": "", "a.log": "", "sub/.gitignore": "!keep.log\n", "sub/keep.log": "",
		".env": "", ".env.example": "", "ID_RSA": "", "Private/a": "", ".agentls/a.md": "", ".git/config": "", "main.go": "",
	} {
		must(t, create(stage.OnDisk(name), []byte(text)))
	}
	must(t, os.Symlink(".", stage.OnDisk("loop")))
	var got []string
	Walk(stage.Root, ".", NewExclusions([]string{"private/", "!.env"}), func(name string) { got = append(got, name) })
	if want := []string{".env.example", ".gitignore", "main.go", "sub/.gitignore", "sub/keep.log"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
