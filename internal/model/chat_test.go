package model

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
)

const textCall = `<tool_call>{"name": "read_file", "arguments": {"path":"a"}}</tool_call>`

// endless streams head, then piece after piece until the client hangs up.
func endless(head string, piece func(n int) string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, sse(head))
		for n := 0; r.Context().Err() == nil; n++ {
			fmt.Fprint(w, sse(piece(n)))
		}
	}
}

func always(event string) func(int) string { return func(int) string { return event } }

func TestRefusedToolsBecomeText(t *testing.T) {
	for _, refusal := range []http.HandlerFunc{
		status(400, `{"error":"m does not support tools"}`),
		status(404, `{"error":{"message":"No endpoints found that support tool use.","code":404}}`),
		status(400, `{"message":"\"auto\" tool choice requires --enable-auto-tool-choice"}`),
		status(500, `Unsupported param: tools`),
	} {
		m := serve(t, refusal, endless(content(textCall+"\n<tool_result>"), func(n int) string { return content(fmt.Sprint("flamingo", n)) }), say("Done."))
		c := m.connect(t, Endpoint{})
		reply, notices := chat(t, c, question)
		if summary(reply) != readA || c.Info().NativeTools || notices == "" {
			t.Errorf("got %s, %+v and the notice %q", summary(reply), c.Info(), notices)
		}
		chat(t, c, next(question, reply))
		has(t, m.last(), `!"tools"`, "- read_file(path): Read a file.", `{"role":"user","content":"<tool_result>\nalpha\n</tool_result>"}`, "!flamingo")
		earlier, _, _ := strings.Cut(m.bodies[1], `],"model"`)
		has(t, m.last(), earlier)
	}
}

func TestToolModes(t *testing.T) {
	m := serve(t, say(textCall))
	if reply, _ := chat(t, m.connect(t, Endpoint{ToolMode: "native"}), question); len(reply.Calls) > 0 {
		t.Error("native mode ran a call in text")
	}
	if reply, _ := chat(t, m.connect(t, Endpoint{}), Request{Messages: question.Messages}); len(reply.Calls) > 0 {
		t.Error("a request without tools gave a call")
	}
	m = serve(t, status(400, `{"error":"m does not support tools"}`))
	_, err := m.connect(t, Endpoint{ToolMode: "native"}).Chat(t.Context(), question, nil)
	has(t, fmt.Sprint(err), "tool_mode")
}

func TestMustCall(t *testing.T) {
	r := question
	r.MustCall = []string{"read_file"}
	for want, e := range map[string]Endpoint{
		`"tool_choice":"required"`:                {},
		`"response_format":{"type":"json_schema"`: {ToolMode: "text"},
		`"response_format"`:                       {Provider: "llamacpp"},
		`"format":{"type":"object"`:               {Provider: "ollama"},
		`"tool_choice":{"type":"any"}`:            {Provider: "anthropic"},
	} {
		m := serve(t, status(418, ""))
		_, _ = m.connect(t, e).Chat(t.Context(), r, nil)
		has(t, m.last(), want, `!["list_files"]`)
	}
}

func TestRefusedFeaturesAreLeftOut(t *testing.T) {
	r := question
	r.MustCall = []string{"read_file"}
	r.Messages = []Message{{Role: User, Text: "See", Images: []Image{{"image/png", []byte("x")}}}}
	for field, words := range map[string]string{
		"stream_options":   "Extra inputs are not permitted: stream_options",
		"temperature":      "temperature is deprecated for this model",
		"reasoning_effort": "Unrecognized request argument supplied: reasoning_effort",
		"tool_choice":      "Thinking mode does not support this tool_choice",
		`"system"`:         "System role not supported",
		"image_url":        "image input is not supported",
	} {
		m := serve(t, status(400, `{"error":{"message":"`+words+`"}}`), say("Hi"))
		chat(t, m.connect(t, Endpoint{Temperature: new(0.2), ReasoningEffort: "low"}), r)
		has(t, m.bodies[0], field)
		has(t, m.last(), "!"+field, `"tools"`)
	}
}

