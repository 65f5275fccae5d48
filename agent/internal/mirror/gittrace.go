package mirror

import (
	"bufio"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/agentls/agentls/agent/internal/sandbox"
)

// Git can log each of its runs, which also shows those that a script or an alias makes. Given a folder, it writes
// a file for each process, so the lines of two that run at once, as in a pipe, do not mix.
const gitTraceDir = ".git-trace" // in the mirror's folder for temporary files

func (m *mirror) planGitTrace(spec *sandbox.Spec) {
	dir := m.dir.path(tempDir, gitTraceDir)
	_ = removeAll(dir)
	_ = os.Mkdir(dir, 0o700) // Without it, git writes one file of that name.
	if m.AtRoot {
		dir = filepath.Join("/tmp", gitTraceDir)
	}
	spec.Env = append(spec.Env, "GIT_TRACE2="+dir, "GIT_TRACE2_BRIEF=1")
}

// harmlessForm matches the start of a run in which a subcommand that can take work away does not.
var harmlessForm = regexp.MustCompile(`\b(?:stash (?:list|show)|(?:checkout|switch)(?: -q)? -q?[bcBC] \S+$)`)

var reverses = regexp.MustCompile(` (?:-\w*R|--reverse)`)

// gitCommands names the subcommands of git that the last command ran, each once. A harmless form, such as
// stash list or a forward apply, is named "other". One that ran in the project is named a second time, after inProject.
func (m *mirror) gitCommands() (names []string) {
	_ = filepath.WalkDir(m.dir.path(tempDir, gitTraceDir), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			names = append(names, tracedCommands(path, m.toMirror(m.root))...)
		}
		return nil
	})
	slices.Sort(names)
	return slices.Compact(names)
}

const inProject = "./"

// GitInProject names the subcommands of git that ran in the project, and not in some other repository.
func (r Result) GitInProject() (names []string) {
	for _, name := range r.Git {
		if name, found := strings.CutPrefix(name, inProject); found {
			names = append(names, name)
		}
	}
	return names
}

func tracedCommands(path, root string) (names []string) {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	lines := bufio.NewScanner(file)
	start, here := "", false
	lines.Buffer(nil, 4*sandbox.MaxLine)
	for lines.Scan() {
		kind, rest, _ := strings.Cut(lines.Text(), " ")
		switch kind {
		case "start":
			start, here = rest, false
		case "worktree":
			here = within(root, filepath.Clean(rest)) || within(filepath.Clean(rest), root)
		}
		name, _, _ := strings.Cut(rest, " ")
		if harmlessForm.MatchString(start) || name == "apply" && !reverses.MatchString(start) {
			name = "other"
		}
		if kind == "cmd_name" {
			names = append(names, name)
		}
		if kind == "cmd_name" && here {
			names = append(names, inProject+name)
		}
	}
	return names
}
