package brief

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/agentls/agentls/agent/internal/notebook"
	"github.com/agentls/agentls/agent/internal/tool"
	"github.com/agentls/agentls/internal/diff"
	"github.com/agentls/agentls/internal/workspace"
)

// Patch prints changes for a model within budget bytes: masked, and without the text of any private file.
// It ends with the names of the files that it leaves out.
func Patch(files *tool.Files, changes []workspace.FileChange, budget int) string {
	patch, omissions := printChanges(files, changes, budget)
	return patch + omissions
}

// filePatch is one file's part of a patch.
type filePatch struct {
	name, text string
	omitted    string // why the text is missing or cut off
}

// printChanges is Patch in two parts. Where the budget is short, small changes come before large ones,
// which are mostly generated.
func printChanges(files *tool.Files, changes []workspace.FileChange, budget int) (patch, omissions string) {
	const leastPart, roomForCut = 1000, 50
	var parts []*filePatch
	total, forNames := 0, min(budget/5, 2000)
	for _, change := range joinMoves(changes) {
		part := printChange(files, change)
		parts, total = append(parts, part), total+len(part.text)
	}
	room := budget
	if total > budget || slices.ContainsFunc(parts, func(p *filePatch) bool { return p.omitted != "" }) {
		room -= forNames
	}
	for _, part := range slices.SortedStableFunc(slices.Values(parts), func(a, b *filePatch) int { return len(a.text) - len(b.text) }) {
		switch {
		case len(part.text) <= room:
		case room >= leastPart:
			part.text, part.omitted = tool.Clip(part.text, room-roomForCut)+"\n", "only the end"
		default:
			part.text, part.omitted = "", "no room"
		}
		room = max(0, room-len(part.text))
	}
	var texts []string
	for _, part := range parts {
		texts = append(texts, part.text)
	}
	return strings.Join(texts, ""), listOmitted(parts, forNames+room)
}

// joinMoves makes one change of a deleted file and a created one with the same text.
func joinMoves(changes []workspace.FileChange) []workspace.FileChange {
	changes = slices.Clone(changes)
	deleted := map[string]*workspace.FileChange{}
	for i, c := range changes {
		if c.To == "" && c.Before != "" {
			deleted[c.Before] = &changes[i]
		}
	}
	for i, c := range changes {
		if old := deleted[c.After]; c.From == "" && old != nil && old.From != "" {
			changes[i].From, changes[i].Before, old.From = old.From, old.Before, ""
		}
	}
	return slices.DeleteFunc(changes, func(c workspace.FileChange) bool { return c.From+c.To == "" })
}

func printChange(files *tool.Files, c workspace.FileChange) *filePatch {
	part := &filePatch{name: cmp.Or(c.To, c.From), omitted: c.Unread}
	isPrivate := func(name, text string) bool {
		return name != "" && (files.Excluded.Match(name, false) || files.Excluded.MatchText(name, text) || workspace.InGitFolder(name))
	}
	switch {
	case strings.ContainsFunc(c.From+c.To, unicode.IsControl):
		part.name, part.omitted = fmt.Sprintf("%q", part.name), "an odd name"
	case isPrivate(c.From, c.Before) || isPrivate(c.To, c.After):
		part.omitted = "private"
	case c.Unread != "":
	case workspace.IsBinary(c.Before) || workspace.IsBinary(c.After):
		part.text = diff.File{From: c.From, To: c.To, Binary: c.Before != c.After}.Unified()
	default:
		// Whole texts are masked, since a hunk may hold only a part of a secret, which masking would not recognise.
		before, after := files.ShowFile(c.From, c.Before), files.ShowFile(c.To, c.After)
		part.text = diff.File{From: c.From, To: c.To, Text: before, Edits: diff.Compute(before, after)}.Unified()
		if notebook.Named(part.name) && before == after && c.Before != c.After {
			part.omitted = "changes that a notebook's cells do not show"
		}
	}
	return part
}

// listOmitted names what a patch lacks, by reason, in about budget bytes at most.
func listOmitted(parts []*filePatch, budget int) string {
	const roomForReason = 60
	byReason := map[string][]string{}
	for _, part := range parts {
		byReason[part.omitted] = append(byReason[part.omitted], part.name)
	}
	delete(byReason, "")
	var sentences []string
	budget -= roomForReason * len(byReason)
	for _, reason := range slices.SortedFunc(maps.Keys(byReason), func(a, b string) int { return cmp.Or(len(byReason[a])-len(byReason[b]), cmp.Compare(a, b)) }) {
		names, fitting := byReason[reason], 0
		for ; fitting < len(names) && len(names[fitting]) < budget; fitting++ {
			budget -= len(names[fitting]) + len(", ")
		}
		if fitting < len(names) {
			names = append(names[:fitting], fmt.Sprint(len(names)-fitting, " unnamed"))
		}
		sentences = append(sentences, fmt.Sprintf("Left out (%s): %s.", reason, strings.Join(names, ", ")))
	}
	return strings.Join(sentences, " ")
}
