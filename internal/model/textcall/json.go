package textcall

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// ErrCut is the fault of a call that ends before it is complete.
var ErrCut = errors.New("it was cut off")

var errNotObject = errors.New("its arguments are not a JSON object")

// Arguments parses the arguments of a native call. Some servers join those of several calls into
// one text, so there may be more than one object. Empty text is one empty object.
func Arguments(text string) ([]json.RawMessage, error) {
	text = strings.TrimSpace(text)
	if inner := ""; strings.HasPrefix(text, `"`) && json.Unmarshal([]byte(text), &inner) == nil {
		text = strings.TrimSpace(inner)
	}
	if text == "" || text == "null" {
		return []json.RawMessage{json.RawMessage("{}")}, nil
	}
	var objects []json.RawMessage
	for text != "" {
		if text[0] != '{' {
			return nil, errNotObject
		}
		object, rest, err := jsonValue(text)
		if err != nil {
			return nil, err
		}
		objects, text = append(objects, object), skipSpace(rest)
	}
	return objects, nil
}

// jsonValue reads the object or array that text starts with. It mends only what has a single
// meaning: raw line breaks and tabs in strings, and a comma before a closing bracket. It never
// closes a value that was cut off. On an error, rest is what was not read.
func jsonValue(text string) (value json.RawMessage, rest string, err error) {
	depth, inString := 0, false
	for i := 0; i < len(text); i++ {
		c := text[i]
		switch {
		case inString && c == '\\' && i+1 < len(text):
			value = append(value, c)
			i++
			c = text[i]
		case inString && c < ' ':
			value = fmt.Appendf(value, `\u%04x`, c)
			continue
		case c == '"':
			inString = !inString
		case inString:
		case c == '<':
			return nil, text[i:], errors.New("its JSON has a bracket or a quote too few")
		case c == '{' || c == '[':
			depth++
		case c == '}' || c == ']':
			depth--
			if before, ok := bytes.CutSuffix(bytes.TrimRight(value, " \t\r\n"), []byte(",")); ok {
				value = before
			}
		}
		if value = append(value, c); depth == 0 {
			if err := json.Unmarshal(value, new(json.RawMessage)); err != nil {
				return nil, text[i+1:], fmt.Errorf("its JSON is not valid: %w", err)
			}
			return value, text[i+1:], nil
		}
	}
	if strings.HasSuffix(strings.TrimSpace(text), "</tool_call>") {
		return nil, "", errors.New("its JSON has a string that never ends")
	}
	return nil, "", ErrCut
}

var nameField = regexp.MustCompile(`["']name["']\s*:\s*["']([\w.-]+)["']`)

// jsonCalls reads calls in JSON, one after another, up to the first faulty one.
func (s *Scanner) jsonCalls(text string) (calls []Call, rest string) {
	for rest = text; ; {
		next := strings.TrimLeft(rest, " \t\r\n;,")
		if !strings.HasPrefix(next, "{") && (!strings.HasPrefix(next, "[") || len(calls) > 0) {
			return calls, rest
		}
		value, after, err := jsonValue(next)
		if err != nil {
			call := Call{Err: err}
			if name := nameField.FindStringSubmatch(next[:min(len(next), lookahead)]); name != nil {
				call.Name = name[1]
			}
			return append(calls, call), after
		}
		calls, rest = append(calls, decodeCalls(value, 0)...), after
	}
}

// decodeCalls reads one call, an array of them, or either inside OpenAI's wrappers.
func decodeCalls(value json.RawMessage, depth int) (calls []Call) {
	const deepest = 3
	var list []json.RawMessage
	if depth < deepest && json.Unmarshal(value, &list) == nil {
		for _, item := range list {
			calls = append(calls, decodeCalls(item, depth+1)...)
		}
		return calls
	}
	var fields map[string]json.RawMessage
	_ = json.Unmarshal(value, &fields) // anything else has no name, and is reported as such
	for _, wrapper := range []string{"tool_calls", "function"} {
		if inner := fields[wrapper]; depth < deepest && len(inner) > 0 && (inner[0] == '{' || inner[0] == '[') {
			return decodeCalls(inner, depth+1)
		}
	}
	var name string
	key := firstOf(fields, "name", "tool", "function")
	if json.Unmarshal(fields[key], &name) != nil || name == "" {
		return []Call{{Err: errors.New(`it has no "name"`)}}
	}
	if fields["description"] != nil && fields["arguments"] == nil {
		return []Call{{Err: errors.New("it describes a tool instead of calling it")}}
	}
	arguments := firstOf(fields, "arguments", "parameters", "args", "input")
	if arguments == "" && len(fields) > 1 {
		return []Call{{Name: name, Err: errors.New(`it has no "arguments"`)}}
	}
	objects, err := Arguments(string(fields[arguments]))
	if len(objects) != 1 {
		return []Call{{Name: name, Err: cmp.Or(err, errNotObject)}}
	}
	return []Call{{Name: name, Arguments: objects[0]}}
}

func firstOf(fields map[string]json.RawMessage, keys ...string) string {
	for _, key := range keys {
		if fields[key] != nil {
			return key
		}
	}
	return ""
}
