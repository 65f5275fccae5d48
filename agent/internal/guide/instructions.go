package guide

import (
	"fmt"
	"os"
	"path"
	"slices"

	"github.com/agentls/agentls/agent/internal/tool"
	"github.com/agentls/agentls/internal/dirs"
)

const maxInstructions = 32 << 10

// instructionNames are tried in this order in each folder.
var instructionNames = []string{"AGENTS.override.md", "AGENTS.md", "CLAUDE.md"}

type instruction struct{ label, text string }

// Instructions gives the part of a system prompt that holds the user's own instructions, and then the
// project's from the root down to the active file or folder, which may be "".
func Instructions(files *tool.Files, active string, warn func(string)) (prompt string) {
	own, name := ownTree(dirs.Find(dirs.Config(), "AGENTS.md"))
	found := own.instruction(name, warn)
	for _, folder := range foldersDownTo(files, active) {
		found = append(found, tree{files: files}.instructionIn(folder, warn)...)
	}
	for _, part := range fitInstructions(found, min(maxInstructions, files.Budget.Result), warn) {
		prompt += "\n\n" + part
	}
	return prompt
}

// fitInstructions words each file for the model, in limit bytes for all.
func fitInstructions(found []instruction, limit int, warn func(string)) (parts []string) {
	share := fairShare(found, limit)
	for _, file := range found {
		part := file.heading() + head(file.text, share)
		if len(file.text) > share {
			part += "\n[The rest of this file is cut off.]"
			warn(fmt.Sprintf("%s is cut off after %d bytes, as instructions may take %d in all with this model", file.label, share, limit))
		}
		parts = append(parts, part)
	}
	return parts
}

func (i instruction) heading() string { return "Instructions from " + i.label + ":\n" }

// instructionIn gives the first of a folder's files of instructions, if it has any.
func (t tree) instructionIn(folder string, warn func(string)) []instruction {
	for _, name := range instructionNames {
		found := t.instruction(t.find(folder, name), warn)
		if found != nil {
			return found
		}
	}
	return nil
}

// instruction gives the file, or nothing if it is absent, empty or unreadable.
func (t tree) instruction(name string, warn func(string)) []instruction {
	text, err := t.read(name)
	warnSkipped(t.label(name), err, warn)
	if text == "" {
		return nil
	}
	return []instruction{{t.label(name), text}}
}

// foldersDownTo gives the root and each folder on the way to a file or folder.
func foldersDownTo(files *tool.Files, written string) (folders []string) {
	name, err := files.Locate(written)
	if err != nil {
		return []string{"."}
	}
	info, err := os.Stat(files.Stage.OnDisk(name))
	if err != nil || !info.IsDir() {
		name = path.Dir(name)
	}
	for ; name != "."; name = path.Dir(name) {
		folders = slices.Insert(folders, 0, name)
	}
	return slices.Insert(folders, 0, ".")
}

// fairShare gives the most bytes that each file may keep, so that a long one crowds out no other.
func fairShare(files []instruction, limit int) int {
	shortestFirst := slices.SortedFunc(slices.Values(files), func(a, b instruction) int { return len(a.text) - len(b.text) })
	left := limit
	for i, file := range shortestFirst {
		if share := left / (len(files) - i); len(file.text) > share {
			return share
		}
		left -= len(file.text)
	}
	return limit
}
