package deps

import (
	"path/filepath"
	"strings"

	"github.com/agentls/agentls/internal/workspace"
)

// nodeStores gives the node_modules of the project's packages, and those above it in its repository.
func nodeStores(p Project) (stores []string) {
	folders := p.foldersWith("package.json")
	for top, folder := workspace.FindRoot(p.Root), p.Root; folder != top && folder != filepath.Dir(folder); {
		folder = filepath.Dir(folder)
		folders = append(folders, folder)
	}
	for _, folder := range folders {
		stores = append(stores, filepath.Join(folder, "node_modules"))
	}
	return unlinked(stores)
}

func resolveNode(_ Project, name string) []string {
	name = strings.TrimPrefix(name, "node_modules/")
	return []string{name, name + ".js"}
}
