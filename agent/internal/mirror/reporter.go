package mirror

import (
	"bytes"
	"io"
	"os"

	"github.com/agentls/agentls/agent/internal/sandbox"
	"github.com/agentls/agentls/internal/secret"
)

// A Reporter takes results from a command, such as those of tests. Its methods run in turn, with the mirror locked.
type Reporter interface {
	// Start gives text to append to the command's line, and settings to add to its environment.
	// It is called again if the launch has to be repeated.
	Start(Site) (arguments string, env []string, err error)
	// Filter gets each raw line of output with its line feed, and gives the text to show in its place.
	Filter(line string) string
	// Finish is called when no process of the command is left.
	Finish(Site)
}

// A Site is where a command runs. It is valid until Finish returns.
type Site struct {
	Root, ScratchPath string   // the paths at which the command sees Tree and Scratch
	Tree              *os.Root // the mirror, for reading only
	Scratch           *os.Root // a folder outside the tree, which starts empty and is removed after the run
	// Clean treats a text as the output is treated: no escape codes, no secrets, and the project's own paths.
	Clean func(string) string
}

const (
	scratchDir      = "agentls-reports"
	maxFilteredLine = 1 << 20
	filteredFlood   = 4 // times floodLimit, since events for programs are wordier than the text that they stand for
)

// attach puts a reporter between a command and its output. The caller calls finish after the run.
func (m *mirror) attach(r Reporter, spec *sandbox.Spec, masker *secret.Masker) (finish func(), err error) {
	if r == nil {
		return func() {}, nil
	}
	dir := m.dir.path(tempDir, scratchDir)
	if err := removeAll(dir); err != nil {
		return nil, err
	}
	if err := os.Mkdir(dir, 0o700); err != nil {
		return nil, err
	}
	site := Site{Root: spec.Dir, ScratchPath: dir, Tree: m.files}
	site.Clean = func(text string) string { return masker.Mask(m.toProject(plainText(text))) }
	if m.AtRoot {
		site.ScratchPath = "/tmp/" + scratchDir
	}
	if site.Scratch, err = os.OpenRoot(dir); err != nil {
		return nil, err
	}
	arguments, env, err := r.Start(site)
	if err != nil {
		site.Scratch.Close()
		return nil, err
	}
	lines := &lineFilter{filter: r.Filter, next: spec.Output}
	spec.Line, spec.Env, spec.Output = spec.Line+arguments, append(spec.Env, env...), lines
	return func() {
		_ = lines.flush() // The command has ended, so a flood no longer matters.
		r.Finish(site)
		site.Scratch.Close()
		_ = removeAll(dir) // The next run tries again.
	}, nil
}

// lineFilter passes output through a function line by line. A very long line goes in parts.
type lineFilter struct {
	filter  func(string) string
	next    io.Writer
	pending []byte
	total   int
}

func (f *lineFilter) Write(p []byte) (int, error) {
	f.total += len(p)
	if f.total > filteredFlood*floodLimit {
		return 0, errFlooded
	}
	for line := range bytes.Lines(p) {
		f.pending = append(f.pending, line...)
		if line[len(line)-1] == '\n' || len(f.pending) > maxFilteredLine {
			if err := f.flush(); err != nil {
				return 0, err
			}
		}
	}
	return len(p), nil
}

func (f *lineFilter) flush() error {
	if len(f.pending) == 0 {
		return nil
	}
	text := f.filter(string(f.pending))
	f.pending = f.pending[:0]
	_, err := io.WriteString(f.next, text)
	return err
}
