package mirror

import (
	"fmt"
	"strings"
	"testing"

	"github.com/agentls/agentls/internal/secret"
)

func TestTheExcerptFollowsTheRoom(t *testing.T) {
	for _, c := range []struct{ printed, room, want int }{
		{3_000, 2_000, 2_000}, {8_000, 10_000, 8_000}, {20_000, 10_000, 8_192}, {20_000, 48_000, 20_000}, {200_000, 48_000, 12_000},
	} {
		out := newOutput(strings.Clone, nil, nil)
		fmt.Fprint(out, strings.Repeat("123456789\n", c.printed/10))
		got, cut := out.Since(0).Excerpt(c.room)
		if cut != (c.want < c.printed) || len(got) < c.want-50 || len(got) > c.want+50 {
			t.Errorf("%+v: got %d bytes, cut: %v", c, len(got), cut)
		}
	}
}

func TestALaterPartIsMaskedAndRepeatsNothing(t *testing.T) {
	masker := &secret.Masker{}
	out := newOutput(strings.Clone, masker, nil)
	fmt.Fprint(out, "first made-up-key-1\n")
	place := out.Since(0).End()
	fmt.Fprint(out, "then made-up-key-1")
	masker.LearnKeys("made-up-key-1")
	if got := out.Since(place).Text(); got != masker.Mask("then made-up-key-1") || strings.Contains(got, "made-up") {
		t.Errorf("got %q", got)
	}
	out.end()
	if got := out.Since(out.Since(0).End()).Text(); got != "" {
		t.Errorf("after the end: %q", got)
	}
}

func TestOnlyAnotherMachineNeedsTheNetwork(t *testing.T) {
	for text, want := range map[string]bool{
		"curl: (6) Could not resolve host: example.com":                                    true,
		"dial tcp: lookup example.com on 127.0.0.53:53: read: connection refused":          true,
		"proxyconnect tcp: dial tcp 127.0.0.1:3128: connect: connection refused":           true,
		"npm error code EAI_AGAIN":                                                         true,
		"curl: (7) Failed to connect to localhost port 3000":                               false,
		"dial tcp :5432: connect: connection refused":                                      false,
		"NewConnectionError: Failed to establish a new connection: Connection refused":     false,
		"--- FAIL: TestLookup\n    lookup_test.go:9: dial tcp [::1]:80: i/o timeout\nFAIL": false,
	} {
		var local Result
		local.StayedLocal = true
		if (Result{}).LacksNetwork(text) != want || local.LacksNetwork(text) {
			t.Errorf("%q: want %v", text, want)
		}
	}
}
