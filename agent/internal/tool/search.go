package tool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/agentls/agentls/agent/internal/deps"
	"github.com/agentls/agentls/index"
	"github.com/agentls/agentls/internal/diff"
)

// Search gives the tool that asks the index for code by its words.
func Search(f *Files) Tool {
	type arguments struct {
		scope
		Query string
		Limit int
	}
	return New(Spec{
		Name: "search", Description: "Find code by words or an identifier, best first.",
		Parameters: "query +path? -glob? -limit?:integer", Example: `{"query": "parse config file"}`,
	}, func(ctx context.Context, a arguments) (string, error) {
		files, chosen, err := f.choose(a.scope)
		if err != nil {
			return "", err
		}
		if files.installed || deps.Installed(chosen.under+"/") != "" {
			return "", errors.New("dependencies are not indexed; use grep or symbol with this path")
		}
		const hitBytes = 100 // about
		limit := min(cmp.Or(max(a.Limit, 0), max(8, f.Budget.scale(5))), max(8, f.Budget.Limit()/hitBytes))
		hits, err := f.Query(ctx, index.Query{Kind: "search", Target: a.Query, Under: chosen.under, Keep: chosen.keep, Limit: limit})
		if err != nil || len(hits) == 0 {
			return "Nothing found; ignored and private files are not searched. Try other words, grep or list_files.", err
		}
		return f.Describe(hits, 3, f.Budget.scale(15)), nil
	})
}

// Describe lists hits by place and signature. The first withCode of them come with their code, cut to maxLines.
// It masks the hits in place.
func (f *Files) Describe(hits []index.Hit, withCode, maxLines int) string {
	var out strings.Builder
	f.maskHits(hits, f.ShowFile)
	for i, hit := range hits {
		fmt.Fprintf(&out, "%s:%d%s: ", hit.Path, hit.Line, labels(hit))
		code := ""
		if i < withCode {
			code = f.excerpt(hit, maxLines)
		}
		if code != "" {
			out.WriteString("\n" + code)
		} else {
			out.WriteString(strings.TrimSpace(hit.Text))
		}
		out.WriteByte('\n')
	}
	return out.String()
}

func labels(hit index.Hit) (text string) {
	if hit.Test {
		text += " (test)"
	}
	if !hit.Certain {
		text += " (uncertain)"
	}
	return text
}

// excerpt gives up to limit lines of a hit's code, or "" if they would only repeat its text.
func (f *Files) excerpt(hit index.Hit, limit int) string {
	_, text, _ := f.Text(hit.Path)
	lines := diff.Lines(text)
	first, last := max(hit.Line, 1), min(hit.EndLine, len(lines))
	if first > last || first == last && strings.TrimSpace(lines[first-1]) == strings.TrimSpace(hit.Text) {
		return ""
	}
	code := Clip(strings.Join(lines[first-1:min(last, first-1+limit)], ""), 200*limit)
	if last >= first+limit {
		code += fmt.Sprintf("[it goes on to line %d]\n", last)
	}
	return code
}
