package main

import (
	"strings"
	"testing"
)

// isolate keeps the user's own settings, sessions and models out of a test.
func isolate(t *testing.T) {
	for _, variable := range []string{"HOME", "USERPROFILE", "XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME"} {
		t.Setenv(variable, t.TempDir())
	}
	for _, name := range []string{"PROBE", "PROVIDER", "API_KEY"} {
		t.Setenv("AGENTLS_"+name, "")
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestFaultsHaveAStatusAndACause(t *testing.T) {
	isolate(t)
	t.Chdir(t.TempDir())
	for _, test := range []struct {
		line   string
		status int
		says   string
	}{
		{"query search two words", exitUsage, "Usage: agentls query KIND TARGET"},
		{"version --model x", exitUsage, "unknown flag: --model\nUsage: agentls version"},
		{"rn", exitUsage, "Did you mean this?"},
		{"index -C absent", exitUsage, "absent is not a folder"},
		{"run hello --provider antropic", exitUsage, `did you mean "anthropic"?`},
		{"run hello --mode x", exitUsage, "--mode must be"},
		{"trace absent", exitFailed, "no such session"},
		{"query Definition Absent", 0, ""},
	} {
		var said strings.Builder
		if status := execute(t.Context(), strings.Fields(test.line), &said); status != test.status || !strings.Contains(said.String(), test.says) {
			t.Errorf("%s: status %d and %q, want %d and %q", test.line, status, &said, test.status, test.says)
		}
	}
}
