package tool

import (
	"context"
	"path"

	"github.com/agentls/agentls/agent/internal/mirror"
)

// stageMoves stages as a move each file that a command deleted and created elsewhere with the same bytes, so that it keeps
// its mode, and the user's lines stay theirs. It gives both paths of each.
func (c *Commands) stageMoves(ctx context.Context, changes []mirror.Change) (staged map[string]bool) {
	type likeness struct{ base, text string }
	staged = map[string]bool{}
	for _, key := range []func(name string, raw []byte) likeness{
		func(name string, raw []byte) likeness { return likeness{path.Base(name), string(raw)} },
		func(_ string, raw []byte) likeness { return likeness{text: string(raw)} },
	} {
		deleted := map[likeness][]string{}
		for _, change := range changes {
			if change.After == nil && !staged[change.Path] {
				k := key(change.Path, change.Before)
				deleted[k] = append(deleted[k], change.Path)
			}
		}
		delete(deleted, likeness{}) // Only its name can show that an empty file is the same.
		for _, change := range changes {
			if change.Before != nil || staged[change.Path] {
				continue
			}
			k := key(change.Path, change.After)
			if len(deleted[k]) == 0 {
				continue
			}
			from := deleted[k][0]
			err := c.stageMove(ctx, from, change.Path)
			if err == nil { // Or else they are staged apart, each with its own outcome.
				staged[from], staged[change.Path], deleted[k] = true, true, deleted[k][1:]
			}
		}
	}
	return staged
}

func (c *Commands) stageMove(ctx context.Context, oldPath, newPath string) error {
	from, err := c.Files.Locate(oldPath)
	if err != nil {
		return err
	}
	to, err := c.Files.Locate(newPath)
	if err != nil {
		return err
	}
	return c.Files.Stage.Move(ctx, from, to)
}
