package rename

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agentls/agentls/index"
	"github.com/agentls/agentls/internal/diff"
	"github.com/agentls/agentls/internal/workspace"
)

// A draft is a rename that is not staged yet. Each line keeps its number.
type draft struct {
	*job
	declarations []index.Hit
	uses         []index.Hit         // of the declarations, before the rename
	old, new     map[string][]string // the lines of the files that have been looked at
	unchecked    []string
}

// A place is a line of a file.
type place struct {
	path string
	line int
}

func placeOf(hit index.Hit) place { return place{hit.Path, hit.Line} }

// newDraft takes the texts that the server has changed.
func (j *job) newDraft(ctx context.Context, declarations []index.Hit, texts map[string]string) (*draft, error) {
	d := &draft{job: j, declarations: declarations, old: map[string][]string{}, new: map[string][]string{}}
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		if !slices.Contains(j.holders, name) {
			return nil, fmt.Errorf("%s would have to change, and is ignored or not the project's own; "+
				"if it is generated, change its source and the uses with edit_file", name)
		}
		text, _ := workspace.LineFeeds(texts[name])
		old := d.lines(name)
		if before := string(j.before[name]); utf8.ValidString(before) && !utf8.ValidString(text) { // The editor has decoded the file.
			text, _ = workspace.Respell(text, workspace.Decode(j.Stage.AsSaved(name, before)), before)
		}
		lines := diff.Lines(text)
		if len(lines) != len(old) {
			return nil, fmt.Errorf("more than the name would change in %s; call again, or use edit_file", name)
		}
		for i, line := range lines {
			body, _ := workspace.CutEnding(line)
			_, ending := workspace.CutEnding(old[i])
			d.new[name][i] = body + ending
		}
	}
	var err error
	d.uses, err = d.references(ctx, j.before, declarations)
	return d, err
}

// lines gives a file's lines before the rename, counted as the index does.
func (d *draft) lines(name string) []string {
	if d.old[name] == nil {
		text, _ := workspace.LineFeeds(string(d.before[name]))
		d.old[name], d.new[name] = diff.Lines(text), diff.Lines(text)
	}
	return d.old[name]
}

// line gives a line before and after the rename. Both are empty in a file that lacks the old name.
func (d *draft) line(at place) (before, after string) {
	if at.line > len(d.lines(at.path)) {
		return "", ""
	}
	return d.old[at.path][at.line-1], d.new[at.path][at.line-1]
}

func (d *draft) references(ctx context.Context, overlay map[string][]byte, declarations []index.Hit) (all []index.Hit, _ error) {
	for _, declaration := range declarations {
		uses, err := d.ask(ctx, overlay, "references", symbolAt(declaration))
		if err != nil {
			return nil, err
		}
		all = append(all, uses...)
	}
	return all, nil
}

// changes gives the files that differ, with their own line endings.
func (d *draft) changes() (changes []workspace.Change) {
	for _, name := range slices.Sorted(maps.Keys(d.new)) {
		if slices.Equal(d.old[name], d.new[name]) {
			continue
		}
		before, after := string(d.before[name]), strings.Join(d.new[name], "")
		if _, returnsOnly := workspace.LineFeeds(before); returnsOnly {
			body, ending := workspace.CutEnding(after)
			if strings.HasSuffix(before, "\r") {
				ending = "\r"
			}
			after = strings.ReplaceAll(body, "\n", "\r") + ending
		}
		changes = append(changes, workspace.Change{Kind: workspace.Edit, Path: name, Before: before, After: after})
	}
	return changes
}

// applied gives an overlay with some changes made.
func applied(overlay map[string][]byte, changes []workspace.Change) map[string][]byte {
	overlay = maps.Clone(overlay)
	for _, change := range changes {
		overlay[change.Path] = []byte(change.After)
	}
	return overlay
}

func (d *draft) after() map[string][]byte { return applied(d.before, d.changes()) }

// renamed gives the declarations as they are after the rename.
func (d *draft) renamed() []index.Hit {
	renamed := slices.Clone(d.declarations)
	for i, declaration := range renamed {
		_, after := d.line(placeOf(declaration))
		distance := func(at int) int { return max(at+1-declaration.Column, declaration.Column-at-1) }
		if found := occurrences(after, d.To); len(found) > 0 {
			renamed[i].Column = 1 + slices.MinFunc(found, func(a, b int) int { return distance(a) - distance(b) })
		}
		renamed[i].Name = d.To
	}
	return renamed
}
