package guide

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
)

const maxListedFiles = 50

// Skill is a folder with a SKILL.md.
type Skill struct {
	Name, Description string

	userOnly bool
	tree     tree
	file     string // the SKILL.md in tree
	body     string
}

// Prompt gives the task for the command /name with an argument.
func (s Skill) Prompt(argument string) string {
	s.body = strings.ReplaceAll(s.body, "$ARGUMENTS", argument)
	return strings.TrimSpace(s.text() + "\n[end of the skill]\n\nFollow this skill now. " + argument)
}

func (s Skill) text() string {
	text := fmt.Sprintf("[skill %s, in %s]\n%s", s.Name, s.tree.label(path.Dir(s.file)), s.body)
	if files := s.files(); len(files) > 0 {
		text += "\n\nIts files, which the skill tool reads when given `file`: " + strings.Join(files, ", ")
	}
	return text
}

func (s Skill) files() (files []string) {
	folder := path.Dir(s.file)
	_ = fs.WalkDir(os.DirFS(s.tree.files.Stage.OnDisk(folder)), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || len(files) == maxListedFiles:
			return fs.SkipAll
		case entry.IsDir() && isClutter(entry):
			return fs.SkipDir
		case !entry.IsDir() && name != path.Base(s.file) && !s.tree.files.Excluded.Match(path.Join(folder, name), false):
			files = append(files, name)
		}
		return nil
	})
	return files
}

// reference reads a file by its path in the skill's folder, with or without that folder before it.
func (s Skill) reference(written string) (string, error) {
	folder := path.Dir(s.file)
	name := strings.TrimPrefix(filepath.ToSlash(written), filepath.ToSlash(s.tree.label(folder))+"/")
	if !filepath.IsLocal(name) {
		return "", fmt.Errorf("%s is outside the skill; give a path relative to its folder", written)
	}
	text, err := s.tree.read(path.Join(folder, name))
	if err != nil {
		return "", fmt.Errorf("cannot read %s: %w. The skill's files are: %s", written, err, strings.Join(s.files(), ", "))
	}
	return text, nil
}

var skillPattern = regexp.MustCompile(`(?ms)^\[skill .*?^\[end of the skill\]`)

// SkillsIn gives the skills that Prompt or Mentioned has put into a prompt.
func SkillsIn(prompt string) []string { return skillPattern.FindAllString(prompt, -1) }
