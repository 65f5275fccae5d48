package tool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"unicode/utf8"

	"github.com/agentls/agentls/agent/internal/mirror"
	"github.com/agentls/agentls/internal/diff"
	"github.com/agentls/agentls/internal/secret"
	"github.com/agentls/agentls/internal/workspace"
)

// stageChanges merges a command's changes into the stage, and gives notes for the model on what was kept.
// It updates the overlay state to the files as the command left them, whether or not a change is kept.
// moved has the user's name for each file that the stage has moved.
func (c *Commands) stageChanges(ctx context.Context, line string, result mirror.Result, moved map[string]string, state map[string][]byte) (notes []string) {
	if c.ReadOnly {
		return nil
	}
	guard := newGitGuard(ctx, c.Files.Stage, line, result, moved)
	var allowed []mirror.Change
	dropped := map[string][]string{} // paths by reason
	for _, change := range result.Changes {
		state[change.Path] = nil
		if change.After != nil {
			state[change.Path] = []byte(workspace.Decode(change.After))
		}
		change, err := guard.protect(change)
		if err != nil {
			dropped[err.Error()] = append(dropped[err.Error()], change.Path)
		} else {
			allowed = append(allowed, change)
		}
	}
	var changed []string
	renamed := c.stageMoves(ctx, allowed)
	for _, change := range allowed {
		var err error
		if !renamed[change.Path] {
			err = c.stageChange(ctx, change)
		}
		if err != nil {
			dropped[err.Error()] = append(dropped[err.Error()], change.Path)
		} else {
			changed = append(changed, change.Path)
		}
	}
	for _, reason := range slices.Sorted(maps.Keys(dropped)) {
		notes = append(notes, fmt.Sprintf("Its change to %s is not kept: %s.", joinFirst(dropped[reason], 10), reason))
	}
	if len(changed) > 0 {
		notes = append(notes, "It changed: "+joinFirst(changed, 20))
	}
	if len(guard.restored) > 0 {
		notes = append(notes, "The user's uncommitted changes are put back in "+joinFirst(guard.restored, 10)+".")
	}
	return notes
}

var errUserChanged = errors.New("the user changed the file meanwhile")

// stageChange stages the change to one file, or gives the reason why it cannot be kept.
func (c *Commands) stageChange(ctx context.Context, change mirror.Change) error {
	name, err := c.Files.Locate(change.Path)
	if err != nil {
		return err
	}
	before, after := workspace.Decode(change.Before), workspace.Decode(change.After)
	switch {
	case change.After == nil:
		text, err := c.Files.Stage.Read(name)
		if err == nil && !diff.Same(text, before) {
			return cmp.Or(c.Files.Stage.CheckSaved(name), errUserChanged)
		}
		return c.Files.Stage.Delete(ctx, name)
	case change.Before != nil && diff.Same(before, after):
		return errors.New("a proposal cannot change only line endings or an encoding")
	case secret.AddsMask(before, after):
		return errors.New("it would put a mask where a secret belongs")
	}
	defer c.Files.Stage.EncodeLike(ctx, name, change.After)
	return c.Files.Stage.Update(ctx, name, func(text string, exists bool) (string, error) {
		if !utf8.ValidString(before) && utf8.ValidString(text) { // The editor has decoded the file.
			decoded, exact := workspace.Respell(after, before, text)
			if !exact {
				return "", errors.New("the file is open and not UTF-8, so only ASCII can be added to it")
			}
			before, _ = workspace.Respell(before, before, text)
			after = decoded
		}
		merged, clean := diff.Merge(before, after, text)
		if !clean || exists != (change.Before != nil) {
			return "", errUserChanged
		}
		return merged, nil
	})
}
