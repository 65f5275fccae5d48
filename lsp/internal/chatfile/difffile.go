package chatfile

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/agentls/agentls/agent"
	"github.com/agentls/agentls/internal/diff"
	"github.com/agentls/agentls/internal/workspace"
	"github.com/agentls/agentls/lsp/internal/document"
)

// A diff file names its hunks, so that an action accepts what the user read and nothing that came later.
var (
	fileLabel = regexp.MustCompile(`^# Hunks of the next file: (.*)`)
	hunkLabel = regexp.MustCompile(`^@@ [^@]* @@ (h\d+(?: h\d+)*)`)
)

// loneReturns shows a CR that has no LF. Editors disagree on whether it ends a line, and so on where the cursor is.
var loneReturns = strings.NewReplacer("\r\n", "\r\n", "\r", "␍")

// shownChecks is how many of the last commands a diff file lists.
const shownChecks = 5

// A line of evidence starts with evidenceMargin. It gets outdatedMark where the present evidence cannot take its place.
const (
	evidenceMargin = "#   "
	outdatedMark   = "(outdated) "
)

// diffFile is the proposal with comments, which git apply passes over. It opens with the verdict, its evidence,
// the last commands that the evidence leaves out, and the message of a proposed commit.
func diffFile(status agent.Status) string {
	var out strings.Builder
	out.WriteString("# " + DescribeVerdict(status) + "\n")
	for _, line := range evidenceLines(status) {
		out.WriteString(evidenceMargin + line + "\n")
	}
	checks := status.Checks
	if len(status.Evidence) > 0 {
		checks = slices.DeleteFunc(slices.Clone(checks), toldByEvidence)
	}
	for _, check := range checks[max(0, len(checks)-shownChecks):] {
		out.WriteString("# " + describeCheck(check) + "\n")
	}
	if status.Commit != nil {
		out.WriteString("# Proposed commit:\n" + prefixLines("# | ", status.Commit.Message))
	}
	out.WriteString("# Pick a code action to accept or reject a hunk, a file or all. Until then, no file changes.\n")
	for _, h := range status.Hunks {
		if h.State == workspace.Conflict {
			fmt.Fprintf(&out, "# Left out, as it conflicts with your edit: %s:%d\n", h.Path, h.Line)
		}
	}
	files := pendingByFile(status.Hunks)
	for line := range strings.Lines(loneReturns.Replace(strings.ToValidUTF8(status.Diff, "\uFFFD"))) {
		if strings.HasPrefix(line, "diff --git ") && len(files) > 0 {
			out.WriteString("\n# Hunks of the next file: " + strings.Join(files[0], " ") + "\n")
			files = files[1:]
		}
		out.WriteString(line)
	}
	return out.String()
}

// pendingByFile gives the ids of each file's pending hunks, in the order of the diff.
func pendingByFile(hunks []agent.Hunk) (files [][]string) {
	path := ""
	for _, h := range hunks {
		if h.State != workspace.Pending {
			continue
		}
		if h.Path != path {
			files, path = append(files, nil), h.Path
		}
		files[len(files)-1] = append(files[len(files)-1], h.ID)
	}
	return files
}

// Choices are the ids of the hunks that the user can decide on from one line of a diff file.
type Choices struct {
	All  []string
	File []string // empty if it would be the same as All or Hunk
	Hunk []string // several if they share their lines of context
}

// ChoicesAt reads the labels of a diff file, for the cursor on a line that is counted from 0.
func ChoicesAt(text string, cursor int) (c Choices) {
	for i, line := range diff.Lines(text) {
		if label := fileLabel.FindStringSubmatch(line); label != nil {
			c.All = append(c.All, strings.Fields(label[1])...)
			if i <= cursor {
				c.File, c.Hunk = strings.Fields(label[1]), nil
			}
		} else if label := hunkLabel.FindStringSubmatch(line); label != nil && i <= cursor {
			c.Hunk = strings.Fields(label[1])
		}
	}
	if len(c.File) == 1 {
		c.Hunk = c.File
	}
	if len(c.File) < 2 || len(c.File) == len(c.All) {
		c.File = nil
	}
	return c
}

// markDecisions gives the text of a diff file with each hunk's state after its label, and with no verdict or
// evidence that passes for current when it is not. No line moves.
func markDecisions(text string, now proposal) string {
	lines := diff.Lines(text)
	var evidence []*string
	for i, line := range lines {
		if label := hunkLabel.FindStringSubmatch(line); label != nil {
			setLine(&lines[i], label[0]+stateMark(now, strings.Fields(label[1])[0]))
		} else if strings.HasPrefix(line, evidenceMargin) {
			evidence = append(evidence, &lines[i])
		}
	}
	holds := strings.HasPrefix(text, "# Verdict: ") && verdictHolds(text, now)
	if holds {
		setLine(&lines[0], "# "+now.headline)
	}
	for i, line := range evidence {
		if holds && len(evidence) == len(now.evidence) {
			setLine(line, evidenceMargin+now.evidence[i])
		} else {
			setLine(line, markOutdated(document.WithoutEnding(*line), now))
		}
	}
	return strings.Join(lines, "")
}

// setLine replaces a line's text, and keeps its ending.
func setLine(line *string, text string) { *line = text + (*line)[len(document.WithoutEnding(*line)):] }

// verdictHolds reports whether the present verdict may head a diff file. A good one must not be of hunks that it lacks.
func verdictHolds(text string, now proposal) bool {
	if now.verdict != agent.VerdictPassed && now.verdict != agent.VerdictNoWorse {
		return now.verdict != ""
	}
	shown := ChoicesAt(text, 0).All
	hasGone := func(id string) bool { return now.hunks[id] == hunkState{} }
	isMissing := func(id string) bool { return !slices.Contains(shown, id) }
	return !slices.ContainsFunc(shown, hasGone) && !slices.ContainsFunc(now.pending(), isMissing)
}

func markOutdated(line string, now proposal) string {
	fact := strings.TrimPrefix(strings.TrimPrefix(line, evidenceMargin), outdatedMark)
	if slices.Contains(now.evidence, fact) {
		return evidenceMargin + fact
	}
	return evidenceMargin + outdatedMark + fact
}

func stateMark(now proposal, id string) string {
	h, known := now.hunks[id]
	switch {
	case !known:
		return " (revised since; pick Review again)"
	case h.state == workspace.Pending:
		return ""
	}
	return " (" + h.state + ")"
}
