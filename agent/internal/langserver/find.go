package langserver

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/agentls/agentls/internal/config"
	"github.com/agentls/agentls/internal/workspace"
)

// Language is one that a project has files in.
type Language struct {
	Name    string // such as Go
	Server  string // the one that would be started; empty if there is none
	Program string // its path
	Install string // if there is none: a command that installs one. Empty if the settings turn it off.
	Missing string // if there is none: why, as a phrase
}

// Languages lists those of the files that a known or configured server is for. It starts nothing.
func Languages(root string, settings config.Settings, files []string) (languages []Language) {
	for _, g := range assign(root, settings, files) {
		l := Language{Name: g.language}
		switch {
		case !slices.ContainsFunc(g.files, g.serves):
			continue
		case g.program != "":
			l.Server, l.Program = g.name, g.program
		case g.disabled || g.configured:
			l.Missing = g.missing().Error()
		default:
			l.Missing, l.Install = g.missing().Error(), g.install
		}
		languages = append(languages, l)
	}
	return languages
}

// Serves reports whether there is a server for some file of the project. It starts nothing, and gives up after 20,000 files.
func Serves(root string, settings config.Settings) (found bool) {
	const maxFiles = 20_000
	ignored, tried, count := workspace.NewIgnores(root), map[string]bool{}, 0
	workspace.Walk(root, ".", func(name string, isDir bool) bool {
		return found || count >= maxFiles || ignored.Match(name, isDir)
	}, func(name string) {
		count++
		if !tried[path.Ext(name)] {
			tried[path.Ext(name)] = true
			found = slices.ContainsFunc(Languages(root, settings, []string{name}), func(l Language) bool { return l.Server != "" })
		}
	})
	return found
}

// A group is a server and the files that concern it. If it has no program, it stands for a language without a server.
type group struct {
	recipe
	files []string
}

// assign gives each source file to one server, and each file of configuration to the servers that read it.
func assign(root string, settings config.Settings, files []string) (groups []group) {
	all := recipes(settings)
	chosen := map[string]recipe{} // by the candidates' names
	give := func(name string, candidates []recipe) {
		key := ""
		for _, r := range candidates {
			key += r.name + "\n"
		}
		if _, done := chosen[key]; !done {
			chosen[key] = choose(root, settings.Trusted, candidates)
		}
		i := slices.IndexFunc(groups, func(g group) bool { return g.name == chosen[key].name })
		if i < 0 {
			i, groups = len(groups), append(groups, group{recipe: chosen[key]})
		}
		groups[i].files = append(groups[i].files, name)
	}
	for _, name := range files {
		var candidates []recipe
		for _, r := range all {
			if r.serves(name) || r.isConfig(name) {
				candidates = append(candidates, r)
			}
		}
		if len(candidates) > 0 {
			give(name, candidates)
		}
	}
	return groups
}

// choose finds the first of the candidates. No other stands in for a command that the settings name,
// and a project's own server goes before one on PATH.
func choose(root string, trusted bool, candidates []recipe) recipe {
	enabled := slices.DeleteFunc(slices.Clone(candidates), func(r recipe) bool { return r.disabled })
	if len(enabled) > 0 && enabled[0].configured {
		enabled[0].program = enabled[0].find(root, trusted, slices.Concat(ownFolders(root, trusted), pathFolders()))
		return enabled[0]
	}
	for _, folders := range [][]string{ownFolders(root, trusted), pathFolders()} {
		for _, r := range enabled {
			r.program = r.find(root, trusted, folders)
			if r.program != "" {
				return r
			}
		}
	}
	return candidates[0]
}

func (r recipe) find(root string, trusted bool, folders []string) string {
	switch {
	case filepath.IsAbs(r.command):
		return lookIn("", r.command)
	case filepath.Base(r.command) != r.command && trusted:
		return lookIn(root, r.command)
	case filepath.Base(r.command) != r.command:
		return ""
	}
	for _, dir := range folders {
		if program := lookIn(dir, r.command); program != "" && (r.usable == nil || r.usable(program)) {
			return program
		}
	}
	return ""
}

// missing says why a recipe has no program.
func (r recipe) missing() error {
	switch {
	case r.disabled:
		return errors.New("the settings turn its language server off")
	case r.configured:
		return fmt.Errorf("the command %s was not found", r.command)
	}
	return errors.New("no language server is installed")
}

// lookIn gives the path of a program in a folder, or "".
func lookIn(dir, command string) string {
	program, err := exec.LookPath(filepath.Join(dir, command))
	if err != nil {
		return ""
	}
	return program
}

// pathFolders leaves out relative entries, through which a project could supply the program.
func pathFolders() []string {
	return slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(dir string) bool { return !filepath.IsAbs(dir) })
}

func ownFolders(root string, trusted bool) (folders []string) {
	if !trusted {
		return nil
	}
	for _, dir := range virtualEnvironments(root) {
		folders = append(folders, scriptsOf(dir))
	}
	return append(folders, filepath.Join(root, "node_modules", ".bin"))
}

func virtualEnvironments(root string) (found []string) {
	for _, name := range []string{".venv", "venv", "env"} {
		if info, err := os.Stat(filepath.Join(root, name)); err == nil && info.IsDir() {
			found = append(found, filepath.Join(root, name))
		}
	}
	return found
}

func scriptsOf(environment string) string {
	if runtime.GOOS == "windows" {
		return filepath.Join(environment, "Scripts")
	}
	return filepath.Join(environment, "bin")
}

// commandLine quotes a program and its arguments for the sandbox's shell.
func commandLine(program string, args []string) string {
	words := append([]string{program}, args...)
	for i, word := range words {
		switch {
		case word != "" && !strings.ContainsFunc(word, needsQuotes):
		case runtime.GOOS == "windows":
			words[i] = `"` + strings.ReplaceAll(word, `"`, `""`) + `"`
		default:
			words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}

func needsQuotes(r rune) bool {
	return !strings.ContainsRune("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_./=", r)
}
