package chatfile

import (
	"slices"
	"strings"

	"github.com/agentls/agentls/agent"
	"github.com/agentls/agentls/internal/display"
)

// The titles of the code actions that the files point to.
const (
	CommitAction  = "Commit the accepted changes"
	EffectsAction = "Run the remaining commands"
	StopAction    = "Stop the process"
)

// OfferEffects says which commands the project still needs, and how to run them. They would not see unsaved text.
func OfferEffects(effects []agent.Effect) string {
	var commands []string
	for _, effect := range effects {
		commands = append(commands, "`"+display.Line(effect.Command)+"`")
	}
	return "Not yet run in your project: " + strings.Join(commands, ", ") +
		". Save your files, then pick the code action " + EffectsAction + ", which asks before each."
}

// prefixLines puts a margin before each line of a text, which is made safe to show.
func prefixLines(margin, text string) string {
	var block strings.Builder
	for line := range strings.Lines(strings.TrimSpace(display.Text(text))) {
		block.WriteString(strings.TrimRight(margin+line, " \n") + "\n")
	}
	return block.String()
}

// quote writes a heading, and under it a text as an indented block of code, in which nothing is taken for Markdown.
func (t *transcript) quote(heading, text string) {
	t.page.paragraph("**" + heading + ":**\n\n" + prefixLines("    ", text))
}

// addCommit writes the message of the proposed commit, if it is new.
func (t *transcript) addCommit(commit *agent.Commit) {
	message := ""
	if commit != nil {
		message = commit.Message
	}
	if message != "" && message != t.commit {
		t.quote("Proposed commit", message)
		t.page.paragraph("Once hunks are accepted, pick the code action " + CommitAction + ".")
	}
	t.commit = message
}

// addEffects writes the offer of the effects that are due, if it is new. No task runs.
func (t *transcript) addEffects(due []agent.Effect) {
	offer := ""
	if len(due) > 0 {
		offer = OfferEffects(due)
	}
	if offer != "" && offer != t.effects {
		t.page.paragraph(offer)
	}
	t.effects = offer
}

// addProcesses writes which background processes have begun or ended since the last status.
func (t *transcript) addProcesses(running []agent.Process) {
	for _, p := range t.processes {
		if !slices.Contains(running, p) {
			t.page.extend(listBlock, remark("`"+p.Command+"` no longer runs"))
		}
	}
	for _, p := range running {
		if !slices.Contains(t.processes, p) {
			t.page.extend(listBlock, remark("`"+p.Command+"` runs in the background; the code action "+StopAction+" ends it"))
		}
	}
	t.processes = running
}
