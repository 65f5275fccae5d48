// Package notebook shows a Jupyter notebook as a text of cells, and carries changes to that text back into its JSON.
//
// In the text, a line such as "# %% [code] ID" starts each cell, and lines that start with "#=> " give its output.
package notebook

import (
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Empty is the JSON of a notebook with no cells.
const Empty = "{\n \"cells\": [],\n \"metadata\": {},\n \"nbformat\": 4,\n \"nbformat_minor\": 5\n}\n"

// Named reports whether a file's name is that of a notebook.
func Named(name string) bool { return strings.EqualFold(path.Ext(name), ".ipynb") }

// A Notebook is a JSON text in nbformat 4, with the places of its cells.
type Notebook struct {
	text   string
	list   span // of the cells
	cells  []cell
	hasIDs bool // whether a new cell needs an id
}

type cell struct {
	span
	members map[string]span
	kind    string
	label   string // its id, or else its number
	source  string
}

// A span is the place of a JSON value in the text.
type span struct{ start, end int }

var (
	kinds   = []string{"code", "markdown", "raw"}
	validID = regexp.MustCompile(`^[\w-]{1,64}$`)
)

// Parse reads a notebook. It gives nil for any other text, or a notebook that is broken or in an older format.
func Parse(text string) *Notebook {
	if !utf8.ValidString(text) || !json.Valid([]byte(text)) {
		return nil
	}
	n := &Notebook{text: text}
	top := n.members(span{0, len(text)})
	n.list = top["cells"]
	if n.raw(top["nbformat"]) != "4" || !strings.HasPrefix(n.raw(n.list), "[") {
		return nil
	}
	minor, _ := strconv.Atoi(n.raw(top["nbformat_minor"]))
	n.hasIDs = minor >= 5
	_, places := n.children(n.list)
	for i, place := range places {
		c := cell{span: place, members: n.members(place)}
		var source multiline
		err := json.Unmarshal([]byte(n.raw(c.members["source"])), &source)
		c.kind, c.label, c.source = n.stringAt(c.members["cell_type"]), n.stringAt(c.members["id"]), string(source)
		if err != nil || !slices.Contains(kinds, c.kind) {
			return nil
		}
		if !validID.MatchString(c.label) {
			c.label = strconv.Itoa(i + 1)
		}
		n.cells = append(n.cells, c)
	}
	return n
}

func (n *Notebook) raw(s span) string { return n.text[s.start:s.end] }

// stringAt gives the value of a JSON string, or "" for any other value.
func (n *Notebook) stringAt(s span) (value string) {
	_ = json.Unmarshal([]byte(n.raw(s)), &value)
	return value
}

// children gives the places of the values in an array or an object, and the keys of the latter.
func (n *Notebook) children(s span) (keys []string, places []span) {
	decoder := json.NewDecoder(strings.NewReader(n.raw(s)))
	opening, _ := decoder.Token() // Parse has checked the syntax.
	for (opening == json.Delim('{') || opening == json.Delim('[')) && decoder.More() {
		if opening == json.Delim('{') {
			key, _ := decoder.Token()
			keys = append(keys, key.(string))
		}
		var value json.RawMessage
		_ = decoder.Decode(&value)
		end := s.start + int(decoder.InputOffset())
		places = append(places, span{end - len(value), end})
	}
	return keys, places
}

func (n *Notebook) members(object span) map[string]span {
	keys, places := n.children(object)
	members := map[string]span{}
	for i, key := range keys {
		members[key] = places[i]
	}
	return members
}

// multiline is a text that nbformat stores as a string, or as a list of lines.
type multiline string

func (m *multiline) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		return json.Unmarshal(data, (*string)(m))
	}
	var lines []string
	err := json.Unmarshal(data, &lines)
	*m = multiline(strings.Join(lines, ""))
	return err
}
