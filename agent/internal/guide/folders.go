package guide

import (
	"path"
	"slices"
	"strings"

	"github.com/agentls/agentls/agent/internal/tool"
	"github.com/agentls/agentls/internal/workspace"
)

// Folders finds the instructions of the folders that a model comes to work in. It serves one model for one turn.
type Folders struct {
	files   *tool.Files
	system  string
	warn    func(string)
	ignores *workspace.Ignores // nil until a folder has instructions
	met     map[string]bool    // files and folders
	read    map[string]bool    // folders
}

// NewFolders leaves out the instructions that the system prompt has.
func NewFolders(files *tool.Files, system string, warn func(string)) *Folders {
	return &Folders{files: files, system: system, warn: warn, met: map[string]bool{}, read: map[string]bool{".": true}}
}

// Enter gives the instructions that hold for some files and folders and that no earlier call gave, outer folders first.
func (f *Folders) Enter(names []string) []string {
	var found []instruction
	for _, name := range names {
		if f.met[name] {
			continue
		}
		f.met[name] = true
		if _, err := f.files.Stage.Locate(name); err != nil { // For a path outside, Files.Locate would search the project.
			continue
		}
		for _, folder := range foldersDownTo(f.files, name) {
			found = append(found, f.unread(folder)...)
		}
	}
	return fitInstructions(found, min(maxInstructions, f.files.Budget.Result/2), f.warn)
}

func (f *Folders) unread(folder string) []instruction {
	if f.read[folder] {
		return nil
	}
	f.read[folder] = true
	return slices.DeleteFunc(tree{files: f.files}.instructionIn(folder, f.warn), func(file instruction) bool {
		return strings.Contains(f.system, file.heading()) || f.isForeign(folder)
	})
}

var dependencyFolders = []string{"node_modules", "site-packages", "vendor", "third_party"}

// isForeign reports whether a folder holds the work of others, whose instructions are not the user's.
func (f *Folders) isForeign(folder string) bool {
	if f.ignores == nil {
		f.ignores = workspace.NewIgnores(f.files.Stage.Root)
	}
	for ; folder != "."; folder = path.Dir(folder) {
		if slices.Contains(dependencyFolders, path.Base(folder)) || f.ignores.Match(folder, true) {
			return true
		}
	}
	return false
}
