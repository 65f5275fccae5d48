package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
)

func TestImportsRunOneWay(t *testing.T) {
	const module = "github.com/agentls/agentls/"
	layers := []string{"cmd", "lsp", "agent", "index", "internal"}
	layer := func(pkg string) int {
		return slices.Index(layers, strings.Split(strings.TrimPrefix(pkg, module), "/")[0])
	}
	listed, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, module+"...").Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(listed)) {
		words := strings.Fields(line)
		speaksLSP := layer(words[0]) == layer("lsp") || words[0] == module+"agent/internal/langserver"
		for _, imported := range words[1:] {
			upwards := strings.HasPrefix(imported, module) && layer(imported) < layer(words[0])
			if upwards || strings.HasPrefix(imported, "go.lsp.dev/") && !speaksLSP {
				t.Errorf("%s imports %s", words[0], imported)
			}
		}
	}
}

// TestTheCentreKeepsItsLayers names what each package must not reach, directly or through another.
func TestTheCentreKeepsItsLayers(t *testing.T) {
	const module = "github.com/agentls/agentls/"
	above := "agent/internal/turn agent/internal/toolbox agent/internal/history agent/internal/question agent/internal/router agent/internal/models "
	for pkg, barred := range map[string]string{
		"agent/internal/loop":     above + "agent/internal/verify agent/internal/attempt agent/internal/edit",
		"agent/internal/attempt":  above + "agent/internal/verify agent/internal/edit agent/internal/loop",
		"agent/internal/edit":     above + "agent/internal/verify agent/internal/attempt",
		"agent/internal/verify":   above + "agent/internal/loop agent/internal/edit agent/internal/attempt",
		"agent/internal/tool":     above + "agent/internal/verify agent/internal/loop agent/internal/thread",
		"agent/internal/history":  "agent/internal/turn agent/internal/loop agent/internal/router agent/internal/verify",
		"agent/internal/router":   "agent/internal/tool internal/workspace",
		"agent/internal/deps":     "agent/internal/tool agent/internal/mirror index",
		"agent/internal/notebook": "agent/internal/tool internal/workspace",
		"agent/internal/mirror":   "agent/internal/tool",
		"agent/internal/sandbox":  "agent/internal/mirror internal/workspace",
		"agent/internal/question": "agent/internal/history agent/internal/tool",
		"internal/event":          "internal/model internal/workspace",
	} {
		listed, err := exec.Command("go", "list", "-deps", module+pkg).Output()
		if err != nil {
			t.Fatalf("%s: %v", pkg, err)
		}
		for other := range strings.FieldsSeq(barred) {
			if _, err := os.Stat(filepath.Join("..", "..", other)); err != nil {
				t.Errorf("the rule for %s is out of date: %v", pkg, err)
			}
			if slices.Contains(strings.Fields(string(listed)), module+other) {
				t.Errorf("%s depends on %s", pkg, other)
			}
		}
	}
}

func TestTypingStaysInOrder(t *testing.T) {
	model := NewModel(`call read_file {"path": "f.txt"}`)
	defer model.Close()
	editor, err := StartEditor(Serve(binary, t.TempDir(), t.TempDir()), Profile{Plugin: true, Settings: model.Settings()})
	if err != nil {
		t.Fatal(err)
	}
	defer editor.Close()
	for i := range 2000 {
		at := Position{Character: i / 2}
		editor.Type("f.txt", Range{at, at}, string(rune('a'+i*i%26)))
	}
	if _, err := editor.Command("ask", "read it"); err != nil || !Eventually(func() bool { return len(model.Requests()) == 2 }) {
		t.Fatal(err)
	}
	if !strings.Contains(fmt.Sprint(model.Requests()[1].Messages), editor.Text("f.txt")) {
		t.Error("the server's text is not the editor's")
	}
}

// TestOnlyChosenEndpointsAreReached sets a trap as the proxy, the hub and the address to probe.
func TestOnlyChosenEndpointsAreReached(t *testing.T) {
	var strays atomic.Int64
	trap := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { strays.Add(1) }))
	defer trap.Close()
	model := NewModel(`call search {"query": "x"} && write_file {"path": "f", "content": "x"}`)
	defer model.Close()
	run := exec.Command(binary, "run", "Do it.", "--base-url", model.URL+"/v1", "--model", "scripted", "--tools", "all")
	run.Dir, run.Env = t.TempDir(), append(Env(t.TempDir()),
		"HTTP_PROXY="+trap.URL, "HTTPS_PROXY="+trap.URL, "HF_ENDPOINT="+trap.URL, "AGENTLS_PROBE=ollama="+trap.URL)
	if out, err := run.CombinedOutput(); err != nil || strays.Load() > 0 {
		t.Errorf("%d other requests; %v: %s", strays.Load(), err, out)
	}
}
