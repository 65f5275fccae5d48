package turn

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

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
		names = append(names, namedPaths(call)...)
	}
	for _, part := range w.folders.Enter(names) {
		part = w.files.Secrets.Mask(part)
		if !w.Thread.Keeps(part) {
			parts = append(parts, part)
		}
	}
	return parts
}

var (
	exploringTools = []string{"run_command", "list_files", "grep", "search", "symbol"}
	pathLike       = regexp.MustCompile(`[^\s;&|()<>'"=,]+`)
)

// namedPaths gives what may be paths in the arguments of a call that looks around or runs something.
func namedPaths(call model.Call) (paths []string) {
	const mostWords = 30
	var arguments map[string]any
	if slices.Contains(exploringTools, call.Name) {
		_ = json.Unmarshal(call.Arguments, &arguments)
	}
	for _, key := range slices.Sorted(maps.Keys(arguments)) {
		if text, ok := arguments[key].(string); ok && key != "query" && key != "description" {
			firstLine, _, _ := strings.Cut(fmt.Sprintf("%.1000s", text), "\n")
			paths = append(append(paths, firstLine), pathLike.FindAllString(firstLine, mostWords)...)
		}
	}
	return paths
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
	if told := toldFolder(w.Thread.Messages); !j.withoutTools() && j.describeFolder() != told && (told != "" || j.Folder != "") {
		parts = append(parts, j.describeFolder())
	}
	return append(parts, w.guidance(nil)...)
}
