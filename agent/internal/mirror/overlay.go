package mirror

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"time"

	"github.com/agentls/agentls/internal/workspace"
)

// resolveOverlay names each file by its real path, and turns those that must be hidden into deletions.
func (m *mirror) resolveOverlay(overlay map[string][]byte, f filter) (map[string][]byte, error) {
	resolved := make(map[string][]byte, len(overlay))
	for name, raw := range overlay {
		if !filepath.IsLocal(name) || path.Clean(name) != name || name == "." {
			return nil, fmt.Errorf("%q is not a path inside the project", name)
		}
		full := filepath.Join(m.root, name)
		if raw == nil { // Deleting a link leaves its target.
			full = filepath.Join(workspace.Canonical(filepath.Dir(full)), filepath.Base(full))
		} else {
			full = workspace.Canonical(full)
		}
		inside, err := filepath.Rel(m.root, full)
		if err != nil || !filepath.IsLocal(inside) || inside == "." {
			continue
		}
		name = filepath.ToSlash(inside)
		if f.hides(name, false) || f.hidesText(name, raw) {
			raw = nil
		}
		resolved[name] = raw
	}
	return resolved, nil
}

// stage writes an unsaved or staged file. Its time is renewed for every command, or a build that the user
// made since would pass for a build of this text. Not so beside a background process, which would take it for an edit.
func (m *mirror) stage(name string, raw []byte, movedFrom string, rules *workspace.Ignores) error {
	if movedFrom == "" {
		movedFrom = name
	}
	e := entry{Kind: kindOf(rules, name, false), Source: stamp{Mode: 0o644, Changed: staged}}
	if info, err := os.Stat(filepath.Join(m.root, movedFrom)); err == nil && info.Mode().IsRegular() {
		e.Source.Mode = info.Mode()
	}
	if err := m.put(name, raw, &e, time.Now()); err != nil {
		return err
	}
	var err error
	if !m.shared {
		err = m.files.Chtimes(name, time.Time{}, time.Now())
		if err == nil {
			e.Copy, err = m.stat(name)
		}
	}
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if old, known := m.entries[dir]; !known || !old.Copy.Mode.IsDir() {
			m.record(dir, entry{Kind: kindOf(rules, dir, true), Copy: stamp{Mode: fs.ModeDir}})
		}
	}
	m.record(name, e)
	return err
}
