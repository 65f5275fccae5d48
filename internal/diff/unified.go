package diff

import (
	"bytes"
	"cmp"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	godiff "github.com/sourcegraph/go-diff/diff"
)

const contextLines = 3

// File is a change to one file, ready to print.
type File struct {
	From, To string      // "" for a created or a deleted file
	Mode     fs.FileMode // of a created or a deleted file
	Binary   bool
	Text     string
	Edits    []Edit
	Labels   []string // one for each edit, shown after the line numbers of its hunk
}

// Unified prints the change as git does, except that each edit is a hunk of its own, so that a reader can
// pick it. Neighbours divide the lines between them, since git refuses context that overlaps.
func (f File) Unified() string {
	from, to := cmp.Or(f.From, f.To), cmp.Or(f.To, f.From)
	out := godiff.FileDiff{
		OrigName: quote("a/" + from), NewName: quote("b/" + to),
		Extended: []string{"diff --git " + quote("a/"+from) + " " + quote("b/"+to)},
	}
	switch {
	case f.From == "":
		out.OrigName = "/dev/null"
		out.Extended = append(out.Extended, "new file mode "+gitMode(f.Mode))
	case f.To == "":
		out.NewName = "/dev/null"
		out.Extended = append(out.Extended, "deleted file mode "+gitMode(f.Mode))
	case f.From != f.To:
		out.Extended = append(out.Extended, "rename from "+quote(from), "rename to "+quote(to))
	}
	if f.Binary {
		out.Extended = append(out.Extended, fmt.Sprintf("Binary files %s and %s differ", out.OrigName, out.NewName))
	} else {
		out.Hunks = f.hunks()
	}
	printed, _ := godiff.PrintFileDiff(&out) // It writes to memory.
	return string(printed)
}

func (f File) hunks() []*godiff.Hunk {
	var hunks []*godiff.Hunk
	lines, shown, growth := Lines(f.Text), 0, 0
	for i, edit := range f.Edits {
		if edit.Start == edit.End && len(edit.New) == 0 {
			continue
		}
		start, end := max(shown, edit.Start-contextLines), min(len(lines), edit.End+contextLines)
		if i+1 < len(f.Edits) {
			end = min(end, (edit.End+f.Edits[i+1].Start+1)/2)
		}
		ending := endingNear(lines, edit.Start)
		added := slices.Clone(edit.New)
		for j, line := range added {
			added[j] = withEnding(line, ending)
		}
		hunk := &godiff.Hunk{
			Body: slices.Concat(marked(" ", lines[start:edit.Start]), marked("-", lines[edit.Start:edit.End]),
				marked("+", added), marked(" ", lines[edit.End:end])),
		}
		hunk.OrigStartLine, hunk.OrigLines = lineRange(start, end-start)
		hunk.NewStartLine, hunk.NewLines = lineRange(start+growth, end-start+edit.Growth())
		if i < len(f.Labels) {
			hunk.Section = f.Labels[i]
		}
		shown, growth = end, growth+edit.Growth()
		if start == end && len(hunks) > 0 { // An insertion left with no context could land anywhere.
			last := hunks[len(hunks)-1]
			last.Body, last.NewLines = append(last.Body, hunk.Body...), last.NewLines+hunk.NewLines
			last.Section = strings.TrimSpace(last.Section + " " + hunk.Section)
			continue
		}
		hunks = append(hunks, hunk)
	}
	return hunks
}

// lineRange counts from 1, except that an empty range names the line before it.
func lineRange(start, count int) (int32, int32) { return int32(start + min(count, 1)), int32(count) }

func marked(mark string, lines []string) []byte {
	var out bytes.Buffer
	for _, line := range lines {
		out.WriteString(mark + line)
		if endingOf(line) == "" {
			out.WriteString("\n\\ No newline at end of file\n")
		}
	}
	return out.Bytes()
}

func gitMode(mode fs.FileMode) string {
	if mode&0o100 != 0 {
		return "100755"
	}
	return "100644"
}

// quote spells a path as git does. Control characters cannot occur: no such path is staged.
func quote(path string) string {
	if !strings.ContainsAny(path, `"\`) {
		return path
	}
	return `"` + strings.NewReplacer(`"`, `\"`, `\`, `\\`).Replace(path) + `"`
}
