package agent

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/agentls/agentls/index"
	"github.com/agentls/agentls/internal/workspace"
)

// Mentions gives what may follow @ in a prompt and starts with begun, in any letter case: "diff" and the entries of
// one folder, or else symbols. Paths start from Options.Folder, and a folder's ends with a slash.
// What is ignored or excluded is left out. Symbols wait for the index until ctx ends.
func (a *Agent) Mentions(ctx context.Context, begun string) []string {
	settings, err := a.settings()
	if err != nil || a.project.Root == "" {
		return nil
	}
	names := a.folderEntries(begun, workspace.NewExclusions(a.project.Root, settings.Exclude))
	names = slices.DeleteFunc(append(names, "diff"), func(name string) bool { return !startsWith(name, begun) })
	if len(names) == 0 && symbolStart.MatchString(begun) {
		names = a.symbolsFrom(ctx, begun)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func startsWith(name, begun string) bool {
	return strings.HasPrefix(strings.ToLower(name), strings.ToLower(begun))
}

// folderEntries lists the folder in which a begun path ends. As in a shell, a hidden entry needs its dot.
func (a *Agent) folderEntries(begun string, excluded workspace.Exclusions) (entries []string) {
	written, base := path.Split(begun)
	folder, err := a.project.Locate(path.Join(a.options.Folder, written))
	if err != nil || path.IsAbs(written) {
		return nil
	}
	ignores := workspace.NewIgnores(a.project.Root)
	list := func(name string, isDir bool) (skip bool) {
		entry := path.Base(name)
		if name == folder || entry[0] == '.' && base == "" || ignores.Match(name, isDir) || excluded.Match(name, isDir) {
			return true
		}
		if isDir {
			entry += "/"
		}
		entries = append(entries, written+entry)
		return true
	}
	workspace.Walk(a.project.Root, folder, list, nil)
	return entries
}

// symbolStart matches enough of a symbol's name to search for, with its type or without.
var symbolStart = regexp.MustCompile(`^(?:[\pL\pN_]+\.)?([\pL\pN_]{2,})$`)

func (a *Agent) symbolsFrom(ctx context.Context, begun string) (names []string) {
	const maxLines = 2000
	x, err := a.Index()
	if err != nil {
		return nil
	}
	// A search finds only whole words. A line that grep finds comes with the symbol that it lies in.
	hits, _ := x.Query(ctx, index.Query{Kind: "grep", Target: `(?i)\b` + symbolStart.FindStringSubmatch(begun)[1], Limit: maxLines})
	for _, hit := range hits {
		name := hit.Name
		if strings.Contains(begun, ".") {
			name = hit.Container + "." + name
		}
		if hit.Kind != "file" && startsWith(name, begun) {
			names = append(names, name)
		}
	}
	return names
}
