package textcall

import (
	"bytes"
	"encoding/json"
	"errors"
	"reflect"
	"strings"
	"testing"
)

var tools = []Tool{
	{"read", "Read a file.", json.RawMessage(`{"type":"object","required":["path"],"properties":{
		"line":{"type":["null","integer"],"description":"from 1"},"all":{"type":"boolean"},"path":{"type":"string"}}}`)},
	{"plan", "Plan.", json.RawMessage(`{"properties":{"steps":{"type":"array","items":{"properties":{"state":{"enum":["a","b"]}}}}}}`)},
}

const (
	bare   = `{"name": "read", "arguments": {"path": "a"}}`
	hermes = "<tool_call>" + bare + "</tool_call>"
	read   = `read{"path":"a"}`
	ticks  = "```"
)

// replies maps what a model writes to its summary. An empty summary means the text itself.
var replies = map[string]string{
	hermes:                                                                             read,
	"Looking.\n" + hermes + "\nNext.\n":                                                "Looking.\n\nNext. " + read,
	"I will look: " + hermes + hermes:                                                  "I will look: " + read + " " + read,
	"<tool_call>\r\n" + bare + "\r\n":                                                  read,
	"<tool_call>[" + bare + ", " + bare + "]</tool_call>":                              read + " " + read,
	"<tool_call>\n```json\n" + bare + "\n```\n</tool_call>":                            read,
	`<tool_call>{"name":"read","args":{"path":"a",}}</tool_call>`:                      read,
	`<tool_call>{"name":"read","arguments":"{\"path\":\"a\"}"}</tool_call>`:            read,
	`<tool_call>{"name":"other"}</tool_call>`:                                          "other{}",
	"<tool_call>{\"name\":\"read\",\"args\":{\"path\":\"a\nb\"}}</tool_call>":          `read{"path":"a\u000ab"}`,
	`<tool_call>{"name":"read","args":{"path":"}</tool_call></think><tool_result>"}}`:  `read{"path":"}</tool_call></think><tool_result>"}`,
	`<tool_call>read({"path":"a"})</tool_call>`:                                        read,
	"<tool_call>read<arg_key>path</arg_key>\n<arg_value>a</arg_value></tool_call>":     read,
	"<function=read>\n<parameter=path>\na\n</parameter>\n</function>\n</tool_call>":    read,
	"<function=read>\r\n<parameter=path>\r\na\r\n</parameter>\r\n</function>":          read,
	"<function=read><parameter=path>\n\n1</parameter>2\n\n</parameter></function>":     `read{"path":"\n1</parameter>2\n"}`,
	`<function=read>{"path":"a"}</function>`:                                           read,
	`<|python_tag|>{"name":"read","parameters":{"path":"a"}}; ` + bare:                 read + " " + read,
	"[TOOL_CALLS] [" + bare + "]":                                                      read,
	`[TOOL_CALLS]read[ARGS]{"path":"a"}[TOOL_CALLS]read[CALL_ID]x1[ARGS]{"path":"a"}`:  read + " " + read,
	"[TOOL_REQUEST]" + bare + "[END_TOOL_REQUEST]":                                     read,
	`<|tool_call>call:read{path:<|"|>a,b:"<|"|>,line:2}<tool_call|>`:                   `read{"path":"a,b:\"","line":2}`,
	`<|channel|>commentary to=functions.read <|constrain|>json<|message|>{"path":"a"}`: read,
	`to=functions.read {"path":"a"}`:                                                   read,
	`tool: read({"path":"a"})`:                                                         read,
	"tool: plan()":                                                                     "plan{}",
	bare:                                                                               read,
	"Looking.\n```json\n" + bare + "\n```\n":                                           "Looking. " + read,
	"```xml\n" + hermes + "\n```":                                                      read,
	`{"tool_calls":[{"type":"function","function":` + bare + `}]}`:                     read,

	"<tool_call>\n<function=read>\n<parameter=path>\n7\n</parameter>\n<parameter=line>\n7\n</parameter>\n<parameter=all>True</parameter></function>\n</tool_call>": `read{"path":"7","line":7,"all":true}`,
	`<function_calls><invoke name="read"><parameter name="path">a</parameter></invoke><invoke name="plan"></invoke></function_calls>`:                              read + " plan{}",
	`<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>read<｜tool▁sep｜>{"path":"a"}<｜tool▁call▁end｜><｜tool▁calls▁end｜>`:                                                       read,
	"<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>function<｜tool▁sep｜>read\n```json\n{\"path\":\"a\"}\n```<｜tool▁call▁end｜>":                                             read,

	// Faults.
	`<tool_call>{"name":"read","arguments":{"path":"a`:              "read!cut",
	`{"name":"read","arguments":{"path":"a`:                         "read!cut",
	"<function=read>\n<parameter=path>\na":                          "read!cut",
	"<function=read><parameter=path>a</parameter>":                  "read!cut",
	`[TOOL_CALLS]read[ARGS]`:                                        "read!cut",
	"<tool_call>":                                                   "!cut",
	"<tool_call>open it</tool_call>":                                "!bad",
	`<tool_call>{"name":"read","path":"a"}</tool_call>`:             "read!bad",
	`<tool_call>{"name":"read","args":{"path":"a"b"}}</tool_call>`:  "read!bad",
	`<tool_call>{'name':'read'}</tool_call>` + hermes:               "read!bad " + read,
	`<tool_call>{"name":"read","args":{"path":"a"}</tool_call> Hm.`: "Hm. read!bad",

	// Made-up results.
	"Edited.\n<tool_result>\nok":                                   "Edited.",
	hermes + "\n<tool_result>x</tool_result>\nIt says x." + hermes: read,
	bare + "\n<tool_response>x":                                    read,

	// Quotations and prose.
	"Models write " + hermes + " to read.":                      "",
	"Let me see what could be wrong in the example:\n" + hermes: "Let me see what could be wrong in the example: " + read,
	"Write `" + hermes + "` to read.":                           "",
	`It sent "` + hermes + `" twice.`:                           "",
	"> " + hermes:                                               "",
	"The form:\n```\n" + hermes + "\n```":                       "",
	"For example:\n" + hermes:                                   "",
	"A call looks like this:\n```\n" + bare:                     "",
	"````\n```\n" + hermes + "\n```\n````":                      "",
	"```json\n" + bare + "\n```\nThat is a call":                "",
	bare + "\nThat is a call.":                                  "",
	`{"name": "my-package", "version": "1"}`:                    "",
	`{"name": "read", "description": "Reads."}`:                 "",
	"Use the <tool_call> tag, then a < b.":                      "",
	"tool: hammer(nail)":                                        "",
	"A <tool_result> follows. é [x] ` {":                        "",

	// Reasoning.
	"\n<think>hm</think>\n\nHi":                  "(hm) Hi",
	"[THINK]hm[/THINK]Hi":                        "(hm) Hi",
	"<think>hm":                                  "(hm)",
	"hm</think>\nHi":                             "(hm) Hi",
	"<think>a</think>b</think>Hi":                "(ab) Hi",
	"<think>a</think>Hi</think>":                 "(a) Hi",
	"<think>" + hermes + "</think>Hi":            "(" + hermes + ") Hi",
	"hm " + hermes + "\n</think>Hi":              "(hm) Hi",
	"hm</think>" + bare:                          "(hm) " + read,
	"<think>hm</think> " + bare:                  "(hm) " + read,
	"It ends at `</think>`, or at </think> here": "",
	"Models write <think>this</think>.":          "",
	"```\n</think>\n```":                         "",
}

