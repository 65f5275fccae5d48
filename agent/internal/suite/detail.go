package suite

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const (
	endLines   = 50      // kept of each end of a test's output
	maxRawLine = 4 << 10 // far more than is shown, so that a secret in the part shown is whole
	maxLine    = 200
	detailSize = 3000 // bytes about all failures together
	leastShare = 400  // of those, for one failure
)

// ends keeps the first and the last lines of a text.
type ends struct{ head, tail []string }

func (e *ends) add(text string) {
	for line := range strings.Lines(text) {
		line = strings.Clone(strings.TrimRight(line[:min(len(line), maxRawLine)], "\r\n"))
		if len(e.head) < endLines {
			e.head = append(e.head, line)
		} else {
			e.tail = append(e.tail[max(0, len(e.tail)+1-endLines):], line)
		}
	}
}

func (e *ends) String() string {
	if e == nil || len(e.head) == 0 {
		return ""
	}
	return strings.Join(slices.Concat(e.head, e.tail), "\n") + "\n"
}

func endsOf(text string) string {
	var e ends
	e.add(text)
	return e.String()
}

// noise is a line that says nothing about the project: a rule, a runner's remark, or a frame in others' code.
var noise = regexp.MustCompile(strings.Join([]string{
	`^[\s^~|_=⎯-]*$`,
	`^\s*(--- FAIL: |FAIL\b|exit status \d|goroutine \d+ |created by |testing\.|runtime\.|panic\(|\[signal )`,
	`/src/(testing|runtime|reflect)/\w+\.go:|_testmain\.go:`,
	`^\s*(at|❯) .*(node_modules|node:|<anonymous>\)?$)`,
	`^\s*at (org\.junit|org\.gradle|org\.testng|org\.apache\.maven|java\.base|jdk\.|worker\.org)`,
	`^note: run with .RUST_BACKTRACE|^For more information about`,
	`^Hint: make sure your test modules|^Traceback|importlib|_bootstrap`,
}, "|"))

// tellingLines gives a failure's first and last lines without the noise. Runners put the cause at one end or the other.
func tellingLines(text string) string {
	const first, last = 7, 5
	lines := slices.Compact(slices.DeleteFunc(strings.Split(text, "\n"), noise.MatchString))
	if len(lines) > first+last+1 {
		lines = slices.Concat(lines[:first], []string{"…"}, lines[len(lines)-last:])
	}
	for i, line := range lines {
		lines[i] = clip(strings.TrimSpace(line), maxLine)
	}
	return strings.Join(lines, "\n")
}

// describe gives the failures that fit in detailSize. Those with one cause, as after a failed build, give it once.
func describe(names []string, r results) string {
	var out strings.Builder
	share, told := max(leastShare, detailSize/max(1, len(names))), map[string]bool{"": true}
	for i, name := range names {
		text := "FAIL " + name
		if detail := r.tests[name].detail; !told[detail] {
			told[detail] = true
			text += "\n  " + strings.ReplaceAll(clipMiddle(detail, share), "\n", "\n  ")
		}
		if out.Len()+len(text) > detailSize && i > 0 {
			fmt.Fprintf(&out, "and %d more\n", len(names)-i)
			break
		}
		out.WriteString(text + "\n")
	}
	return out.String()
}

// clipMiddle drops lines from the middle of a text until it has about size bytes.
func clipMiddle(text string, size int) string {
	lines := strings.Split(text, "\n")
	for len(lines) > 3 && len(strings.Join(lines, "\n")) > size {
		middle := len(lines) / 2
		lines = slices.Replace(lines, middle-1, middle+1, "…")
	}
	return strings.Join(lines, "\n")
}

// endOf gives the last whole lines of an output that fit in detailSize.
func endOf(output string) string {
	if len(output) <= detailSize {
		return output
	}
	end := output[len(output)-detailSize:]
	if _, lines, _ := strings.Cut(end, "\n"); lines != "" {
		return lines
	}
	return strings.ToValidUTF8(end, "")
}

func clip(text string, size int) string {
	if len(text) > size {
		text = text[:size] + "…"
	}
	return strings.ToValidUTF8(text, "")
}

// withoutRoot makes the project's paths in a text relative.
func withoutRoot(text, root string) string {
	if root == "" {
		return text
	}
	text = strings.ReplaceAll(text, "file://"+root+"/", "")
	return strings.ReplaceAll(text, root+string(filepath.Separator), "")
}