func TestBrokenStreamsAreRetried(t *testing.T) {
	for _, broken := range []string{
		sse(content("Half")),
		sse(content("Half"), "[DONE]"),
		sse(content("Half"), callDelta("", "read_file", argsA)) + `data: {"choi`,
		": wait\n\n" + sse(content("Half"), `{"id":"x","error":{"message":"upstream","code":502}}`),
		sse(content("Half")) + "event: error\n" + sse(`{"error":{"code":"tool_use_failed","type":"invalid_request_error"}}`),
		sse(content("Half"), finish("error")),
		"",
	} {
		reply, notices := chat(t, serve(t, raw(broken), raw(broken), say("Whole")).connect(t, Endpoint{}), question)
		has(t, summary(reply)+"|"+notices, "Whole|Retrying in")
	}
}

func TestAServerWithoutFinishReasons(t *testing.T) {
	m := serve(t, raw(sse(content("Hi"), "[DONE]")))
	c := m.connect(t, Endpoint{})
	chat(t, c, question)
	learning := len(m.bodies)
	if reply, _ := chat(t, c, question); reply.Text != "Hi" || len(m.bodies) != learning+1 {
		t.Errorf("got %q after %d more requests", reply.Text, len(m.bodies)-learning)
	}
}

func TestACallThatTheServerKeepsRejectingGoesToTheModel(t *testing.T) {
	m := serve(t, status(400, `{"error":{"message":"bad call","code":"tool_use_failed"}}`))
	reply, _ := chat(t, m.connect(t, Endpoint{}), question)
	has(t, fmt.Sprintf("%+v", reply.Calls), "could not read it (bad call)", "!ID: ")
}

func TestEndlessReplies(t *testing.T) {
	const sentence = "I will now check the file. "
	for want, reply := range map[string]http.HandlerFunc{
		"repeated itself without end": endless(content("So"), always(content(sentence))),
		"read_file{}!cut ...":         endless(callDelta("", "read_file", `"{\"path\":\""`), always(callDelta("", "", `"ab"`))),
		"list_files{}!cut ...":        endless(content(`<tool_call>{"name":"list_files","args":{"a":"`), always(content(sentence))),
		") ...":                       endless(content("<think>"), func(n int) string { return content(fmt.Sprint(sentence, n)) }),
		". I will now check the":      endless(content(""), always(delta(`"reasoning":"`+sentence+`"`))),
	} {
		m := serve(t, reply)
		got, err := m.connect(t, Endpoint{}).Chat(t.Context(), question, nil)
		if outcome := fmt.Sprint(summary(got), err); !strings.Contains(outcome, want) || len(m.bodies) != 1 || err == nil && !got.Truncated {
			t.Errorf("want %s after one request, got %.200s", want, outcome)
		}
	}
}

func TestLoopsNeedRepetition(t *testing.T) {
	var list strings.Builder
	for n := range 500 {
		fmt.Fprintf(&list, "- step %d: check the file again\n", n)
	}
	paragraph := list.String()[:3000]
	if endsInLoop([]byte(list.String()), proseLoop) || endsInLoop([]byte(paragraph+paragraph), proseLoop) {
		t.Error("a list, or a passage shown twice, counts as a loop")
	}
	if !endsInLoop([]byte(strings.Repeat(paragraph, 4)), proseLoop) {
		t.Error("a long passage that keeps coming is no loop")
	}
}

func TestLargeReply(t *testing.T) {
	text := strings.Repeat("x", 5<<20)
	reply, _ := chat(t, serve(t, raw(sse(callDelta("", "read_file", `{"path":"`+text+`"}`), stop))).connect(t, Endpoint{}), question)
	if len(reply.Calls) != 1 || len(reply.Calls[0].Arguments) < len(text) {
		t.Error("the call did not arrive whole")
	}
}

func TestCancel(t *testing.T) {
	for _, reply := range []http.HandlerFunc{
		endless(content("a"), func(n int) string { return content(fmt.Sprint(n)) }),
		status(429, "busy", "Retry-After", "100"),
	} {
		ctx, cancel := context.WithCancel(t.Context())
		_, err := serve(t, reply).connect(t, Endpoint{}).Chat(ctx, question, func(Delta) { cancel() })
		if !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
		cancel()
	}
}

