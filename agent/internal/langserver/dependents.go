package langserver

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/agentls/agentls/index"
)

// maxDependents bounds the unchanged files that a server is asked about.
const maxDependents = 200

// dependents gives the unchanged files to ask about, nearest first, and counts those that the limit leaves out.
func (c *check) dependents(ctx context.Context) (names []string, unasked int) {
	files := c.held.Files()
	unchanged := slices.DeleteFunc(slices.Clone(files), func(name string) bool {
		return !c.recipe.serves(name) || slices.Contains(c.changed, name)
	})
	switch c.recipe.name {
	case "gopls":
		concerned := c.changed
		if slices.ContainsFunc(files, func(name string) bool { return strings.HasSuffix(name, "/go.mod") && !goIgnores(name) }) {
			concerned = slices.Concat(c.changed, c.affected(ctx, unchanged))
		}
		names = c.onePerModule(concerned, unchanged)
	case "rust-analyzer": // Any file has it check them all.
		names = unchanged[:min(len(unchanged), 1)]
	default:
		names = c.affected(ctx, unchanged)
	}
	asked := min(len(names), maxDependents)
	return names[:asked], len(names) - asked
}

// affected picks the files that import the changed ones, and then those that lie under a changed configuration.
// Where the index cannot tell, it takes all.
func (c *check) affected(ctx context.Context, unchanged []string) []string {
	sources := slices.DeleteFunc(slices.Clone(c.changed), func(name string) bool { return !c.recipe.serves(name) })
	importers, err := c.importers(ctx, sources)
	var scopes []string
	for _, name := range c.changed {
		if err != nil || strings.HasSuffix(name, ".d.ts") { // Its declarations may be global.
			scopes = append(scopes, path.Dir(name), ".")
		} else if c.recipe.isConfig(name) {
			scopes = append(scopes, path.Dir(name))
		}
	}
	left := map[string]bool{}
	for _, name := range unchanged {
		left[name] = true
	}
	var names []string
	pick := func(from []string, dir string) {
		for _, name := range from {
			if left[name] && inFolder(dir, name) {
				names, left[name] = append(names, name), false
			}
		}
	}
	pick(importers, ".")
	slices.SortStableFunc(scopes, func(a, b string) int { return len(b) - len(a) })
	for _, dir := range slices.Compact(scopes) {
		pick(unchanged, dir)
	}
	return names
}

// importers looks at the project without the proposal, where imports of a deleted or moved file still resolve.
func (c *check) importers(ctx context.Context, sources []string) ([]string, error) {
	if len(sources) == 0 {
		return nil, nil
	}
	x, err := c.index()
	if err != nil {
		return nil, err
	}
	return x.Dependents(ctx, sources, c.Before.Text)
}

func (c *check) index() (*index.Index, error) {
	if c.project.Index == nil {
		return nil, errors.ErrUnsupported
	}
	return c.project.Index()
}
