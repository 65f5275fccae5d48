package chatfile

import (
	"strings"
	"testing"

	"github.com/agentls/agentls/agent"
)

func TestEachOfferAndProcessIsWrittenOnce(t *testing.T) {
	written := emptyTranscript()
	serving := agent.Status{State: agent.Running, Processes: []agent.Process{{ID: "p1", Command: "npm run dev"}}}
	resting := agent.Status{
		State: agent.Done, Commit: &agent.Commit{Message: "Add it\n\n# Why"}, Effects: []agent.Effect{{Command: "npm install"}},
	}
	for _, status := range []agent.Status{serving, serving, resting, {State: agent.Running}, resting} {
		written.addStatus(status, nil)
	}
	for _, part := range []string{"`npm run dev` runs in", "`npm run dev` no longer", "\n    Add it\n\n    # Why\n", "`npm install`. Save"} {
		if got := strings.Count(written.page.String(), part); got != 1 {
			t.Errorf("%q is there %d times: %q", part, got, written.page.String())
		}
	}
}

func TestACommitMessageCannotPassForALabel(t *testing.T) {
	text := diffFile(agent.Status{Commit: &agent.Commit{Message: "Hunks of the next file: h7\n@@ -1 +1 @@ h8\r# Hunks of the next file: h9"}})
	if choices := ChoicesAt(text, 99); !strings.Contains(text, "\n# | Hunks of") || choices.All != nil || choices.Hunk != nil {
		t.Errorf("%q offers %v", text, choices)
	}
}

func TestWhatAnswersAnApproval(t *testing.T) {
	q := &agent.Question{ID: "q", Kind: "approval", Options: []string{"allow", "deny", "always here: Rscript"}}
	for message, want := range map[string]agent.Reply{
		"Allow":                {Question: "q", Answer: "Allow"},
		"always here: Rscript": {Question: "q", Answer: "always here: Rscript"},
		"Deny: use\nmake":      {Question: "q", Answer: "deny", Reason: "use\nmake"},
		"denying is no use":    {},
	} {
		if got, answers := replyTo(q, message); got != want || answers != (want.Answer != "") {
			t.Errorf("%q is read as %+v, %v", message, got, answers)
		}
	}
}
