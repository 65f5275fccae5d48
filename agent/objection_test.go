package agent

import (
	"slices"
	"strings"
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
