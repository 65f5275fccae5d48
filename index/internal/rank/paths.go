package rank

import (
	"path"
	"slices"
	"strings"

	"github.com/agentls/agentls/index/internal/lang"
)

// pathMatch says how well a file's name, and less so its folders, match the words.
func (s *search) pathMatch(name string) float32 {
	dir, stem := splitPath(name)
	if slices.Contains([]string{"index", "mod", "__init__", "init", "main", "lib"}, stem) && dir != "" {
		dir, stem = path.Split(dir[:len(dir)-1])
	}
	folders, parts := words(dir), words(stem)
	ofWords, ofParts := s.overlap(parts)
	withFolders, _ := s.overlap(append(folders[max(0, len(folders)-3):], parts...))
	return (ofWords+withFolders)/2*(1+ofParts)/2 + wholeName*ofParts*ofParts
}

// wholeName is what a file gains when all of its name is among the words.
const wholeName = 0.25

func splitPath(name string) (dir, stem string) {
	dir, base := path.Split(name)
	return dir, strings.TrimSuffix(base, path.Ext(base))
}

var (
	testFolders  = strings.Fields("test tests Tests __tests__ spec specs testdata e2e")
	testEndings  = strings.Fields("_test .test -test _tests _spec .spec Test Tests Spec")
	asideFolders = strings.Fields(`example examples _examples sample samples demo demos bench benches benchmarks compat legacy
		deprecated vendor third_party node_modules dist fixtures mocks`)
)

// folderAmong gives the first of a path's folders that has one of some names.
func folderAmong(dir string, names []string) string {
	for folder := range strings.SplitSeq(dir, "/") {
		if slices.Contains(names, folder) {
			return folder
		}
	}
	return ""
}

// IsTest reports whether a path is a test's, by the conventions of any language.
func IsTest(name string) bool {
	dir, stem := splitPath(name)
	return folderAmong(dir, testFolders) != "" || stem == "test" || stem == "tests" || stem == "conftest" || strings.HasPrefix(stem, "test_") ||
		slices.ContainsFunc(testEndings, func(ending string) bool { return strings.HasSuffix(stem, ending) })
}

// The factors for the files that people seldom look for.
const (
	asidePrior        = 0.4 // tests, examples and the like
	prosePrior        = 0.5
	declarationsPrior = 0.7
)

// Prior is how likely a file is, by its path alone, to be one that people look for: 1 at most.
func Prior(name string) float32 { return new(search).prior(name) }

// prior marks a file down, unless the words ask for its sort.
func (s *search) prior(name string) float32 {
	prior := float32(1)
	if IsTest(name) && !s.mentions("test", "spec") {
		prior *= asidePrior
	}
	if aside := folderAmong(path.Dir(name), asideFolders); aside != "" && !s.mentions(words(aside)...) {
		prior *= asidePrior
	}
	if _, stem := splitPath(name); lang.Of(name) == nil && !s.mentions(append(words(stem), "doc", "document")...) {
		prior *= prosePrior
	} else if strings.HasSuffix(stem, ".d") || strings.HasSuffix(name, ".pyi") {
		prior *= declarationsPrior
	}
	return prior
}
