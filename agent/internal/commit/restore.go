package commit

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/agentls/agentls/internal/diff"
	"github.com/agentls/agentls/internal/workspace"
)

// snapshot gives the bytes on disk of the files in the commit, by the project's names.
func (p *plan) snapshot() map[string][]byte {
	saved := map[string][]byte{}
	for _, f := range p.files {
		if raw, err := os.ReadFile(p.project.OnDisk(f.To)); err == nil {
			saved[f.To] = raw
		}
	}
	return saved
}

// restore puts back the files that changed while the hooks ran, and names each in its error. The user may be the one
// who wrote a file, so one that the editor has as on disk stays, and the text of any other is kept in the repository.
func (p *plan) restore(ctx context.Context, saved map[string][]byte) error {
	var errs []error
	for _, name := range slices.Sorted(maps.Keys(saved)) {
		now, err := os.ReadFile(p.project.OnDisk(name))
		if err == nil && bytes.Equal(now, saved[name]) {
			continue
		}
		outcome, id := "stays so", ""
		if err == nil && !p.editorHas(name, now) {
			id, err = p.Store(ctx, "", now)
		}
		if err == nil && id != "" {
			err = p.project.Replace(name, now, saved[name])
			outcome = fmt.Sprintf("is put back; git show %.12s prints the changed text", id)
		}
		if err != nil {
			outcome = fmt.Sprint("cannot be put back: ", err)
		}
		errs = append(errs, fmt.Errorf("%s was changed while the hooks ran, and %s", name, outcome))
	}
	return errors.Join(errs...)
}

func (p *plan) editorHas(name string, raw []byte) bool {
	if p.project.Buffers == nil {
		return false
	}
	text, open := p.project.Buffers()[name]
	return open && diff.Same(text, workspace.Decode(raw))
}
