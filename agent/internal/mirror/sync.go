package mirror

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"time"

	"github.com/agentls/agentls/agent/internal/sandbox"
	"github.com/agentls/agentls/internal/workspace"
)

const maxTextSize = 8 << 20 // of a file whose change can join a proposal

// prepare brings the tree to the state that the command is to see.
func (m *mirror) prepare(ctx context.Context, c Command, confinement sandbox.Kind) (*survey, error) {
	atRoot := confinement == sandbox.Namespaces
	if layered := atRoot && !m.NoLayers; m.AtRoot != atRoot || m.Layered != layered {
		m.AtRoot, m.Layered = atRoot, layered
		if err := m.wipe(); err != nil {
			return nil, err
		}
	}
	if m.Session != c.Session && m.Session != "" {
		if err := m.reset(); err != nil {
			return nil, err
		}
	}
	m.shared = c.Background.goesOnIn(m)
	m.linked = linkedRepository(m.root)
	m.Session, m.unsaved = c.Session, m.unsaved || m.Session != c.Session
	s, err := m.survey(ctx, c)
	if err == nil {
		err = m.readBackground(ctx, c, s)
	}
	if err == nil {
		m.Rules, m.unsaved = ruleVersion{}, m.unsaved || !m.Rules.equal(s.rules)
		err = m.sync(ctx, c, s)
	}
	if err == nil {
		m.Rules = s.rules
	} else if ctx.Err() != nil {
		_ = m.save() // So that the next command goes on from here.
	}
	return s, err
}

func (m *mirror) sync(ctx context.Context, c Command, s *survey) error {
	first := len(m.entries) == 0
	whiteouts, err := m.syncLayers(s)
	if err != nil {
		return err
	}
	if err := errors.Join(m.prune(s, whiteouts, c.Background != nil), m.compactBases()); err != nil {
		return err
	}
	for _, src := range s.sources {
		if e := m.entries[src.name]; e.Source == src.stamp && e.Kind == src.kind {
			continue
		}
		if err := errors.Join(ctx.Err(), m.copy(src, s, first)); err != nil {
			return err
		}
	}
	for name, raw := range s.overlay {
		if raw == nil {
			continue
		}
		if err := m.stage(name, raw, c.Moved[name], s.filter.rules); err != nil {
			return err
		}
	}
	for _, name := range whiteouts {
		if err := m.whiteOut(name); err != nil {
			return err
		}
	}
	return m.syncGit(ctx, s)
}

// prune removes what the project no longer has.
func (m *mirror) prune(s *survey, whiteouts []string, keepStrays bool) error {
	wanted := make(map[string]bool, len(s.sources))
	for name, raw := range s.overlay {
		if raw == nil {
			wanted[name] = false
		}
	}
	for name, raw := range s.overlay {
		for ; raw != nil && name != "."; name = path.Dir(name) {
			wanted[name] = true
		}
	}
	for _, src := range s.sources {
		wanted[src.name] = true
	}
	for _, name := range whiteouts {
		wanted[name] = true
	}
	for name, e := range m.entries {
		lasts := e.Kind == leftover || e.Kind == stray && keepStrays
		if want, stated := wanted[name]; !want && (stated || !lasts) {
			m.forget(name)
			if err := m.remove(name); err != nil {
				return err
			}
		}
	}
	return nil
}

// copy brings one path over from the project. An ignored file keeps its time, and so does any at the first sync.
// Later ones get the current time, or make and cargo would keep what they built from a dropped edit.
func (m *mirror) copy(src source, s *survey, first bool) error {
	e := entry{Kind: src.kind, Source: src.stamp, Copy: src.stamp}
	when := time.Unix(0, src.stamp.Modified)
	if src.kind == tracked && !first {
		when = time.Now()
	}
	var err error
	switch {
	case src.stamp.Mode.IsDir():
		m.record(src.name, e)
		return m.makeFolder(src.name)
	case src.stamp.Mode&fs.ModeSymlink != 0:
		e.Copy, err = m.copyLink(src.name)
	default:
		err = m.copyFile(src, s.filter, &e, when)
	}
	if errors.Is(err, errWithheld) {
		s.hidden = append(s.hidden, src.name)
		m.forget(src.name)
		return m.remove(src.name)
	}
	if err != nil {
		return err
	}
	e.Source = src.stamp.trusted(time.Now())
	m.record(src.name, e)
	return nil
}

