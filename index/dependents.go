package index

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/agentls/agentls/index/internal/lang"
)

// Dependents gives the files that import any of the paths, directly or through others, nearest first. It costs
// about as much as one query for importers. The error is errors.ErrUnsupported if a path's language is unknown.
func (x *Index) Dependents(ctx context.Context, paths []string, overlay map[string][]byte) (found []string, err error) {
	var languages []*lang.Language
	for _, path := range paths {
		languages = append(languages, lang.Of(path))
	}
	if slices.Contains(languages, nil) {
		return nil, errors.ErrUnsupported
	}
	s, err := x.current(ctx)
	if err != nil {
		return nil, err
	}
	defer func() { // One odd file must not end the server.
		if fault := recover(); fault != nil {
			found, err = nil, fmt.Errorf("the index failed on the dependents of %q: %v", paths, fault)
		}
	}()
	importers := x.newAnswerer(ctx, s, Query{Overlay: overlay}).graph.AllImporters(ctx, languages)
	if s.store.Damaged() {
		return nil, errors.New("the index is being rebuilt: try again")
	}
	queue, seen := slices.Clone(paths), map[string]bool{}
	for _, path := range paths {
		seen[path] = true
	}
	for i := 0; i < len(queue); i++ {
		for _, importer := range importers[queue[i]] {
			if !seen[importer] {
				seen[importer], queue = true, append(queue, importer)
			}
		}
	}
	return queue[len(paths):], ctx.Err()
}
