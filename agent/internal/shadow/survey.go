package shadow

import (
	"context"
	"fmt"
	"os"
	"path"
	"strings"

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

func (s size) String() string { return fmt.Sprintf("%d files or %d MB", s.files, s.bytes>>20) }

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
	rules   *workspace.Ignores
	list    func(dir string) ([]child, error)
	sources []source // each folder before its contents
	layers  []string // ignored folders that are mounted, not copied
	objects []string // git's object folders that are borrowed, not copied
	hidden  []string
	notes   []string
}

func (m *mirror) survey(ctx context.Context, c Command) (*survey, error) {
	s := &survey{ctx: ctx, mirror: m, filter: newFilter(m.root, c.Exclude), rules: workspace.NewIgnores(m.root)}
	if _, err := os.Stat(m.root); err != nil {
		return nil, err
	}
	var err error
	if s.overlay, err = m.resolveOverlay(c.Overlay, s.filter); err != nil {
		return nil, err
	}
	s.list = m.lister(m.root, func(name string, e entry) bool { return e.Kind != leftover && !isObjectStore(name) })
	s.sources = make([]source, 0, len(m.Entries))
	if !s.add(".", tracked, &size{}, copyLimit) && ctx.Err() == nil {
		return nil, fmt.Errorf("it has over %v that are not ignored; list what commands do not need in .gitignore or the setting exclude", copyLimit)
	}
	return s, ctx.Err()
}

// add lists a folder's contents. It gives up, with false, once the total exceeds the limit.
func (s *survey) add(dir string, parent kind, total *size, limit size) bool {
	children, _ := s.list(dir) // What the user cannot read, a command could not either.
	for _, child := range children {
		src := source{child.name, parent, child.stamp}
		if !s.wants(child) {
			continue
		}
		if parent == tracked {
			src.kind = kindOf(s.rules, src.name, child.isDir())
		}
		if src.kind != parent && src.stamp.Size > copyLimit.bytes/4 {
			s.leaveOut(src.name)
			continue
		}
		s.sources = append(s.sources, src)
		switch {
		case src.kind != parent && child.isDir():
			s.addIgnored(src.name)
		case child.isDir() && isObjectStore(src.name):
			s.borrow(src.name)
		case child.isDir():
			if !s.add(src.name, parent, total, limit) {
				return false
			}
		case src.kind == parent:
			total.files++
			total.bytes += src.stamp.Size
		}
		if total.exceeds(limit) {
			return false
		}
	}
	return s.ctx.Err() == nil
}

func (s *survey) wants(c child) bool {
	if s.filter.hides(c.name, c.isDir()) {
		s.hidden = append(s.hidden, c.name)
		return false
	}
	raw, overlaid := s.overlay[c.name]
	covered := overlaid && (raw != nil || !c.isDir())
	gitAtWork := strings.HasSuffix(c.name, ".lock") && isGit(c.name)
	return !covered && !gitAtWork && !c.stamp.special()
}

func (s *survey) addIgnored(dir string) {
	m, listed, hidden := s.mirror, len(s.sources), len(s.hidden)
	layered := m.Layered && !isGit(dir)
	limit := copyLimit
	if layered {
		limit = layerSize
	}
	if _, known := m.Layers[dir]; !known && s.add(dir, ignored, &size{}, limit) {
		return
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

// isObjectStore tells git's folder of that name from a branch's.
func isObjectStore(name string) bool {
	return path.Base(name) == "objects" && isGit(name) && !hasElement(name, "refs")
}

func (s *survey) borrow(dir string) {
	if s.mirror.Layered {
		s.layers = append(s.layers, dir)
	} else {
		s.objects = append(s.objects, dir)
	}
}
