package terminal

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/agentls/agentls/agent"
)

func TestAMentionIsCompletedFromTheWorkingFolder(t *testing.T) {
	for _, variable := range []string{"XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME"} {
		t.Setenv(variable, t.TempDir())
	}
	root := t.TempDir()
	for name, text := range map[string]string{
		".gitignore": "dist/\n", "top.md": "", "web/dist/out.js": "", "web/.env": "", "web/private.txt": "", "web/my notes/a b.md": "",
		"web/src/app.go": "package app\ntype Basket struct{}\nfunc (Basket) Total() {}\n", "web/src/api.go": "", "web/Übung.md": "", "web/f(1)": "",
	} {
		path := filepath.Join(root, name)
		_ = os.MkdirAll(filepath.Dir(path), 0o755)
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	a, err := agent.New(agent.Options{Root: root, Folder: "web", Settings: map[string]any{"exclude": []string{"private.txt"}}})
	if err != nil {
		t.Fatal(err)
	}
	defer a.Close()
	names := mentions(func(begun string) []string { return a.Mentions(t.Context(), begun) })
	for line, want := range map[string]string{
		"see @s": "see @src/", "(@src/": "(@src/ap|api.go  app.go", "@src/app": "@src/app.go ", "@di": "@diff ", "@üb": "@Übung.md ",
		"@my": `@"my notes/`, `@"my notes/`: `@"my notes/a b.md" `, "@f": `@"f(1)" `, "@../t": "@../top.md ",
		"@": "@|diff  f(1)  my notes/  src/  Übung.md", "@bas": "@Basket ", "@Basket.To": "@Basket.Total ",
		"@dist/": "@dist/", "@.e": "@.e", "@pri": "@pri", "@../../": "@../../", "@top.md/": "@top.md/", "me@s": "me@s",
	} {
		completed, choices, _ := names.complete(line)
		if got := strings.TrimSuffix(completed+"|"+listChoices(choices, 80), "|"); got != want {
			t.Errorf("%q gave %q, want %q", line, got, want)
		}
	}
}

func TestANameThatCouldDriveTheTerminalIsNotOffered(t *testing.T) {
	names := mentions(func(string) []string { return []string{"a\x1b[2J", "a\nb", "ab"} })
	if got, _, _ := names.complete("@a"); got != "@ab " {
		t.Errorf("got %q", got)
	}
}
