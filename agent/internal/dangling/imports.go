package dangling

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/agentls/agentls/index"
	"github.com/agentls/agentls/internal/workspace"
)

// namespaced matches the files that are imported by the names that they declare, so that their paths do not matter.
var namespaced = regexp.MustCompile(`\.(java|kts?|cs|php|swift)$|(^|/)__init__\.py$|_test\.go$`)

func (f *finder) findImports(files []*file) {
	done := map[string]bool{}
	for _, file := range files {
		module := moduleOf(file.Path)
		isGone := f.after[file.Path] == nil
		if !isGone || namespaced.MatchString(file.Path) || done[module] || len(done) == maxLostFiles {
			continue
		}
		done[module] = true
		f.findImportsOf(file)
		if file.Kind == workspace.Move && path.Dir(file.Path) != path.Dir(file.To) {
			f.findImportsIn(file)
		}
	}
}

// moduleOf gives the path by which a file is imported, without an extension.
func moduleOf(name string) string {
	module := strings.TrimSuffix(strings.TrimSuffix(name, path.Ext(name)), ".d")
	if isGo(name) || slices.Contains([]string{"index", "__init__", "mod", "init"}, path.Base(module)) {
		return path.Dir(name)
	}
	return module
}

// findImportsOf reports the imports of a file that is gone, unless they lead to another now.
func (f *finder) findImportsOf(gone *file) {
	module, name := moduleOf(gone.Path), gone.Path
	message := name + " no longer exists"
	switch {
	case isGo(name) && gone.Kind == workspace.Move:
		message = "the package in " + module + " no longer exists; is it now in " + path.Dir(gone.To) + "?"
	case isGo(name):
		message = "the package in " + module + " no longer exists"
	case gone.Kind == workspace.Move:
		message += "; is it now " + gone.To + "?"
	}
	importers, _ := f.ask(f.restored, "importers", name)
	for _, importer := range importers[:min(len(importers), maxUsesOfAName)] {
		importer, stays := f.inProposal(importer)
		// One that does not name the file gets at it through another, and <a.h> may be the system's.
		if !stays || module != "." && !strings.Contains(importer.Text, path.Base(module)) || strings.Contains(importer.Text, "<") {
			continue
		}
		imports, answered := f.ask(f.after, "imports", importer.Path)
		if answered && !slices.ContainsFunc(imports, func(other index.Hit) bool { return f.standsIn(other.Path, gone, importer) }) {
			f.report(importer, message)
			f.brokenModules[module] = true
		}
	}
}

// standsIn reports whether an import of a file that is gone may lead to another file.
func (f *finder) standsIn(other string, gone *file, importer index.Hit) bool {
	isRelative := isScript(gone.Path) && strings.Contains(importer.Text, "./")
	if isGo(gone.Path) || isRelative {
		return moduleOf(other) == moduleOf(gone.Path)
	}
	return path.Base(moduleOf(other)) == path.Base(moduleOf(gone.Path))
}

var relativeImport = regexp.MustCompile(`^\s*(?:from \.+|(?:import|export|const|\}).*(?:from |import |require\()['"](?:\.\.?/)+)(?:[\w-]+[./])*?([\w-]+)(?:\.[jt]s)?['" ]`)

// findImportsIn reports the relative imports that a file has taken along to another folder.
func (f *finder) findImportsIn(moved *file) {
	before, _ := f.ask(f.restored, "imports", moved.Path)
	after, answered := f.ask(f.after, "imports", moved.To)
	outline, _ := f.ask(f.after, "outline", moved.To)
	for i, line := range moved.after {
		match := relativeImport.FindStringSubmatch(line)
		if match == nil || !answered || !strings.Contains(moved.Before, strings.TrimSpace(line)) {
			continue
		}
		isNamed := func(imported index.Hit) bool { return path.Base(moduleOf(imported.Path)) == match[1] }
		if at := slices.IndexFunc(before, isNamed); at >= 0 && !slices.ContainsFunc(after, isNamed) {
			place := index.Hit{Path: moved.To, Line: i + 1, Test: len(outline) > 0 && outline[0].Test}
			f.report(place, "this import no longer leads to "+before[at].Path+", since the file has moved")
		}
	}
}
