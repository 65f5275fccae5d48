package tool

import (
	"context"
	"fmt"
	"strings"

	"github.com/agentls/agentls/index"
)

const maxHits = 50

func (e *Env) grep() Tool {
	return New(Spec{
		Name: "grep", Description: "Find the lines that match a regular expression.",
		Parameters: "pattern path?", Example: `{"pattern": "TODO|FIXME"}`,
	}, func(ctx context.Context, a struct{ Pattern, Path string }) (string, error) {
		under, err := e.Locate(a.Path)
		if err != nil {
			return "", err
		}
		if under == "." {
			under = ""
		}
		hits, err := e.Query(ctx, index.Query{Kind: "grep", Target: a.Pattern, Under: under, Limit: maxHits + 1})
		if err != nil || len(hits) == 0 {
			return "No line matches. Try a shorter pattern, or search.", err
		}
		var out strings.Builder
		for _, hit := range hits[:min(len(hits), maxHits)] {
			fmt.Fprintf(&out, "%s:%d", hit.Path, hit.Line)
			if hit.Name != "" && hit.Kind != "file" {
				out.WriteString(" in " + hit.Name)
			}
			out.WriteString(": " + strings.TrimSpace(hit.Text) + "\n")
		}
		if len(hits) > maxHits {
			out.WriteString("[more lines match; narrow the pattern or the path]")
		}
		return out.String(), nil
	})
}
