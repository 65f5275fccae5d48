package textcall

import (
	"encoding/json"
	"errors"
	"regexp"
	"strings"
)

// A form is one model family's way to write a call. parse gets the text after the opener and
// returns the calls and the text after them; no calls means that the opener was just prose.
type form struct {
	opener  string
	ownLine bool
	parse   func(s *Scanner, body string) ([]Call, string)
}

var forms []form

// The table is filled here because parsers and the scanner refer to each other.
func init() {
	forms = []form{
		{opener: "<tool_call>", parse: tagged("</tool_call>")},
		{opener: "<tool_calls>", parse: tagged("</tool_calls>")},
		{opener: "<function_calls>", parse: tagged("</function_calls>")},
		{opener: "[TOOL_REQUEST]", parse: tagged("[END_TOOL_REQUEST]")},
		{opener: "<|python_tag|>", parse: tagged("<|eom_id|>")},
		{opener: "[TOOL_CALLS]", parse: named(`^\s*([\w.-]+)(?:\[CALL_ID\]\w*)?(?:\[ARGS\])?`, tagged("</s>"))},
		{opener: "<function=", parse: (*Scanner).functionTag},
		{opener: `<invoke name="`, parse: (*Scanner).invokeTag},
		{opener: "<|tool_call>", parse: (*Scanner).gemma},
		{opener: "<｜tool▁calls▁begin｜>", parse: named(`^\s*<｜tool▁call▁begin｜>`+deepSeekName, nil)},
		{opener: "<｜tool▁call▁begin｜>", parse: named(`^`+deepSeekName, nil)},
		{opener: "<|start|>assistant", parse: named(`^(?:<\|channel\|>\w+)? to=functions\.`+harmonyName, nil)},
		{opener: "<|channel|>", parse: named(`^\w+ to=functions\.`+harmonyName, nil)},
		{opener: "to=functions.", parse: named(`^`+harmonyName, nil)},
		{opener: "tool:", ownLine: true, parse: (*Scanner).toolLine},
	}
}

const (
	deepSeekName = "(?:function<｜tool▁sep｜>)?([\\w.-]+)(?:<｜tool▁sep｜>|\\s*```json)"
	harmonyName  = `([\w.-]+)(?:<\|\w+\|>|[ \w])*`
)

// strayTags end calls, and are dropped when they stand alone.
var strayTags = []string{
	"</tool_call>", "</tool_calls>", "</function>", "</function_calls>", "<tool_call|>", "<|call|>", "<|eom_id|>",
	"<｜tool▁call▁end｜>", "<｜tool▁calls▁end｜>",
}

var (
	errShape  = errors.New("it is not in a known form")
	leadName  = regexp.MustCompile(`^[\w.-]+`)
	fenceHead = regexp.MustCompile("^```\\w*\\s*")
)

// tagged parses whatever stands between an opening tag and its closer, which may be missing.
func tagged(closer string) func(*Scanner, string) ([]Call, string) {
	return func(s *Scanner, body string) ([]Call, string) {
		body = skipSpace(body)
		fence := fenceHead.FindString(body)
		calls, rest := s.tagBody(body[len(fence):])
		if len(calls) == 0 {
			if !s.indented {
				return nil, ""
			}
			calls, rest = []Call{{Err: errShape}}, body
			if body == "" {
				calls[0].Err = ErrCut
			}
		}
		if calls[len(calls)-1].Err != nil {
			end := index(rest, append([]string{closer}, thinkClosers...))
			if end < 0 {
				return calls, ""
			}
			rest = rest[end:]
		} else if fence != "" {
			rest = strings.TrimPrefix(skipSpace(rest), "```")
		}
		if after, ok := strings.CutPrefix(skipSpace(rest), closer); ok {
			rest = after
		}
		return calls, rest
	}
}

func (s *Scanner) tagBody(body string) ([]Call, string) {
	if after, ok := strings.CutPrefix(body, "<function="); ok {
		return s.functionTag(after)
	}
	if after, ok := strings.CutPrefix(body, `<invoke name="`); ok {
		return s.invokeTag(after)
	}
	name := leadName.FindString(body)
	after := skipSpace(body[len(name):])
	switch {
	case name == "":
		return s.jsonCalls(body)
	case strings.HasPrefix(after, "<arg_key>"), s.tool(name) != nil && strings.HasPrefix(after, "</tool_call>"):
		return s.elements(name, after, glmElements)
	case strings.HasPrefix(after, "("):
		calls, rest := withArguments(name, after[1:])
		return calls, strings.TrimPrefix(rest, ")")
	}
	return withArguments(name, after)
}

// named parses a name, which pattern captures, followed by its arguments in JSON.
func named(pattern string, otherwise func(*Scanner, string) ([]Call, string)) func(*Scanner, string) ([]Call, string) {
	head := regexp.MustCompile(pattern)
	return func(s *Scanner, body string) ([]Call, string) {
		match := head.FindStringSubmatch(body)
		switch {
		case match != nil:
			calls, rest := withArguments(match[1], body[len(match[0]):])
			if strings.HasSuffix(match[0], "```json") {
				rest = strings.TrimPrefix(skipSpace(rest), "```")
			}
			return calls, rest
		case otherwise != nil:
			return otherwise(s, body)
		}
		return nil, ""
	}
}

// withArguments makes a call of the JSON object that text starts with.
func withArguments(name, text string) ([]Call, string) {
	text = skipSpace(text)
	if text == "" {
		return []Call{{Name: name, Err: ErrCut}}, ""
	}
	if text[0] != '{' {
		return nil, ""
	}
	arguments, rest, err := jsonValue(text)
	return []Call{{Name: name, Arguments: arguments, Err: err}}, rest
}

// toolLine parses `tool: name({...})`. As this is close to prose, the tool must be on offer.
func (s *Scanner) toolLine(body string) ([]Call, string) {
	name, after, ok := strings.Cut(strings.TrimLeft(body[:min(len(body), lookahead)], " "), "(")
	if !ok || s.tool(name) == nil {
		return nil, ""
	}
	after = body[min(len(body), lookahead)-len(after):]
	if rest, empty := strings.CutPrefix(after, ")"); empty {
		return []Call{{Name: name, Arguments: json.RawMessage("{}")}}, rest
	}
	calls, rest := withArguments(name, after)
	return calls, strings.TrimPrefix(rest, ")")
}

var bareKey = regexp.MustCompile(`([{,]\s*)(\w+)\s*:`)

// gemma parses `call:name{key:<|"|>text<|"|>}<tool_call|>`: JSON with bare keys and raw strings.
func (s *Scanner) gemma(body string) ([]Call, string) {
	body, ok := strings.CutPrefix(body, "call:")
	name := leadName.FindString(body)
	if !ok || name == "" {
		return nil, ""
	}
	if body = skipSpace(body[len(name):]); body != "" && body[0] != '{' && !strings.HasPrefix(body, "<tool_call|>") {
		return nil, ""
	}
	body, rest, closed := strings.Cut(body, "<tool_call|>")
	if !closed {
		return []Call{{Name: name, Err: ErrCut}}, ""
	}
	parts := strings.Split(body, `<|"|>`)
	for i, part := range parts {
		if i%2 == 1 {
			parts[i] = quote(part)
		} else {
			parts[i] = bareKey.ReplaceAllString(part, `$1"$2":`)
		}
	}
	calls, _ := withArguments(name, strings.Join(parts, ""))
	return calls, rest
}
