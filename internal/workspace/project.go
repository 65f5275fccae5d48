package workspace

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agentls/agentls/internal/diff"
)

// MaxFileSize is the size of the largest file that is read or staged.
const MaxFileSize = 8 << 20

// Project is the user's own view of the files: unsaved buffers over the disk.
type Project struct {
	Root    string                   // absolute, with links resolved
	Buffers func() map[string]string // the text of the open files, by path; may be nil
}

// Canonical resolves the links in an absolute path, which need not exist.
func Canonical(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(Canonical(parent), filepath.Base(path))
	}
	return path
}

// FindRoot gives the git work tree that holds a folder, or else the folder.
func FindRoot(dir string) string {
	for at := dir; ; at = filepath.Dir(at) {
		if _, err := os.Lstat(filepath.Join(at, ".git")); err == nil {
			return at
		}
		if filepath.Dir(at) == at {
			return dir
		}
	}
}

// Locate turns a path as a model or a user wrote it into the one name that the file has in the project.
func (p Project) Locate(written string) (string, error) {
	if strings.ContainsFunc(written, unicode.IsControl) {
		return "", fmt.Errorf("%q is not a valid path", written)
	}
	name, err := filepath.Rel(p.Root, Canonical(p.OnDisk(written)))
	if err != nil || !filepath.IsLocal(name) {
		return "", fmt.Errorf("%s is outside the project; use a path relative to the project's root", written)
	}
	return filepath.ToSlash(name), nil
}

// OnDisk gives the absolute path of a name.
func (p Project) OnDisk(name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(p.Root, name)
}

// IsLink reports whether a path as written is itself a symbolic link.
func (p Project) IsLink(written string) bool {
	_, err := os.Readlink(p.OnDisk(written))
	return err == nil
}

// Read gives the text of a file as the user has it. A missing file is fs.ErrNotExist.
func (p Project) Read(name string) (string, error) {
	if text, open := p.buffers()[name]; open {
		return text, nil
	}
	raw, err := p.readDisk(name)
	return Decode(raw), err
}

// Unsaved reports whether the editor holds text for a file that the disk lacks.
func (p Project) Unsaved(name string) bool {
	text, open := p.buffers()[name]
	raw, _ := p.readDisk(name)
	return open && !sameAsSaved(text, raw)
}

// SavedOther reports whether the disk has text for a file, and other text than this.
func (p Project) SavedOther(name, text string) bool {
	raw, _ := p.readDisk(name)
	return len(raw) > 0 && !sameAsSaved(text, raw)
}

// sameAsSaved compares an editor's text with a file's bytes. An editor decodes a legacy encoding, which we
// cannot, so there only the ASCII counts.
func sameAsSaved(text string, raw []byte) bool {
	saved := Decode(raw)
	if !utf8.ValidString(saved) && utf8.ValidString(text) {
		text, saved = notASCII.ReplaceAllString(text, ""), notASCII.ReplaceAllString(saved, "")
	}
	return diff.Same(text, saved)
}

var notASCII = regexp.MustCompile(`[^\x00-\x7F]+`)

// Bytes gives text the BOM and the encoding that the named file has on disk.
func (p Project) Bytes(name, text string) []byte {
	raw, _ := p.readDisk(name)
	return Encode(text, raw)
}

func (p Project) buffers() map[string]string {
	if p.Buffers == nil {
		return nil
	}
	return p.Buffers()
}

func (p Project) readDisk(name string) ([]byte, error) {
	info, err := os.Lstat(p.OnDisk(name))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, missing(name)
	case err != nil:
		return nil, fmt.Errorf("%s: %w", name, cause(err))
	case info.IsDir():
		return nil, fmt.Errorf("%s is a folder, not a file", name)
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a regular file", name)
	case info.Size() > MaxFileSize:
		return nil, tooLarge(name)
	}
	raw, err := os.ReadFile(p.OnDisk(name))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, cause(err))
	}
	return raw, nil
}

func missing(name string) error { return fmt.Errorf("%s: %w", name, fs.ErrNotExist) }

func tooLarge(name string) error {
	return fmt.Errorf("%s is larger than the limit of %d MiB", name, MaxFileSize>>20)
}

// cause drops the operation and the absolute path from an error of package os.
func cause(err error) error { return cmp.Or(errors.Unwrap(err), err) }
