// Notices prints the licences and notices of all that is linked into agentls on this platform.
// Its arguments are the folders of further packages to cover, such as those in the VS Code extension.
package main

import (
	_ "embed"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// undeclared has the terms of the code that comes with no licence file.
//
//go:embed undeclared.txt
var undeclared string

// termsFile matches the names of the files that must go along with a package's code.
var termsFile = regexp.MustCompile(`(?i)^[a-z-]*(licen[cs]e|copying|notices?|patents)[a-z0-9-]*(\.(\d|txt|md|html))?$`)

// part is a Go module or an npm package, and the folder in it whose code is used.
type part struct{ name, root, used string }

func main() {
	log.SetFlags(0)
	parts, err := linked()
	if err != nil {
		log.Fatal(err)
	}
	for _, folder := range os.Args[1:] {
		parts = append(parts, part{filepath.ToSlash(folder), folder, folder})
	}
	text, err := notices(parts)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(text)
}

func linked() (parts []part, err error) {
	list := exec.Command("go", "list", "-deps", "-f",
		"{{if and .Module (not .Module.Main)}}{{.Module.Path}}@{{.Module.Version}}\t{{.Module.Dir}}\t{{.Dir}}{{end}}",
		"github.com/agentls/agentls/cmd/agentls")
	list.Stderr = os.Stderr
	listed, err := list.Output()
	for line := range strings.Lines(string(listed)) {
		fields := strings.Split(strings.TrimSpace(line), "\t")
		parts = append(parts, part{fields[0], fields[1], fields[2]})
	}
	return parts, err
}

func notices(parts []part) (string, error) {
	var sections []string
	for _, p := range parts {
		found, err := p.terms()
		if err != nil {
			return "", err
		}
		sections = append(sections, found...)
	}
	slices.Sort(sections)
	return undeclared + strings.Join(slices.Compact(sections), ""), nil
}

// terms gives a section for each file of terms, from the used folder up to the root.
func (p part) terms() (sections []string, err error) {
	for folder := p.used; len(folder) >= len(p.root); folder = filepath.Dir(folder) {
		entries, err := os.ReadDir(folder)
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			if entry.IsDir() || !termsFile.MatchString(entry.Name()) {
				continue
			}
			path := filepath.Join(folder, entry.Name())
			text, err := os.ReadFile(path)
			if err != nil {
				return nil, err
			}
			sections = append(sections, fmt.Sprintf("\n== %s%s\n\n%s\n", p.name, filepath.ToSlash(path[len(p.root):]), text))
		}
	}
	if sections == nil {
		return nil, fmt.Errorf("%s has no licence file", p.name)
	}
	return sections, nil
}
