package terminal

import (
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agentls/agentls/agent"
	"github.com/agentls/agentls/internal/workspace"
)

func undecided(status agent.Status) []agent.Hunk {
	return slices.DeleteFunc(slices.Clone(status.Hunks), func(h agent.Hunk) bool {
		return h.State != workspace.Pending && h.State != workspace.Conflict
	})
}

// pick gives the undecided hunks that arguments name by id, file or folder, or all of them if there are none.
func pick(status agent.Status, arguments []string) ([]agent.Hunk, error) {
	open := undecided(status)
	if len(open) == 0 {
		return nil, errors.New("no change is pending")
	}
	whole := strings.Join(arguments, " ")
	if whole == "" || strings.EqualFold(whole, "all") {
		return open, nil
	}
	known := func(name string) bool {
		return slices.ContainsFunc(open, func(h agent.Hunk) bool { return goesBy(h, name) })
	}
	names := strings.Fields(strings.ReplaceAll(whole, ",", " "))
	if len(names) == 0 || known(whole) { // A path may have spaces and commas.
		names = []string{whole}
	}
	for _, name := range names {
		if !known(name) {
			return nil, fmt.Errorf("no pending hunk or file is called %q; /diff shows them", name)
		}
	}
	return slices.DeleteFunc(open, func(h agent.Hunk) bool {
		return !slices.ContainsFunc(names, func(name string) bool { return goesBy(h, name) })
	}), nil
}

func goesBy(h agent.Hunk, name string) bool {
	name = path.Clean(filepath.ToSlash(name))
	return strings.EqualFold(name, h.ID) || "h"+name == h.ID || name == h.To || strings.HasPrefix(h.Path+"/", name+"/")
}

func ids(hunks []agent.Hunk) (ids []string) {
	for _, h := range hunks {
		ids = append(ids, h.ID)
	}
	return ids
}

func paths(hunks []agent.Hunk) string {
	var paths []string
	for _, h := range hunks {
		paths = append(paths, h.Path)
	}
	return strings.Join(slices.Compact(paths), ", ")
}

// preview shows a proposal that fits a screen or two.
func (c *conversation) preview(status agent.Status) {
	if status.Diff != "" && strings.Count(status.Diff, "\n") <= 60 && len(status.Diff) <= 8000 {
		c.screen.gap()
		c.screen.diff(status.Diff)
	}
}

// standing says what waits for a decision.
func (c *conversation) standing(status agent.Status) {
	open := undecided(status)
	if len(open) == 0 {
		return
	}
	c.screen.gap()
	c.screen.line(yellow, fmt.Sprintf("%s to decide in %s", count(len(open), "hunk"), paths(open)))
	for _, h := range open {
		if h.State == workspace.Conflict {
			c.screen.line(red, "  "+hunkTitle(h)+" conflicts with your edits; /redo has it made anew")
		}
	}
	c.screen.commit(status.Commit)
	c.screen.verdict(status, "/recheck")
	if status.CheckFailed() {
		c.screen.line(red, "  The check failed. /accept writes the proposal all the same.")
	}
	c.screen.line(dim, "  /accept, /accept review, /reject, /diff")
}

func (c *conversation) diff(_ context.Context, arguments []string) error {
	status := c.session.Status()
	hunks, err := pick(status, arguments)
	if err != nil {
		return err
	}
	if len(arguments) == 0 {
		c.screen.diff(status.Diff)
	}
	for _, h := range hunks {
		if len(arguments) > 0 || h.State == workspace.Conflict {
			c.showHunk(h, status.Diff)
		}
	}
	c.standing(status)
	return nil
}

func (c *conversation) showHunk(h agent.Hunk, diff string) {
	c.screen.gap()
	c.screen.exact(bold, hunkTitle(h))
	if h.State == workspace.Conflict {
		c.screen.write(red, " (conflict)")
	}
	c.screen.diff(hunkBody(h, diff))
}

