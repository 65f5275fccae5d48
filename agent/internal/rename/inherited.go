package rename

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/agentls/agentls/index"
	"github.com/agentls/agentls/internal/diff"
	"github.com/agentls/agentls/internal/workspace"
)

// checkInheritance refuses to rename a Python method that overrides a library's, which would then never be called.
// Servers say nothing of that, but they tell whether a class still has the old name: it has if a use of that
// is no error, while a use of a name that is nowhere is one.
func (d *draft) checkInheritance(ctx context.Context) error {
	after, texts := d.after(), map[string]string{}
	probes := map[place]index.Hit{} // by the line that uses the old name
	for _, member := range d.declarations {
		if !isPython(member.Path) || member.Container == "" {
			continue
		}
		classes, err := d.ask(ctx, after, "definition", member.Container)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(classes, func(c index.Hit) bool { return c.Path == member.Path && strings.Contains(c.Text, "(") }) {
			text := cmp.Or(texts[member.Path], string(after[member.Path])) + "\n"
			probes[place{member.Path, diff.LineCount(text) + 1}] = member
			texts[member.Path] = text + fmt.Sprintf("%s.%s\n%[1]s.no_such_member\n", member.Container, d.from)
		}
	}
	if len(probes) == 0 {
		return nil
	}
	var changes []workspace.Change
	for name, text := range texts {
		changes = append(changes, workspace.Change{Kind: workspace.Edit, Path: name, Before: string(after[name]), After: text})
	}
	_, problems, err := d.check(ctx, after, changes)
	fails := map[place]bool{}
	for _, p := range problems {
		fails[place{p.Path, p.Line}] = true
	}
	for at, member := range probes {
		if !fails[at] && fails[place{at.path, at.line + 1}] {
			return fmt.Errorf("%s overrides a member that is declared outside the project, which would no longer find it; "+
				"if that is meant, use edit_file", FullName(member))
		}
	}
	return err
}
