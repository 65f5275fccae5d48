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

// checkInheritance refuses to rename a Python method that overrides a library's, which would then never be called,
// or to make it override one. Servers say nothing of either.
func (d *draft) checkInheritance(ctx context.Context) error {
	member, err := d.inherits(ctx, d.after(), d.from)
	if member != "" {
		return fmt.Errorf("%s overrides a member that is declared outside the project, which would no longer find it; "+
			"if that is meant, use edit_file", member)
	}
	if err == nil {
		member, err = d.inherits(ctx, d.before, d.To)
	}
	if member != "" {
		return fmt.Errorf("%s would hide the %s that its class inherits; choose another name, or use edit_file if that is meant", member, d.To)
	}
	return err
}

// inherits names a declaration whose Python class has a member with some name, if there is one.
// A class has it if a use of it is no error, while a use of a name that is nowhere is one.
// The use is on an instance, since the class itself also has the members of its metaclass.
func (d *draft) inherits(ctx context.Context, overlay map[string][]byte, name string) (string, error) {
	texts := map[string]string{}
	probes := map[place]index.Hit{} // by the line that uses the name
	for _, member := range d.declarations {
		if !isPython(member.Path) || member.Container == "" {
			continue
		}
		classes, err := d.ask(ctx, overlay, "definition", member.Container)
		if err != nil {
			return "", err
		}
		if slices.ContainsFunc(classes, func(c index.Hit) bool { return c.Path == member.Path && strings.Contains(c.Text, "(") }) {
			text := cmp.Or(texts[member.Path], string(overlay[member.Path])) + "\n"
			probes[place{member.Path, diff.LineCount(text) + 2}] = member
			texts[member.Path] = text + fmt.Sprintf("def _(it: %s):\n    it.%s\n    it.no_such_member\n", member.Container, name)
		}
	}
	if len(probes) == 0 {
		return "", nil
	}
	var changes []workspace.Change
	for path, text := range texts {
		changes = append(changes, workspace.Change{Kind: workspace.Edit, Path: path, Before: string(overlay[path]), After: text})
	}
	_, problems, err := d.check(ctx, overlay, changes)
	fails := map[place]bool{}
	for _, p := range problems {
		fails[place{p.Path, p.Line}] = true
	}
	for at, member := range probes {
		if !fails[at] && fails[place{at.path, at.line + 1}] {
			return FullName(member), nil
		}
	}
	return "", err
}
