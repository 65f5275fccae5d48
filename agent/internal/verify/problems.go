package verify

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/agentls/agentls/agent/internal/arity"
	"github.com/agentls/agentls/agent/internal/dangling"
	"github.com/agentls/agentls/agent/internal/evidence"
	"github.com/agentls/agentls/agent/internal/testchange"
	"github.com/agentls/agentls/internal/workspace"
)

const maxTold = 10 // problems that a model hears of at a time

// askServers finds the round's problems and doubts, and words them for the model.
func (v *Verifier) askServers(ctx context.Context) (faults string, err error) {
	report := &v.round.report
	report.Servers, report.Problems, err = v.Servers.Check(ctx, v.Project, v.round.comparison)
	if err != nil {
		return "", err
	}
	report.Doubts, report.TestChanges = v.askIndex(ctx), testchange.Find(v.round.comparison.Changes)
	if ctx.Err() != nil {
		return "", ctx.Err()
	}
	for i, change := range report.TestChanges { // A test's title is any text.
		report.TestChanges[i].Name = v.Commands.Files.Show(change.Name)
	}
	v.publish()
	faults = listProblems("Your changes cause these errors. Mend them.", report.Problems)
	faults += listProblems("These uses do not fit your changes. Mend those that are wrong.", v.noteDoubts(report.Doubts))
	return strings.TrimSpace(faults), nil
}

// askIndex looks for what is left behind by the changes that no server has checked.
func (v *Verifier) askIndex(ctx context.Context) (doubts []evidence.Problem) {
	checked := map[string]bool{}
	for _, run := range v.round.report.Servers {
		for _, name := range run.Changed {
			checked[name] = checked[name] || run.Unchecked == ""
		}
	}
	c, files := v.round.comparison, v.Commands.Files
	c.Changes = slices.DeleteFunc(slices.Clone(c.Changes), func(change workspace.Change) bool { return checked[change.Path] || checked[change.To] })
	x, err := files.Index()
	if len(c.Changes) == 0 || err != nil {
		return nil
	}
	for _, call := range arity.BrokenCalls(ctx, files, c.Before.Text) {
		if !checked[call.Function.Path] {
			message := fmt.Sprintf("%.200s does not fit %.200s", call.Code, call.Function.Text)
			doubts = append(doubts, evidence.Problem{Path: call.Path, Line: call.Line, Message: files.Secrets.Mask(message), Source: "index"})
		}
	}
	const maxDoubts = 100
	doubts = append(doubts, dangling.Find(ctx, x, c)...)
	return doubts[:min(len(doubts), maxDoubts)]
}

// noteDoubts gives those that are new. The index can be wrong, so the model hears of each only once.
func (v *Verifier) noteDoubts(doubts []evidence.Problem) (fresh []evidence.Problem) {
	fresh = slices.DeleteFunc(slices.Clone(doubts), func(d evidence.Problem) bool { return v.doubted[d.Path+d.Message] })
	for _, d := range fresh {
		v.doubted[d.Path+d.Message] = true
	}
	return fresh
}

func listProblems(heading string, problems []evidence.Problem) string {
	if len(problems) == 0 {
		return ""
	}
	lines := []string{heading}
	for _, p := range problems[:min(len(problems), maxTold)] {
		lines = append(lines, fmt.Sprintf("%s:%d: %s", p.Path, p.Line, p.Message))
	}
	if len(problems) > maxTold {
		lines = append(lines, fmt.Sprintf("[and %s%d more]", atLeast(len(problems)), len(problems)-maxTold))
	}
	return strings.Join(lines, "\n") + "\n"
}
