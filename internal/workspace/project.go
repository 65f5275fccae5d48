package workspace

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"unicode"
	"unicode/utf8"

	"github.com/agentls/agentls/internal/diff"
	"github.com/agentls/agentls/internal/git"
)

// MaxFileSize is the size of the largest file that is read or staged.
const MaxFileSize = 8 << 20

// Project is the user's own view of the files: unsaved buffers over the disk.
type Project struct {
	Root    string                   // absolute, with links resolved
	Buffers func() map[string]string // the text of the open files, by path; may be nil
	// Buffer, if set, gives one entry of Buffers at less cost.
	Buffer func(name string) (text string, open bool)
}

// FindRoot gives the git work tree that holds a folder, or else the folder.
func FindRoot(dir string) string {
	if repository, found := git.Find(dir); found {
		return repository.Top
	}
	return dir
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
	if name != "" && os.IsPathSeparator(name[0]) { // On Windows, this starts from the top of the drive.
		return filepath.VolumeName(p.Root) + filepath.Clean(name)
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
	if text, open := p.buffer(name); open {
		return text, nil
	}
	raw, err := p.readDisk(name)
	return Decode(raw), err
}

// CheckSaved fails unless the disk is known to hold all that the editor does for a file.
func (p Project) CheckSaved(name string) error {
	text, open := p.buffer(name)
	if !open {
		return nil
	}
	raw, _ := p.readDisk(name)
	return compareSaved(text, raw, "it has unsaved changes, and must be saved or closed first")
}

// CheckSavedAs fails if the disk has text for a file that is not known to be this.
func (p Project) CheckSavedAs(name, text string) error {
	raw, _ := p.readDisk(name)
	if len(raw) == 0 {
		return nil
	}
	return compareSaved(text, raw, "it differs on disk, and must be saved or reloaded first")
}

func compareSaved(text string, raw []byte, difference string) error {
	switch saved := Decode(raw); {
	case diff.Same(text, saved):
		return nil
	case !utf8.ValidString(saved):
		return errors.New("it is not UTF-8, so unsaved changes cannot be ruled out until it is closed")
	}
	return errors.New(difference)
}

// IsLegacy reports whether the file on disk has an encoding that only an editor can decode.
func (p Project) IsLegacy(name string) bool {
	raw, _ := p.readDisk(name)
	return !utf8.ValidString(Decode(raw))
}

// AsSaved gives the bytes that saving the user's text of a file would write, as far as they can be known.
func (p Project) AsSaved(name, text string) []byte {
	raw, _ := p.readDisk(name)
	if saved := Decode(raw); !utf8.ValidString(saved) && utf8.ValidString(text) {
		text, _ = Respell(text, text, saved)
	}
	return Encode(text, raw)
}

// Unsaved reports whether saving a text would change a file, by more than its line endings.
func (p Project) Unsaved(name, text string) bool {
	raw, _ := p.readDisk(name)
	return !diff.Same(Decode(p.AsSaved(name, text)), Decode(raw))
}

// Bytes gives text the BOM and the encoding that the named file has on disk.
func (p Project) Bytes(name, text string) []byte {
	raw, _ := p.readDisk(name)
	return Encode(text, raw)
}

func (p Project) buffer(name string) (text string, open bool) {
	if p.Buffer != nil {
		return p.Buffer(name)
	}
	text, open = p.buffers()[name]
	return text, open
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
	case errors.Is(err, syscall.ENOTDIR) && underFile(p.OnDisk(name)): // Windows gives this error for a missing folder too.
		return nil, fmt.Errorf("%s: not a directory", name)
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

// underFile reports whether the nearest existing parent of a path is not a folder.
func underFile(path string) bool {
	parent := filepath.Dir(path)
	if info, err := os.Stat(parent); err == nil {
		return !info.IsDir()
	}
	return parent != path && underFile(parent)
}

func missing(name string) error { return fmt.Errorf("%s: %w", name, fs.ErrNotExist) }

func tooLarge(name string) error {
	return fmt.Errorf("%s is larger than the limit of %d MiB", name, MaxFileSize>>20)
}

// cause drops the operation and the absolute path from an error of package os.
func cause(err error) error { return cmp.Or(errors.Unwrap(err), err) }
