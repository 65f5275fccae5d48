package model

import (
	"strings"
	"testing"
)

func callDelta(fields, name, arguments string) string {
	return delta(`"tool_calls":[{` + fields + `"function":{"name":"` + name + `","arguments":` + arguments + `}}]`)
}

const (
	argsA, argsB = `"{\"path\":\"a\"}"`, `"{\"path\":\"b\"}"`
	readA, readB = `read_file{"path":"a"}`, `read_file{"path":"b"}`
)

var stop = finish("stop")

var chatStreams = map[string]struct{ stream, want string }{
	"pieces": {sse(content("Look"), content("ing."), callDelta(`"index":0,"id":"x",`, "read_file", `"{\"pa"`),
		callDelta(`"index":0,`, "", `"th\":\"a\"}"`), finish("tool_calls"), "[DONE]"), "Looking. " + readA},
	"interleaved": {sse(callDelta(`"index":0,"id":"x",`, "read_file", `""`), callDelta(`"index":1,"id":"y",`, "read_file", argsB),
		callDelta(`"index":0,`, "", argsA), stop), readA + " " + readB},
	"no index, no id":     {sse(callDelta("", "read_file", argsA), callDelta("", "read_file", argsB), stop), readA + " " + readB},
	"no index, two tools": {sse(callDelta("", "list_files", `""`), callDelta("", "read_file", argsB), stop), "list_files{} " + readB},
	"every index zero": {sse(callDelta(`"index":0,"id":"x",`, "read_file", argsA), callDelta(`"index":0,"id":"y",`, "read_file", argsB), stop),
		readA + " " + readB},
	"one id twice": {sse(callDelta(`"index":0,"id":"x",`, "read_file", argsA), callDelta(`"index":1,"id":"x",`, "read_file", argsB), stop),
		readA + " " + readB},
	"joined objects": {sse(callDelta(`"index":0,"id":"x",`, "read_file", argsA), callDelta(`"index":0,`, "", argsB), stop), readA + " " + readB},
	"repeated name": {sse(callDelta(`"index":0,`, "read_file", `"{\"path\":"`), callDelta(`"index":0,`, "read_file", `"\"a\"}"`),
		callDelta(`"index":0,`, "read_file", `""`), stop), readA},
	"name in pieces":  {sse(callDelta(`"index":0,`, "read_", `""`), callDelta(`"index":0,`, "file", argsA), stop), readA},
	"object":          {sse(callDelta(`"index":0,"id":"",`, "read_file", `{"path":"a"}`), stop), readA},
	"no arguments":    {sse(callDelta("", "list_files", `null`), stop), "list_files{}"},
	"cut, stop":       {sse(callDelta("", "read_file", `"{\"path\":\"a"`), stop), "read_file{}!cut"},
	"cut before them": {sse(callDelta("", "read_file", `""`), finish("length")), "read_file{}!cut ..."},
	"malformed":       {sse(callDelta("", "read_file", `"{path: a}"`), stop), "read_file{}!bad"},
	"not an object":   {sse(callDelta("", "read_file", `"[1]"`), stop), "read_file{}!bad"},
	"comments":        {strings.Repeat(": wait\n\n", 400) + sse(content("Hi"), stop), "Hi"},
	"CRLF and BOM":    {"\ufeff" + strings.ReplaceAll(sse(content("Hi"), stop), "\n", "\r\n"), "Hi"},
	"loose framing":   {"data:\n\ndata:{\"choices\":\ndata: [{\"delta\":{\"content\":\"Hi\"}}]}\ndata:" + stop, "Hi"},
	"null error":      {sse(`{"error":null,"created":1.5,"choices":[{"delta":{"content":"Hi"}}]}`, stop), "Hi"},
	"not streamed":    {"{\n \"choices\": [{\"message\": {\"content\": \"Hi\"},\n \"finish_reason\": \"stop\"}]\n}", "Hi"},
	"both fields":     {sse(delta(`"reasoning":"hm","reasoning_content":"hm"`), content("Hi"), stop), "(hm) Hi"},
	"content parts": {sse(delta(`"content":[{"type":"thinking","thinking":[{"type":"text","text":"hm"}]},{"type":"text","text":"Hi"}]`), stop),
		"(hm) Hi"},
	"closer alone":      {sse(content("hm"), content("</think>\nHi"), stop), "(hm) Hi"},
	"call in text":      {sse(content(`<tool_call>{"name":"read_file","arguments":{"path":"a"}}</tool_call>`), stop), readA},
	"call in reasoning": {sse(delta(`"reasoning":"<function=list_files></function>"`), content("Hi"), stop), "(<function=list_files></function>) Hi"},
	"call both ways": {sse(content(`<tool_call>{"name":"read_file","arguments":{"path": "a"}}</tool_call>`), callDelta("", "read_file", argsA), stop),
		readA},
}

