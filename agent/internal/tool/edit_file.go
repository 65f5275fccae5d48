package tool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/agentls/agentls/index"
	"github.com/agentls/agentls/internal/diff"
)

// EditFile gives the tool that replaces a piece of text in a file.
func EditFile(f *Files) Tool {
	type arguments struct {
		Path, Old, New string
		All            bool
	}
	return New(Spec{
		Name: "edit_file", Description: "Replace the text old, copied exactly from the file, with new. old must occur once, unless all is true.",
		Parameters: "path old new all?:boolean", Example: `{"path": "app.py", "old": "x = 1", "new": "x = 2"}`, Effect: Writes, ShortResult: true,
	}, func(ctx context.Context, a arguments) (string, error) {
		name, err := f.locateToChange(a.Path)
		if err != nil {
			return "", err
		}
		before, after, outcome, err := f.stageEdit(ctx, name, a.New, func(text string, exists bool) (string, error) {
			switch {
			case a.Old == "" && text == "":
				return a.New, nil
			case !exists:
				return "", errAbsent
			case a.Old == "":
				return "", errors.New("old is empty; to add text, put the line before it in both old and new")
			case a.Old == a.New:
				return "", sameTextError(text, Plain(a.Old))
			}
			changed, err := replaceAroundMasks(text, Plain(a.Old), Plain(a.New), a.All)
			if err != nil && f.Budget.Roomy() && !a.All {
				err = fmt.Errorf("%w%s", err, showOccurrences(name, text, Plain(a.Old)))
			}
			return changed, err
		})
		if errors.Is(err, errAbsent) {
			return "", cmp.Or(f.refuseInstalled(a.Path), fmt.Errorf("%w; write_file creates a file", f.notFoundError(name)))
		}
		if err != nil {
			return "", err
		}
		// The model knows of its own edit now, but still not of what the user typed since it read the file.
		f.Seen.recordEdit(name, func(seen string) string {
			merged, _ := diff.Merge(before, f.Show(after), seen)
			return merged
		})
		if f.Budget.Roomy() && before != "" {
			outcome += describeEdit(before, after, Plain(a.Old), Plain(a.New))
		}
		return outcome, nil
	})
}

var errAbsent = errors.New("absent")

// sameTextError refuses an edit that changes nothing. A model that means to replace a look-alike often types the plain character twice.
func sameTextError(text, old string) error {
	hint := ""
	if file := fold(text); !strings.Contains(text, old) {
		if offsets := file.find(fold(old).text); len(offsets) > 0 {
			line := strings.Count(file.text[:offsets[0]], "\n")
			hint = "." + nameLookAlike(diff.Lines(text)[line:], strings.Split(old, "\n"), line+1)
		}
	}
	return errors.New("old and new are the same; put the changed text in new" + hint)
}

// describeEdit tells what the model cannot know of its edit without a read: how often it landed, or how it was fitted.
func describeEdit(before, after, old, new string) string {
	edits := diff.Compute(before, after)
	if len(edits) == 0 {
		return ""
	}
	var starts []string
	growth := 0
	for _, edit := range edits {
		starts = append(starts, strconv.Itoa(edit.Start+growth+1))
		growth += edit.Growth()
	}
	first, last := edits[0].Start+1, edits[len(edits)-1].End+growth
	switch count := strings.Count(before, old); {
	case after != strings.ReplaceAll(before, old, new):
		return "\nThe edit was fitted to the file. " + quoteLines(after, first-1, last+1)
	case count > 1:
		return fmt.Sprintf("\nReplaced %d times, from lines %s.", count, joinFirst(starts, maxNamedMatches))
	}
	return ""
}

// showOccurrences gives the lines around each place where old is in a file's shown text, if there are a few, to pick one by.
func showOccurrences(name, text, old string) string {
	const most, around = 5, 2
	parts := strings.SplitN(text, old, most+2)
	if len(parts) < 3 || len(parts) > most+1 {
		return ""
	}
	height := strings.Count(old, "\n")
	page := linePage{lines: diff.Lines(text), around: margin{around, height + around}, mask: strings.Clone}
	line := 1
	for _, part := range parts[:len(parts)-1] {
		line += strings.Count(part, "\n")
		page.hits = append(page.hits, index.Hit{Path: name, Line: line, Text: clipLine(page.lines[line-1]), Certain: true})
		line += height
	}
	page.hits = slices.Compact(page.hits)
	shown := ":\n"
	for i := range page.hits {
		shown += page.grouped(i)
	}
	return Clip(shown, maxQuoted)
}
