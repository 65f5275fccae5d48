package mirror

import (
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
)

// Ignored folders are too large to compare. For those whose changes matter, git's and the dependencies',
// a fingerprint of a few telling files shows whether a command changed them.

var (
	gitPatterns       = []string{"HEAD", "config", "packed-refs", "hooks/*", "refs/*/*", "refs/*/*/*", "reftable/*", "logs/HEAD", "objects/??/*", "objects/pack/*", "modules/*/logs/HEAD", "modules/*/*/logs/HEAD"}
	pythonPatterns    = []string{"pyvenv.cfg", "lib/*/site-packages/*-info", "lib/*/site-packages/*.pth", "Lib/site-packages/*-info"}
	nodePatterns      = []string{"[^.]*", "@*/*", ".package-lock.json", ".modules.yaml", ".yarn-*"}
	vendorPatterns    = []string{"*", "*/*"}
	vendorFolders     = []string{"vendor", "deps", "Pods", "bower_components", "third_party"}
	byproductPatterns = []string{"*.log", "*.out", "*.tsbuildinfo", "*cache*", "*cover*", "*.map", "*.d", "*.xml"}
)

// fingerprints returns the fingerprint of each such folder of the tree.
func (m *mirror) fingerprints() map[string]string {
	fingerprints := map[string]string{}
	for name, e := range m.entries {
		if e.Kind == tracked || !e.Copy.Mode.IsDir() || m.entries[path.Dir(name)].Kind == ignored {
			continue
		}
		switch base := path.Base(name); {
		case base == ".git":
			fingerprints[name] = m.fingerprint(name, gitPatterns) + m.fingerprint(name+"/common", gitPatterns) + m.indexHeader(name)
			m.noteCommits(fingerprints, name)
		case base == "node_modules":
			fingerprints[name] = m.fingerprint(name, nodePatterns)
		case slices.Contains(vendorFolders, base) && e.Kind == ignored:
			fingerprints[name] = m.fingerprint(name, vendorPatterns)
		case base != "__pycache__":
			fingerprints[name] = m.fingerprint(name, pythonPatterns)
		}
	}
	return fingerprints
}

// fingerprint lists the name, size and time of each file in a folder that matches a pattern.
func (m *mirror) fingerprint(dir string, patterns []string) string {
	folder, err := fs.Sub(m.files.FS(), dir)
	if err != nil {
		return ""
	}
	var fingerprint strings.Builder
	for _, pattern := range patterns {
		names, _ := fs.Glob(folder, pattern) // The patterns are well formed.
		for _, name := range names {
			s, _ := m.stat(dir + "/" + name) // A zero stamp serves as well.
			fmt.Fprintln(&fingerprint, name, s.Size, s.Modified)
		}
	}
	return fingerprint.String()
}

// indexHeader holds the number of files in git's index. The rest changes with a mere git status.
func (m *mirror) indexHeader(gitDir string) string {
	if s, err := m.stat(gitDir + "/index"); err != nil || !s.Mode.IsRegular() {
		return ""
	}
	file, err := m.files.Open(gitDir + "/index")
	if err != nil {
		return ""
	}
	defer file.Close()
	header, _ := io.ReadAll(io.LimitReader(file, 12))
	return string(header)
}

const lostDependencies = "changes to installed dependencies"

// changedFolders describes the folders whose fingerprints differ, in phrases for Result.Lost.
func changedFolders(before, after map[string]string) (phrases []string) {
	var git, dependencies []string
	var message string
	for _, name := range slices.Sorted(maps.Keys(after)) {
		switch {
		case after[name] == before[name]:
		case path.Base(name) == "HEAD":
			message = cmp.Or(message, newMessage(before[name], after[name]))
		case path.Base(name) == ".git":
			git = append(git, name)
		default:
			dependencies = append(dependencies, name)
		}
	}
	switch {
	case len(git) == 0:
	case message != "":
		phrases = append(phrases, lostCommit+message)
	default:
		phrases = append(phrases, LostGit+someOf(git))
	}
	if len(dependencies) > 0 {
		phrases = append(phrases, lostDependencies+" ("+someOf(dependencies)+")")
	}
	return phrases
}

func isByproduct(name string) bool {
	return slices.ContainsFunc(byproductPatterns, func(pattern string) bool {
		matched, _ := path.Match(pattern, path.Base(name))
		return matched
	})
}
