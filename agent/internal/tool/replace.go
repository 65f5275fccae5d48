package tool

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/agentls/agentls/internal/diff"
	"github.com/agentls/agentls/internal/workspace"
)

// replace changes old to new in text: where it occurs exactly, or else as whole lines but for white space,
// or else but for characters that look alike.
func replace(text, old, new string, all bool) (string, error) {
	var matches []int // lines, from 1
	for at, line := 0, 1; len(matches) <= maxNamedMatches; {
		next := strings.Index(text[at:], old)
		if next < 0 {
			break
		}
		line += strings.Count(text[max(0, at-1):at+next], "\n")
		matches, at = append(matches, line), at+next+1
	}
	switch {
	case len(matches) == 0:
		return replaceLines(text, old, new, all)
	case len(matches) > 1 && !all:
		return "", ambiguousError(matches)
	case strings.Count(text, old)*(len(new)-len(old)) > workspace.MaxFileSize:
		return "", errGrowsTooLarge
	}
	return strings.ReplaceAll(text, old, new), nil
}

const maxNamedMatches = 10

var errGrowsTooLarge = fmt.Errorf("the file would grow past the limit of %d MiB", workspace.MaxFileSize>>20)

func ambiguousError(lines []int) error {
	named := strings.Trim(strings.ReplaceAll(fmt.Sprint(lines[:min(len(lines), maxNamedMatches)]), " ", ", "), "[]")
	return fmt.Errorf("old occurs more than once, at lines %s; add a neighbouring line to it, or set all to true", named)
}

// replaceLines matches old against whole lines, ignoring the white space around each, and reindents new to fit.
func replaceLines(text, old, new string, all bool) (string, error) {
	lines, wanted := diff.Lines(text), innerLines(old)
	var edits []diff.Edit
	var matches []int
	for start := 0; len(wanted) > 0 && start+len(wanted) <= len(lines); start++ {
		found := lines[start : start+len(wanted)]
		if !slices.EqualFunc(found, wanted, equalTrimmed) {
			continue
		}
		matches = append(matches, start+1)
		if len(matches)*len(new) > workspace.MaxFileSize {
			return "", errGrowsTooLarge
		}
		if len(edits) == 0 || edits[len(edits)-1].End <= start {
			edits = append(edits, diff.Edit{Start: start, End: start + len(wanted), New: reindent(innerLines(new), wanted, found)})
		}
	}
	switch {
	case len(matches) > 1 && !all:
		return "", ambiguousError(matches)
	case len(matches) > 0:
		return diff.Apply(text, edits), nil
	}
	changed, found, err := replaceLookAlikes(text, old, new, all)
	if !found {
		return "", noMatchError(lines, wanted, strings.TrimSpace(new) != "" && strings.Contains(text, new))
	}
	return changed, err
}

func isBlank(line string) bool { return strings.TrimSpace(line) == "" }

func equalTrimmed(a, b string) bool { return strings.TrimSpace(a) == strings.TrimSpace(b) }

// innerLines gives the lines of a text, without their endings or the blank lines around them.
func innerLines(text string) []string {
	lines := strings.Split(text, "\n")
	for len(lines) > 0 && isBlank(lines[0]) {
		lines = lines[1:]
	}
	for len(lines) > 0 && isBlank(lines[len(lines)-1]) {
		lines = lines[:len(lines)-1]
	}
	return lines
}

var wordPattern = regexp.MustCompile(`[\pL\pN_]+|\S`)

// noMatchError says that the wanted lines are absent, and shows those that share the most words with them.
// hasNew tells that the file already has the replacement.
func noMatchError(lines, wanted []string, hasNew bool) error {
	const maxCompared = 12
	wanted = wanted[:min(len(wanted), maxCompared)]
	scores := make([]int, len(lines)+1) // by the line at which wanted would start
	wantedWords := make([][]string, len(wanted))
	for j, line := range wanted {
		wantedWords[j] = wordPattern.FindAllString(line, 50)
	}
	for i, line := range lines {
		for j, words := range wantedWords[:min(len(wanted), i+1)] {
			for _, w := range words {
				if strings.Contains(line, w) {
					scores[i-j] += len(w)
				}
			}
		}
	}
	advice := "old is not in the file, so nothing was changed."
	if hasNew {
		advice += " The text of new is there: is the change already made?"
	}
	start := slices.Index(scores, slices.Max(scores))
	if scores[start] == 0 {
		return fmt.Errorf("%s Read the file, and copy old from it", advice)
	}
	advice += nameLookAlike(lines[start:], wanted, start+1)
	start, end := max(0, start-1), min(len(lines), start+len(wanted)+1)
	return fmt.Errorf("%s Copy old exactly. The nearest lines, %d-%d, are:\n%s", advice, start+1, end,
		Clip(strings.Join(lines[start:end], ""), 2000))
}
