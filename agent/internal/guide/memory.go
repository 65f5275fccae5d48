package guide

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/agentls/agentls/internal/dirs"
	"github.com/agentls/agentls/internal/display"
	"github.com/agentls/agentls/internal/git"
	"github.com/agentls/agentls/internal/workspace"
)

const (
	maxNote   = 1000
	maxRecall = 8 << 10
)

// Memory is the path of a text file of notes, which the user may edit.
type Memory string

// MemoryOf gives the memory of the project at root, which the worktrees of a repository share.
// Notes that a linked worktree has of its own are moved there. If that fails, it goes on with those.
func MemoryOf(root string) Memory {
	own, shared := memoryAt(root), memoryAt(inMainWorktree(root))
	if own == shared {
		return own
	}
	err := own.moveTo(shared)
	if err != nil {
		return own
	}
	return shared
}

func memoryAt(root string) Memory { return Memory(filepath.Join(dirs.Project(root), "memory.md")) }

// inMainWorktree gives the place of a folder in its repository's first worktree, or else the folder itself.
func inMainWorktree(folder string) string {
	repository, found := git.Find(folder)
	if !found {
		return folder
	}
	return filepath.Join(repository.MainWorktree(), repository.Name(folder))
}

// moveTo appends the notes to another memory, and removes their file. After a crash it can be done again.
func (m Memory) moveTo(other Memory) error {
	notes, err := m.Notes()
	if err != nil || notes == "" {
		return err
	}
	present, err := other.Notes()
	if err == nil && !hasLines(present, notes) {
		err = other.appendLines(notes)
	}
	if err != nil {
		return err
	}
	_ = os.Remove(string(m)) // If it stays, its notes are found to be there already.
	return nil
}

func hasLines(text, lines string) bool { return strings.Contains("\n"+text+"\n", "\n"+lines+"\n") }

// Notes gives the text of the file, or "" if there is none.
func (m Memory) Notes() (string, error) {
	own, name := ownTree(string(m))
	notes, err := own.read(name)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return notes, err
}

// Recall gives the part of a system prompt that holds the newest notes, within half of budget bytes.
func (m Memory) Recall(budget int, warn func(string)) string {
	notes, err := m.Notes()
	warnSkipped(string(m), err, warn)
	if notes == "" {
		return ""
	}
	if limit := min(maxRecall, budget/2); len(notes) > limit {
		notes = strings.ToValidUTF8(notes[len(notes)-limit-1:], "")
		notes = notes[strings.IndexByte(notes, '\n')+1:]
		warn(fmt.Sprintf("only the last %d bytes of the notes are used; shorten %s", limit, m))
	}
	return "\n\nNotes from earlier sessions:\n" + notes
}

// Add appends a note as one line, unless it is there already, and gives the news for the user.
func (m Memory) Add(note string) (news string, err error) {
	note = display.Line(note)
	switch {
	case note == "":
		return "", errors.New("the note is empty; give one sentence")
	case len(note) > maxNote:
		return "", fmt.Errorf("the note is longer than the limit of %d bytes; shorten it", maxNote)
	}
	notes, err := m.Notes()
	if err == nil && !hasLines(notes, "- "+note) {
		err = m.appendLines("- " + note)
	}
	if err != nil {
		return "", fmt.Errorf("the note cannot be kept in %s: %w", m, err)
	}
	return fmt.Sprintf("Remembered in %s: %s", m, note), nil
}

// appendLines keeps to the encoding and the line endings that the user's editor gave the file.
// It is one appending write, so several processes lose nothing to each other.
func (m Memory) appendLines(lines string) error {
	if err := os.MkdirAll(filepath.Dir(string(m)), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(string(m), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	raw, err := os.ReadFile(string(m))
	if err == nil {
		text, ending := workspace.Decode(raw), "\n"
		if strings.Contains(text, "\r\n") {
			ending = "\r\n"
		}
		if text != "" && !strings.HasSuffix(text, "\n") {
			lines = "\n" + lines
		}
		_, err = file.Write(workspace.Encode(strings.ReplaceAll(lines+"\n", "\n", ending), raw)[len(workspace.Encode("", raw)):])
	}
	return errors.Join(err, file.Close())
}
