package notebook

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/agentls/agentls/internal/diff"
)

// A draft is a cell as a view gives it.
type draft struct{ kind, label, source string }

// ErrNoHeader refuses a text that does not start with a cell.
var ErrNoHeader = errors.New(`a notebook is written as cells, so nothing was changed; start each cell with a line "# %% [code]" or "# %% [markdown]"`)

// IsView reports whether a text starts with the header of a cell.
func IsView(text string) bool {
	first, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return header.MatchString(first)
}

// Apply gives the notebook's JSON with the cells of a view. Of a cell that stays, only the source can change:
// it keeps its metadata and its outputs, whatever the view says of them. All other bytes stay as they are.
func (n *Notebook) Apply(view string) (string, error) {
	if !IsView(view) && strings.TrimSpace(view) != "" {
		return "", ErrNoHeader
	}
	drafts := parseView(view)
	style := n.style()
	var list strings.Builder
	for i, origin := range n.origins(drafts) {
		text, err := n.encode(drafts[i], origin, style)
		if err != nil {
			return "", err
		}
		switch {
		case i > 0 && origin > 0:
			list.WriteString(n.text[n.cells[origin-1].end:n.cells[origin].start])
		case i > 0:
			list.WriteString("," + style.newline(2))
		}
		list.WriteString(text)
	}
	replaced, with := n.list, "[]"
	switch {
	case len(drafts) == 0 && len(n.cells) == 0:
		return n.text, nil
	case len(n.cells) == 0:
		with = "[" + style.newline(2) + list.String() + style.newline(1) + "]"
	case len(drafts) > 0:
		replaced, with = span{n.cells[0].start, n.cells[len(n.cells)-1].end}, list.String()
	}
	return n.text[:replaced.start] + with + n.text[replaced.end:], nil
}

func parseView(view string) (drafts []draft) {
	var sources [][]string
	for line := range strings.Lines(view) {
		line = strings.TrimSuffix(line, "\n")
		parts := header.FindStringSubmatch(line)
		switch {
		case parts != nil:
			drafts = append(drafts, draft{kind: cmp.Or(parts[1], "code"), label: strings.TrimSpace(parts[2])})
			sources = append(sources, nil)
		case len(drafts) > 0 && !IsOutput(line):
			if isMarker(line) {
				line = line[1:]
			}
			sources[len(sources)-1] = append(sources[len(sources)-1], line)
		}
	}
	for i, lines := range sources {
		drafts[i].source = strings.Join(lines, "\n")
	}
	return drafts
}

// origins gives the index of the cell that each draft stands for, or -1 for a new one.
// An unchanged source counts for more than a label, since labels that are numbers shift.
func (n *Notebook) origins(drafts []draft) []int {
	origins, taken := make([]int, len(drafts)), make([]bool, len(n.cells))
	for i := range origins {
		origins[i] = -1
	}
	for _, key := range []func(draft) draft{
		func(d draft) draft { return draft{d.kind, d.label, strings.TrimRight(d.source, "\n")} },
		func(d draft) draft { return draft{kind: d.kind, source: strings.TrimRight(d.source, "\n")} },
		func(d draft) draft { return draft{label: d.label} },
	} {
		free := map[draft][]int{}
		for j, c := range n.cells {
			if !taken[j] {
				k := key(draft{c.kind, c.label, shownSource(c.source)})
				free[k] = append(free[k], j)
			}
		}
		for i, d := range drafts {
			if k := key(d); origins[i] < 0 && len(free[k]) > 0 {
				origins[i], free[k] = free[k][0], free[k][1:]
				taken[origins[i]] = true
			}
		}
	}
	return origins
}

// encode gives the JSON of a draft, made from the cell with the index origin unless that is -1.
func (n *Notebook) encode(d draft, origin int, style style) (string, error) {
	var old cell
	if origin >= 0 {
		old = n.cells[origin]
	}
	if !strings.HasSuffix(old.source, "\n") { // A blank line before the next header only sets the cells apart.
		d.source = strings.TrimRight(d.source, "\n")
	}
	if d.kind == old.kind && d.source == shownSource(old.source) {
		return n.raw(old.span), nil
	}
	source, err := n.restorePictures(d.source)
	if err != nil {
		return "", err
	}
	source = n.encodeSource(diff.Apply(old.source, diff.Compute(old.source, source)), old, style)
	if place := old.members["source"]; d.kind == old.kind {
		return n.text[old.start:place.start] + source + n.text[place.end:old.end], nil
	}

	var members []string
	add := func(wanted bool, key, value string) {
		if wanted {
			members = append(members, fmt.Sprintf("%q: %s", key, value))
		}
	}
	attachments := n.raw(old.members["attachments"])
	add(d.kind != "code" && attachments != "", "attachments", attachments)
	add(true, "cell_type", quote(d.kind))
	add(d.kind == "code", "execution_count", "null")
	add(n.hasIDs, "id", cmp.Or(n.raw(old.members["id"]), quote(strings.ToLower(rand.Text()[:8]))))
	add(true, "metadata", cmp.Or(n.raw(old.members["metadata"]), "{}"))
	add(d.kind == "code", "outputs", "[]")
	add(true, "source", source)
	return "{" + style.list(members, 3) + "}", nil
}

// encodeSource writes a source in the form that the old cell has. A line that stays keeps its escapes.
func (n *Notebook) encodeSource(source string, old cell, style style) string {
	if strings.HasPrefix(n.raw(old.members["source"]), `"`) {
		return quote(source)
	}
	literals := map[string]string{}
	_, places := n.children(old.members["source"])
	for _, place := range places {
		literals[n.stringAt(place)] = n.raw(place)
	}
	var lines []string
	for line := range strings.Lines(source) {
		lines = append(lines, cmp.Or(literals[line], quote(line)))
	}
	return "[" + style.list(lines, 4) + "]"
}

func quote(text string) string {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // A string always encodes.
	return strings.TrimSuffix(out.String(), "\n")
}

// A style is how a notebook's JSON is laid out. Both members are empty if it is all on one line.
type style struct{ ending, indent string }

func (n *Notebook) style() style {
	body := strings.TrimPrefix(strings.TrimSpace(n.text), "{")
	space := body[:len(body)-len(strings.TrimLeft(body, " \t\r\n"))]
	cut := strings.LastIndexAny(space, "\r\n") + 1
	if cut == 0 {
		return style{}
	}
	return style{space[:cut], space[cut:]}
}

func (s style) newline(depth int) string { return s.ending + strings.Repeat(s.indent, depth) }

// list lays out the inside of an array or an object, whose items are at a depth.
func (s style) list(items []string, depth int) string {
	if len(items) == 0 {
		return ""
	}
	return s.newline(depth) + strings.Join(items, ","+s.newline(depth)) + s.newline(depth-1)
}
