package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agentls/agentls/agent/internal/langserver"
	"github.com/agentls/agentls/agent/internal/mirror"
	"github.com/agentls/agentls/agent/internal/models"
	"github.com/agentls/agentls/agent/internal/sandbox"
	"github.com/agentls/agentls/agent/internal/tool"
	"github.com/agentls/agentls/internal/config"
	"github.com/agentls/agentls/internal/dirs"
	"github.com/agentls/agentls/internal/model"
	"github.com/agentls/agentls/internal/workspace"
)

// Models lists the models of the provider that the settings name, or of the local server that would be used.
func (a *Agent) Models(ctx context.Context) ([]string, error) {
	settings, err := a.settings()
	if err != nil {
		return nil, err
	}
	e := settings.Endpoint
	if e.Provider == "builtin" {
		e.Provider = "" // So that nothing is downloaded.
	}
	if e.Provider != "" || e.BaseURL != "" {
		e.Model = cmp.Or(e.Model, "any") // The listing is how a user comes to choose one.
	}
	client, err := a.models.Connect(ctx, e, settings.Offline, models.Unattended)
	if err != nil {
		return nil, err
	}
	return client.Models(ctx)
}

// Doctor tries the whole path, from the settings to a real tool call by each model, and reports as it goes.
func (a *Agent) Doctor(ctx context.Context, report func(subject, finding string, ok bool)) {
	verdict := func(subject, finding string, err error) {
		if err != nil {
			finding = err.Error()
		}
		report(subject, finding, err == nil)
	}
	settings, err := a.settings()
	if verdict("settings", config.UserFile(), err); err != nil {
		return
	}
	for _, warning := range settings.Warnings {
		report("settings", warning, false)
	}
	finding, err := a.examineIndex(ctx)
	verdict("index", finding, err)
	report("commands", "confinement: "+sandbox.Choose().String(), true)
	a.examineServers(ctx, settings, report)
	var tried []string
	for _, role := range []string{"code", "chat", "plan"} {
		if described := settings.Describe(role); !slices.Contains(tried, described) {
			tried = append(tried, described)
			finding, err := a.examineModel(ctx, settings, role)
			verdict("model for "+role, finding, err)
		}
	}
	if embed, _ := a.models.Embedder(settings); embed != nil {
		_, err := embed(ctx, []string{"a trial"})
		verdict("model for embed", settings.Describe("embed"), err)
	}
	tools, warnings, err := a.listTools(ctx)
	for _, warning := range warnings {
		report("tools", warning, false)
	}
	a.remotes.Examine(ctx, settings, verdict)
	var on, off []string
	for _, info := range tools {
		if info.Off == "" {
			on = append(on, info.Name)
		} else {
			off = append(off, info.Name)
		}
	}
	verdict("tools", strings.Join(on, ", ")+"; off: "+cmp.Or(strings.Join(off, ", "), "none"), err)
}

func (a *Agent) examineIndex(ctx context.Context) (string, error) {
	x, err := a.Index()
	if err != nil {
		return "", err
	}
	stats, err := x.Refresh(ctx)
	finding := fmt.Sprintf("%d files, %d symbols, %d skipped", stats.Files, stats.Symbols, len(stats.Skipped))
	for _, skipped := range stats.Skipped {
		finding += fmt.Sprintf("\n       %s: %s", skipped.Path, skipped.Reason)
	}
	return finding, err
}

// examineServers names the language server for each language of the project, and starts it.
// One that is missing or broken is only advice, since agentls works without.
func (a *Agent) examineServers(ctx context.Context, settings config.Settings, report func(subject, finding string, ok bool)) {
	const maxFiles, maxSeconds = 200_000, 30
	root, excluded := a.project.Root, workspace.NewExclusions(a.project.Root, settings.Exclude)
	ignored := workspace.NewIgnores(root)
	var files []string
	workspace.Walk(root, ".", func(name string, isDir bool) bool {
		return len(files) >= maxFiles || path.Base(name) == "node_modules" || workspace.InGitFolder(name) ||
			ignored.Match(name, isDir) || excluded.Match(name, isDir)
	}, func(name string) { files = append(files, name) })

	var pool langserver.Pool
	defer pool.Close()
	settings.CommandTimeout = min(settings.CommandTimeout, maxSeconds)
	for _, l := range langserver.Languages(root, settings, files) {
		finding := l.Server + " at " + l.Program
		switch {
		case l.Install != "":
			finding = "none found, so proposals are not checked for errors; install one with: " + l.Install
		case l.Server == "":
			finding = "none, since " + l.Missing
		case !sandbox.Choose().Kind.Confines():
			finding += "; it cannot be confined here, so you are asked before it starts"
		default:
			err := pool.Try(ctx, langserver.Project{Root: root, Settings: settings, Keys: settings.Keys(), Secrets: a.secrets.get(a, settings)}, l)
			if err != nil {
				finding += " cannot start: " + err.Error()
			}
		}
		report("language server for "+l.Name, finding, true)
	}
}

func (a *Agent) examineModel(ctx context.Context, settings config.Settings, role string) (string, error) {
	client, err := a.models.Connect(ctx, settings.For(role), settings.Offline, models.Unattended)
	if err != nil {
		return "", err
	}
	if info := client.Info(); info.Tiny && settings.Tools == "auto" {
		_, err := client.Chat(ctx, model.Request{Messages: []model.Message{{Role: model.User, Text: "Say hi."}}}, nil)
		return fmt.Sprintf("%s at %s answers; it is too small for tools, so it edits by code blocks", info.Model, info.BaseURL), err
	}
	probe := tool.New(tool.Spec{Name: "read_file", Description: "Read a file.", Parameters: "path"},
		func(context.Context, struct{}) (string, error) { return "", nil })
	reply, err := client.Chat(ctx, model.Request{
		System: "You work through tools.", Tools: []model.Tool{probe.Tool},
		Messages: []model.Message{{Role: model.User, Text: "Read the file README.md."}},
	}, nil)
	if err != nil {
		return "", err
	}
	info := client.Info()
	if len(reply.Calls) == 0 || reply.Calls[0].Fault != "" {
		return "", fmt.Errorf("%s answers, but made no valid tool call; try tool_mode = \"text\", or a model trained for tools", info.Model)
	}
	window := fmt.Sprint(info.ContextWindow, " tokens")
	if info.WindowAssumed {
		window += " (assumed)"
	}
	return fmt.Sprintf("%s at %s made a tool call; window %s, native tools %t, reasoning %t, images %t",
		info.Model, info.BaseURL, window, info.NativeTools, info.Reasoning, info.Images), nil
}

// Clean frees the indexes and the idle mirrors of all projects. Sessions, memory and models stay.
func Clean() error {
	return errors.Join(mirror.Clean(), os.RemoveAll(filepath.Join(dirs.Cache(), "index")))
}
