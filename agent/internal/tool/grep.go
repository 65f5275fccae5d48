package tool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/agentls/agentls/index"
	"github.com/agentls/agentls/internal/workspace"
)

const (
	maxHits        = 50     // shown in a small window
	maxCountedHits = 20_000 // at which a grep stops looking
	fewHits        = 3      // So few are most likely the place to edit, and come with fewHitsMargin unasked.
	fewHitsMargin  = 6
)

type grepArguments struct {
	scope
	Pattern, Type          string
	Context, Before, After *int
	Limit, Offset          int
	Literal                bool
	IgnoreCase             bool   `json:"ignore_case"`
	CaseSensitive          *bool  `json:"case_sensitive"`
	OutputMode             string `json:"output_mode"`
}

// Grep gives the tool that finds the lines that match a regular expression.
func Grep(f *Files) Tool {
	return New(Spec{
		Name: "grep", Description: "Find the lines that match a regular expression.",
		More: "context adds that many lines around each, exact enough to edit from. glob picks files, as *.go.",
		Parameters: "pattern path? +glob? +context?:integer -exclude? -type? -before?:integer -after?:integer -limit?:integer -offset?:integer " +
			"-literal?:boolean -ignore_case?:boolean -case_sensitive?:boolean -line_numbers?:boolean -output_mode?",
		Example: `{"pattern": "TODO|FIXME"}`, Bounded: true,
	}, func(ctx context.Context, a grepArguments) (string, error) {
		if !slices.Contains([]string{"", "content", "files_with_matches", "count"}, a.OutputMode) {
			return "", fmt.Errorf("there is no output_mode %.40q; use content, files_with_matches or count", a.OutputMode)
		}
		if a.Type != "" && len(a.Glob) > 0 {
			return "", errors.New("type and glob cannot go together; give only glob")
		}
		if a.Type != "" {
			a.Glob = globs{"*.{" + cmp.Or(typeExtensions[a.Type], a.Type) + "}"}
		}
		a.Limit, a.Offset = min(max(a.Limit, 0), maxCountedHits), min(max(a.Offset, 0), maxCountedHits)
		files, chosen, err := f.choose(a.scope)
		if err != nil {
			return "", err
		}
		result, err := files.grep(ctx, a, chosen)
		return files.origin() + files.copyNote(chosen.under) + result, err
	})
}

// typeExtensions has those of ripgrep's file types that are more than an extension of the same name.
var typeExtensions = map[string]string{
	"py": "py,pyi", "python": "py,pyi", "js": "js,jsx,mjs,cjs,vue", "javascript": "js,jsx,mjs,cjs", "ts": "ts,tsx,mts,cts",
	"typescript": "ts,tsx,mts,cts", "rust": "rs", "ruby": "rb", "c": "c,h", "cpp": "cpp,cc,cxx,hpp,hh,hxx,h", "csharp": "cs",
	"kotlin": "kt,kts", "markdown": "md,mdx", "yaml": "yaml,yml", "sh": "sh,bash,zsh",
}

func (a grepArguments) expression() string {
	expression := a.Pattern
	if a.Literal {
		expression = regexp.QuoteMeta(expression)
	}
	if a.IgnoreCase || a.CaseSensitive != nil && !*a.CaseSensitive {
		expression = "(?i)" + expression
	}
	return expression
}

// margin gives the lines to show around each hit, which are usual unless the call says otherwise.
func (a grepArguments) margin(usual int) margin {
	if cmp.Or(a.Context, a.Before, a.After) != nil {
		usual = 0
	}
	return margin{max(0, *cmp.Or(a.Before, a.Context, &usual)), max(0, *cmp.Or(a.After, a.Context, &usual))}
}