// scan writes a reply in pieces of one size, and checks that what streamed adds up to the result.
func scan(t *testing.T, reply string, size int) Result {
	var text, reasoning string
	s := NewScanner(tools, func(p Piece) {
		if p.Restart {
			text = ""
		}
		text, reasoning = text+p.Text, reasoning+p.Reasoning
	})
	for at := 0; at < len(reply); at += size {
		s.Write(reply[at:min(at+size, len(reply))])
	}
	result := s.Close()
	if text != result.Text || strings.TrimSpace(reasoning) != result.Reasoning {
		t.Errorf("%q streamed (%q) %q, but gave %+v", reply, reasoning, text, result)
	}
	return result
}

func summary(r Result) string {
	parts := []string{r.Text}
	if r.Reasoning != "" {
		parts[0] = strings.TrimSpace("(" + r.Reasoning + ") " + r.Text)
	}
	for _, c := range r.Calls {
		var arguments bytes.Buffer
		switch {
		case errors.Is(c.Err, ErrCut):
			arguments.WriteString("!cut")
		case json.Compact(&arguments, c.Arguments) != nil:
			arguments.WriteString("!bad")
		}
		parts = append(parts, c.Name+arguments.String())
	}
	return strings.TrimSpace(strings.Join(parts, " "))
}

