package tool

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/agentls/agentls/internal/config"
	"github.com/agentls/agentls/internal/workspace"
)

func (e *Env) listFiles() Tool {
	return New(Spec{
		Name: "list_files", Description: "List the files in a folder and its subfolders.",
		Parameters: "path?", Example: `{"path": "src"}`,
	}, func(_ context.Context, a struct{ Path string }) (string, error) {
		if a.Path == "/" {
			a.Path = "."
		}
		dir, err := e.Locate(a.Path)
		if err != nil {
			return "", err
		}
		files := e.files(dir)
		if len(files) == 0 && dir != "." {
			return "", fmt.Errorf("there are no files under %s; call list_files with no path", dir)
		}
		return listing(files, dir, e.Budget/4), nil
	})
}

// files lists what is under dir once the stage is applied.
func (e *Env) files(dir string) []string {
	present := map[string]bool{}
	workspace.Walk(e.Stage.Root, dir, e.Excluded, func(name string) { present[name] = true })
	ignored := workspace.NewIgnores(e.Stage.Root)
	for name, text := range e.Stage.Overlay() {
		if text == nil {
			delete(present, name)
		} else if (dir == "." || strings.HasPrefix(name+"/", dir+"/")) && !e.Excluded.Match(name, false) && !ignored.Match(name, false) {
			present[name] = true
		}
	}
	return slices.Sorted(maps.Keys(present))
}

// listing shows files to the greatest depth that fits, and deeper folders by their size.
func listing(files []string, dir string, budget int) string {
	if len(files) == 0 {
		return "The project has no files yet."
	}
	shown := ""
	for depth := strings.Count(path.Join(dir, "file"), "/") + 1; ; depth++ {
		entries := map[string]int{}
		for _, name := range files {
			if parts := strings.SplitAfterN(name, "/", depth+1); len(parts) > depth {
				name = strings.Join(parts[:depth], "")
			}
			entries[name]++
		}
		var out strings.Builder
		for _, name := range slices.Sorted(maps.Keys(entries)) {
			if out.WriteString(name); strings.HasSuffix(name, "/") {
				fmt.Fprintf(&out, " (%d files)", entries[name])
			}
			out.WriteByte('\n')
		}
		if out.String() == shown || out.Len() > budget && shown != "" {
			return shown
		}
		shown = out.String()
	}
}

// notFound names the file that the model most likely meant.
func (e *Env) notFound(name string) error {
	files := e.files(".")
	if len(files) == 0 {
		return fmt.Errorf("%s does not exist, and the project has no files yet", name)
	}
	if meant := namesakes(files, name); len(meant) > 0 {
		files = meant
	} else if e.Primary != "" && e.Primary != name {
		return fmt.Errorf("%s does not exist; you were shown %s, and list_files shows all", name, e.Primary)
	}
	return fmt.Errorf("%s does not exist; the nearest name is %s, and list_files shows all", name, config.Nearest(name, files[:min(len(files), 5000)]))
}

func namesakes(files []string, name string) []string {
	return slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !strings.EqualFold(path.Base(file), path.Base(name)) })
}
