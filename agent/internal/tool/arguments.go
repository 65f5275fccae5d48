package tool

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// aliases are the names that other agents have taught models for our arguments.
var aliases = map[string][]string{
	"path":         {"file_path", "filepath", "filename", "file_name", "file", "directory", "dir", "dir_path", "target_file", "target_directory", "notebook_path", "absolute_path", "source", "from"},
	"old":          {"old_string", "old_str", "old_text", "search"},
	"new":          {"new_string", "new_str", "new_text", "replace"},
	"all":          {"replace_all"},
	"content":      {"contents", "text", "file_text"},
	"to":           {"destination", "new_path", "target"},
	"start_line":   {"start", "offset"},
	"end_line":     {"end"},
	"query":        {"q", "pattern"},
	"pattern":      {"regex", "query"},
	"name":         {"symbol"},
	"command":      {"cmd"},
	"cwd":          {"workdir", "working_directory", "working_dir"},
	"background":   {"run_in_background", "is_background"},
	"glob":         {"include", "includes", "include_pattern", "glob_pattern", "file_pattern", "pattern"},
	"exclude":      {"exclude_pattern", "ignore"},
	"context":      {"-C", "context_lines"},
	"before":       {"-B", "before_context"},
	"after":        {"-A", "after_context"},
	"ignore_case":  {"-i", "case_insensitive"},
	"literal":      {"-F", "fixed_strings"},
	"line_numbers": {"-n"},
	"limit":        {"head_limit", "max_results", "num_lines", "max_lines"},
}

// ignoredArguments only say why a call is made, so nothing is lost without them.
var ignoredArguments = []string{"description", "explanation", "reason", "reasoning", "rationale", "justification", "thought", "comment", "summary", "title", "purpose", "intent"}

// decodeArguments fills a struct from a call's arguments. It accepts aliases, and values sent as JSON in a string.
// It refuses an argument that it does not know: without it, the call may do something else than was meant.
func decodeArguments(raw, schema json.RawMessage, into any) error {
	var want struct {
		Properties map[string]struct{ Type string }
		Required   []string
	}
	var given map[string]json.RawMessage
	if err := errors.Join(json.Unmarshal(schema, &want), json.Unmarshal(raw, &given)); err != nil {
		return err
	}
	sent, arguments := map[string]json.RawMessage{}, map[string]json.RawMessage{}
	for name, value := range given {
		if string(value) != "null" {
			sent[foldName(name)] = value
		}
	}
	for name, property := range want.Properties {
		// An alias that is the name of another of this tool's arguments means that one.
		free := slices.DeleteFunc(slices.Clone(aliases[name]), func(alias string) bool { return want.Properties[alias].Type != "" })
		for _, alias := range append([]string{name}, free...) {
			if value, ok := sent[foldName(alias)]; ok {
				arguments[name] = coerce(value, property.Type)
				maps.DeleteFunc(given, func(other string, same json.RawMessage) bool {
					return foldName(other) == foldName(alias) || slices.Contains(free, other) && bytes.Equal(same, value)
				})
				break
			}
		}
	}
	for _, name := range want.Required {
		if arguments[name] == nil {
			return fmt.Errorf("the argument %q is missing", name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if string(given[name]) != "null" && !slices.Contains(ignoredArguments, foldName(name)) {
			return fmt.Errorf("there is no argument %.60q, so nothing was done; the arguments are %s", name, strings.Join(slices.Sorted(maps.Keys(want.Properties)), ", "))
		}
	}
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)  // An argument may be written to a file as JSON.
	_ = encoder.Encode(arguments) // Each value is valid JSON.
	err := json.Unmarshal(encoded.Bytes(), into)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("the argument %q cannot be of type %s", strings.ToLower(wrong.Field), wrong.Value)
	}
	return err
}

func foldName(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }

// coerce converts a value to the JSON type kind, if it was quoted needlessly or lacks its quotes.
func coerce(value json.RawMessage, kind string) json.RawMessage {
	var text string
	isString := json.Unmarshal(value, &text) == nil
	if kind == "boolean" {
		text = strings.ToLower(text)
	}
	switch {
	case isString && kind != "string" && json.Valid([]byte(text)):
		return json.RawMessage(text)
	case !isString && kind == "string" && value[0] != '[' && value[0] != '{':
		return json.RawMessage(`"` + string(value) + `"`)
	}
	return value
}
