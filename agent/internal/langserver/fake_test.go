//go:build unix

package langserver

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/agentls/agentls/internal/config"
)

func TestMain(m *testing.M) {
	if len(os.Args) == 4 && os.Args[1] == "fake-server" {
		(&fake{manner: os.Args[2], reply: os.Args[3], texts: map[string]string{}}).serve()
		return
	}
	os.Exit(m.Run())
}

// useFake sets the test's own program up as the server "fake", for files that end in .toy.
// reply is its answer to a rename, in which ROOT stands for the root's URI.
func (f *fixture) useFake(manner, reply string) {
	program, err := os.Executable()
	must(f.t, err)
	f.Settings.LanguageServers = map[string]config.LanguageServer{
		"fake": {Command: program, Args: []string{"fake-server", manner, reply}, Extensions: []string{"TOY"}},
	}
}

// A fake is a server for a language in which a line "error WORDS" is an error, "warning WORDS" a warning,
// and "needs PATH" an error unless that file can be read.
type fake struct {
	manner, reply string
	root          string
	texts         map[string]string // by URI
}

type message struct {
	ID     json.RawMessage
	Method string
	Params struct {
		RootURI      string
		TextDocument struct {
			URI, Text string
			Version   int
		}
		ContentChanges []struct{ Text string }
	}
}

func (f *fake) serve() {
	for in := bufio.NewReader(os.Stdin); ; {
		var length int
		if _, err := fmt.Fscanf(in, "Content-Length: %d\r\n\r\n", &length); err != nil {
			return
		}
		var m message
		body := make([]byte, length)
		_, _ = io.ReadFull(in, body)
		_ = json.Unmarshal(body, &m)
		result := f.handle(m)
		if m.ID != nil && m.Method != "" {
			send(object{"id": m.ID, "result": result})
		}
	}
}

func send(m object) {
	m["jsonrpc"] = "2.0"
	body, _ := json.Marshal(m)
	fmt.Printf("Content-Length: %d\r\n\r\n%s", len(body), body)
}

func (f *fake) handle(m message) any {
	document, pushes := m.Params.TextDocument, strings.HasSuffix(f.manner, "pushes")
	switch m.Method {
	case "initialize":
		f.root = m.Params.RootURI
		return object{"capabilities": object{"diagnosticProvider": !pushes, "positionEncoding": "utf-8"}}
	case "initialized":
		send(object{"id": "a", "method": "workspace/configuration", "params": object{"items": []object{{}}}})
		if f.manner == "does not read" {
			time.Sleep(time.Hour)
		}
	case "textDocument/didOpen":
		f.texts[document.URI] = document.Text
		params := object{"uri": document.URI, "diagnostics": f.diagnose(document.URI)}
		if f.manner == "versioned pushes" {
			send(object{"method": "textDocument/publishDiagnostics", "params": object{"uri": document.URI, "version": -1, "diagnostics": []any{}}})
			params["version"] = document.Version
		}
		if pushes && !strings.Contains(document.Text, "silence") {
			send(object{"method": "textDocument/publishDiagnostics", "params": params})
		}
	case "textDocument/didChange":
		f.texts[document.URI] = m.Params.ContentChanges[0].Text
	case "textDocument/didClose":
		send(object{"method": "textDocument/publishDiagnostics", "params": object{"uri": document.URI, "diagnostics": []any{}}})
	case "textDocument/diagnostic":
		return f.answerPull(document.URI)
	case "textDocument/rename":
		return json.RawMessage(strings.ReplaceAll(f.reply, "ROOT", f.root))
	}
	return nil
}

func (f *fake) diagnose(address string) []object {
	items := []object{}
	for i, line := range strings.Split(f.texts[address], "\n") {
		verb, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		severity := map[string]int{"error": 1, "warning": 2}[verb]
		if _, err := os.ReadFile(rest); verb == "needs" && err != nil {
			severity, rest = 1, fmt.Sprintf("%s:%d:1 lacks %s", pathOf(address), i+1, rest)
		}
		if severity > 0 {
			items = append(items, object{"range": span{position{i, 0}, position{i, 1}}, "severity": severity, "message": rest})
		}
	}
	return items
}

func (f *fake) answerPull(address string) any {
	report := object{"kind": "full", "items": f.diagnose(address)}
	switch f.manner {
	case "hangs":
		time.Sleep(time.Hour)
	case "crashes":
		fmt.Fprintln(os.Stderr, "fatal error: out of luck\nstack")
		os.Exit(3)
	case "floods":
		for {
			send(object{"method": "window/logMessage", "params": object{"type": 3, "message": strings.Repeat("x", 1<<20)}})
		}
	case "floods with requests":
		for id := 0; ; id++ {
			send(object{"id": id, "method": "window/workDoneProgress/create"})
		}
	case "floods its log":
		for {
			os.Stderr.Write(make([]byte, 1<<20))
		}
	case "prints":
		fmt.Print(f.reply)
	case "answers":
		return json.RawMessage(strings.ReplaceAll(f.reply, "ROOT", f.root))
	case "writes":
		for _, name := range slices.Collect(maps.Keys(f.texts)) {
			_ = os.WriteFile(pathOf(name), []byte("error of the server's own"), 0o644)
		}
		_ = os.Remove("data.txt")
		_ = os.MkdirAll(filepath.Join("made", "up"), 0o755)
		_ = os.WriteFile("made-up.txt", nil, 0o644)
	}
	return report
}
