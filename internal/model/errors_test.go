package model

import (
	"errors"
	"fmt"
	"net/http"
	"testing"
	"time"
)

const testKey = "sk-made-up-key"

func TestLastingErrorsNameCauseAndFixAtOnce(t *testing.T) {
	for _, tc := range []struct {
		reply      http.HandlerFunc
		cause, fix string
	}{
		{status(401, `{"error":{"message":"Incorrect key:\n`+testKey+`\u001b[0m"}}`), "Incorrect key: ***[0m", "api_key"},
		{status(400, `[{"error":{"message":"API key not valid."}}]`), "API key not valid;", "api_key"},
		{status(429, `{"error":{"message":"no credit left","code":"insufficient_quota"}}`), "no credit left", "add credit"},
		{status(402, `{"error":{"message":"Insufficient Balance"}}`), "Insufficient Balance", "add credit"},
		{status(429, `{"error":{"message":"Quota exceeded, limit: 0. Please retry in 2s"}}`), "Quota exceeded", "quota"},
		{status(429, `slow down`, "Retry-After", "3600"), "slow down", "later"},
		{status(404, `{"error":"model 'm' not found"}`), "model 'm' not found", "set model"},
		{status(422, `{"object":"error","message":{"detail":[{"msg":"Extra inputs"}]}}`), "Extra inputs", "doctor"},
		{status(503, `down`, "X-Should-Retry", "false"), "down", "later"},
		{status(200, "<html><title>Sign in</title>", "Content-Type", "text/html"), "a web page (Sign in)", "base_url"},
		{status(200, "<html>\n<h1>Portal</h1>", "Content-Type", "text/event-stream"), "a web page (Portal)", "base_url"},
		{status(200, `{"error":"Unexpected endpoint or method."}`), "Unexpected endpoint", "base_url"},
		{raw(sse(finish("content_filter"))), "content filter", "model"},
	} {
		m := serve(t, tc.reply)
		_, err := m.connect(t, Endpoint{APIKey: testKey}).Chat(t.Context(), question, nil)
		has(t, fmt.Sprint(err), m.URL, tc.cause, tc.fix, "!\n", "!"+testKey)
		if len(m.bodies) != 1 {
			t.Errorf("%v took %d requests", err, len(m.bodies))
		}
	}
}

func TestPassingErrorsAreRetried(t *testing.T) {
	m := serve(t,
		status(429, `{"error":{"message":"You exceeded your current quota. Please retry in 0.01s"}}`),
		status(500, "oops"), status(503, `{"error":"Loading model"}`), status(529, `{"error":{"type":"overloaded_error"}}`), say("Hi"))
	_, notices := chat(t, m.connect(t, Endpoint{}), question)
	has(t, notices, "current quota", "Loading model")

	m = serve(t, status(503, "busy"))
	_, err := m.connect(t, Endpoint{}).Chat(t.Context(), question, nil)
	has(t, fmt.Sprint(err, len(m.bodies)), "answered 503: busy", "one 6")
}

func TestStatedWaits(t *testing.T) {
	for want, e := range map[time.Duration]serverError{
		2 * time.Second:          {header: http.Header{"Retry-After": {"2"}}},
		30 * time.Millisecond:    {header: http.Header{"Retry-After-Ms": {"30"}, "Retry-After": {"1"}}},
		26 * time.Second:         {body: `{"retryDelay": "26s"}`},
		64700 * time.Millisecond: {body: "Please try again in 1m4.7s."},
	} {
		if got := e.wait(); got != want {
			t.Errorf("%+v gave %v", e, got)
		}
	}
	dated := serverError{header: http.Header{"Retry-After": {time.Now().Add(time.Hour).UTC().Format(http.TimeFormat)}}}
	if got := dated.wait().Round(10 * time.Minute); got != time.Hour {
		t.Errorf("a date gave %v", got)
	}
}

func TestOverflow(t *testing.T) {
	for words, window := range map[string]int{
		"This model's maximum context length is 8192 tokens. You requested 9000":                 8192,
		"prompt is too long: 210000 tokens > 200000 maximum":                                     200000,
		"The input token count (2000000) exceeds the maximum number of tokens allowed (1048575)": 1048575,
		"Prompt contains 40000 tokens, too large for model with 32768 maximum context length":    32768,
		"The input (9000 tokens) is longer than the model's context length (4096 tokens).":       4096,
		"request (5000 tokens) exceeds the available context size (2048 tokens)":                 2048,
		"the model is loaded with context length of only 4,096 tokens":                           4096,
		"Request too large for model on tokens per minute (TPM): Limit 6000, Requested 9000":     6000,
		"the input length exceeds the context length":                                            0,
		"no user query found in messages":                                                        0,
	} {
		m := serve(t, status(500, `{"error":{"message":"`+words+`"}}`))
		_, err := m.connect(t, Endpoint{}).Chat(t.Context(), question, nil)
		if overflow, ok := errors.AsType[*OverflowError](err); !ok || overflow.Window != window || len(m.bodies) != 1 {
			t.Errorf("%s gave %#v", words, err)
		}
	}
}

func TestUnreachable(t *testing.T) {
	m := serve(t)
	m.Close()
	_, err := m.connect(t, Endpoint{Provider: "ollama", BaseURL: "?key=" + testKey}).Chat(t.Context(), question, nil)
	has(t, fmt.Sprint(err), "cannot reach "+m.URL, "refused", "ollama serve", "!"+testKey)
}

func TestTraceMasksKeys(t *testing.T) {
	r := Request{Messages: []Message{{Role: User, Text: "It is " + testKey}}}
	var trace string
	r.Trace = func(request, reply []byte) { trace += string(request) + string(reply) }
	m := serve(t, status(503, "busy for gate-secret"), say("Hi"))
	chat(t, m.connect(t, Endpoint{APIKey: testKey, Headers: map[string]string{"X-Auth": "Token gate-secret"}}), r)
	has(t, trace, "It is ***", "busy for ***", `"content":"Hi"`, "!"+testKey)
}