func TestConcurrentChatsShareAHistory(t *testing.T) {
	c := serve(t, status(400, "does not support tools"), say("Hi")).connect(t, Endpoint{})
	r := next(question, Reply{Message: Message{Role: Assistant, Calls: []Call{{ID: "x", Name: "list_files", Arguments: []byte("{}")}}}})
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			if _, err := c.Chat(t.Context(), r, nil); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	if r.Messages[2].Role != Result {
		t.Error("the caller's history changed")
	}
}

func TestHistoryIsRepaired(t *testing.T) {
	calls := []Call{{ID: "x", Name: "list_files", Arguments: []byte("{}")}, {ID: "y", Name: "list_files", Arguments: []byte("{}")}}
	history := []Message{
		{Role: User, Text: "one"}, {Role: Assistant, Text: " ", Reasoning: "hm"}, {Role: Result, CallID: "lost", Text: "orphan"},
		{Role: User, Text: "two"}, {Role: Assistant, Calls: calls}, {Role: User, Text: "three"},
		{Role: Result, CallID: "y", Images: []Image{{"image/png", []byte("x")}}},
	}
	m := serve(t, say("Hi"))
	chat(t, m.connect(t, Endpoint{}), Request{Messages: history, Tools: testTools})
	has(t, m.last(), `[{"role":"user","content":"one\n\ntwo"},{"role":"assistant","content":null,`, "!orphan",
		`interrupted","tool_call_id":"x"},{"role":"tool","content":"(empty)","tool_call_id":"y"},{"role":"user"`,
		`three"},{"type":"image_url","image_url":{"url":"data:image/png;base64,eA=="}}]}]`)
}

// BenchmarkChat times a whole exchange at 200 messages of about 1 kB, the loopback server included.
func BenchmarkChat(b *testing.B) {
	r := question
	for n := range 100 {
		id := fmt.Sprint("call", n)
		r.Messages = append(r.Messages,
			Message{Role: Assistant, Text: "Reading it.", Calls: []Call{{ID: id, Name: "read_file", Arguments: []byte(`{"path":"a.go"}`)}}},
			Message{Role: Result, CallID: id, Text: strings.Repeat("12|\tif err := run(\"name\"); err != nil {\n", 50)})
	}
	for name, tc := range map[string]struct {
		Endpoint
		reply http.HandlerFunc
	}{
		"chat": {Endpoint{}, say("Hi")}, "text": {Endpoint{ToolMode: "text"}, say("Hi")},
		"ollama": {Endpoint{Provider: "ollama"}, raw(ollamaStream)}, "anthropic": {Endpoint{Provider: "anthropic"}, raw(anthropicStream)},
	} {
		b.Run(name, func(b *testing.B) {
			m := serve(b, tc.reply)
			c := m.connect(b, tc.Endpoint)
			for b.Loop() {
				if _, err := c.Chat(b.Context(), r, nil); err != nil {
					b.Fatal(err)
				}
				m.bodies = nil
			}
		})
	}
}

func TestAReplyThatHasEnoughEndsWhole(t *testing.T) {
	m := serve(t, endless(content("<think>So 3</think>So"), func(n int) string { return content(fmt.Sprint(" ", n)) }))
	enough := func(text string) bool { return strings.HasSuffix(text, " 3") }
	reply, err := m.connect(t, Endpoint{}).Chat(t.Context(), Request{Messages: question.Messages, Enough: enough}, nil)
	if err != nil || reply.Truncated || !strings.HasSuffix(reply.Text, " 2 3") {
		t.Errorf("got %+v, %v", reply, err)
	}
}

func TestASecondTryIsWarmerAndARambleIsCutOff(t *testing.T) {
	m := serve(t, endless(content("So"), func(n int) string { return content(fmt.Sprint(" ", n)) }))
	reply, err := m.connect(t, Endpoint{Temperature: new(0.0)}).Chat(t.Context(), Request{Messages: question.Messages, Vary: true, Longest: 100}, nil)
	if err != nil || !reply.Truncated || len(reply.Text) < 100 || len(reply.Text) > 110 {
		t.Errorf("got %q, %v", reply.Text, err)
	}
	has(t, m.bodies[0], `"temperature":0.7`)
}
