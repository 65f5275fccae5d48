// Package misfit finds the calls that a proposal has broken by changing a function's parameters.
package misfit

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/agentls/agentls/agent/internal/tool"
	"github.com/agentls/agentls/index"
	"github.com/agentls/agentls/internal/diff"
	"github.com/agentls/agentls/internal/workspace"
)

// A Call has too few or too many arguments for its function.
type Call struct {
	index.Hit        // where the function's name stands
	Code      string // from that name to the closing parenthesis
	Signature string
	takes     arity
}

// Find gives the certain misfits among the calls of each function whose first line the proposal changes, tests last.
func Find(ctx context.Context, env *tool.Env) (calls []Call) {
	for _, function := range resigned(env) {
		takes, known := parameters(function.Text, function.Name)
		if !known {
			continue
		}
		uses, _ := env.Query(ctx, index.Query{Kind: "references", Target: fmt.Sprintf("%s:%d:%d", function.Path, function.Line, function.Column)})
		for _, use := range uses {
			_, text, _ := env.Text(use.Path)
			if code, count := callAt(from(text, use), use.Name); use.Certain && code != "" && !takes.fits(count) {
				calls = append(calls, Call{use, code, function.Text, takes})
			}
		}
	}
	tests := slices.DeleteFunc(slices.Clone(calls), func(c Call) bool { return !c.Test })
	return append(slices.DeleteFunc(calls, func(c Call) bool { return c.Test }), tests...)
}

// resigned gives the functions whose first line a pending hunk writes. Overloaded ones are left out.
func resigned(env *tool.Env) (functions []index.Hit) {
	var paths []string
	written := map[[2]string]bool{}
	for _, hunk := range env.Stage.Hunks() {
		if hunk.Kind == workspace.Edit && hunk.State == workspace.Pending {
			paths = append(paths, hunk.Path)
			for _, line := range hunk.Edit.New {
				written[[2]string{hunk.Path, strings.TrimSpace(line)}] = true
			}
		}
	}
	for _, path := range slices.Compact(slices.Sorted(slices.Values(paths))) {
		_, text, _ := env.Text(path)
		lines, symbols := diff.Lines(text), index.Parse(path, []byte(text)).Symbols
		for _, s := range symbols {
			overloaded := slices.ContainsFunc(symbols, func(o index.Hit) bool { return o != s && o.Name == s.Name && o.Container == s.Container })
			if (s.Kind == "function" || s.Kind == "method") && !overloaded && written[[2]string{path, strings.TrimSpace(lines[s.Line-1])}] {
				functions = append(functions, s)
			}
		}
	}
	return functions
}

// from gives a text from a hit on.
func from(text string, hit index.Hit) string {
	lines := diff.Lines(text)
	rest := strings.Join(lines[min(hit.Line-1, len(lines)):], "")
	return rest[min(hit.Column-1, len(rest)):]
}

// Mend gives a file's text with the call replaced by the first one in a reply that fits, or else as it was.
func (c Call) Mend(text, reply string) string {
	rest := from(text, c.Hit)
	after, unmoved := strings.CutPrefix(rest, c.Code)
	for line := range strings.Lines(reply) {
		if at := strings.Index(line, c.Name+"("); at >= 0 && unmoved && !declares.MatchString(line[:at]) {
			if code, count := callAt(reply[at:], c.Name); code != "" && c.takes.fits(count) {
				return text[:len(text)-len(rest)] + code + after
			}
		}
		reply = reply[len(line):]
	}
	return text
}
