package graph

import (
	"context"
	"slices"

	"github.com/agentls/agentls/index/internal/lang"
)

// AllImporters gives the importers of each file in the families of some languages. It stops early if ctx ends.
func (g *Graph) AllImporters(ctx context.Context, languages []*lang.Language) map[string][]string {
	importers := map[string][]string{}
	for _, path := range g.project.Paths() {
		l := lang.Of(path)
		if l == nil || ctx.Err() != nil || !slices.ContainsFunc(languages, func(other *lang.Language) bool { return other.Family == l.Family }) {
			continue
		}
		_, loaded := g.files[path]
		for _, imported := range g.Imports(g.File(path)) {
			importers[imported.Path] = append(importers[imported.Path], path)
		}
		if !loaded { // Holding every file would cost as much memory as the whole index.
			delete(g.files, path)
		}
	}
	return importers
}
