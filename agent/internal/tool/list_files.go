package tool

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/agentls/agentls/internal/workspace"
)

// ListFiles gives the tool that lists the files under a folder.
func ListFiles(f *Files) Tool {
	type arguments struct {
		scope
		Recursive *bool
	}
	return New(Spec{
		Name: "list_files", Description: "List the files in a folder and its subfolders.",
		More:       "glob keeps those that match, as *.go or src/**/*.{ts,tsx}.",
		Parameters: "path? +glob? -exclude? -recursive?:boolean", Example: `{"path": "src"}`, Bounded: true,
	}, func(_ context.Context, a arguments) (string, error) {
		if a.Path == "/" {
			a.Path = "."
		}
		files, chosen, err := f.choose(a.scope)
		if err != nil {
			return "", err
		}
		chosen.shallow = a.Recursive != nil && !*a.Recursive
		listing, err := files.list(chosen)
		return files.origin() + files.copyNote(chosen.under) + listing, err
	})
}

// list shows the chosen files, and names what it leaves out. An ignored folder is listed if it is the one chosen.
func (f *Files) list(chosen selection) (string, error) {
	dir := chosen.under
	files, leftOut, err := f.filesUnder(dir)
	if err != nil {
		return "", err
	}
	if chosen.keep != nil {
		leftOut = slices.DeleteFunc(leftOut, func(name string) bool { return !strings.HasSuffix(name, "/") && !chosen.keep(name) })
	}
	note := ""
	if len(leftOut) > 0 {
		note = "[not listed, as ignored or private: " + joinFirst(leftOut, 8) + "]"
	}
	budget := min(f.Budget.Result/4, f.Budget.Limit())
	if chosen.keep != nil && len(files) > 0 {
		files = slices.DeleteFunc(files, func(name string) bool { return !chosen.keep(name) })
		if len(files) == 0 {
			return "No file matches the glob. Try a wider one.\n" + note, nil
		}
		budget = f.Budget.unasked()
	}
	if chosen.shallow {
		budget = 0
	}
	switch {
	case len(files) > 0:
		return formatListing(files, dir, budget, f.Budget.Limit()) + note, nil
	case note != "":
		return note, nil
	case dir == ".":
		return "The project has no files yet.", nil
	case f.isFolder(dir):
		return dir + " has no files.", nil
	}
	return "", fmt.Errorf("%s does not exist; call list_files with no path%s", dir, f.packageHint(dir))
}

// filesUnder is walk without what is ignored, unless dir itself is.
func (f *Files) filesUnder(dir string) (files, leftOut []string, err error) {
	if f.installed {
		return f.installedFiles(dir)
	}
	ignores := workspace.NewIgnores(f.Stage.Root)
	files, leftOut = f.walk(dir, ignores.Match)
	hasContent := slices.ContainsFunc(files, func(name string) bool { return path.Base(name) != ".gitignore" })
	if dir != "." && (ignores.Covers(dir) || !hasContent) {
		files, leftOut = f.walk(dir, func(name string, _ bool) bool { return workspace.InGitFolder(name) })
	}
	return files, leftOut, nil
}

func (f *Files) isFolder(name string) bool {
	info, err := os.Stat(f.Stage.OnDisk(name))
	return err == nil && info.IsDir()
}

// joinFirst joins the first names, up to most, and counts the rest.
func joinFirst(names []string, most int) string {
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
}

// visibleFiles lists what is under dir once the stage is applied, without what is ignored or excluded.
func (f *Files) visibleFiles(dir string) []string {
	files, _ := f.walk(dir, workspace.NewIgnores(f.Stage.Root).Match)
	return files
}

// walk gives the files and links under dir once the stage is applied, and the ignored or excluded paths that it passed over.
func (f *Files) walk(dir string, ignored func(name string, isDir bool) bool) (files, leftOut []string) {
	present, skipped := map[string]bool{}, map[string]bool{}
	skip := func(name string, isDir bool) bool {
		if !ignored(name, isDir) && !f.Excluded.Match(name, isDir) {
			return false
		}
		if isDir {
			name += "/"
		}
		if !workspace.InGitFolder(name) && !strings.HasPrefix(name, workspace.OwnFolder+"/") {
			skipped[name] = true
		}
		return true
	}
	workspace.Walk(f.Stage.Root, dir, skip, func(name string) { present[name] = true })
	for name, text := range f.Stage.Overlay() {
		if text == nil {
			delete(present, name)
		} else if (dir == "." || strings.HasPrefix(name+"/", dir+"/")) && !skip(name, false) {
			present[name] = true
		}
	}
	return slices.Sorted(maps.Keys(present)), slices.Sorted(maps.Keys(skipped))
}

// formatListing shows files to the greatest depth that fits in budget, and deeper folders by their size.
// The first level may take up to limit.
func formatListing(files []string, dir string, budget, limit int) string {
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
		for i, name := range slices.Sorted(maps.Keys(entries)) {
			if shown == "" && out.Len()+len(name) > limit {
				return fmt.Sprintf("%s[%d more entries; a glob picks from them]\n", &out, len(entries)-i)
			}
			out.WriteString(name)
			if strings.HasSuffix(name, "/") {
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
