package turn

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/agentls/agentls/agent/internal/sandbox"
	"github.com/agentls/agentls/agent/internal/suite"
	"github.com/agentls/agentls/agent/internal/tool"
	"github.com/agentls/agentls/internal/display"
	"github.com/agentls/agentls/internal/git"
	"github.com/agentls/agentls/internal/model"
)

const environmentHeading = "Where you are, at the start of this conversation:\n"

func hasEnvironment(m model.Message) bool {
	return slices.ContainsFunc(m.Keep, func(part string) bool { return strings.HasPrefix(part, environmentHeading) })
}

// environment tells the model what it would otherwise spend steps to find out.
func (j job) environment(ctx context.Context, w *worker) string {
	facts := []string{
		fmt.Sprintf("%s, %s, %s", systemName(runtime.GOOS), sandbox.Shell(), time.Now().Format(time.DateOnly)),
		"Root: " + display.Line(w.Stage.Root),
		describeGit(ctx, w.files),
		j.describeTests(w),
		describeCommands(sandbox.Choose().Kind, j.Settings.Network && !j.Settings.Offline),
	}
	return environmentHeading + "- " + strings.Join(facts, "\n- ")
}

const folderHeading = "The user is now in "

func (j job) describeFolder() string {
	if j.Folder == "" {
		return folderHeading + "the root."
	}
	return folderHeading + display.Line(j.Folder) + "/ and means that folder. Your paths and commands start from the root."
}

// toldFolder gives the last that the model has heard of the user's folder, or "".
func toldFolder(messages []model.Message) (told string) {
	for _, m := range messages {
		for _, part := range m.Keep {
			if strings.HasPrefix(part, folderHeading) {
				told = part
			}
		}
	}
	return told
}

func systemName(goos string) string {
	return cmp.Or(map[string]string{"linux": "Linux", "darwin": "macOS", "windows": "Windows"}[goos], goos)
}

// describeGit gives the branch and the uncommitted files, as many as suit the window.
func describeGit(ctx context.Context, files *tool.Files) string {
	repository, found := git.Find(files.Stage.Root)
	if !found {
		return "Git: no repository"
	}
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	state, err := repository.State(ctx, files.Stage.Root)
	if err != nil {
		return "Git: a repository, whose state is not known"
	}
	var changes []string
	for _, change := range state.Changes {
		if !files.Excluded.Match(strings.TrimSuffix(change.Name, "/"), strings.HasSuffix(change.Name, "/")) {
			changes = append(changes, change.Code+" "+display.Line(change.Name))
		}
	}
	text := "Git: " + display.Line(state.Head)
	if state.Operation != "" {
		text += ", " + state.Operation + " in progress"
	}
	shown := min(len(changes), max(3, files.Budget.Result/2500))
	switch {
	case len(changes) == 0:
		return text + ", nothing uncommitted"
	case shown < len(changes):
		changes = append(changes[:shown], fmt.Sprintf("and %d more", len(changes)-shown))
	}
	return text + "; the user's uncommitted files: " + strings.Join(changes, ", ")
}

// describeTests also says whether verification will run them, which spares the model a step.
func (j job) describeTests(w *worker) string {
	const automatic = "` runs by itself when the task ends with changes"
	if j.Settings.Check != "" {
		return "Check: `" + j.Settings.Check + automatic + ", and you hear if it fails"
	}
	commands := suite.Usual(w.Stage.Root, j.Folder, w.Stage.Compare(nil))
	text := "Tests: `" + display.Line(strings.Join(commands, "`, `"))
	switch {
	case len(commands) == 0:
		return "Tests: no command was found"
	case j.Settings.RunTests == "never":
		return text + "`"
	case j.Settings.RunTests == "always", j.AllowTests:
		return text + automatic + " that it covers, and you hear of new failures"
	}
	return text + automatic + " that it covers, if the user agrees, and you hear of new failures"
}

func describeCommands(confinement sandbox.Kind, online bool) string {
	network := "off"
	if online || !confinement.Confines() {
		network = "on"
	}
	return "Commands run on a copy of the project, with the network " + network + ". Their edits join your changes."
}
