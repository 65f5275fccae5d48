package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/textproto"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/agentls/agentls/agent"
	"github.com/agentls/agentls/index"
	"github.com/agentls/agentls/internal/e2e"
	"github.com/agentls/agentls/internal/model"
	"github.com/agentls/agentls/lsp"
)

// These functions learn parts of the interface by asking the program.

func prefixed(prefix string, words []string) (lines []string) {
	for _, word := range words {
		lines = append(lines, prefix+word)
	}
	return lines
}

func commandLines() []string {
	lines := []string{fmt.Sprintf("exit %d failed, %d usage, %d interrupted", exitFailed, exitUsage, exitInterrupted)}
	var walk func(*cobra.Command)
	walk = func(cmd *cobra.Command) {
		path := cmd.CommandPath()
		lines = append(lines, path+strings.TrimPrefix(cmd.Use, cmd.Name()))
		cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
			lines = append(lines, fmt.Sprintf("%s --%s %s", path, flag.Name, flag.Value.Type()))
			if flag.Shorthand != "" {
				lines = append(lines, fmt.Sprintf("%s -%s is --%s", path, flag.Shorthand, flag.Name))
			}
			if cmd.PersistentFlags().Lookup(flag.Name) != nil {
				lines = append(lines, fmt.Sprintf("%s --%s holds for its subcommands", path, flag.Name))
			}
		})
		for _, sub := range cmd.Commands() {
			walk(sub)
		}
	}
	root := new(app).rootCommand()
	root.InitDefaultCompletionCmd()
	walk(root)
	return lines
}

func providerLines() (lines []string) {
	for _, preset := range model.Presets() {
		lines = append(lines, "provider "+preset.Name)
		lines = append(lines, prefixed("provider "+preset.Name+" reads ", strings.Fields(preset.KeyVariable+" "+preset.AddressVariable))...)
	}
	return lines
}

func queryKindLines(t *testing.T) []string {
	x := index.Open(t.TempDir(), index.Options{})
	defer x.Close()
	_, err := x.Query(t.Context(), index.Query{})
	_, listed, _ := strings.Cut(fmt.Sprint(err), "one of ")
	kinds := strings.Split(listed, ", ")
	if inHelp, _ := completeQuery(nil, nil, ""); !slices.Equal(slices.Sorted(slices.Values(inHelp)), kinds) {
		t.Errorf("the help lists %v, and the index has %v", inHelp, kinds)
	}
	return prefixed("query ", kinds)
}

func answer(t *testing.T, options agent.Options, prompt string) string {
	a, err := agent.New(options)
	must(t, err)
	defer a.Close()
	session := a.NewSession()
	must(t, session.Ask(agent.Request{Prompt: prompt}))
	status := session.Wait(t.Context())
	if status.State != agent.Done {
		t.Fatal(status.Error)
	}
	return status.Answer
}

func slashLines(t *testing.T) []string {
	return prefixed("slash ", regexp.MustCompile(`/\w+`).FindAllString(answer(t, agent.Options{}, "/help"), -1))
}

func lspCommandLines(t *testing.T) []string {
	serverIn, requests := io.Pipe()
	replies, serverOut := io.Pipe()
	ended := make(chan error)
	go func() { ended <- lsp.Serve(t.Context(), serverIn, serverOut, lsp.Options{}) }()
	const initialize = `{"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {}}`
	fmt.Fprintf(requests, "Content-Length: %d\r\n\r\n%s", len(initialize), initialize)
	in := textproto.NewReader(bufio.NewReader(replies))
	_, err := in.ReadMIMEHeader()
	must(t, err)
	var reply struct {
		Result struct {
			Capabilities struct{ ExecuteCommandProvider struct{ Commands []string } }
		}
	}
	must(t, json.NewDecoder(in.R).Decode(&reply))
	requests.Close()
	must(t, <-ended)
	return prefixed("lsp ", reply.Result.Capabilities.ExecuteCommandProvider.Commands)
}

// schema is the part of a JSON Schema that a caller depends on.
type schema struct {
	Type       any
	Properties map[string]schema
	Items      *schema
	Required   []string
	Enum       []string
}

// lines has all required members on one line, since one more is a break.
func (s schema) lines(path string) []string {
	lines := []string{fmt.Sprint(path, " ", s.Type)}
	for _, choice := range s.Enum {
		lines = append(lines, fmt.Sprintf("%s may be %q", path, choice))
	}
	if s.Items != nil {
		lines = append(lines, s.Items.lines(path+"[]")...)
	}
	if s.Properties != nil {
		lines = append(lines, fmt.Sprint(path, " requires ", slices.Sorted(slices.Values(s.Required))))
	}
	for name, property := range s.Properties {
		lines = append(lines, property.lines(path+"."+name)...)
	}
	return lines
}

func mcpToolLines(t *testing.T) (lines []string) {
	for tool, err := range connectMCP(t, t.TempDir()).Tools(t.Context(), nil) {
		must(t, err)
		var input schema
		encoded, _ := json.Marshal(tool.InputSchema)
		must(t, json.Unmarshal(encoded, &input))
		lines = append(lines, input.lines("mcp "+tool.Name)...)
	}
	return lines
}

// modelToolLines has the tools that users' instructions and skills may name.
func modelToolLines(t *testing.T) (lines []string) {
	server := e2e.NewModel("")
	defer server.Close()
	root, settings := t.TempDir(), server.Settings()
	settings["tools"], settings["web_search"] = "all", map[string]any{"provider": "searxng", "base_url": server.URL}
	settings["language_servers"] = map[string]any{"notes": map[string]any{"command": "go", "extensions": []string{"md"}}} // It is never started.
	skill := filepath.Join(root, ".agents", "skills", "a")
	must(t, os.MkdirAll(skill, 0o755))
	must(t, os.WriteFile(filepath.Join(skill, "SKILL.md"), []byte("---\nname: a\ndescription: A.\n---\nA.\n"), 0o644))
	answer(t, agent.Options{Root: root, Settings: settings}, "Hello.")
	for _, offered := range server.Requests()[0].Tools {
		var tool struct {
			Function struct {
				Name       string
				Parameters schema
			}
		}
		must(t, json.Unmarshal(offered, &tool))
		lines = append(lines, tool.Function.Parameters.lines("model "+tool.Function.Name)...)
	}
	return lines
}

func extensionLines(t *testing.T) (lines []string) {
	var manifest struct {
		Contributes struct {
			Commands      []struct{ Command string }
			Configuration []struct{ Properties map[string]schema }
		}
	}
	text, err := os.ReadFile("../../vscode-extension/package.json")
	must(t, err)
	must(t, json.Unmarshal(text, &manifest))
	for _, c := range manifest.Contributes.Commands {
		lines = append(lines, "command "+c.Command)
	}
	for _, group := range manifest.Contributes.Configuration {
		for name, setting := range group.Properties {
			lines = append(lines, setting.lines("setting "+name)...)
		}
	}
	for _, preset := range model.Presets() {
		if !slices.Contains(lines, fmt.Sprintf("setting agentls.provider may be %q", preset.Name)) {
			t.Errorf("the extension's package.json lacks the provider %s", preset.Name)
		}
	}
	return lines
}
