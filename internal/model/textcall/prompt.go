package textcall

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Form is the form of a call that Instructions teaches. It is Hermes's, which most open models have been trained on.
// Placeholders that look like real JSON get copied.
const Form = "<tool_call>\n" + `{"name": <function-name>, "arguments": <args-json-object>}` + "\n</tool_call>"

// Instructions lists the tools as signatures and says how to call one.
func Instructions(tools []Tool) string {
	var b strings.Builder
	b.WriteString("You can call these functions:\n<tools>\n")
	for _, t := range tools {
		s := parseSchema(t.Schema)
		fmt.Fprintf(&b, "- %s(%s): %s", t.Name, s.fields(), t.Description)
		for _, key := range s.keys() {
			if about := s.property(key).Description; about != "" {
				fmt.Fprintf(&b, " [%s: %s]", key, about)
			}
		}
		b.WriteString("\n")
	}
	b.WriteString("</tools>\n\nTo call one, write a JSON object within <tool_call></tool_call> tags, and stop. Its result comes in the next message.\n" + Form)
	b.WriteString("\nWhen you need no more results, answer in plain text.")
	return b.String()
}

// FormatCall writes a call for a history in text.
func FormatCall(name string, arguments json.RawMessage) string {
	return `<tool_call>{"name": ` + quote(name) + `, "arguments": ` + string(arguments) + "}</tool_call>"
}

// FormatResult writes the result of a call for a history in text.
func FormatResult(result string) string {
	return "<tool_result>\n" + strings.ReplaceAll(result, "</tool_result>", `<\/tool_result>`) + "\n</tool_result>"
}

// CallSchema is the JSON Schema of one call to one of the tools. Servers turn it into a grammar
// that keeps the order of properties, so the name comes first, then the required arguments.
func CallSchema(tools []Tool) json.RawMessage {
	var choices []string
	for _, t := range tools {
		s := parseSchema(t.Schema)
		var properties, required []string
		for _, key := range s.keys() {
			properties = append(properties, quote(key)+":"+string(s.Properties[key]))
			if slices.Contains(s.Required, key) {
				required = append(required, quote(key))
			}
		}
		arguments := objectSchema(strings.Join(properties, ","), strings.Join(required, ","))
		name := `{"type":"string","enum":[` + quote(t.Name) + `]}`
		choices = append(choices, objectSchema(`"name":`+name+`,"arguments":`+arguments, `"name","arguments"`))
	}
	if len(choices) == 1 {
		return json.RawMessage(choices[0])
	}
	return json.RawMessage(`{"anyOf":[` + strings.Join(choices, ",") + `]}`)
}

func objectSchema(properties, required string) string {
	return `{"type":"object","properties":{` + properties + `},"required":[` + required + `],"additionalProperties":false}`
}

// schema is the part of JSON Schema that a signature shows.
type schema struct {
	Type        any
	Description string
	Enum        []json.RawMessage
	Items       json.RawMessage
	Properties  map[string]json.RawMessage
	Required    []string
}

func parseSchema(raw json.RawMessage) (s schema) {
	_ = json.Unmarshal(raw, &s) // what does not fit is left out of the signature
	return s
}

func (s schema) property(key string) schema { return parseSchema(s.Properties[key]) }

// keys gives the required properties in their stated order, then the others by name.
func (s schema) keys() []string {
	rank := func(key string) uint { return uint(slices.Index(s.Required, key)) }
	return slices.SortedFunc(maps.Keys(s.Properties), func(a, b string) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a, b))
	})
}

func (s schema) types() (types []string) {
	list, ok := s.Type.([]any)
	if !ok {
		list = []any{s.Type}
	}
	for _, item := range list {
		if name, ok := item.(string); ok && name != "null" {
			types = append(types, name)
		}
	}
	return types
}

// fields writes properties as `path, line?: integer`. Strings, the usual case, show no type.
func (s schema) fields() string {
	var fields []string
	for _, key := range s.keys() {
		field := key
		if !slices.Contains(s.Required, key) {
			field += "?"
		}
		if kind := s.property(key).signature(); kind != "string" {
			field += ": " + kind
		}
		fields = append(fields, field)
	}
	return strings.Join(fields, ", ")
}

func (s schema) signature() string {
	switch {
	case len(s.Enum) > 0:
		var values []string
		for _, value := range s.Enum {
			values = append(values, string(value))
		}
		return strings.Join(values, "|")
	case s.Items != nil:
		return "[" + parseSchema(s.Items).signature() + "]"
	case s.Properties != nil:
		return "{" + s.fields() + "}"
	}
	return cmp.Or(strings.Join(s.types(), "|"), "any")
}
