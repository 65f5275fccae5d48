package mirror

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/agentls/agentls/agent/internal/sandbox"
	"github.com/agentls/agentls/internal/dirs"
)

// A Held is a mirror that stays locked for one server, and is synced while the server runs in it.
// It is not safe for concurrent use.
type Held struct {
	m       *mirror
	kind    sandbox.Kind
	command Command // of the last sync
	given   *survey // nil unless that sync succeeded
}

// Hold locks a mirror for the named server: the first of that name which no other process holds.
func Hold(root, server string) (*Held, error) {
	if err := os.MkdirAll(poolDir(root), 0o700); err != nil {
		return nil, err
	}
	for n := 0; ; n++ {
		s := slot(filepath.Join(poolDir(root), fmt.Sprintf("server-%s-%d", dirs.ProjectKey(server), n)))
		lock := s.lock()
		locked, err := lock.TryLock()
		if err != nil {
			return nil, err
		}
		if !locked {
			continue
		}
		if err := os.MkdirAll(string(s), 0o700); err != nil {
			return nil, errors.Join(err, lock.Close())
		}
		m, err := openMirror(root, s, lock)
		if err != nil {
			return nil, err
		}
		m.held = true
		return &Held{m: m, kind: sandbox.Choose().Kind}, nil
	}
}

// Release unlocks the mirror, and leaves the copy and its caches for the next Hold. The server must have ended.
func (h *Held) Release() {
	if h.given != nil {
		_ = h.m.save() // Without this, the next Hold copies afresh.
		h.m.trimCache()
	}
	h.m.close()
}

// A Launch says how to start a server. Its paths are as the server sees them.
type Launch struct {
	Line           string
	Env            []string // added to the environment of commands
	Needs          []string // paths that must be there even if they lie in /tmp
	Output, Stderr io.Writer
}

// Start starts a server on what the last Sync left, confined as a command is and with the network off.
// The one before it must have ended.
func (h *Held) Start(ctx context.Context, l Launch) (*sandbox.Process, error) {
	h.m.needed = l.Needs
	spec, err := h.m.sandboxSpec(h.command, h.kind, h.given)
	if err != nil {
		return nil, err
	}
	for _, dir := range h.given.layers { // What is written to a mounted layer cannot be undone.
		spec.Binds = append(spec.Binds, sandbox.Bind{From: filepath.Join(h.m.tree, dir), To: filepath.Join(h.m.root, dir)})
	}
	spec.Line, spec.Env, spec.Network = l.Line, append(spec.Env, l.Env...), false
	spec.Output, spec.Stderr, spec.OpenStdin = l.Output, l.Stderr, true
	process, err := sandbox.Start(ctx, spec)
	if !errors.Is(err, sandbox.ErrOverlayRefused) || h.m.NoLayers {
		return process, err
	}
	h.m.NoLayers = true // From now on, large ignored folders are copied.
	if _, err := h.Sync(ctx, h.command); err != nil {
		return nil, err
	}
	return h.Start(ctx, l)
}

// Dir is the project's root as the server sees it.
func (h *Held) Dir() string { return h.m.toMirror(h.m.root) }

// Cache is a folder, as the server sees it, that it can write to and that outlasts it.
func (h *Held) Cache() string {
	if h.m.AtRoot {
		return userCache()
	}
	return h.m.dir.path("cache")
}

// ToMirror rewrites the project's paths in a text as the server sees them.
func (h *Held) ToMirror(text string) string { return h.m.toMirror(text) }

// ToProject is the inverse of ToMirror.
func (h *Held) ToProject(text string) string { return h.m.toProject(text) }

// Has reports whether the last Sync left a regular file of the project's own at a path. Installed packages are not its own.
func (h *Held) Has(name string) bool {
	e := h.m.entries[name]
	return e.Copy != (stamp{}) && e.Copy.Mode.IsRegular() && !isInstalled(name) && !isGit(name)
}

// Files lists, in order, the files that Has and no rule ignores.
func (h *Held) Files() (names []string) {
	for name, e := range h.m.entries {
		if e.Kind == tracked && h.Has(name) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// Read gives the bytes of a text file as the last Sync left it, whatever the server has done to it since.
func (h *Held) Read(name string) ([]byte, error) {
	if !h.Has(name) {
		return nil, os.ErrNotExist
	}
	if raw := h.given.overlay[name]; raw != nil {
		return raw, nil
	}
	want := h.m.entries[name].Copy
	if want.Size > maxTextSize {
		return nil, errors.New("it is too large")
	}
	clear(h.m.verified)
	if now, err := h.m.stat(name); err != nil || now != want {
		return nil, errors.New("the server has written to it")
	}
	return h.m.files.ReadFile(name)
}
