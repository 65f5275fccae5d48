package langserver

import (
	"context"
	"errors"
	"path"
	"regexp"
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
// Imports that only spell a file's name come last: the server may have search paths that the index lacks.
func (c *check) importers(ctx context.Context, sources []string) ([]string, error) {
	if len(sources) == 0 {
		return nil, nil
	}
	x, err := c.index()
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, c.project.limit()/4) // A first build must leave the server some time.
	defer cancel()
	names, err := x.Dependents(ctx, sources, c.Before.Text)
	if err != nil || c.recipe.name == "gopls" {
		return names, err
	}
	var modules []string
	for _, name := range sources {
		module, _, _ := strings.Cut(path.Base(name), ".")
		if module == "__init__" || module == "index" {
			module = path.Base(path.Dir(name))
		}
		modules = append(modules, regexp.QuoteMeta(module))
	}
	spelled, err := c.grep(ctx, importLine+`(`+strings.Join(modules, "|")+`)\b`, 0)
	return append(names, spelled...), err
}

// importLine matches an import up to the start of any name in it.
const importLine = `(^\s*(import|from|#\s*include)\b|\bfrom ['"]|\b(import|require)\().*\b`

// grep gives the file of each line that matches without the proposal.
func (c *check) grep(ctx context.Context, pattern string, limit int) (names []string, err error) {
	x, err := c.index()
	if err != nil {
		return nil, err
	}
	hits, err := x.Query(ctx, index.Query{Kind: "grep", Target: pattern, Limit: limit, Overlay: c.Before.Text})
	for _, hit := range hits {
		names = append(names, hit.Path)
	}
	return names, err
}

func (c *check) index() (*index.Index, error) {
	if c.project.Index == nil {
		return nil, errors.ErrUnsupported
	}
	return c.project.Index()
}
