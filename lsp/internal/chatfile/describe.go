package chatfile

import (
	"fmt"
	"strings"

	"github.com/agentls/agentls/agent"
	"github.com/agentls/agentls/internal/display"
	"github.com/agentls/agentls/internal/workspace"
)

// tallyHunks counts the hunks of a whole status by state, and gives the verdict on those that are pending.
func tallyHunks(status agent.Status) string {
	byState := map[string]int{}
	for _, h := range status.Hunks {
		byState[h.State]++
	}
	var counts []string
	for _, state := range []string{workspace.Pending, workspace.Conflict, workspace.Accepted, workspace.Rejected} {
		if n := byState[state]; n > 0 {
			counts = append(counts, fmt.Sprint(n, " ", state))
		}
	}
	if counts == nil {
		return ""
	}
	tally := "Hunks: " + strings.Join(counts, ", ") + "."
	if status.Diff == "" {
		return tally
	}
	actions := "Review"
	if status.Verdict == agent.VerdictStale {
		actions += ", or " + RecheckAction
	}
	return tally + " " + DescribeVerdict(status) + " Pick the code action " + actions + "."
}

// describeCheck gives only a command's exit status, since most commands test nothing.
func describeCheck(check agent.Check) string {
	text := fmt.Sprintf("`%s` exited with %d (confinement: %s)", display.Line(check.Command), check.Exit, check.Sandbox)
	if check.Stale {
		text += "; stale, since files changed after it"
	}
	if len(check.Withheld) > 0 {
		text += "; it ran without the private " + display.Line(strings.Join(check.Withheld, ", "))
	}
	if len(check.Lost) > 0 {
		text += "; not part of the proposal: " + display.Line(strings.Join(check.Lost, "; "))
	}
	return text
}

var stepMarks = map[string]string{"pending": " ", "running": "~", "done": "x"}

func checklist(steps []agent.Step, indent string) string {
	var list strings.Builder
	for _, step := range steps {
		fmt.Fprintf(&list, "%s- [%s] %s\n", indent, stepMarks[step.Status], display.Line(step.Title))
		list.WriteString(checklist(step.Steps, indent+"  "))
	}
	return list.String()
}
