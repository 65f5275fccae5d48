package chatfile

import (
	"fmt"
	"strings"

	"github.com/agentls/agentls/agent"
	"github.com/agentls/agentls/internal/display"
	"github.com/agentls/agentls/internal/event"
)

// maxShownOutput bounds the bytes that are shown of one command's output.
const maxShownOutput = 20_000

// transcript writes a session's events on a page.
type transcript struct {
	title      string
	page       page
	outputLeft int // bytes that the running command may still show
	// prompted is set from a prompt until its outcome. A slash command can fail with no status that says it ran.
	prompted bool

	// The rest is of the last status, so that only what is new in the next is written.
	active    bool
	queued    bool
	checks    int
	plan      string
	tally     string
	evidence  string
	commit    string
	effects   string
	processes []agent.Process
	question  *agent.Question
}

// newTranscript starts with a session's past events. Of its status, only what awaits the user is written.
func newTranscript(past []agent.Event, status agent.Status) *transcript {
	t := &transcript{title: "# agentls " + status.Session, active: status.Active(), checks: len(status.Checks)}
	t.redraw(past)
	t.addProcesses(status.Processes)
	t.addCommit(status.Commit)
	t.addEffects(status.Effects)
	t.setQuestion(status.Question)
	return t
}

// redraw starts the page anew with the given events. The next status brings back what it holds.
func (t *transcript) redraw(events []agent.Event) {
	t.page, t.plan, t.tally, t.evidence = page{text: []byte(t.title)}, "", "", ""
	t.commit, t.effects, t.processes = "", "", nil
	for _, e := range events {
		t.add(e)
		if event.Kind(e.Kind) == event.Text { // A past reply is whole.
			t.page.startBlock(noBlock)
		}
	}
	t.prompted = false
}

// add writes an event other than a status.
func (t *transcript) add(e agent.Event) {
	switch event.Kind(e.Kind) {
	case event.Prompt:
		t.prompted, t.outputLeft = true, maxShownOutput
		t.page.freezeItems()
		t.page.paragraph("## You\n\n" + e.Text + "\n\n## Agent")
	case event.Text:
		t.page.extend(replyBlock, e.Text)
	case event.Reasoning:
		t.page.extend(reasoningBlock, "")
	case event.Restart:
		t.page.dropBlock(replyBlock)
	case event.Tool:
		t.outputLeft = maxShownOutput
		t.page.extend(listBlock, "\n- "+e.Text)
	case event.Notice:
		t.outputLeft = maxShownOutput
		t.page.extend(listBlock, remark(e.Text))
	case event.Progress:
		t.page.setItem(e.ID, remark(e.Text))
	case event.Result:
		if e.Failed {
			t.page.extend(listBlock, "\n  "+e.Text)
		}
	case event.Output:
		if t.outputLeft > 0 {
			t.page.extend(outputBlock, strings.ReplaceAll(e.Text, "\n", "\n"+outputIndent))
		}
		t.outputLeft -= len(e.Text)
	}
}

// remark is the list item for a line from agentls itself.
func remark(text string) string { return "\n- (" + display.Line(text) + ")" }

// addStatus writes what is new in a status, which is whole if delta is nil.
func (t *transcript) addStatus(status agent.Status, delta *agent.Delta) {
	if plan := checklist(status.Plan, ""); plan != t.plan {
		t.plan = plan
		if plan != "" {
			t.page.paragraph(plan)
		}
	}
	if delta == nil {
		t.addChecks(0, status.Checks, status.Verdict)
	} else {
		t.addChecks(delta.KeptChecks, delta.Checks, status.Verdict)
	}
	t.addProcesses(status.Processes)
	t.setQuestion(status.Question)
	queued := status.State == agent.Queued
	if queued && !t.queued {
		t.page.extend(listBlock, remark("waiting for another session to finish with the model"))
	}
	if !status.Active() {
		t.addOutcome(status)
		t.addCommit(status.Commit)
		t.addEffects(status.Effects)
	}
	t.active, t.queued = status.Active(), queued
}

// addChecks takes the session's checks from the one numbered first on, and writes those that are new.
// A pass that counts towards a verdict is left to the evidence.
func (t *transcript) addChecks(first int, checks []agent.Check, verdict string) {
	for i, check := range checks {
		leftToEvidence := verdict != "" && check.Exit == 0 && toldByEvidence(check)
		if first+i >= t.checks && !leftToEvidence {
			t.page.extend(listBlock, "\n- "+describeCheck(check))
		}
	}
	t.checks = first + len(checks)
}

func (t *transcript) isNew(q *agent.Question) bool {
	return q != nil && (t.question == nil || t.question.ID != q.ID)
}

// setQuestion notes the open question, or that there is none, and writes it if it is new.
func (t *transcript) setQuestion(q *agent.Question) {
	if t.isNew(q) {
		t.page.paragraph("**Question:** " + q.Text + "\n" + howToAnswer(q))
	}
	t.question = q
}

// addOutcome writes how a task has ended, or else what a review has changed. No task runs, so the status is whole.
func (t *transcript) addOutcome(status agent.Status) {
	tally := tallyHunks(status)
	usage := ""
	if status.Usage != (agent.Usage{}) {
		usage = ", " + display.Usage(status.Usage.Input, status.Usage.Output, status.Usage.Cost)
	}
	switch {
	case (t.active || t.prompted) && status.State == agent.Failed:
		t.page.paragraph("**Failed:** " + status.Error + "\n" + tally)
	case t.active && status.State == agent.Cancelled:
		t.page.paragraph(fmt.Sprintf("**Stopped**%s. %s", usage, tally))
	case t.active:
		t.page.paragraph(fmt.Sprintf("**Done**%s. %s", usage, tally))
	case tally != t.tally && tally != "":
		t.page.paragraph(tally)
	}
	if t.active {
		t.addEvidence(status)
	}
	t.tally, t.prompted = tally, false
}

// addEvidence writes what the verdict on the pending hunks rests on, unless it has just done so.
// It is an indented block of code, in which no text is taken for Markdown.
func (t *transcript) addEvidence(status agent.Status) {
	var block strings.Builder
	for _, line := range evidenceLines(status) {
		block.WriteString("    " + line + "\n")
	}
	if status.Diff != "" && block.Len() > 0 && block.String() != t.evidence {
		t.evidence = block.String()
		t.page.paragraph(t.evidence)
	}
}
