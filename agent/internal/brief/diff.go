package brief

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/agentls/agentls/internal/workspace"
)

const diffTimeout = 20 * time.Second

// addDiff attaches the changes that a mention of the form diff or diff:REF names. It reports whether it has that form.
func (g *gatherer) addDiff(mention string, budget int) bool {
	word, ref, _ := strings.Cut(mention, ":")
	if word != "diff" {
		return false
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(g.ctx), diffTimeout) // The index's deadline is too short for git.
	defer cancel()
	defer context.AfterFunc(g.ctx, func() {
		if errors.Is(g.ctx.Err(), context.Canceled) {
			cancel()
		}
	})()
	span, err := g.files.Stage.FindSpan(ctx, ref)
	var changes []workspace.FileChange
	if err == nil {
		changes, err = g.files.Stage.Changes(ctx, span)
	}
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		err = fmt.Errorf("git took longer than %v", diffTimeout)
	}
	if err == nil && len(changes) == 0 {
		err = errors.New("there are no such changes")
	}
	if err != nil {
		g.events.Notice("@%s is not attached: %v", mention, err)
		g.add(fmt.Sprintf("@%s is not attached: %v", mention, err))
		return true
	}
	if span.Base == "" {
		g.events.Notice("There is no commit yet, so @diff has every file as new.")
	}
	g.files.Secrets.LearnHistory(ctx) // The old texts may hold a secret that no file has any more.
	heading := g.diffHeading(span, ref)
	patch, omissions := printChanges(g.files, changes, budget-len(heading))
	if omissions != "" {
		g.events.Notice("@%s: %s", mention, omissions)
	}
	g.add(heading + patch + omissions)
	return true
}

func (g *gatherer) diffHeading(span workspace.Span, ref string) string {
	heading := "The user's uncommitted changes"
	switch {
	case span.End != "":
		return fmt.Sprintf("The changes from commit %.8s to %.8s, which the files may not have:\n", span.Base, span.End)
	case ref != "":
		heading = fmt.Sprintf("The changes since commit %.8s, uncommitted ones too", span.Base)
	}
	if g.files.Stage.HasPending() {
		heading += ", without yours that wait for review"
	}
	return heading + ":\n"
}
