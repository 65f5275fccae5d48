package suite

import (
	"path"

	"github.com/agentls/agentls/internal/workspace"
)

// Usual gives the commands that test a folder of the project, which is "" for the root.
func Usual(root, folder string, c workspace.Comparison) (commands []string) {
	f := finder{project: project{c, root}, known: map[place]finding{}}
	for _, s := range f.forFile(path.Join(folder, "README")).suites { // A file of no language concerns them all.
		commands = append(commands, s.Command)
	}
	return commands
}
