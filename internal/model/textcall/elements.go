package textcall

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
)

// A dialect writes each argument as an element that holds raw text.
type dialect struct {
	key      *regexp.Regexp // the start of an element; captures the argument's name
	next     string         // how such a start begins
	valueEnd string
	callEnds []string
	padded   bool // a line break on each side of a value is layout
}

var (
	qwenElements = dialect{
		regexp.MustCompile(`^<parameter=([^>\s]+)>`), "<parameter=", "</parameter>", []string{"</function>", "</tool_call>"}, true,
	}
	invokeElements = dialect{
		regexp.MustCompile(`^<parameter name="([^"]+)"[^>]*>`), "<parameter ", "</parameter>", []string{"</invoke>"}, false,
	}
	glmElements = dialect{
		regexp.MustCompile(`^<arg_key>([^<]+)</arg_key>\s*<arg_value>`), "<arg_key>", "</arg_value>", []string{"</tool_call>"}, false,
	}
)

// functionTag parses `name>` followed by Qwen's parameter elements or by Llama's JSON.
func (s *Scanner) functionTag(body string) ([]Call, string) {
	name := leadName.FindString(body)
	after := skipSpace(strings.TrimPrefix(body[len(name):], ">"))
	switch {
	case name == "":
		return nil, ""
	case strings.HasPrefix(after, "<"):
		return s.elements(name, after, qwenElements)
	}
	return withArguments(name, after)
}

func (s *Scanner) invokeTag(body string) ([]Call, string) {
	name := leadName.FindString(body)
	after, ok := strings.CutPrefix(body[len(name):], `">`)
	if !ok || name == "" {
		return nil, ""
	}
	return s.elements(name, after, invokeElements)
}

func (s *Scanner) elements(name, text string, d dialect) ([]Call, string) {
	var fields []string
	for {
		text = skipSpace(text)
		if end := prefix(text, d.callEnds); end != "" {
			return []Call{{Name: name, Arguments: json.RawMessage("{" + strings.Join(fields, ",") + "}")}}, text[len(end):]
		}
		key := d.key.FindStringSubmatch(text)
		if key == nil {
			return d.faulty(name, text)
		}
		value, rest, ok := d.cutValue(text[len(key[0]):])
		if !ok {
			return d.faulty(name, text)
		}
		fields, text = append(fields, quote(key[1])+":"+s.typed(name, key[1], value)), rest
	}
}

func (d dialect) faulty(name, text string) ([]Call, string) {
	if end := index(text, d.callEnds); end >= 0 {
		return []Call{{Name: name, Err: errShape}}, text[end:]
	}
	return []Call{{Name: name, Err: ErrCut}}, ""
}

// cutValue ends a value at the first closing tag after which the call goes on, since file content
// may hold that tag too.
func (d dialect) cutValue(text string) (value, rest string, ok bool) {
	for from := 0; ; {
		at := strings.Index(text[from:], d.valueEnd)
		if at < 0 {
			return "", "", false
		}
		value, from = text[:from+at], from+at+len(d.valueEnd)
		if rest = skipSpace(text[from:]); strings.HasPrefix(rest, d.next) || prefix(rest, d.callEnds) != "" {
			break
		}
	}
	if inner, crlf := strings.CutPrefix(value, "\r\n"); d.padded && crlf {
		value = strings.TrimSuffix(inner, "\r\n")
	} else if d.padded {
		value = strings.TrimSuffix(strings.TrimPrefix(value, "\n"), "\n")
	}
	return value, rest, true
}

// typed turns raw text into JSON of the type that the tool's schema asks for.
func (s *Scanner) typed(tool, key, value string) string {
	if t := s.tool(tool); t != nil {
		types := parseSchema(t.Schema).property(key).types()
		literal := strings.TrimSpace(value)
		if slices.Contains(types, "boolean") {
			literal = strings.ToLower(literal)
		}
		if len(types) > 0 && !slices.Contains(types, "string") && json.Valid([]byte(literal)) {
			return literal
		}
	}
	return quote(value)
}

func (s *Scanner) tool(name string) *Tool {
	if i := slices.IndexFunc(s.tools, func(t Tool) bool { return t.Name == name }); i >= 0 {
		return &s.tools[i]
	}
	return nil
}

func quote(text string) string {
	var quoted strings.Builder
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // a string always encodes
	return strings.TrimSuffix(quoted.String(), "\n")
}
