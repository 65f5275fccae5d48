package agent

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/agentls/agentls/internal/e2e"
)

func TestACallIsDemandedAfterAMalformedOneAndAfterAFalseSuccess(t *testing.T) {
	m := e2e.NewModel(`call edit_file {"path": "f", "old": "a"b"}
call edit_file {"path": "g", "old": "a", "new": "b"}
say It is fixed.
call edit_file {"path": "f", "old": "a", "new": "b"}`)
	status := finished(t, scriptedAgent(t, m, map[string]string{"f": "a\n"}, nil).NewSession(), Request{Prompt: "Fix @f", Mode: "code"})
	var demanded []bool
	for _, request := range m.Requests() {
		demanded = append(demanded, request.ToolChoice != nil)
	}
	if want := []bool{false, true, false, true, false}; !slices.Equal(demanded, want) || !strings.Contains(status.Diff, "+b") {
		t.Errorf("calls were demanded %v, want %v; the diff is %q", demanded, want, status.Diff)
	}
	if sent := lastSent(m); !strings.Contains(sent, "g does not exist; you were shown f") {
		t.Errorf("the model was sent %s", sent)
	}
}

func TestTheRouteNeitherForcesNorDropsAnEdit(t *testing.T) {
	const (
		fix     = "say ```python\\ndef add(a, b):\\n    return a + b\\n```"
		example = "say Like this:\\n```python\\nprint(add(1, 2))\\n```"
		quote   = "say It subtracts:\\n```python\\ndef add(a, b):\\n    return a - b\\n```"
		added   = "say Here:\\n```python\\ndef twice(a):\\n    return add(a, a)\\n```"
		lesson  = "say It takes a.\\nIt takes b.\\nUse it so:\\n```python\\ndef twice(a):\\n    return add(a, a)\\n```"
		excerpt = "say In short:\\n```python\\ndef add(a, b):\\n    ...\\n```"
	)
	// Whatever a prompt is routed to, each reply has the same effect.
	for prompt, route := range map[string]string{"Write an example that calls add, but do not change any file": "code", "Why is add wrong?": "chat"} {
		for _, tc := range []struct {
			model, reply    string
			requests, hunks int
		}{
			{"scripted", example, 1, 0}, {"scripted", quote, 1, 0}, {"scripted", excerpt, 1, 0}, {"scripted", fix, 2, 0},
			{"tiny", example, 1, 0}, {"tiny", quote, 1, 0}, {"tiny", "say It subtracts.", 1, 0}, {"tiny", fix, 1, 1},
			{"tiny", added, 1, 1}, {"tiny", lesson, 1, 0},
		} {
			m, settings := e2e.NewModel(tc.reply), map[string]any{"model": tc.model, "language_servers": map[string]any{"python": false}}
			a := scriptedAgent(t, m, map[string]string{"add.py": "def add(a, b):\n    return a - b\n"}, settings)
			status := finished(t, a.NewSession(), Request{Prompt: prompt, Path: "add.py", Line: 2})
			forced := slices.ContainsFunc(m.Requests(), func(r e2e.Request) bool { return r.ToolChoice != nil })
			answer := strings.ReplaceAll(strings.TrimPrefix(tc.reply, "say "), `\n`, "\n")
			if forced || len(m.Requests()) != tc.requests || len(status.Hunks) != tc.hunks || status.Answer != answer || status.Mode != route {
				t.Errorf("%s, %s, %q: %d requests, forced %t: %+v", route, tc.model, tc.reply, len(m.Requests()), forced, status)
			}
		}
	}
}

func TestADelegateWhoseEditClashesIsReported(t *testing.T) {
	m, meet := e2e.NewModel(""), meeting()
	m.Reply = func(r e2e.Request) string {
		switch task := taskOf(r); {
		case len(r.Messages) > 2:
			return "say Done."
		case strings.Contains(task, "errand"):
			return `call delegate {"task": "left"} && delegate {"task": "right"}`
		default:
			meet()
			return `call edit_file {"path": "f", "old": "a", "new": "` + task + `"} && write_file {"path": "` + task + `", "content": "x"}`
		}
	}
	s := scriptedAgent(t, m, map[string]string{"f": "a\n"}, map[string]any{"tools": "all"}).NewSession()
	status := finished(t, s, Request{Prompt: "The errand."})
	if sent := lastSent(m); len(status.Hunks) != 3 || strings.Count(sent, "changes to f are left out") != 1 {
		t.Errorf("got %v after %s", status.Hunks, sent)
	}
}

func TestTheCheckWithoutATryNeverVouchesForIt(t *testing.T) {
	m := e2e.NewModel("")
	files := map[string]string{"m.py": "def one():\n    return 0\n"}
	a := scriptedAgent(t, m, files, map[string]any{"model": "tiny", "check": "git grep --no-index -q 0 m.py"})
	var replies atomic.Int32
	m.Reply = func(e2e.Request) string {
		if replies.Add(1) == 1 {
			return "say ```python\\ndef one():\\n    return 2\\n```"
		}
		_ = os.WriteFile(filepath.Join(a.project.Root, "notes.txt"), nil, 0o644) // So every check is stale.
		return "say I cannot."
	}
	if status := finished(t, a.NewSession(), Request{Prompt: "Fix one.", Path: "m.py", Line: 2}); !status.CheckFailed() {
		t.Errorf("got %+v", status)
	}
}

func TestARepeatedRequestGetsSomeChanceInItsSampling(t *testing.T) {
	const fix, copied = "say ```python\\ndef one():\\n    return 2\\n```\n", "say So:\\n```python\\ndef one():\\n    return 0\\n```\n"
	m := e2e.NewModel("say It is zero.\nsay It gives zero.\n" + fix + copied + strings.Replace(fix, "2", "1", 1))
	files := map[string]string{"m.py": "def one():\n    return 0\n"}
	s := scriptedAgent(t, m, files, map[string]any{"model": "tiny", "check": "git grep --no-index -q 1 m.py"}).NewSession()
	var status Status
	for _, prompt := range []string{"What is one?", "/retry", "That is wrong."} {
		status = finished(t, s, Request{Prompt: prompt, Path: "m.py", Line: 2})
	}
	var varied []bool
	for _, request := range m.Requests() {
		varied = append(varied, request.Temperature > 0)
	}
	if want := []bool{false, true, false, true, true}; !slices.Equal(varied, want) || status.Verdict != VerdictPassed {
		t.Errorf("varied %v, want %v; the proposal is %s", varied, want, status.Verdict)
	}
}
