package mirror

import (
	"context"
	"fmt"
	"os"
	"path"
	"strings"
	"sync"

	"github.com/agentls/agentls/agent/internal/sandbox"
	"github.com/agentls/agentls/internal/workspace"
)

// A size is an amount of files.
type size struct{ files, bytes int64 }

var (
	// An ignored folder beyond layerSize becomes a layer. A smaller one is copied, so that rm -r can remove it.
	layerSize = size{1_000, 32 << 20}
	// Neither a project nor, without layers, an ignored folder is copied beyond copyLimit.
	copyLimit = size{500_000, 4 << 30}
)

func (s size) exceeds(limit size) bool { return s.files > limit.files || s.bytes > limit.bytes }

func (s size) String() string { return fmt.Sprintf("%d files or %d MiB", s.files, s.bytes>>20) }

// A source is a path of the project that the mirror should have.
type source struct {
	name  string
	kind  kind
	stamp stamp
}

// A survey lists what a command is to be given.
type survey struct {
	ctx     context.Context
	mirror  *mirror
	filter  filter
	overlay map[string][]byte // by real path
	rules   ruleVersion
	list    func(dir string) ([]child, error)
	sources []source // each folder before its contents
	layers  []string // ignored folders that are mounted, not copied
	objects []string // git's object folders that are borrowed, not copied
	hidden  []string
	notes   []string
	relaid  bool // a layer came, went or was changed by the user

	outerIndexes []sandbox.Bind // copies to put over the git indexes that lie outside the project
}

func (m *mirror) survey(ctx context.Context, c Command) (*survey, error) {
	s := &survey{ctx: ctx, mirror: m, rules: ruleVersion{IgnoreFiles: map[string]stamp{}}}
	if _, err := os.Stat(m.root); err != nil {
		return nil, err
	}
	var reading sync.WaitGroup // Reading the rules waits for git, so the listing runs meanwhile.
	reading.Go(func() { s.filter, s.rules.ProjectRules = readRules(m.root, workspace.NewExclusions(m.root, c.Exclude)) })
	s.list = m.withLinkedGit(m.lister(m.root, func(name string, e entry) bool { return e.Kind != leftover && !isObjectStore(name) }))
	reading.Wait()
	var err error
	if s.overlay, err = m.resolveOverlay(c.Overlay, s.filter); err != nil {
		return nil, err
	}
	s.sources = make([]source, 0, len(m.entries))
	sameRules := s.rules.ProjectRules == m.Rules.ProjectRules
	withinLimit := s.add(".", tracked, sameRules, &size{}, copyLimit)
	if !withinLimit && ctx.Err() == nil {
		return nil, fmt.Errorf("it has over %v that are not ignored; list what commands do not need in .gitignore or the setting exclude", copyLimit)
	}
	return s, ctx.Err()
}

// add lists a folder's contents. It gives up, with false, once the total exceeds the limit.
func (s *survey) add(dir string, parent kind, sameRules bool, total *size, limit size) bool {
	children, _ := s.list(dir) // What the user cannot read, a command could not either.
	sameRules = s.sameIgnoreFile(dir, children) && sameRules
	for _, child := range children {
		src, shown := s.classify(child, parent, sameRules)
		if !shown {
			s.hidden = append(s.hidden, child.name)
		}
		if !shown || !s.shouldCopy(child) {
			continue
		}
		bytes := s.bytesToCopy(child)
		if src.kind != parent && bytes > copyLimit.bytes/4 {
			s.leaveOut(src.name)
			continue
		}
		s.sources = append(s.sources, src)
		switch {
		case src.kind != parent && child.isDir():
			s.addIgnored(src.name, sameRules)
		case child.isDir() && isObjectStore(src.name):
			s.borrow(src.name)
		case child.isDir():
			withinLimit := s.add(src.name, parent, sameRules, total, limit)
			if !withinLimit {
				return false
			}
		case src.kind == parent:
			total.files++
			total.bytes += bytes
		}
		if total.exceeds(limit) {
			return false
		}
	}
	return s.ctx.Err() == nil
}

// bytesToCopy is what a file counts towards the limits. The holes of a large file are skipped, and cost nothing.
func (s *survey) bytesToCopy(c child) int64 {
	if c.sparse {
		return dataSize(s.mirror.origin(c.name), c.stamp.Size)
	}
	return c.stamp.Size
}

// classify gives a path its kind, and reports whether commands may see it.
func (s *survey) classify(c child, parent kind, sameRules bool) (src source, shown bool) {
	old := s.mirror.entries[c.name]
	src = source{name: c.name, kind: parent, stamp: c.stamp}
	switch {
	case sameRules && old.Source == c.stamp && !c.isDir():
		src.kind = old.Kind
	case s.filter.hides(c.name, c.isDir()):
		return src, false
	case parent == tracked:
		src.kind = kindOf(s.filter.rules, c.name, c.isDir())
	}
	return src, true
}

// shouldCopy is false for a path that the overlay replaces, a lock of a running git, and a special file.
func (s *survey) shouldCopy(c child) bool {
	raw, overlaid := s.overlay[c.name]
	covered := overlaid && (raw != nil || !c.isDir())
	gitLock := strings.HasSuffix(c.name, ".lock") && isGit(c.name)
	return !covered && !gitLock && !c.stamp.special()
}

// addIgnored lists an ignored folder. One that is too large to copy becomes a layer, or else is left out.
func (s *survey) addIgnored(dir string, sameRules bool) {
	m, listed, hidden := s.mirror, len(s.sources), len(s.hidden)
	layered := m.Layered && !isGit(dir)
	limit := copyLimit
	if layered {
		limit = layerSize
	}
	if _, isLayer := m.Layers[dir]; !isLayer {
		withinLimit := s.add(dir, ignored, sameRules, &size{}, limit)
		if withinLimit {
			return
		}
	}
	s.sources, s.hidden = s.sources[:listed], s.hidden[:hidden]
	if layered {
		s.layers = append(s.layers, dir)
	} else {
		s.sources = s.sources[:listed-1]
		s.leaveOut(dir)
	}
}

func (s *survey) leaveOut(name string) {
	s.notes = append(s.notes, fmt.Sprintf("%q is too large to copy, so the command ran without it.", name))
}

// isObjectStore reports whether a path is git's objects folder, and not a branch of that name.
func isObjectStore(name string) bool {
	return path.Base(name) == "objects" && isGit(name) && !hasElement(name, "refs")
}

// borrow lets commands read one of git's object folders in place of a copy.
func (s *survey) borrow(dir string) {
	if s.mirror.Layered {
		s.layers = append(s.layers, dir)
	} else {
		s.objects = append(s.objects, dir)
	}
}
