package bench

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/shirou/gopsutil/v4/process"

	"github.com/agentls/agentls/internal/e2e"
)

type object = map[string]any

func build(tb testing.TB) string {
	binary, err := e2e.Build(tb.TempDir())
	if err != nil {
		tb.Fatal(err)
	}
	return binary
}

func startEditor(b *testing.B, server *exec.Cmd, profile e2e.Profile) *e2e.Editor {
	editor, err := e2e.StartEditor(server, profile)
	if err != nil {
		b.Fatal(err)
	}
	return editor
}

// report gives the median and the worst of some times.
func report(b *testing.B, name string, times []time.Duration) {
	slices.Sort(times)
	b.ReportMetric(times[len(times)/2].Seconds()*1000, name+"-ms")
	b.ReportMetric(times[len(times)*99/100].Seconds()*1000, name+"-p99-ms")
	b.ReportMetric(0, "ns/op")
}

func timed(action func()) time.Duration {
	start := time.Now()
	action()
	return time.Since(start)
}

// servers gives the command of each language server to compare: ours, and gopls if it is installed.
func servers(b *testing.B) map[string]func(root string) *exec.Cmd {
	programs, commands := map[string]string{"agentls": build(b)}, map[string]func(string) *exec.Cmd{}
	if gopls, err := exec.LookPath("gopls"); err == nil {
		programs["gopls"] = gopls
	}
	for name, program := range programs {
		commands[name] = func(root string) *exec.Cmd {
			server := e2e.Serve(program, root, b.TempDir())
			server.Stderr, server.Env = nil, append(server.Env, "GO_TELEMETRY_CHILD=2") // That keeps gopls from starting its uploader.
			return server
		}
	}
	return commands
}

// BenchmarkServerStart times initialize from the start of the process, and then code actions, while the
// index of Go's own source is being built from nothing.
func BenchmarkServerStart(b *testing.B) {
	for name, command := range servers(b) {
		b.Run(name, func(b *testing.B) {
			var starts, actions []time.Duration
			for b.Loop() {
				var editor *e2e.Editor
				var err error
				server := command(goSource(b))
				starts = append(starts, timed(func() { editor = startEditor(b, server, e2e.Profile{}) }))
				editor.Text("bufio/bufio.go")
				params := object{"textDocument": object{"uri": editor.URI("bufio/bufio.go")}, "range": e2e.Range{}, "context": object{"diagnostics": []any{}}}
				for i := 0; i < 50 && name == "agentls"; i++ { // gopls would first load all of that source.
					time.Sleep(40 * time.Millisecond)
					actions = append(actions, timed(func() { _, err = editor.Call("textDocument/codeAction", params) }))
				}
				_ = editor.Process.Process.Kill()
				if _ = editor.Close(); err != nil {
					b.Fatal(err)
				}
			}
			report(b, "initialize", starts)
			if actions != nil {
				report(b, "action", actions)
			}
		})
	}
}

// BenchmarkServerMemory gives the resident size on a small project, a copy of Go's package text/template,
// after a symbol search and, for agentls, a task with an edit.
func BenchmarkServerMemory(b *testing.B) {
	root := b.TempDir()
	if err := os.CopyFS(root, os.DirFS(filepath.Join(goSource(b), "text/template"))); err != nil {
		b.Fatal(err)
	}
	_ = os.WriteFile(filepath.Join(root, "go.mod"), []byte("module m\n"), 0o644)
	for name, command := range servers(b) {
		b.Run(name, func(b *testing.B) {
			model := e2e.NewModel(`call edit_file {"path": "option.go", "old": "package template", "new": "package other"}`)
			defer model.Close()
			editor := startEditor(b, command(root), e2e.Profile{Plugin: true, Settings: model.Settings()})
			defer editor.Close()
			editor.Text("option.go")
			if _, err := editor.Call("workspace/symbol", object{"query": "Parse"}); err != nil {
				b.Fatal(err)
			}
			if name == "agentls" {
				runTask(b, editor)
			}
			server, _ := process.NewProcess(int32(editor.Process.Process.Pid))
			memory, err := server.MemoryInfo()
			if err != nil {
				b.Fatal(err)
			}
			b.ReportMetric(float64(memory.RSS)/1e6, "resident-MB")
			b.ReportMetric(0, "ns/op")
		})
	}
}

func runTask(b *testing.B, editor *e2e.Editor) {
	var status struct{ Session, State, Error string }
	asked, _ := editor.Command("ask", object{"prompt": "Rename the package."})
	_ = json.Unmarshal(asked, &status)
	ended, err := editor.Settle(status.Session)
	if _ = json.Unmarshal(ended, &status); status.State != "done" {
		b.Fatal(err, status)
	}
}

// BenchmarkTokenLatency times a token from the model's server to the editor.
func BenchmarkTokenLatency(b *testing.B) {
	model, arrived := e2e.NewModel(""), make(chan struct{}, 1)
	defer model.Close()
	count := 0
	model.Reply = func(e2e.Request) string { count++; return fmt.Sprint("hold say word", count, ".") }
	editor := startEditor(b, e2e.Serve(build(b), b.TempDir(), b.TempDir()), e2e.Profile{
		Plugin: true, Settings: model.Settings(), OnEvent: func(event json.RawMessage) {
			if strings.Contains(string(event), `"kind":"text"`) {
				arrived <- struct{}{}
			}
		},
	})
	defer editor.Close()
	if _, err := editor.Command("ask", object{"prompt": "Talk."}); err != nil {
		b.Fatal(err)
	}
	<-arrived
	var times []time.Duration
	for range 500 {
		times = append(times, timed(func() { model.Release(); <-arrived }))
	}
	report(b, "token", times)
}

// BenchmarkStep times agentls's work from one reply to the next request, at about 200 messages of 500 bytes.
func BenchmarkStep(b *testing.B) {
	model, last := e2e.NewModel(""), time.Now()
	defer model.Close()
	var times []time.Duration
	model.Reply = func(request e2e.Request) string {
		defer func() { last = time.Now() }()
		switch n := len(request.Messages); {
		case n > 220:
			return "say Done."
		case n > 180:
			times = append(times, request.Arrived.Sub(last))
		}
		return fmt.Sprintf(`call no_such_tool {"step": %d, "words": "%s"}`, len(request.Messages), strings.Repeat("word ", 160))
	}
	settings := model.Settings()
	settings["max_steps"], settings["context_window"] = 200, 200_000
	editor := startEditor(b, e2e.Serve(build(b), b.TempDir(), b.TempDir()), e2e.Profile{Plugin: true, Settings: settings, OnEvent: func(json.RawMessage) {}})
	defer editor.Close()
	for b.Loop() {
		runTask(b, editor)
	}
	report(b, "step", times)
}
