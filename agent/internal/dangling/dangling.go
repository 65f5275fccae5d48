// Package dangling finds, with the index alone, the uses that a proposal has left without their declaration.
//
// It puts back what the proposal removes, and asks who uses that. A use dangles if it stands for nothing
// in the proposal itself. Where the index cannot tell, nothing is reported.
package dangling

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/agentls/agentls/agent/internal/evidence"
	"github.com/agentls/agentls/index"
	"github.com/agentls/agentls/internal/workspace"
)

// These bound the cost of a large proposal.
const (
	maxFiles       = 200 // that are searched for lost declarations
	maxLostFiles   = 20  // whose importers are looked for, each in the whole project
	maxUsesOfAName = 20
	maxProblems    = 50
)

// timeLimit counts from the index's first answer, which waits for its build. Tests lengthen it.
var timeLimit = 5 * time.Second

// Find gives the uses of symbols and the imports of files that c renames, moves or deletes, tests last.
func Find(ctx context.Context, x *index.Index, c workspace.Comparison) []evidence.Problem {
	f := &finder{ctx: ctx, index: x, after: c.After.Text, restored: maps.Clone(c.After.Text), files: map[string]*file{}, brokenModules: map[string]bool{}}
	var files []*file
	for _, change := range c.Changes {
		if len(files) < maxFiles && ctx.Err() == nil && isSource(change.Path) {
			file := readFile(change)
			files, f.files[change.Path] = append(files, file), file
			if change.Kind != workspace.Create {
				f.restored[change.Path] = []byte(file.restored())
			}
		}
	}
	f.findImports(files)
	f.findUses(files)
	byPlace := func(a, b evidence.Problem) int { return cmp.Or(cmp.Compare(a.Path, b.Path), a.Line-b.Line) }
	slices.SortStableFunc(f.inCode, byPlace)
	slices.SortStableFunc(f.inTests, byPlace)
	return slices.Compact(append(f.inCode, f.inTests...))
}

type finder struct {
	ctx             context.Context
	index           *index.Index
	after, restored map[string][]byte // overlays: the proposal, and the proposal with all that it removes
	files           map[string]*file  // by their old paths
	brokenModules   map[string]bool   // whose imports are reported, which says enough
	deadline        time.Time
	inCode, inTests []evidence.Problem
}

func (f *finder) ask(overlay map[string][]byte, kind, target string) (hits []index.Hit, answered bool) {
	return f.query(index.Query{Kind: kind, Target: target, Overlay: overlay})
}

// query gives the index's answer. answered is false if it failed, or if the search is over.
func (f *finder) query(q index.Query) (hits []index.Hit, answered bool) {
	if f.isDone() {
		return nil, false
	}
	hits, err := f.index.Query(f.ctx, q)
	if f.deadline.IsZero() {
		f.deadline = time.Now().Add(timeLimit)
	}
	return hits, err == nil
}

func (f *finder) isDone() bool {
	return f.ctx.Err() != nil || len(f.inCode)+len(f.inTests) >= maxProblems || !f.deadline.IsZero() && time.Now().After(f.deadline)
}

// inProposal takes a hit from the restored text to the proposed one. found is false if it is in a restored part.
func (f *finder) inProposal(hit index.Hit) (_ index.Hit, found bool) {
	file := f.files[hit.Path]
	if file == nil {
		return hit, true
	}
	hit.Line, found = file.lineAfter(hit.Line)
	return hit, found
}

func (f *finder) report(at index.Hit, message string) {
	problem := evidence.Problem{Path: at.Path, Line: at.Line, Message: message, Source: "index"}
	if at.Test {
		f.inTests = append(f.inTests, problem)
	} else {
		f.inCode = append(f.inCode, problem)
	}
}

func position(hit index.Hit) string { return fmt.Sprintf("%s:%d:%d", hit.Path, hit.Line, hit.Column) }