// errWithheld marks a private key, or a file that cannot be read or has just gone.
var errWithheld = errors.New("file withheld")

func (m *mirror) copyLink(name string) (stamp, error) {
	target, err := os.Readlink(m.origin(name))
	if err != nil {
		return stamp{}, errWithheld
	}
	if err := m.clearPath(name); err != nil {
		return stamp{}, err
	}
	if err := m.files.Symlink(m.linkTarget(name, target), name); err != nil {
		return stamp{}, errWithheld // Windows lets few users make links.
	}
	return m.stat(name)
}

func (m *mirror) copyFile(src source, f filter, e *entry, when time.Time) error {
	file, err := os.Open(m.origin(src.name))
	if err != nil {
		return errWithheld
	}
	defer file.Close()
	if src.stamp.Size > maxTextSize {
		e.Copy, err = m.create(src.name, src.stamp.Mode, when, func(to *os.File) error { return copyContent(to, file) })
		return err
	}
	buffer := bytes.NewBuffer(make([]byte, 0, src.stamp.Size+bytes.MinRead))
	if _, err := buffer.ReadFrom(file); err != nil {
		return errWithheld
	}
	raw := buffer.Bytes()
	if f.hidesText(src.name, raw) {
		return errWithheld
	}
	forServer := m.held && path.Base(src.name) == "compile_commands.json"
	if (forServer || src.kind == ignored && mayHoldProjectPath(src.name)) && isText(raw) {
		raw = []byte(m.toMirror(string(raw)))
	}
	return m.put(src.name, raw, e, when)
}

// put makes a file hold raw, and fills in e. A file that already does is left alone.
func (m *mirror) put(name string, raw []byte, e *entry, when time.Time) (err error) {
	old := m.entries[name]
	e.Sum = sha256.Sum256(raw)
	if e.Sum == old.Sum {
		e.Base = old.Base
	}
	if e.Kind == tracked && !e.Base.Kept && !m.held && isText(raw) {
		if e.Base, err = m.keepBase(raw); err != nil {
			return err
		}
	}
	if e.Sum == old.Sum && (e.Source.Mode == old.Source.Mode || old.Source.Mode == 0) {
		now, err := m.stat(name)
		commandsOwn := e.Kind == ignored && old.Source.Modified == e.Source.Modified && e.Source.Changed != staged
		if commandsOwn || err == nil && now == old.Copy && !old.Altered {
			e.Copy, e.Altered = old.Copy, old.Altered
			return nil
		}
	}
	if last := time.Unix(0, old.Copy.Modified); !m.held && path.Ext(name) == ".py" && old.Copy.Size == int64(len(raw)) && last.Unix() == when.Unix() {
		when = last.Truncate(time.Second).Add(time.Second) // Python trusts its bytecode by the size and the second.
		time.Sleep(time.Until(when))
	}
	e.Copy, err = m.write(name, raw, e.Source.Mode, when)
	return err
}

func (m *mirror) clearPath(name string) error {
	if err := m.makeFolder(path.Dir(name)); err != nil {
		return err
	}
	return m.remove(name)
}

// write replaces a path of the tree with a file that holds raw.
func (m *mirror) write(name string, raw []byte, mode fs.FileMode, when time.Time) (stamp, error) {
	return m.create(name, mode, when, func(file *os.File) error { return writeSparse(file, 0, raw) })
}

// create replaces a path of the tree with a new file, which fill writes.
func (m *mirror) create(name string, mode fs.FileMode, when time.Time, fill func(*os.File) error) (stamp, error) {
	if err := m.clearPath(name); err != nil {
		return stamp{}, err
	}
	file, err := m.files.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return stamp{}, err
	}
	err = fill(file)
	if err := errors.Join(err, file.Chmod(mode.Perm()), file.Close(), m.files.Chtimes(name, time.Time{}, when)); err != nil {
		return stamp{}, err
	}
	return m.stat(name)
}

func (m *mirror) stat(name string) (stamp, error) {
	if !m.isFolder(path.Dir(name)) {
		return stamp{}, fs.ErrNotExist
	}
	info, err := os.Lstat(filepath.Join(m.tree, name))
	if err != nil {
		return stamp{}, err
	}
	return stampOf(info), nil
}

// head decodes as much of a file as tells its kind.
func head(raw []byte) string { return workspace.Decode(raw[:min(len(raw), 8000)]) }

func isText(raw []byte) bool { return len(raw) <= maxTextSize && !workspace.IsBinary(head(raw)) }