func (c *conversation) accept(ctx context.Context, arguments []string) error {
	if len(arguments) > 0 && strings.EqualFold(arguments[0], "review") {
		return c.review(ctx, arguments[1:])
	}
	return c.decide(ctx, arguments, func(hunks []agent.Hunk) error { return c.session.Accept(nil, ids(hunks)...) })
}

func (c *conversation) reject(ctx context.Context, arguments []string) error {
	return c.decide(ctx, arguments, func(hunks []agent.Hunk) error { return c.session.Reject(ids(hunks)...) })
}

func (c *conversation) undo(context.Context, []string) error {
	defer c.report(c.session.Status())
	return c.session.Undo(nil)
}

// decide makes a decision on some hunks, and offers what can follow it. Effects may be due after a reject too, if it is the last.
func (c *conversation) decide(ctx context.Context, arguments []string, decision func([]agent.Hunk) error) error {
	before := c.session.Status()
	hunks, err := pick(before, arguments)
	if err != nil {
		return err
	}
	err = decision(hunks)
	c.report(before)
	if err == nil {
		err = c.offerEffects(ctx, c.session)
	}
	if status := c.session.Status(); movedSince(before, status)[workspace.Accepted] != nil {
		c.suggestCommit(status)
	}
	return err
}

// movedSince gives the hunks whose state has changed, by their new state.
func movedSince(before, status agent.Status) map[string][]agent.Hunk {
	moved := map[string][]agent.Hunk{}
	for _, h := range status.Hunks {
		if !slices.ContainsFunc(before.Hunks, func(old agent.Hunk) bool { return old.ID == h.ID && old.State == h.State }) {
			moved[h.State] = append(moved[h.State], h)
		}
	}
	return moved
}

// report says what has become of the hunks since before.
func (c *conversation) report(before agent.Status) {
	status := c.session.Status()
	moved := movedSince(before, status)
	for _, news := range []struct{ state, verb string }{
		{workspace.Accepted, "Wrote"}, {workspace.Rejected, "Rejected"}, {workspace.Pending, "Took back"},
	} {
		if hunks := moved[news.state]; hunks != nil {
			c.screen.line(plain, fmt.Sprintf("%s %s in %s.", news.verb, count(len(hunks), "hunk"), paths(hunks)))
		}
	}
	c.standing(status)
}

// review asks about each hunk. The accepted ones are written together at the end, so that one /undo takes them back.
func (c *conversation) review(ctx context.Context, arguments []string) error {
	if !c.input.attended() {
		return errors.New("a review needs a terminal; name the hunks instead, as in /accept h1 h3")
	}
	return c.decide(ctx, arguments, func(hunks []agent.Hunk) (err error) {
		diff, chosen, choice := c.session.Status().Diff, map[string][]string{}, ""
		for i, h := range hunks {
			if choice != "a" {
				c.showHunk(h, diff)
				choice = c.choice(ctx, fmt.Sprintf("Accept %d of %d [y,n,s,a,q,?] ", i+1, len(hunks)))
			}
			if choice == "q" {
				break
			}
			chosen[choice] = append(chosen[choice], h.ID)
		}
		if accepted := slices.Concat(chosen["y"], chosen["a"]); len(accepted) > 0 {
			err = c.session.Accept(nil, accepted...)
		}
		if chosen["n"] != nil {
			err = errors.Join(err, c.session.Reject(chosen["n"]...))
		}
		return err
	})
}

func (c *conversation) choice(ctx context.Context, prompt string) string {
	for {
		line, err := c.input.answer(ctx, prompt)
		if err != nil {
			return "q"
		}
		line = strings.ToLower(strings.TrimSpace(line))
		for _, word := range []string{"yes", "no", "skip", "all", "quit"} {
			if line == word || line == word[:1] {
				return word[:1]
			}
		}
		c.screen.line(dim, "y accepts, n rejects, s skips, a accepts this and the rest, q stops here.")
	}
}
