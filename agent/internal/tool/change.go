package tool

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/agentls/agentls/agent/internal/notebook"
	"github.com/agentls/agentls/index"
	"github.com/agentls/agentls/internal/diff"
	"github.com/agentls/agentls/internal/secret"
)

// stageEdit passes a file's text, as the model is shown it, through rewrite, and stages the result unless a guard
// refuses it. sent is the new text in the model's call. It gives the shown text before and after, and a report for the model.
func (f *Files) stageEdit(ctx context.Context, name, sent string, rewrite func(shown string, exists bool) (string, error)) (before, after, outcome string, err error) {
	created, legacy := false, f.Stage.IsLegacy(name)
	err = f.Stage.Update(ctx, name, func(text string, exists bool) (string, error) {
		if err := f.checkReadable(name, text); err != nil {
			return "", err
		}
		before, created = f.ShowFile(name, text), !exists
		after, err = rewrite(before, exists)
		if err != nil {
			return "", err
		}
		if secret.GarblesMask(before, after) {
			return "", errMask
		}
		edits := diff.Compute(before, after)
		refusal := errors.Join(refusePlaceholder(before, edits), refuseReadOutput(before, after), f.refuseEscapes(sent, before, edits))
		if refusal != nil {
			return "", refusal
		}
		staged, err := f.restore(name, text, after, legacy && exists)
		if notebookIn(name, staged) != nil { // New cells have their labels now, and the outputs are as they were.
			after = f.ShowFile(name, staged)
		}
		return staged, err
	})
	switch {
	case err != nil:
		return "", "", "", err
	case created:
		outcome = "Created " + name + "."
	case diff.Same(before, after):
		outcome = name + " already has this text; nothing changed."
	case notebook.Named(name) && outputLines(after) != "":
		outcome = "Changed " + name + ". No cell was run, so the outputs are the old ones."
	default:
		outcome = "Changed " + name + "."
	}
	return before, after, outcome + f.syntaxWarning(name, before, after), nil
}

// syntaxWarning gives a warning if an edit adds a syntax error, or else "". The edit is not refused, and old errors
// are ignored, since the grammars reject some valid code.
func (f *Files) syntaxWarning(name, before, after string) string {
	errorsIn := func(text string) (numbers []int, lines []string) {
		all := append(diff.Lines(text), "")
		numbers = index.Parse(name, []byte(text)).Errors
		for _, number := range numbers {
			lines = append(lines, strings.TrimSpace(all[min(max(number, 1), len(all))-1]))
		}
		return numbers, lines
	}
	numbers, lines := errorsIn(after)
	if len(numbers) == 0 {
		return ""
	}
	_, known := errorsIn(before)
	if len(lines) <= len(known) {
		return ""
	}
	at := max(0, slices.IndexFunc(lines, func(line string) bool { return !slices.Contains(known, line) }))
	if f.Budget.Roomy() {
		const around = 4
		return fmt.Sprintf("\nWarning: this adds a syntax error near line %d; mend it. ", numbers[at]) + quoteLines(after, numbers[at]-around, numbers[at]+around)
	}
	return fmt.Sprintf("\nWarning: this adds a syntax error near line %d: %.200s\nRead the file and mend it.", numbers[at], lines[at])
}

// maxQuoted is how many bytes of a file the result of an edit may show.
const maxQuoted = 2000

// quoteLines gives the lines of a text from first to last, as far as it has them, for the result of an edit.
func quoteLines(text string, first, last int) string {
	lines := diff.Lines(text)
	last = min(last, len(lines))
	first = max(min(first, last), 1)
	return fmt.Sprintf("Lines %d-%d are now:\n%s", first, last, Clip(strings.Join(lines[first-1:last], ""), maxQuoted))
}