func (f *Files) grep(ctx context.Context, a grepArguments, chosen selection) (string, error) {
	byFile := a.OutputMode == "files_with_matches" || a.OutputMode == "count"
	q := index.Query{Kind: "grep", Target: a.expression(), Under: chosen.under, Keep: chosen.keep, Limit: a.Offset + maxCountedHits}
	if !byFile && !f.Budget.Roomy() {
		a.Limit = cmp.Or(a.Limit, maxHits)
		q.Limit = a.Offset + a.Limit + 1
	}
	hits, err := f.Query(ctx, q)
	switch {
	case err != nil:
		return "", err
	case len(hits) == 0:
		return f.explainNoMatch(chosen)
	case byFile:
		return f.formatCounts(hits, a, len(hits) == q.Limit), nil
	case a.Offset >= len(hits):
		return "", fmt.Errorf("only %d lines match; give a smaller offset", len(hits))
	}
	usualMargin, budget := 0, f.Budget.unasked()
	if f.Budget.Roomy() && len(hits) <= fewHits {
		usualMargin = fewHitsMargin
	}
	wanted := hits[a.Offset:]
	if a.Limit > 0 {
		wanted, budget = wanted[:min(len(wanted), a.Limit)], f.Budget.Limit()
	}
	text, shown := f.formatLines(wanted, a.margin(usualMargin), budget)
	if f.Budget.Roomy() && shown < len(wanted) && a.Limit+a.Offset == 0 { // The model will most likely narrow this.
		text, shown = f.formatLines(wanted, a.margin(usualMargin), budget/2)
	}
	rest := hits[a.Offset+shown:]
	switch {
	case len(rest) == 0:
		return text, nil
	case !f.Budget.Roomy():
		return text + "[more lines match; narrow the pattern or the path]", nil
	}
	count := fmt.Sprint(len(rest))
	if len(hits) == q.Limit {
		count = "at least " + count
	}
	return fmt.Sprintf("%s[%s more lines match, in %s; narrow the pattern or the path, or go on with offset %d]",
		text, count, joinFirst(countByFile(rest), 10), a.Offset+shown), nil
}

// formatCounts lists the files that match, each with its number of lines. stopped tells that the grep did not look at all.
func (f *Files) formatCounts(hits []index.Hit, a grepArguments, stopped bool) string {
	entries := countByFile(hits)
	if a.Offset >= len(entries) {
		return fmt.Sprintf("Only %d files match; give a smaller offset.", len(entries))
	}
	var out strings.Builder
	for i, entry := range entries[a.Offset:] {
		if i > 0 && (i == a.Limit || out.Len()+len(entry) > f.Budget.unasked()) {
			return fmt.Sprintf("%s[more files match; go on with offset %d]", &out, a.Offset+i)
		}
		out.WriteString(entry + "\n")
	}
	if stopped {
		fmt.Fprintf(&out, "[stopped after %d lines; narrow the pattern or the path]", len(hits))
	}
	return out.String()
}

// explainNoMatch says what a grep that found nothing has not looked at.
func (f *Files) explainNoMatch(chosen selection) (string, error) {
	under := chosen.under
	files, _, _ := f.filesUnder(under)
	switch isFolder := f.isFolder(under) || len(files) > 0 && !slices.Contains(files, under); {
	case chosen.keep != nil && len(files) > 0 && !slices.ContainsFunc(files, chosen.keep):
		return "No file matches the glob, so nothing was searched; ignored files count only if path names them. Try a wider glob.", nil
	case isFolder && f.installed:
		return "No line matches. Private and binary files, and those over 8 MiB, are not searched. Try a shorter pattern.", nil
	case isFolder:
		return "No line matches. Private and binary files are not searched, and ignored ones only if path names them. Try a shorter pattern, or search.", nil
	}
	info, _ := os.Stat(f.Stage.OnDisk(under))
	if _, _, err := f.Text(under); err != nil && (info == nil || info.Size() <= workspace.MaxFileSize || f.installed) {
		return "", err
	}
	return "No line of " + under + " matches. Try a shorter pattern.", nil
}
