package tool

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/agentls/agentls/agent/internal/policy"
	"github.com/agentls/agentls/internal/event"
	"github.com/agentls/agentls/internal/workspace"
)

// approver is the user of a new project. An answer is the start of an option, or empty if nobody is there.
type approver struct {
	*Commands
	answer, asked string
}

func newApprover(t *testing.T, answer string) *approver {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	files := &Files{Stage: workspace.NewStage(workspace.Project{Root: t.TempDir()})}
	a := &approver{Commands: &Commands{Files: files, Events: func(event.Event) {}}, answer: answer}
	a.Permissions = Permissions{Allow: []string{"ls"}, Approve: func(_ context.Context, text string, extra ...string) (string, error) {
		a.asked = text + " " + strings.Join(extra, "|")
		if a.answer == "" {
			return "", policy.ErrUnattended
		}
		for _, option := range append(extra, "allow") {
			if strings.HasPrefix(option, a.answer) {
				return option, nil
			}
		}
		return "", errors.New("denied")
	}}
	return a
}

func TestALearnedRuleHoldsAtOnceAndOnlyWhereCommandsAreConfined(t *testing.T) {
	a := newApprover(t, policy.AlwaysHere)
	online, err := a.approve(t.Context(), "ls && go test ./a | tail", false, true)
	if online || err != nil || !strings.HasSuffix(a.asked, "online|always in this project: go test, tail") {
		t.Fatalf("%v, %v after %q", online, err, a.asked)
	}
	a.answer, a.asked = "deny", ""
	if online, err := a.approve(t.Context(), "go test ./b", false, true); online || err != nil || a.asked != "" {
		t.Errorf("confined: %v, %v after %q", online, err, a.asked)
	}
	if _, err := a.approve(t.Context(), "go test ./b", false, false); err == nil || strings.Contains(a.asked, policy.AlwaysHere) {
		t.Errorf("unconfined: %v after %q", err, a.asked)
	}
}

func TestOnlyTheAnswerOnlineGrantsTheNetwork(t *testing.T) {
	for _, test := range []struct {
		line, answer            string
		network, offline        bool // the settings
		asks, online, isRefused bool
	}{
		{line: "ls", answer: "online", asks: true, online: true},
		{line: "ls", answer: "allow", asks: true},
		{line: "ls", answer: "deny", asks: true, isRefused: true},
		{line: "ls", answer: "", asks: true},
		{line: "go test", answer: "", asks: true, isRefused: true},
		{line: "go test", answer: policy.AlwaysHere, asks: true, isRefused: true},
		{line: "ls", answer: "deny", network: true},
		{line: "ls", answer: "deny", offline: true},
		{line: "go test", answer: "online", offline: true},
	} {
		a := newApprover(t, test.answer)
		a.Network, a.Offline = test.network, test.offline
		online, err := a.approve(t.Context(), test.line, true, true)
		if online != test.online || (err != nil) != test.isRefused || strings.Contains(a.asked, policy.WantsNetwork) != test.asks {
			t.Errorf("%+v: %v, %v after %q", test, online, err, a.asked)
		}
	}
}
