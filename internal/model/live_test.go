package model

import (
	"encoding/json"
	"errors"
	"os"
	"strings"
	"testing"
	"time"
)

// connectLive connects to the real server in AGENTLS_LIVE: an endpoint as JSON, with
// "responses": true to use that API.
func connectLive(t *testing.T) *Client {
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
	return c
}

// TestLiveWire takes a server through a call, its result and a prompt that is too long. It judges
// the protocol, not the model.
func TestLiveWire(t *testing.T) {
	c := connectLive(t)
	step := func(r Request) Reply {
		start := time.Now()
		reply, notices := chat(t, c, r)
		t.Logf("%s, %+v: %s %s", time.Since(start).Round(time.Second), reply.Usage, summary(reply), notices)
		return reply
	}

	r := Request{System: "You are a coding agent.", Tools: testTools, MustCall: []string{"read_file"},
		Messages: []Message{{Role: User, Text: "Read the file word.txt and tell me the word in it."}}}
	reply := step(r)
	if len(reply.Calls) == 0 || reply.Calls[0].Fault != "" {
		t.Fatal("the model made no valid call")
	}
	r = next(r, reply)
	r.MustCall, r.Messages[len(r.Messages)-1].Text = nil, "word.txt holds one word: alpha"
	r.Trace = func(_, reply []byte) { t.Logf("the stream ends: %q", reply[max(0, len(reply)-300):]) }
	step(r)

	if c.Info().Local && (c.preset.wire == ollamaWire || c.facts.window > 0) {
		r.Messages[0].Text = strings.Repeat("one two three four ", c.Info().ContextWindow/2)
		_, err := c.Chat(t.Context(), r, nil)
		overflow, ok := errors.AsType[*OverflowError](err)
		if !ok {
			t.Fatalf("a long prompt gave %v", err)
		}
		t.Logf("window %d: %v", overflow.Window, overflow)
	}
}

// TestLiveMustCall counts the edits that come as a valid call, with MustCall and without it.
func TestLiveMustCall(t *testing.T) {
	c := connectLive(t)
	edit := Tool{"edit_file", "Replace the text old with new in a file.", json.RawMessage(`{"type":"object","required":["path","old","new"],
		"properties":{"path":{"type":"string"},"old":{"type":"string"},"new":{"type":"string"}}}`)}
	tasks := []string{
		"add.py:\ndef add(a, b):\n    return a - b\n\nFix the bug.",
		"app.toml:\ndebug = true\n\nTurn debug off.",
		"hi.js:\nconsole.log('Hello')\n\nMake it say Bye.",
		"max.go:\nfunc Max(a, b int) int { if a < b { return a }; return b }\n\nIt returns the smaller number. Fix it.",
		"even.py:\ndef is_even(n):\n    return n % 2 == 1\n\nis_even(2) should be True.",
		"net.ts:\nconst TIMEOUT = 30\n\nDouble the timeout.",
	}
	for _, must := range [][]string{{edit.Name}, nil} {
		valid := 0
		for _, task := range tasks {
			reply, _ := chat(t, c, Request{System: "You are a coding agent. Make the change with a tool.",
				Tools: append(testTools[:1:1], edit), MustCall: must, Messages: []Message{{Role: User, Text: task}}})
			t.Logf("%.200q", summary(reply))
			if len(reply.Calls) > 0 && reply.Calls[0].Name == edit.Name && reply.Calls[0].Fault == "" {
				valid++
			}
		}
		t.Logf("MustCall %v: %d of %d", must, valid, len(tasks))
		if must != nil && valid < len(tasks) {
			t.Error("the server did not force the call")
		}
	}
}
