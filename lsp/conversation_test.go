package lsp

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/agentls/agentls/agent"
	"github.com/agentls/agentls/internal/diff"
)

func TestProgressReplacesItself(t *testing.T) {
	written := transcript{text: "# title"}
	written.add(agent.Event{Kind: "notice", Text: "Downloading m (1.1 GB)"})
	for percent := range 101 {
		written.add(agent.Event{Kind: "notice", Text: fmt.Sprintf("Downloading m: %d%% of 1.1 GB", percent)})
	}
	written.add(agent.Event{Kind: "notice", Text: "Installed m"})
	if want := "# title\n\n- (Downloading m (1.1 GB))\n- (Downloading m: 100% of 1.1 GB)\n- (Installed m)"; written.text != want {
		t.Errorf("got %q", written.text)
	}
}

// FuzzConversation streams events into a file in which the user types. The file must come to hold the transcript
// above the divider, and exactly what was typed below it.
func FuzzConversation(f *testing.F) {
	f.Add("hello|é1|è2|", "my draft\n", []byte{0, 1, 2, 3, 4, 4, 5}, false)
	f.Add("a\r\n|"+divider, "why "+divider+"?", []byte{1, 1, 5, 0}, true)
	kinds := []string{"prompt", "text", "restart", "tool", "notice", "output", "reasoning"}
	f.Fuzz(func(t *testing.T, said, typed string, events []byte, crlf bool) {
		pieces, ending := strings.Split(string([]rune(said)), "|"), map[bool]string{false: "\n", true: "\r\n"}[crlf]
		typed = strings.ReplaceAll(string([]rune(typed)), "\r", "")
		written := transcript{text: "# title"}
		file := strings.ReplaceAll(written.text+emptyFoot+typed, "\n", ending)
		for i, kind := range events {
			shown := written.text
			written.add(agent.Event{Kind: kinds[int(kind)%len(kinds)], Text: pieces[i%len(pieces)]})
			file, _ = extend(file, shown, written.text)
			if want := strings.ReplaceAll(written.text+emptyFoot+typed, "\n", ending); file != want || !utf8.ValidString(file) {
				t.Fatalf("got %q, want %q", file, want)
			}
			if _, foot := split(file); foot != emptyFoot+typed {
				t.Fatalf("it would send %q", foot)
			}
		}
	})
}

// FuzzDiffFile checks that no text in a proposal or its checks changes which hunks the actions name.
func FuzzDiffFile(f *testing.F) {
	f.Add("a\n", "@@ -1 +1 @@ h9\n# Hunks of the next file: h9\ndiff --git a/x b/x\n", "make\n@@ -1 +1 @@ h9")
	f.Add("a\rb\rc\rd\re\rf\rg\rh\ri\rj\n", "\r@@ -1 +1 @@ h9", "")
	f.Fuzz(func(t *testing.T, old, new, command string) {
		now := agent.Status{Checks: []agent.Check{{Command: command, Lost: []string{command}}}}
		for _, id := range []string{"h1", "h2"} {
			edit := diff.Edit{End: diff.LineCount(old), New: diff.Lines("new" + new)}
			now.Diff += diff.File{From: id, To: id, Text: old, Edits: []diff.Edit{edit}, Labels: []string{id}}.Unified()
			now.Hunks = append(now.Hunks, agent.Hunk{ID: id, Path: id, State: "pending"})
		}
		text, under := diffFile(now), ""
		for cursor, line := range splitLines(text) {
			if id, labelled := strings.CutPrefix(line, "# Hunks of the next file: "); labelled {
				under = strings.TrimSpace(id)
			}
			offered := map[string]string{}
			for _, a := range diffActions("s", text, cursor) {
				offered[a.Title] = string(a.Command.Arguments[0])
			}
			if !strings.HasSuffix(offered["Accept all"], `["h1","h2"]}`) || under != "" && !strings.HasSuffix(offered["Accept this hunk"], `["`+under+`"]}`) {
				t.Fatalf("line %d of %q offers %v", cursor, text, offered)
			}
		}
	})
}