func TestChatStreams(t *testing.T) {
	for name, tc := range chatStreams {
		t.Run(name, func(t *testing.T) {
			reply, _ := chat(t, serve(t, raw(tc.stream)).connect(t, Endpoint{}), question)
			if got := summary(reply); got != tc.want {
				t.Errorf("got %s, want %s", got, tc.want)
			}
			seen := map[string]bool{"": true}
			for _, c := range reply.Calls {
				if seen[c.ID] {
					t.Errorf("the id %q is empty or repeated", c.ID)
				}
				seen[c.ID] = true
			}
		})
	}
}

func TestChatRequest(t *testing.T) {
	usage := `{"choices":[],"usage":{"prompt_tokens":9,"completion_tokens":2,"prompt_tokens_details":{"cached_tokens":4},"cost":0.5}}`
	m := serve(t, raw(sse(content("Hi"), stop, usage, "[DONE]")))
	reply, _ := chat(t, m.connect(t, Endpoint{BaseURL: "/v1/"}), question)
	if want := (Usage{Input: 9, Cached: 4, Output: 2, Cost: 0.5}); reply.Usage != want {
		t.Errorf("usage is %+v", reply.Usage)
	}
	has(t, m.last(), `{"role":"system","content":"Be brief."}`, `"include_usage":true`, "!temperature", "!max_", "!null", "!tool_choice")

	azure := Endpoint{BaseURL: "/d/chat/completions?api-version=1", Model: "o3-local", Headers: map[string]string{"api-key": "k"},
		Temperature: new(0.0), ReasoningEffort: "high"}
	chat(t, m.connect(t, azure), question)
	has(t, m.last(), `"model":"o3-local"`, `"temperature":0`, `"reasoning_effort":"high"`)
	has(t, strings.Join(m.paths, " ")+" "+m.headers[1].Get("Api-Key"), "/v1/chat/completions /d/chat/completions?api-version=1 k")
}

func TestChatReplayGoesOnlyToItsIssuer(t *testing.T) {
	for want, stream := range map[string]string{
		`"extra_content":{"google":{"thought_signature":"S"}}`: sse(callDelta(`"extra_content":{"google":{"thought_signature":"S"}},`, "read_file", argsA), stop),
		`"reasoning_content":"hm"`:                             sse(delta(`"reasoning_content":"hm"`), callDelta("", "read_file", argsA), stop),
		`"reasoning_details":[{"signature":"S","text":"hm","type":"reasoning.text"}]`: sse(
			delta(`"reasoning_details":[{"type":"reasoning.text","text":"h"}]`),
			delta(`"reasoning_details":[{"type":"reasoning.text","text":"m","signature":"S"}]`), callDelta("", "read_file", argsA), stop),
	} {
		m := serve(t, raw(stream))
		c := m.connect(t, Endpoint{})
		reply, _ := chat(t, c, question)
		chat(t, c, next(question, reply))
		has(t, m.last(), want)
		chat(t, m.connect(t, Endpoint{Model: "other"}), next(question, reply))
		has(t, m.last(), "!"+want)
	}
}

func TestForeignHistory(t *testing.T) {
	r := next(question, Reply{Message: Message{Role: Assistant, Reasoning: "hm", Calls: []Call{{ID: "toolu_01", Name: "list_files", Arguments: []byte("{}")}}}})
	r.Messages = append(r.Messages, Message{Role: User, Text: "Stop"})
	for provider, want := range map[string][]string{
		"gemini":   {"skip_thought_signature_validator"},
		"deepseek": {`"reasoning_content":""`},
		"groq":     {"!reasoning"},
		"mistral":  {"!toolu_01", "!reasoning", "!stream_options", `{"role":"assistant","content":"I have the results."},{"role":"user"`},
	} {
		m := serve(t, say("Hi"))
		chat(t, m.connect(t, Endpoint{Provider: provider}), r)
		has(t, m.last(), want...)
	}
}
