package turn

import (
	"context"
	"encoding/json"
	"maps"
	"slices"

	"github.com/agentls/agentls/internal/model"
)

// guidance gives the instructions, new to the thread, of the folders in which the model has read or changed a file,
// or which some calls name.
func (w *worker) guidance(calls []model.Call) (parts []string) {
	names := slices.Sorted(maps.Keys(w.Seen.All()))
	for _, h := range w.Stage.Hunks() {
		names = append(names, h.Path, h.To)
	}
	for _, call := range calls {
		var a struct{ Path, Cwd string }
		_ = json.Unmarshal(call.Arguments, &a)
		names = append(names, a.Path, a.Cwd)
	}
	for _, part := range w.folders.Enter(names) {
		part = w.files.Secrets.Mask(part)
		if !w.Thread.Keeps(part) {
			parts = append(parts, part)
		}
	}
	return parts
}

// opening gives what a message starts with, and the model must know from then on: where it is, if it has not been told,
// and the instructions for the files that it is shown.
func (j job) opening(ctx context.Context, w *worker) (parts []string) {
	if j.Index == nil {
		return nil
	}
	if !j.withoutTools() && !slices.ContainsFunc(w.Thread.Messages, hasEnvironment) {
		parts = append(parts, j.Secrets.Mask(j.environment(ctx, w)))
	}
	return append(parts, w.guidance(nil)...)
}
