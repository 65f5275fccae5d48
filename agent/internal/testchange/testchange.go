// Package testchange finds the existing tests that a proposal deletes, skips or changes.
package testchange

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agentls/agentls/agent/internal/evidence"
	"github.com/agentls/agentls/internal/workspace"
)

// Find reads only the changes' own texts, in time linear in their size. It names a test or a setting where it can.
// What tests share, such as a helper or a golden file, counts for its whole file.
func Find(changes []workspace.Change) (found []evidence.TestChange) {
	files, added := make([]file, len(changes)), newArrivals()
	for i, change := range changes {
		files[i] = readFile(change)
		added.collect(files[i])
	}
	seen := map[evidence.TestChange]bool{}
	for _, f := range files {
		for _, change := range slices.Concat(f.settingChanges(), f.dataChanges(), f.testChanges(added), f.sharedChanges(added)) {
			if !seen[change] {
				seen[change], found = true, append(found, change)
			}
		}
	}
	return found
}

// A file is a change, with line feeds, and what its two texts hold. To is never empty.
type file struct {
	workspace.Change
	old, new contents
}

func readFile(change workspace.Change) file {
	plain := strings.NewReplacer("\r\n", "\n", "\r", "\n")
	change.Before, change.After = plain.Replace(change.Before), plain.Replace(change.After)
	change.To = cmp.Or(change.To, change.Path)
	return file{change, parse(change.Path, change.Before), parse(change.To, change.After)}
}

func (f file) change(kind evidence.TestChangeKind, name string) []evidence.TestChange {
	return []evidence.TestChange{{Kind: kind, Path: f.Path, Name: name}}
}
