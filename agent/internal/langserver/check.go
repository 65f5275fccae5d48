package langserver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/agentls/agentls/agent/internal/evidence"
	"github.com/agentls/agentls/internal/workspace"
)

// Check asks about the changed files and those that depend on them. It gives a run for each server or language
// that the changes concern, and the errors that are new. The error is only ever that of ctx.
//
// A server that checks some of its changed files and passes over others has a second run, for the latter.
func (p *Pool) Check(ctx context.Context, project Project, c workspace.Comparison) ([]evidence.ServerRun, []evidence.Problem, error) {
	var runs []evidence.ServerRun
	var problems []evidence.Problem
	for _, g := range assign(project.Root, project.Settings, c.Paths()) {
		if g.program == "" {
			if slices.ContainsFunc(g.files, g.serves) {
				runs = append(runs, evidence.ServerRun{Name: "a server for " + g.language, Unchecked: g.missing().Error(), Changed: g.files})
			}
			continue
		}
		if project.Progress != nil {
			project.Progress("Checking with " + g.name)
		}
		job, started := check{Comparison: c, changed: g.files}, time.Now()
		err := p.use(ctx, project, g.recipe, job.run)
		if ctx.Err() != nil {
			return nil, nil, ctx.Err()
		}
		if err != nil {
			job.runs, job.problems = []evidence.ServerRun{{Name: g.name, Unchecked: err.Error(), Changed: g.files}}, nil
		}
		if len(job.runs) > 0 {
			job.runs[0].Seconds = time.Since(started).Seconds()
		}
		runs, problems = append(runs, job.runs...), append(problems, job.problems...)
	}
	return runs, problems, ctx.Err()
}

// A check is one server's look at a proposal.
type check struct {
	*server
	workspace.Comparison
	changed []string // the files that concern the server, with both names of a moved one

	runs     []evidence.ServerRun
	problems []evidence.Problem
}

func (c *check) run(ctx context.Context, s *server) error {
	c.server = s
	if err := c.show(ctx, c.After); err != nil {
		return err
	}
	others, unasked := c.dependents(ctx)
	asked := c.present(slices.Concat(c.changed, others))
	if len(asked) == 0 {
		return nil
	}
	after, err := c.ask(ctx, asked)
	if err != nil {
		return err
	}
	for _, name := range c.changed {
		switch {
		case c.After.Raw.Files[name] == nil || !c.recipe.serves(name) || after.skipped[name] != "":
		case !c.held.Has(name):
			after.skipped[name] = name + " is excluded or installed"
		case c.onlyParsed(name):
			after.skipped[name] = "it reads only the syntax of " + name
		}
	}
	faults, err := c.newFaults(ctx, after, others)
	if err != nil {
		return err
	}
	for _, f := range faults[:min(len(faults), evidence.MaxProblems)] {
		c.problems = append(c.problems, evidence.Problem{Path: f.path, Line: f.line + 1, Message: c.phrase(f.message), Source: c.recipe.name})
	}
	c.record(after, asked, unasked)
	return nil
}

// present keeps the source files that the mirror now has, once each.
func (c *check) present(names []string) (kept []string) {
	for _, name := range names {
		if c.recipe.serves(name) && c.held.Has(name) && !slices.Contains(kept, name) {
			kept = append(kept, name)
		}
	}
	return kept
}

// newFaults gives the errors that the project lacks without the proposal, those in the changed files first.
// It asks about that version only if there are any.
func (c *check) newFaults(ctx context.Context, after *answer, others []string) ([]fault, error) {
	excluded := workspace.NewExclusions(c.project.Root, c.project.Settings.Exclude)
	var faults []fault
	for name, found := range after.faults {
		if !excluded.Match(name, false) && (after.whole || c.recipe.serves(name) || slices.Contains(c.changed, name)) {
			faults = append(faults, found...)
		}
	}
	if len(faults) == 0 {
		return nil, nil
	}
	if err := c.show(ctx, c.Before); err != nil {
		return nil, err
	}
	inConfig := slices.ContainsFunc(faults, func(f fault) bool { return !c.recipe.serves(f.path) })
	if !after.whole && !inConfig { // Then only the files with errors need a baseline.
		others = nil
	}
	if !after.whole {
		others = slices.Concat(others, pathsOf(faults))
	}
	before := &answer{}
	if asked := c.present(slices.Concat(c.changed, others, c.witnesses(ctx, faults))); len(asked) > 0 {
		var err error
		before, err = c.ask(ctx, asked)
		if err != nil {
			return nil, errors.New("without the proposal, " + err.Error())
		}
	}
	faults = subtract(faults, before, c.Changes)
	faults = slices.DeleteFunc(faults, func(f fault) bool { // With no baseline, an error may be an old one.
		why := before.skipped[f.path]
		if why != "" {
			after.skipped[f.path] = "without the proposal, " + why
		}
		return why != ""
	})
	rank := func(f fault) int { return min(slices.Index(c.changed, f.path), 0) }
	slices.SortFunc(faults, func(a, b fault) int {
		return cmp.Or(rank(b)-rank(a), cmp.Compare(a.path, b.path), a.line-b.line, cmp.Compare(a.message, b.message))
	})
	return slices.Compact(faults), nil
}

// pathsOf names the files with errors, in order.
func pathsOf(faults []fault) (names []string) {
	for _, f := range faults {
		names = append(names, f.path)
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// record parts the changed files into those that were checked and the rest.
func (c *check) record(a *answer, asked []string, unasked int) {
	checked := evidence.ServerRun{Name: c.recipe.name, Whole: a.whole, Unasked: unasked}
	skipped := evidence.ServerRun{Name: c.recipe.name}
	for _, name := range asked {
		if a.skipped[name] == "" {
			checked.Files++
		} else if !slices.Contains(c.changed, name) {
			checked.Unasked++
		}
	}
	for _, name := range c.changed {
		why := a.skipped[name]
		if why == "" && checked.Files > 0 {
			checked.Changed = append(checked.Changed, name)
			continue
		}
		skipped.Changed = append(skipped.Changed, name)
		skipped.Unchecked = cmp.Or(skipped.Unchecked, c.phrase(cmp.Or(why, a.skipped[asked[0]])))
	}
	if more := len(skipped.Changed) - 1; more > 0 {
		skipped.Unchecked += fmt.Sprintf(" (and %d more)", more)
	}
	for _, run := range []evidence.ServerRun{checked, skipped} {
		if len(run.Changed) > 0 {
			c.runs = append(c.runs, run)
		}
	}
}
