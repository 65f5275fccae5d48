package notebook

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

const (
	outputPrefix     = "#=> "
	maxOutputLines   = 12 // for one cell
	maxOutputColumns = 200
)

var (
	header = regexp.MustCompile(`^# %%(?: \[(code|markdown|raw)\](.*))?\s*$`)
	// inlinePicture matches the data of a picture that an output holds as text.
	inlinePicture = regexp.MustCompile(`;base64,[\w+/=]{100,}`)
	colour        = regexp.MustCompile(`\x1b\[[0-9;]*[A-Za-z]`)
)

// View gives the cells as text, each with a few lines of its output. mask hides the secrets in an output before it is cut.
func (n *Notebook) View(mask func(string) string) string {
	var out strings.Builder
	for _, c := range n.cells {
		out.WriteString(n.viewOf(c, mask))
	}
	return out.String()
}

// CellAt gives the lines of the view that show the cell on a line of the JSON, or zeros if there is none. Lines count from 1.
func (n *Notebook) CellAt(line int) (first, last int) {
	offset, number := 0, 1
	for _, c := range n.cells {
		start := number + strings.Count(n.text[offset:c.start], "\n")
		offset, number = c.end, start+strings.Count(n.raw(c.span), "\n")
		first, last = last+1, last+strings.Count(n.viewOf(c, strings.Clone), "\n")
		if start <= line && line <= number {
			return first, last
		}
	}
	return 0, 0
}

func (n *Notebook) viewOf(c cell, mask func(string) string) string {
	var out strings.Builder
	fmt.Fprintf(&out, "# %%%% [%s] %s\n", c.kind, c.label)
	if c.source != "" {
		for line := range strings.SplitSeq(shownSource(c.source), "\n") {
			if isMarker(line) {
				out.WriteByte('\\')
			}
			out.WriteString(line + "\n")
		}
	}
	for _, line := range shorten(mask(n.output(c))) {
		out.WriteString(outputPrefix + line + "\n")
	}
	return out.String()
}

// isMarker reports whether a line, but for backslashes at its start, reads as a header or as output.
// Such a line of source is shown with one more backslash.
func isMarker(line string) bool {
	line = strings.TrimLeft(line, `\`)
	return header.MatchString(line) || IsOutput(line)
}

// IsOutput reports whether a line of a view shows output.
func IsOutput(line string) bool { return strings.HasPrefix(line+" ", outputPrefix) }

// output gives the text of a cell's outputs, and the media types of those that have none to show.
func (n *Notebook) output(c cell) string {
	var outputs []struct {
		Text          multiline
		Ename, Evalue string
		Data          map[string]json.RawMessage
	}
	_ = json.Unmarshal([]byte(n.raw(c.members["outputs"])), &outputs) // What is malformed is not shown.
	var parts []string
	for _, o := range outputs {
		text := o.Text
		_ = json.Unmarshal(o.Data["text/plain"], &text)
		if o.Ename != "" {
			text = multiline(o.Ename + ": " + o.Evalue)
		}
		if text != "" {
			parts = append(parts, strings.TrimRight(string(text), "\r\n"))
		}
		for _, kind := range slices.Sorted(maps.Keys(o.Data)) {
			if text == "" || strings.HasPrefix(kind, "image/") {
				parts = append(parts, "["+kind+", not shown]")
			}
		}
	}
	return inlinePicture.ReplaceAllString(colour.ReplaceAllString(strings.Join(parts, "\n"), ""), ";base64,…")
}

// shorten gives the first and last lines of an output.
func shorten(output string) []string {
	if output == "" {
		return nil
	}
	lines := strings.Split(output, "\n")
	if extra := len(lines) - maxOutputLines; extra > 1 {
		const half = maxOutputLines / 2
		lines = slices.Replace(lines, half, half+extra, fmt.Sprintf("[%d more lines]", extra))
	}
	for i, line := range lines {
		line = strings.TrimRight(line, "\r")
		line = line[strings.LastIndexByte(line, '\r')+1:] // A progress bar redraws its line.
		lines[i] = fmt.Sprintf("%.*s", maxOutputColumns, line)
		if lines[i] != line {
			lines[i] += "…"
		}
	}
	return lines
}