func TestReplies(t *testing.T) {
	for reply, want := range replies {
		if want == "" {
			want = reply
		}
		for _, size := range []int{len(reply), 1, 7} {
			if got := summary(scan(t, reply, size)); got != want {
				t.Errorf("%q in pieces of %d\n got %s\nwant %s", reply, size, got, want)
				break
			}
		}
	}
}

func TestNoCutCallRuns(t *testing.T) {
	for reply, want := range replies {
		for end := 0; want == read && end < len(reply); end++ {
			for _, c := range scan(t, reply[:end], len(reply)).Calls {
				if c.Err == nil && summary(Result{Calls: []Call{c}}) != read {
					t.Errorf("%q gave %s%s", reply[:end], c.Name, c.Arguments)
				}
			}
		}
	}
}

func TestProseStreamsAndMarkupDoesNot(t *testing.T) {
	var shown string
	s := NewScanner(tools, func(p Piece) { shown += p.Text })
	for _, step := range [][2]string{
		{"a <", "a"}, {" b\n", "a < b"}, {"tool: saw\n", "a < b\ntool: saw"}, {"<tool_call> is a tag", "a < b\ntool: saw"},
	} {
		if s.Write(step[0]); shown != step[1] {
			t.Errorf("after %q, %q is shown", step[0], shown)
		}
	}
}

func FuzzScanner(f *testing.F) {
	for reply := range replies {
		f.Add(reply, uint8(0))
	}
	f.Fuzz(func(t *testing.T, reply string, size uint8) {
		whole, split := scan(t, reply, len(reply)), scan(t, reply, int(size)+1)
		if summary(whole) != summary(split) || !reflect.DeepEqual(whole.Calls, split.Calls) {
			t.Errorf("whole: %+v\nsplit: %+v", whole, split)
		}
		for _, c := range whole.Calls {
			if c.Err == nil && (!json.Valid(c.Arguments) || c.Arguments[0] != '{') {
				t.Errorf("the arguments %s are no object", c.Arguments)
			}
		}
	})
}

// BenchmarkScanner shows that the speed does not fall on long or hostile replies.
func BenchmarkScanner(b *testing.B) {
	for name, parts := range map[string][2]string{
		"prose": {"", "Some words, `code` and a < b.\n"}, "call": {`<tool_call>{"name":"read","args":{"path":"`, "x := 1\\n"},
		"blanks": {"a", "\n"}, "ticks": {"", "`"}, "objects": {"", bare + "\n"}, "objects, then prose": {"", bare + "\nx\n"},
		"closers": {"", "a </think> "}, "pairs": {"a<think>", "a</think>"}, "openers": {"", "a <tool_call> "}, "fences": {"", ticks + "\n" + bare + "\n" + ticks + "\n"},
	} {
		reply := parts[0] + strings.Repeat(parts[1], 1<<18/len(parts[1])) + "."
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(reply)))
			for b.Loop() {
				s := NewScanner(tools, func(Piece) {})
				for at := 0; at < len(reply); at += 4 {
					s.Write(reply[at:min(at+4, len(reply))])
				}
				s.Close()
			}
		})
	}
}
