package tool

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/agentls/agentls/agent/internal/deps"
	"github.com/agentls/agentls/internal/config"
	"github.com/agentls/agentls/internal/workspace"
)

const (
	copyAdvice = "What commands install or build is only on their copy, where run_command (cat, grep, ls) can read it"
	copyLine   = "[without what commands built or installed here; run_command can read that]\n"
)

// notFoundError says that a file does not exist, and names the one that the model most likely meant.
// Of one that a command may have made, it says only that the user lacks it.
func (f *Files) notFoundError(name string) error {
	if f.installed {
		return fmt.Errorf("%s is not in %s; list_files with its package's name shows what is. %s", name, f.Stage.Root, copyAdvice)
	}
	if f.staysOnCopy(name) {
		return fmt.Errorf("%s is not among the user's files. %s", name, copyAdvice)
	}
	return fmt.Errorf("%s does not exist%s%s", name, f.suggestFile(name), f.packageHint(name))
}

func (f *Files) suggestFile(name string) string {
	files := f.visibleFiles(".")
	if len(files) == 0 {
		return ", and list_files shows what does"
	}
	meant, primary := withSameBaseName(files, name), f.Seen.primaryFile()
	if len(meant) > 0 {
		files = meant
	} else if primary != "" && primary != name {
		return "; you were shown " + primary + ", and list_files shows all"
	}
	return "; the nearest name is " + config.Nearest(name, files[:min(len(files), 5000)]) + ", and list_files shows all"
}

func withSameBaseName(files []string, name string) []string {
	return slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !strings.EqualFold(path.Base(file), path.Base(name)) })
}

// staysOnCopy reports whether what a command writes at a path never joins the proposal: it is ignored, or among installed packages.
func (f *Files) staysOnCopy(name string) bool {
	if f.installed || deps.Installed(name+"/") != "" {
		return true
	}
	ignores := workspace.NewIgnores(f.Stage.Root)
	return name != "." && (ignores.Match(name, false) || ignores.Match(name, true))
}

// copyNote gives the line that opens a result about a path of the project which commands may have changed on their copy, or "".
func (f *Files) copyNote(name string) string {
	if f.installed || !f.staysOnCopy(name) {
		return ""
	}
	return copyLine
}

// packageHint gives the end of an error for a missing path that may be a package's name. A small model is not told of such names.
func (f *Files) packageHint(name string) string {
	first, _, _ := strings.Cut(name, "/")
	if !f.Budget.Roomy() || f.has(first) {
		return ""
	}
	return ". " + copyAdvice
}
