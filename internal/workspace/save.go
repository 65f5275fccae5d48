package workspace

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/agentls/agentls/internal/diff"
)

// Change is one step of an accept or an undo, for whoever holds the user's text to make.
type Change struct {
	Kind          string // Edit, Create, Delete or Move
	Path          string
	To            string // for Move
	Before, After string // the whole text, without a BOM; Before is what the user must still have
}

// Save makes a change on disk. If it fails, the file is as it was.
func (p Project) Save(c Change) error {
	if err := p.save(c); err != nil {
		return fmt.Errorf("%s: %w", c.Path, err)
	}
	return nil
}

// ErrMovedOn means that a file no longer holds the text that a change was made for.
var ErrMovedOn = errors.New("the text has changed in the meantime")

func (p Project) save(c Change) error {
	path := p.OnDisk(c.Path)
	if err := errors.Join(p.checkNoLink(c.Path), p.checkNoLink(c.To)); err != nil {
		return err
	}
	switch c.Kind {
	case Create:
		return p.write(write{Path: c.Path, New: []byte(c.After), Create: true})
	case Move:
		if _, err := os.Lstat(p.OnDisk(c.To)); err == nil {
			return fmt.Errorf("%s: %w", c.To, fs.ErrExist)
		}
		if err := os.MkdirAll(filepath.Dir(p.OnDisk(c.To)), 0o777); err != nil {
			return err
		}
		return os.Rename(path, p.OnDisk(c.To))
	}
	old, err := p.readDisk(c.Path)
	switch {
	case err != nil:
		return err
	case !diff.Same(Decode(old), c.Before):
		return ErrMovedOn
	case c.Kind == Delete:
		return os.Remove(path)
	case !bytes.Equal(Encode(Decode(old), old), old):
		return errors.New("it is not valid UTF-16, and writing it would change other bytes")
	}
	return p.write(write{Path: c.Path, Old: old, New: Encode(c.After, old)})
}

// Replace gives a file on disk, which holds the bytes old, others.
func (p Project) Replace(name string, old, new []byte) error {
	if err := p.checkNoLink(name); err != nil {
		return err
	}
	return p.write(write{Path: name, Old: old, New: new})
}

func (p Project) checkNoLink(name string) error {
	if Canonical(p.OnDisk(name)) != p.OnDisk(name) {
		return fmt.Errorf("%s now leads through a link", name)
	}
	return nil
}

// createExactly makes a file with the mode and the bytes that its hunk holds.
func (p Project) createExactly(c Change, h Hunk) error {
	w := write{Path: c.Path, New: h.Raw, Create: true, Mode: h.Mode}
	if h.Raw == nil {
		w.New = Encode(c.After, h.BOM)
	}
	err := p.checkNoLink(c.Path)
	if err == nil {
		err = p.write(w)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", c.Path, err)
	}
	return nil
}
