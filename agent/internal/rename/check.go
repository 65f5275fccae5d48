package rename

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agentls/agentls/agent/internal/evidence"
	"github.com/agentls/agentls/internal/workspace"
)

// compareUses gives the lines that certainly used the symbol and no longer do, and the unchanged ones that do only now.
func (d *draft) compareUses(ctx context.Context) (lost, captured []place, _ error) {
	uses, err := d.references(ctx, d.after(), d.renamed())
	if err != nil {
		return nil, nil, err
	}
	was, is := map[place]bool{}, map[place]bool{}
	for _, use := range slices.Concat(d.uses, d.declarations) {
		was[placeOf(use)] = true
	}
	for _, use := range certain(uses) {
		at := placeOf(use)
		if before, after := d.line(at); !was[at] && !is[at] && before == after {
			captured = append(captured, at)
		}
		is[at] = true
	}
	for _, use := range d.uses {
		if at := placeOf(use); use.Certain && !is[at] {
			lost, is[at] = append(lost, at), true
		}
	}
	return lost, captured, nil
}

// checkMeanings asks the index whether each name stands for what it did. In Python most clashes are no error to a server.
func (d *draft) checkMeanings(ctx context.Context) error {
	lost, captured, err := d.compareUses(ctx)
	if err != nil {
		return err
	}
	for _, declaration := range d.declarations {
		if before, after := d.line(placeOf(declaration)); before == after {
			lost = append(lost, placeOf(declaration))
		}
	}
	left := slices.DeleteFunc(slices.Clone(lost), func(at place) bool {
		before, after := d.line(at)
		return before != after || len(occurrences(after, d.from)) == 0
	})
	if len(left) > 0 {
		return fmt.Errorf("the server leaves %s in these places; use edit_file for them and for the other uses:%s", d.from, listPlaces(left))
	}
	if clashes := append(lost, captured...); len(clashes) > 0 {
		return fmt.Errorf("%s would be mixed up with something else in these places; choose another name:%s", d.To, listPlaces(clashes))
	}
	renamed := d.renamed()
	if isGo(renamed[0].Path) { // Fitting one more interface does no harm.
		return nil
	}
	family, err := d.family(ctx, d.after(), renamed)
	if len(family) > len(renamed) {
		return fmt.Errorf("the name %s is taken in a related type; choose another:%s", d.To, list(family[len(renamed):]))
	}
	return err
}

func listPlaces(places []place) string {
	var lines []string
	for _, at := range places {
		lines = append(lines, fmt.Sprintf("%s:%d", at.path, at.line))
	}
	return listLines(lines)
}

// check asks the servers about some changes to an overlay. They read only the syntax of plain JavaScript,
// so each such holder gets a first line that asks for more.
func (d *draft) check(ctx context.Context, overlay map[string][]byte, changes []workspace.Change) ([]evidence.ServerRun, []evidence.Problem, error) {
	overlay, changes = maps.Clone(overlay), slices.Clone(changes)
	marked := map[string]bool{}
	for _, name := range d.holders {
		if marked[name] = isJavaScript(name); marked[name] {
			overlay[name] = []byte(withTypeCheck(string(overlay[name])))
		}
	}
	for i, change := range changes {
		if marked[change.Path] {
			changes[i].Before, changes[i].After = withTypeCheck(change.Before), withTypeCheck(change.After)
		}
	}
	c := workspace.Comparison{Before: d.version(overlay, changes), After: d.version(applied(overlay, changes), changes), Changes: changes}
	runs, problems, err := d.Servers.Check(ctx, d.Project, c)
	for i, p := range problems {
		if marked[p.Path] {
			problems[i].Line--
		}
	}
	return runs, problems, err
}

func withTypeCheck(text string) string {
	if strings.HasPrefix(text, "#!") { // That is an error on any line but the first.
		text = "//" + text
	}
	return "// @ts-check\n" + text
}

// checkErrors asks the server whether the rename adds an error. It may pass over some files, such as those
// of another platform, but not over all.
func (d *draft) checkErrors(ctx context.Context) error {
	changes := d.changes()
	for _, change := range changes {
		if d.Stage.IsLegacy(change.Path) && len(workspace.NewWords(change.Before, change.After)) > 0 {
			return fmt.Errorf("%s is not UTF-8, so only ASCII can be added to it; choose another name", change.Path)
		}
	}
	runs, problems, err := d.check(ctx, d.before, changes)
	if err == nil && len(problems) > 0 {
		problems, err = d.withoutReworded(ctx, problems)
	}
	if err != nil {
		return err
	}
	if len(problems) > 0 {
		var lines []string
		for _, p := range problems {
			lines = append(lines, fmt.Sprintf("%s:%d: %s", p.Path, p.Line, p.Message))
		}
		return fmt.Errorf("it would add these errors; choose another name, or use edit_file:%s", listLines(lines))
	}
	for _, run := range runs {
		if run.Unchecked != "" {
			d.unchecked = append(d.unchecked, run.Name+": "+run.Unchecked)
		}
	}
	if len(d.unchecked) == len(runs) {
		return fmt.Errorf("no server could check it (%s); call again, or use edit_file", strings.Join(d.unchecked, "; "))
	}
	return nil
}

// withoutReworded drops the errors that were there before, and seem new because they quote the name.
// They are those that taking the rename back would add.
func (d *draft) withoutReworded(ctx context.Context, problems []evidence.Problem) ([]evidence.Problem, error) {
	back := d.changes()
	for i, change := range back {
		back[i].Before, back[i].After = change.After, change.Before
	}
	_, old, err := d.check(ctx, d.after(), back)
	return slices.DeleteFunc(problems, func(p evidence.Problem) bool {
		return slices.ContainsFunc(old, func(o evidence.Problem) bool {
			return o.Path == p.Path && o.Line == p.Line && swap(o.Message, d.from, d.To) == swap(p.Message, d.from, d.To)
		})
	}), err
}
