package tool

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"path"
	"regexp"
	"strings"
)

// content is the text of a file as a call gives it: a string, or else a JSON object or array, kept as it was sent.
type content struct {
	text       string
	structured bool
}

func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return json.Unmarshal(data, &c.text)
	}
	*c = content{string(data), true}
	return nil
}

var firstIndent = regexp.MustCompile(`^\s*[{\[]\r?\n([ \t]+)`)

// format gives the text to write to the named file. JSON is indented as the file's old text is, or is one value a line.
func (c content) format(name, old string) (string, error) {
	if !c.structured {
		return c.text, nil
	}
	extension := strings.ToLower(path.Ext(name))
	var lines []string
	if !strings.Contains(extension, "json") && json.Unmarshal([]byte(c.text), &lines) == nil {
		return "", errors.New("content is a list, and this is no JSON file; send its text as one string")
	}
	var out bytes.Buffer
	if extension == ".jsonl" || extension == ".ndjson" {
		var values []json.RawMessage
		if err := json.Unmarshal([]byte(c.text), &values); err != nil {
			values = []json.RawMessage{json.RawMessage(c.text)}
		}
		for _, value := range values {
			_ = json.Compact(&out, value) // It is valid.
			out.WriteByte('\n')
		}
		return out.String(), nil
	}
	indent := ""
	if parts := firstIndent.FindStringSubmatch(old); parts != nil {
		indent = parts[1]
	}
	err := json.Indent(&out, []byte(c.text), "", cmp.Or(indent, "  "))
	return out.String() + "\n", err
}
