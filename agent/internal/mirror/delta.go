package mirror

import (
	"context"
	"maps"
	"slices"
)

// A Delta is how a sync changed what a server sees. It names files and folders, in order.
type Delta struct {
	Created, Changed, Deleted []string
	// Restart says that a running server cannot follow: a layer or the installed packages have changed.
	Restart bool
}

// Sync undoes what the server wrote, and brings the copy to the project with the command's overlay.
// The command's line and session go unused. After an error, only Release may be called.
func (h *Held) Sync(ctx context.Context, c Command) (Delta, error) {
	m := h.m
	c.Line, c.Session, h.given = "", "", nil
	seen, err := m.undoWrites()
	if err != nil {
		return Delta{}, err
	}
	given, err := m.prepare(ctx, c, h.kind)
	if err != nil {
		return Delta{}, err
	}
	h.command, h.given = c, given

	d := Delta{Restart: given.relaid}
	note := func(names *[]string, name string) {
		if !isGit(name) {
			*names = append(*names, name)
			d.Restart = d.Restart || isInstalled(name) || m.inLayer(name)
		}
	}
	for name, e := range m.entries {
		switch old, known := seen[name]; {
		case !known:
			note(&d.Created, name)
		case !e.sameContent(old):
			note(&d.Changed, name)
		}
	}
	for name := range seen {
		if _, kept := m.entries[name]; !kept {
			note(&d.Deleted, name)
		}
	}
	slices.Sort(d.Created)
	slices.Sort(d.Changed)
	slices.Sort(d.Deleted)
	return d, nil
}

// sameContent compares by the sum, or by the stamp for what has none, such as a link.
func (e entry) sameContent(other entry) bool {
	return e.Sum == other.Sum && (e.Sum != entry{}.Sum || e.Copy == other.Copy)
}

// undoWrites removes each path of the tree that is not as the manifest says, so that the next sync restores it.
// It returns the tree as it found it.
func (m *mirror) undoWrites() (found map[string]entry, err error) {
	clear(m.verified)
	found = make(map[string]entry, len(m.entries))
	intact := make(map[string]bool, len(m.entries))
	err = m.walk(func(name string, now stamp) (bool, error) {
		e, known := m.entries[name]
		if isGit(name) || known && e.Copy == now {
			intact[name] = true
			return !isGit(name) && !m.inLayer(name), nil
		}
		found[name] = entry{Copy: now}
		return false, m.remove(name)
	})
	maps.DeleteFunc(m.entries, func(name string, e entry) bool {
		if intact[name] || isGit(name) || m.inLayer(name) {
			found[name] = e
			return false
		}
		m.unsaved = true
		return true
	})
	return found, err
}
