package config

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/agentls/agentls/internal/model"
)

// Table is one source of settings, shaped like the settings file.
type Table = map[string]any

// Error is a fault in the settings.
type Error struct{ Source, Problem string }

func (e *Error) Error() string { return e.Source + ": " + e.Problem }

// Check validates one source, and gives it in plain JSON types with keys and choices in lower case.
// Nulls and empty strings are dropped, since editors send them for what the user has not set.
func Check(source string, table Table) (Table, error) {
	var plain any
	if err := recast(table, &plain); err != nil {
		return nil, &Error{source, err.Error()}
	}
	if plain == nil {
		return Table{}, nil
	}
	checked, err := check("", plain, reflect.StructField{Type: reflect.TypeFor[Settings]()})
	if err != nil {
		return nil, &Error{source, err.Error()}
	}
	return checked.(Table), nil
}

func recast(from, to any) error {
	encoded, err := json.Marshal(from)
	if err != nil {
		return err
	}
	return json.Unmarshal(encoded, to)
}

func check(key string, value any, field reflect.StructField) (any, error) {
	if field.Name == "Profiles" && key != "profiles" {
		return nil, fmt.Errorf("%s cannot be set: a profile holds no profiles", key)
	}
	want := field.Type
	if want.Kind() == reflect.Pointer {
		want = want.Elem()
	}
	if name, ok := value.(string); ok && want == reflect.TypeFor[model.Endpoint]() {
		value = Table{"model": name}
	}
	if enabled, ok := value.(bool); ok && want == reflect.TypeFor[LanguageServer]() {
		value = Table{"disabled": !enabled}
	}
	if kind := want.Kind(); kind == reflect.Struct || kind == reflect.Map {
		return checkTable(key, value, want)
	}
	number, _ := value.(float64)
	text, _ := value.(string)
	switch choices := choicesOf(field); {
	case recast(value, reflect.New(want).Interface()) != nil || number < 0 || value == 0.0 && field.Tag.Get("zero") == "no":
		return nil, fmt.Errorf("%s must be %s", key, kindNames[want.Kind()])
	case strings.HasSuffix(field.Name, "URL") && !address.MatchString(text):
		return nil, fmt.Errorf("%s must be an address that starts with http:// or https://", key)
	case len(choices) == 0:
		return value, nil
	case !slices.Contains(choices, strings.ToLower(text)):
		return nil, fmt.Errorf("%s cannot be %.200q; did you mean %q? (one of: %s)", key, text, Nearest(strings.ToLower(text), choices), strings.Join(choices, ", "))
	}
	return strings.ToLower(text), nil
}

// address also takes a bare host and port.
var address = regexp.MustCompile(`(?i)^(https?://[^\s/]|[\w.-]+:\d+(/|$))\S*$`)

var kindNames = map[reflect.Kind]string{
	reflect.String: "a string", reflect.Bool: "true or false", reflect.Slice: "a list of strings",
	reflect.Int: "a whole number above 0", reflect.Float64: "a number above 0",
}

func checkTable(key string, value any, want reflect.Type) (any, error) {
	table, ok := value.(Table)
	if list, isList := value.([]any); !ok && (!isList || len(list) > 0) { // Lua writes an empty table as a list.
		return nil, fmt.Errorf("%s must be a table", key)
	}
	checked, fields := Table{}, fieldsOf(want)
	for _, name := range slices.Sorted(maps.Keys(table)) {
		entry, full := table[name], strings.TrimPrefix(key+"."+name, ".")
		if entry == nil || entry == "" {
			continue
		}
		var field reflect.StructField
		if want.Kind() == reflect.Map {
			field.Type = want.Elem()
		} else {
			name = strings.ToLower(name)
			if field, ok = fields[name]; !ok {
				return nil, fmt.Errorf("unknown setting %.200q; did you mean %q?", full, Nearest(name, slices.Sorted(maps.Keys(fields))))
			}
		}
		if _, twice := checked[name]; twice {
			return nil, fmt.Errorf("%s is set twice, in different letter case", full)
		}
		var err error
		if checked[name], err = check(strings.ToLower(full), entry, field); err != nil {
			return nil, err
		}
	}
	return checked, nil
}

func fieldsOf(t reflect.Type) map[string]reflect.StructField {
	fields := map[string]reflect.StructField{}
	if t.Kind() == reflect.Struct {
		for _, field := range reflect.VisibleFields(t) {
			if name := field.Tag.Get("json"); name != "" && name != "-" {
				fields[name] = field
			}
		}
	}
	return fields
}

func choicesOf(field reflect.StructField) []string {
	choices := strings.Fields(field.Tag.Get("oneof"))
	switch {
	case field.Name == "ToolMode":
		return []string{"auto", "native", "text"}
	case field.Name == "Provider" && len(choices) == 0:
		for _, preset := range model.Presets() {
			choices = append(choices, preset.Name)
		}
	}
	return choices
}

// Nearest gives the valid spelling that is closest to a word.
func Nearest(word string, valid []string) string {
	word = word[:min(len(word), 100)]
	return slices.MinFunc(valid, func(a, b string) int {
		return levenshtein.ComputeDistance(word, a) - levenshtein.ComputeDistance(word, b)
	})
}
