package model

import (
	"encoding/json"
	"errors"
	"os"
	"strings"
	"testing"
	"time"
)

// TestLive takes a real server through a call, its result and a prompt that is too long.
// AGENTLS_LIVE holds the endpoint as JSON, with "responses": true to use that API.
func TestLive(t *testing.T) {
	var live struct {
		Endpoint
		Responses bool
	}
	if json.Unmarshal([]byte(os.Getenv("AGENTLS_LIVE")), &live) != nil {
		t.Skip("AGENTLS_LIVE names no endpoint")
	}
	c, err := Connect(t.Context(), live.Endpoint, false)
	if err != nil {
		t.Fatal(err)
	}
	if live.Responses {
		c.refuse(chatFeature)
	}
	t.Logf("%+v", c.Info())
	step := func(r Request) Reply {
		start := time.Now()
		reply, notices := chat(t, c, r)
		t.Logf("%s, %+v: %s %s", time.Since(start).Round(time.Second), reply.Usage, summary(reply), notices)
		return reply
	}

	r := Request{System: "You are a coding agent.", Tools: testTools, MustCall: []string{"read_file"},
		Messages: []Message{{Role: User, Text: "Read the file word.txt and tell me the word in it."}}}
	reply := step(r)
	if len(reply.Calls) == 0 || !strings.Contains(string(reply.Calls[0].Arguments), "word.txt") {
		t.Fatal("the model did not read the file")
	}
	r = next(r, reply)
	r.MustCall, r.Messages[len(r.Messages)-1].Text = nil, "word.txt holds one word: alpha"
	has(t, strings.ToLower(step(r).Text), "alpha")

	if c.Info().Local && c.preset.wire != anthropicWire && !live.Responses {
		r.Messages[0].Text = strings.Repeat("one two three four ", c.Info().ContextWindow/2)
		_, err = c.Chat(t.Context(), r, nil)
		overflow, ok := errors.AsType[*OverflowError](err)
		if !ok {
			t.Fatalf("a long prompt gave %v", err)
		}
		t.Logf("window %d: %v", overflow.Window, overflow)
	}
}
