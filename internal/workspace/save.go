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
	for _, name := range []string{c.Path, c.To} {
		if Canonical(p.OnDisk(name)) != p.OnDisk(name) {
			return fmt.Errorf("%s now leads through a link", name)
		}
	}
	switch c.Kind {
	case Create:
		return create(path, []byte(c.After))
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
	return overwrite(path, old, Encode(c.After, old))
}

// createExactly makes a file with the mode and the bytes that its hunk holds.
func (p Project) createExactly(c Change, h Hunk) error {
	if c.After = string(Encode(c.After, h.BOM)); h.Raw != nil {
		c.After = string(h.Raw)
	}
	if err := p.Save(c); err != nil || h.Mode == 0 {
		return err
	}
	return os.Chmod(p.OnDisk(c.Path), h.Mode)
}

func create(path string, raw []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return cause(err)
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return cause(err)
	}
	_, err = file.Write(raw)
	if err = errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}

// overwrite writes in place, which keeps the file's mode, owner and hard links. The part that makes the
// file longer goes first, so that a full disk shows before any old byte is lost.
func overwrite(path string, old, raw []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return cause(err)
	}
	shared := min(len(old), len(raw))
	if _, err = file.WriteAt(raw[shared:], int64(shared)); err == nil {
		_, err = file.WriteAt(raw[:shared], 0)
	}
	if err != nil {
		_, _ = file.WriteAt(old, 0)
		raw = old
	}
	return errors.Join(err, file.Truncate(int64(len(raw))), file.Close())
}
