package config

import (
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2/unstable"
)

var sampleSettings = []string{
	"provider = 'ollama' # mine\nmodel = \"m\"\nexclude = ['a', '!b']\nallow = ['ls']\n[roles]\nchat = 'c'\nplan = {provider = 'groq'}\n",
	"profile = 'work'\r\ncheck = 'make'\r\n[profiles.work]\r\nbase_url = 'http://a'\r\nroles.code.model = 'x'\r\n[mcp.db]\r\ncommand = 'db'",
}

// FuzzUntrustedProject checks that no text of a stranger's sets more than it may.
func FuzzUntrustedProject(f *testing.F) {
	for _, text := range sampleSettings {
		f.Add(text, `{"mcpServers": {"a": {"command": "${A:-b}", "args": ["c"],}}} // note`)
	}
	root := setUp(f, "", nil)
	f.Fuzz(func(t *testing.T, settings, mcp string) {
		_ = os.WriteFile(root+"/"+projectFile, []byte(settings), 0o600)
		_ = os.WriteFile(root+"/"+mcpFile, []byte(mcp), 0o600)
		got, err := Load(root, nil)
		if err != nil {
			if !strings.Contains(err.Error(), projectFile) && len(mcp) <= maxFileSize {
				t.Errorf("the error names no file: %v", err)
			}
			return
		}
		want := defaults
		want.Model, want.ContextWindow, want.ToolMode, want.Tools = got.Model, got.ContextWindow, got.ToolMode, got.Tools
		want.MaxSteps, want.CommandTimeout, want.Exclude, want.Offline = got.MaxSteps, got.CommandTimeout, got.Exclude, got.Offline
		want.Warnings, want.Untrusted = got.Warnings, got.Untrusted
		if !reflect.DeepEqual(got, want) || got.MaxSteps < 1 || strings.Contains("\n"+strings.Join(got.Exclude, "\n"), "\n!") {
			t.Errorf("got %+v", got)
		}
	})
}

// FuzzMCPFile checks that what is taken from the file is valid settings, and servers alone.
func FuzzMCPFile(f *testing.F) {
	f.Add(`{"servers": {"a": {"url": "http://a", "headers": {"k": "${A}"}}, /* b */ "b": {"url": "c"}}}`)
	f.Add(strings.Repeat("[", 1000))
	f.Fuzz(func(t *testing.T, text string) {
		table, _ := parseMCP(text)
		if again, err := Check("", table); table != nil && (err != nil || !reflect.DeepEqual(again, table) || len(table) != 1) {
			t.Errorf("%v checks as %v, %v", table, again, err)
		}
	})
}

// FuzzSaveModel checks that a save keeps every comment, and that a second or a failed one changes nothing.
func FuzzSaveModel(f *testing.F) {
	for i, text := range sampleSettings {
		f.Add(text, i == 0, "a\"b")
	}
	setUp(f, "", nil)
	f.Fuzz(func(t *testing.T, before string, forRole bool, name string) {
		save := func() (string, error) {
			_, err := SaveModel("work", map[bool]string{true: "code"}[forRole], name)
			raw, _ := os.ReadFile(UserFile())
			return string(raw), err
		}
		_ = os.WriteFile(UserFile(), []byte(before), 0o600)
		after, err := save()
		if again, _ := save(); again != after || err != nil && after != before {
			t.Errorf("%q became %q (%v), and then %q", before, after, err, again)
		}
		if !reflect.DeepEqual(comments(before), comments(after)) {
			t.Errorf("%q became %q", before, after)
		}
	})
}

func comments(text string) (found []string) {
	parser := unstable.Parser{KeepComments: true}
	for parser.Reset([]byte(text)); parser.NextExpression(); {
		for node := parser.Expression(); node != nil; node = node.Next() {
			if node.Kind == unstable.Comment {
				found = append(found, strings.TrimSpace(string(node.Data)))
			}
		}
	}
	return found
}
