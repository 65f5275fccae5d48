package tool

import (
	"slices"
	"strings"
)

const tab = "    "

func width(line string) int { return len(strings.ReplaceAll(indentOf(line), "\t", tab)) }

func usesTabs(lines []string) bool {
	return slices.ContainsFunc(lines, func(line string) bool { return strings.HasPrefix(line, "\t") })
}

func indentOf(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " \t"))] }

// reindent gives new lines the file's indentation, learning it from how the model's old lines differ from
// those found. A line that the model only repeats stays as it was.
func reindent(new, old, found []string) []string {
	out := make([]string, len(new))
	for i, line := range new {
		if same := slices.Index(old, line); same >= 0 {
			if i < len(old) && old[i] == line {
				same = i
			}
			line = strings.TrimSuffix(found[same], "\n")
		} else if !sameWords(line, "") {
			line = fileIndent(indentOf(line), old, found) + strings.TrimLeft(line, " \t")
		}
		out[i] = line + "\n"
	}
	if len(out) > 0 && !strings.HasSuffix(found[len(found)-1], "\n") {
		out[len(out)-1] = strings.TrimSuffix(out[len(out)-1], "\n")
	}
	return out
}

// Restyle indents lines as the lines like are: from the same depth, and with tabs if those have tabs.
func Restyle(lines, like []string) []string {
	tabs := usesTabs(like)
	ours, theirs := indentStep(lines), indentStep(like)
	if theirs == 0 || ours == 0 {
		ours, theirs = 1, 1
	}
	out := slices.Clone(lines)
	for i, line := range lines {
		columns := max(0, width(like[0])+(width(line)-width(lines[0]))*theirs/ours)
		indent := strings.Repeat(" ", columns)
		if tabs {
			indent = strings.ReplaceAll(indent, tab, "\t")
		}
		if !sameWords(line, "") {
			out[i] = indent + strings.TrimLeft(line, " \t")
		}
	}
	return out
}

// indentStep gives the smallest depth of a line under the first, or 0.
func indentStep(lines []string) (step int) {
	for _, line := range lines {
		if depth := width(line) - width(lines[0]); depth > 1 && !sameWords(line, "") && (step == 0 || depth < step) {
			step = depth
		}
	}
	return step
}

// fileIndent translates an indentation by way of the old line whose own is nearest to it.
func fileIndent(indent string, old, found []string) string {
	distance := func(i int) int { return max(width(old[i])-width(indent), width(indent)-width(old[i])) }
	nearest := 0
	for i, line := range old {
		if !sameWords(line, "") && distance(i) < distance(nearest) {
			nearest = i
		}
	}
	if distance(nearest) == 0 {
		return indentOf(found[nearest])
	}
	columns := max(0, width(found[nearest])+width(indent)-width(old[nearest]))
	if usesTabs(found) {
		return strings.Repeat("\t", (columns+len(tab)/2)/len(tab))
	}
	return strings.Repeat(" ", columns)
}
