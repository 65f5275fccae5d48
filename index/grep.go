package index

import (
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/agentls/agentls/index/internal/graph"
	"github.com/agentls/agentls/index/internal/lang"
	"github.com/agentls/agentls/internal/match"
	"github.com/agentls/agentls/internal/workspace"
)

// grepBatch is the number of files read between looks at the limit.
const grepBatch = 64

// readingLarge lets only one oversized file be in memory.
var readingLarge sync.Mutex

func (a *answerer) grep() (hits []Hit, _ error) {
	m, err := match.Compile(a.Target)
	if err != nil {
		return nil, err
	}
	paths := a.pathsUnder()
	if a.namesIgnored(paths) {
		paths = a.ignoredWithin()
	}
	paths = slices.DeleteFunc(paths, func(name string) bool { return !a.within(name) })
	for batch := range slices.Chunk(paths, grepBatch) {
		found := make([][]Hit, len(batch))
		inParallel(len(batch), func(i int) { found[i] = a.grepFile(batch[i], m) })
		if hits = append(hits, slices.Concat(found...)...); a.full(len(hits)) {
			break
		}
	}
	return hits, nil
}

// pathsUnder gives the files in Under, with those that are skipped.
func (a *answerer) pathsUnder() []string {
	return slices.DeleteFunc(a.withDrafts(a.paths, func(draft) bool { return true }), func(name string) bool { return !a.isUnder(name) })
}

// namesIgnored reports whether Under is a path of which the index, whose part of it is paths, knows too little.
func (a *answerer) namesIgnored(paths []string) bool {
	isIndexed := func(name string) bool { return path.Base(name) != ".gitignore" && isText(a.skipped(name)) }
	return a.Under != "." && fs.ValidPath(a.Under) && (!slices.ContainsFunc(paths, isIndexed) || a.ignores.Covers(a.Under))
}

// ignoredWithin gives all the files under Under that are not excluded.
func (a *answerer) ignoredWithin() (paths []string) {
	skip := func(name string, isDir bool) bool {
		return workspace.InGitFolder(name) || a.excluded.Match(name, isDir)
	}
	full := filepath.Join(a.root, a.Under)
	if workspace.Canonical(full) == filepath.Join(workspace.Canonical(a.root), a.Under) { // It follows no link.
		workspace.Walk(a.root, a.Under, skip, func(name string) { paths = append(paths, name) })
	}
	for name := range a.Overlay {
		if a.within(name) && !skip(name, false) {
			paths = append(paths, name)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// grepText gives the text of a file that may be ignored.
func (a *answerer) grepText(name string) (text string) {
	if a.skipped(name) != deleted {
		return a.text(name)
	}
	if staged, found := a.Overlay[name]; found {
		text, _ = workspace.LineFeeds(string(staged))
	} else if !(workspace.Project{Root: a.root}).IsLink(name) {
		text, _ = readText(filepath.Join(a.root, name), maxGrepSize)
	}
	if workspace.IsBinary(text) || a.excluded.MatchText(name, text) {
		return ""
	}
	return text
}

func (a *answerer) grepFile(name string, m *match.Pattern) (hits []Hit) {
	if a.skipped(name) == oversized {
		readingLarge.Lock()
		defer readingLarge.Unlock()
	}
	text := a.grepText(name)
	if a.View != nil {
		text = a.View(name, text)
	}
	f := &graph.File{Path: name}
	for line := range m.Lines(text) {
		if a.full(len(hits)) {
			break
		}
		if f.Facts == nil {
			if f.Facts = a.Facts(name); f.Facts == nil {
				f.Facts = lang.Empty()
			}
		}
		hit := lineHit(f, line.Number, line.Column)
		hit.Text = strings.Clone(lang.Clip(line.Text))
		hits = append(hits, hit)
	}
	return hits
}
