package tool

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/agentls/agentls/index"
	"github.com/agentls/agentls/internal/diff"
)

// change stages what rewrite makes of a file as the model is shown it, and words the outcome.
// It gives the text before and after, as shown.
func (e *Env) change(name string, rewrite func(shown string, exists bool) (string, error)) (before, after, outcome string, err error) {
	created := false
	err = e.Stage.Update(name, func(text string, exists bool) (string, error) {
		if err := readable(name, text); err != nil {
			return "", err
		}
		before, created = Shown(text), !exists
		if after, err = rewrite(before, exists); err != nil {
			return "", err
		}
		edits := diff.Compute(before, after)
		if err := errors.Join(refusePlaceholder(before, edits), refuseReadOutput(before, after)); err != nil {
			return "", err
		}
		if err := restoreBytes(diff.Lines(text), edits); err != nil {
			return "", err
		}
		return diff.Apply(text, edits), nil
	})
	switch {
	case err != nil:
		return "", "", "", err
	case created:
		outcome = "Created " + name + "."
	case diff.Same(before, after):
		outcome = name + " already has this text; nothing changed."
	default:
		outcome = "Changed " + name + "."
	}
	return before, after, outcome + syntaxWarning(name, before, after), nil
}

// placeholder matches a comment that stands in for code, such as "// ... rest of the file".
var placeholder = regexp.MustCompile(`(?i)^\s*(?:(?:` + commentStart + `\s*(?:\.\.\.|…)|[(\[]?(?:\.\.\.|…)\s).*` +
	`\b(?:rest|unchanged|existing|remain\w*|same|omitted|other|previous|original)\b|` + commentStart + `\s*\(?(?:the )?(?:` +
	`(?:rest of|remaining|existing|unchanged|previous|other)\b.*(?:\.\.\.|…|\bunchanged|\bthe same|\bomitted|\bas before|\b(?:code|goes) here)|` +
	`rest of (?:the )?(?:code|file|class|function|method|implementation))\W*$)`)

const commentStart = `(?://|#|/\*|\{/\*|<!--|--|;)`

// refusePlaceholder refuses a new placeholder where lines vanish.
func refusePlaceholder(before string, edits []diff.Edit) error {
	vanish := slices.ContainsFunc(edits, func(edit diff.Edit) bool { return edit.Growth() < 0 })
	for _, edit := range edits {
		for _, line := range edit.New {
			if vanish && placeholder.MatchString(line) && !strings.Contains(before, strings.TrimSpace(line)) {
				return fmt.Errorf("%q would replace real code, so nothing was changed; "+
					"send the full text, or change only the lines concerned with edit_file", strings.TrimSpace(line))
			}
		}
	}
	return nil
}

var numbered = regexp.MustCompile(`^\s*(\d+)(?:[|:→\t]| \|)(.*)`)

// refuseReadOutput refuses a listing of the file, with its header or with line numbers, as its content.
func refuseReadOutput(before, after string) error {
	copied, old := 0, diff.Lines(before)
	for _, line := range diff.Lines(after) {
		if parts := numbered.FindStringSubmatch(line); parts != nil {
			number, _ := strconv.Atoi(parts[1])
			if number >= 1 && number <= len(old) && strings.TrimSpace(old[number-1]) == strings.TrimSpace(parts[2]) {
				copied++
			}
		}
	}
	if copied >= 2 && copied*2 > len(diff.Lines(after)) || readHeader.MatchString(after) && !readHeader.MatchString(before) {
		return errors.New("the text has line numbers or the header of read_file in it; send the file's own text only")
	}
	return nil
}

// restoreBytes puts back, in each edit's new lines, the bytes of a legacy encoding that the model saw as U+FFFD.
func restoreBytes(lines []string, edits []diff.Edit) error {
	const unknown = string(utf8.RuneError)
	for i, edit := range edits {
		old := strings.Join(lines[edit.Start:edit.End], "")
		parts := strings.Split(strings.Join(edit.New, ""), unknown)
		if len(parts) == 1 || utf8.ValidString(strings.Join(lines, "")) {
			continue
		}
		var hidden []string
		for at, char := range old {
			if char == utf8.RuneError {
				_, size := utf8.DecodeRuneInString(old[at:])
				hidden = append(hidden, old[at:at+size])
			}
		}
		if len(hidden) != len(parts)-1 {
			return fmt.Errorf("the file is not UTF-8, and each %s stands for a byte that this change would lose; leave those lines alone", unknown)
		}
		for j, raw := range hidden {
			parts[j] += raw
		}
		edits[i].New = diff.Lines(strings.Join(parts, ""))
	}
	return nil
}

// syntaxWarning only warns, and only of new errors, since the grammars reject some valid code.
func syntaxWarning(name, before, after string) string {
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
	return fmt.Sprintf("\nWarning: this adds a syntax error near line %d: %.200s\nRead the file and mend it.", numbers[at], lines[at])
}
