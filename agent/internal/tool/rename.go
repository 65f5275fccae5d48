package tool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/agentls/agentls/agent/internal/langserver"
	"github.com/agentls/agentls/agent/internal/rename"
)

// Rename gives the tool that renames a symbol through a language server. files must have an index.
//
// It leaves Seen alone, since the model is not shown the new lines. So a rewrite from its old reading
// is merged with the rename, and cannot undo it.
func Rename(files *Files, servers *langserver.Pool, project langserver.Project) Tool {
	type arguments struct {
		Name, To string
		All      *bool
	}
	return New(Spec{
		Name: "rename", Description: "Rename a symbol (Name, Type.Name or PATH:LINE) with all its uses and overrides, in every file. to is the new name.",
		Parameters: "name to all?:boolean", Example: `{"name": "Server.Start", "to": "Run"}`, Effect: Writes,
	}, func(ctx context.Context, a arguments) (string, error) {
		x, err := files.Index()
		if err != nil {
			return "", err
		}
		bare := func(name string) string { return strings.TrimSuffix(strings.TrimSpace(name), "()") }
		request := rename.Request{Name: bare(a.Name), To: bare(a.To), All: a.All, Stage: files.Stage, Index: x, Servers: servers, Project: project}
		result, err := rename.Run(ctx, request)
		if err != nil {
			return "", cmp.Or(ctx.Err(), errors.New(files.Show("nothing was renamed: "+err.Error())))
		}
		return files.describeRename(result), nil
	})
}

func (f *Files) describeRename(result rename.Result) string {
	const maxRemaining = 8
	var names, paths []string
	for _, declaration := range result.Declarations {
		if name := rename.FullName(declaration); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	for _, change := range result.Changes {
		paths = append(paths, change.Path)
	}
	lines := []string{fmt.Sprintf("Renamed %s to %s in %s.", joinFirst(names, 10), result.To, joinFirst(paths, 20))}
	for _, reason := range result.Unchecked {
		lines = append(lines, "Not checked by "+reason+".")
	}
	shown := result.Remaining[:min(len(result.Remaining), maxRemaining)]
	f.MaskHits(shown)
	if len(shown) > 0 {
		lines = append(lines, result.From+" still stands here; edit the places that mean it:")
	}
	for _, hit := range shown {
		lines = append(lines, fmt.Sprintf("%s:%d: %.120s", hit.Path, hit.Line, Plain(hit.Text)))
	}
	if more := len(result.Remaining) - len(shown); more > 0 {
		lines = append(lines, fmt.Sprintf("[%d more; grep finds them]", more))
	}
	return strings.Join(lines, "\n")
}
