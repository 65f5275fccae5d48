package chatfile

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/agentls/agentls/agent"
	"github.com/agentls/agentls/internal/diff"
	"github.com/agentls/agentls/internal/workspace"
)

// lineEnding is any that LSP counts.
var lineEnding = regexp.MustCompile(`\r\n|\r|\n`)

// FuzzDiffFile checks that no text in a proposal or its checks changes which hunks the actions name.
func FuzzDiffFile(f *testing.F) {
	f.Add("a\n", "@@ -1 +1 @@ h9\n# Hunks of the next file: h9\ndiff --git a/x b/x\n", "make\n@@ -1 +1 @@ h9")
	f.Add("a\rb\rc\rd\re\rf\rg\rh\ri\rj\n", "\r@@ -1 +1 @@ h9", "")
	f.Fuzz(func(t *testing.T, old, new, command string) {
		now := agent.Status{Checks: []agent.Check{{Command: command, Lost: []string{command}}}}
		now.Evidence, now.Problems = []agent.Evidence{{Text: command}}, []agent.Problem{{Path: command, Message: command}}
		for _, id := range []string{"h1", "h2"} {
			edit := diff.Edit{End: diff.LineCount(old), New: diff.Lines("new" + new)}
			now.Diff += diff.File{From: id, To: id, Text: old, Edits: []diff.Edit{edit}, Labels: []string{id}}.Unified()
			now.Hunks = append(now.Hunks, agent.Hunk{ID: id, Path: id, State: workspace.Pending})
		}
		text, under := diffFile(now), ""
		for cursor, line := range lineEnding.Split(text, -1) {
			if id, labelled := strings.CutPrefix(line, "# Hunks of the next file: "); labelled {
				under = strings.TrimSpace(id)
			}
			offered := ChoicesAt(text, cursor)
			if !slices.Equal(offered.All, []string{"h1", "h2"}) || under != "" && !slices.Equal(offered.Hunk, []string{under}) {
				t.Fatalf("line %d of %q offers %v", cursor, text, offered)
			}
		}
	})
}

func TestMarksFollowDeltas(t *testing.T) {
	var now proposal
	now.update(agent.Status{Hunks: []agent.Hunk{
		{ID: "h1", Path: "a", State: workspace.Pending},
		{ID: "h2", Path: "b", State: workspace.Pending},
		{ID: "h3", Path: "c", State: workspace.Pending},
	}}, nil)
	now.update(agent.Status{Verdict: agent.VerdictFailed}, &agent.Delta{
		Hunks:   []agent.Hunk{{ID: "h2", Path: "b", State: workspace.Accepted}},
		Dropped: []string{"h3"},
	})
	got := markDecisions("# Verdict: passed.\n@@ -1 +1 @@ h1\n@@ -1 +1 @@ h2\n@@ -1 +1 @@ h3\n", now)
	want := "# Verdict: failed.\n@@ -1 +1 @@ h1\n@@ -1 +1 @@ h2 (accepted)\n@@ -1 +1 @@ h3 (revised since; pick Review again)\n"
	if got != want {
		t.Errorf("got %q", got)
	}
	if !now.hasPendingIn("a") || now.hasPendingIn("b") || now.hasPendingIn("c") {
		t.Errorf("only a should have a pending hunk: %v", now.hunks)
	}
}
