package dangling

import (
	"path"
	"regexp"
	"slices"

	"github.com/agentls/agentls/index"
	"github.com/agentls/agentls/internal/workspace"
)

func (f *finder) findUses(files []*file) {
	gained := map[string][]index.Hit{}
	for _, file := range files {
		for _, s := range file.gained {
			gained[s.Name] = append(gained[s.Name], s)
		}
	}
	for _, file := range files {
		// Only in Go does a file's folder decide where its names belong.
		keepsNames := file.Kind == workspace.Move && (!isGo(file.Path) || path.Dir(file.Path) == path.Dir(file.To))
		if keepsNames || f.brokenModules[moduleOf(file.Path)] {
			continue
		}
		done := map[string]bool{}
		for _, lost := range file.lost {
			// A new line with the name may declare it in a way that the index cannot follow. A member that has
			// moved to another type may be reached through that, and one of a lost type is not worth a report of its own.
			isMoot := file.addedWords[lost.Name] || lost.Container != "" && (len(gained[lost.Name]) > 0 || done[lost.Container])
			if !done[fullName(lost)] && !isMoot && lost.Kind != "constructor" && !f.isDone() {
				f.findUsesOf(file, lost, gained[lost.Name])
			}
			done[fullName(lost)] = true
		}
	}
}

// findUsesOf takes the new declarations of the lost one's name.
func (f *finder) findUsesOf(file *file, lost index.Hit, namesakes []index.Hit) {
	restored := lost
	restored.Line = file.lineRestored(lost.Line)
	uses, _ := f.ask(f.restored, "references", position(restored))
	uses = slices.DeleteFunc(uses, func(use index.Hit) bool { return !use.Certain })
	if len(uses) == 0 || isAssigned(lost, uses) {
		return
	}
	successor, identical := file.successor(lost)
	if !identical && f.mayComeFromOutside(lost) {
		return
	}
	message := fullName(lost) + " no longer exists"
	switch {
	case len(namesakes) == 1 && namesakes[0].Container == lost.Container:
		message = lost.Name + " is no longer in " + lost.Path + "; is it now in " + namesakes[0].Path + "?"
	case successor != "":
		message += "; is it now " + successor + "?"
	}
	asked := 0
	for _, use := range uses {
		use, stays := f.inProposal(use)
		if !stays || use.Name != lost.Name || asked == maxUsesOfAName { // An alias is mended at its import.
			continue
		}
		asked++
		meanings, answered := f.ask(f.after, "definition", position(use))
		if answered && !slices.ContainsFunc(meanings, func(meaning index.Hit) bool { return mayReplace(meaning, lost) }) {
			f.report(use, message)
		}
	}
}

// mayReplace reports whether a use may mean another declaration now. An uncertain one is a mere namesake,
// unless the language has overloads or global names.
func mayReplace(meaning, lost index.Hit) bool {
	hasPlainScopes := isGo(lost.Path) || isPython(lost.Path) || isScript(lost.Path)
	return meaning.Certain || meaning.Container == lost.Container && (lost.Container != "" || !hasPlainScopes)
}

var assignment = regexp.MustCompile(`\.([\pL\pN_$]+)\s*=[^=>]`)

// isAssigned reports whether a use creates the name anew, in a language that allows it.
func isAssigned(lost index.Hit, uses []index.Hit) bool {
	if !isPython(lost.Path) && path.Ext(lost.Path) != ".js" {
		return false
	}
	return slices.ContainsFunc(uses, func(use index.Hit) bool {
		return slices.ContainsFunc(assignment.FindAllStringSubmatch(use.Text, -1), func(match []string) bool { return match[1] == lost.Name })
	})
}
