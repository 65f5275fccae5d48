package agent_test

import (
	"testing"

	"github.com/agentls/agentls/agent"
)

func TestACommandTitlesASessionOnlyUntilAPromptComes(t *testing.T) {
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	t.Setenv("AGENTLS_PROBE", "")
	a, err := agent.New(agent.Options{Settings: map[string]any{"no_such_key": true}}) // So no task reaches a model.
	if err != nil {
		t.Fatal(err)
	}
	defer a.Close()
	session := a.NewSession()
	for _, prompt := range []string{"/help", "Fix the parser", "And the lexer"} {
		if err := session.Ask(agent.Request{Prompt: prompt}); err != nil {
			t.Fatal(err)
		}
		session.Wait(t.Context())
	}
	if title := session.Status().Title; title != "Fix the parser" {
		t.Errorf("the title is %q", title)
	}
}
