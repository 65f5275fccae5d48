package turn

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/agentls/agentls/agent/internal/attempt"
	"github.com/agentls/agentls/agent/internal/edit"
	"github.com/agentls/agentls/agent/internal/evidence"
	"github.com/agentls/agentls/agent/internal/guide"
	"github.com/agentls/agentls/agent/internal/loop"
	"github.com/agentls/agentls/agent/internal/thread"
	"github.com/agentls/agentls/agent/internal/tool"
	"github.com/agentls/agentls/agent/internal/toolbox"
	"github.com/agentls/agentls/internal/model"
)

// worker is a model with its tools, set to work on one attempt. It is a solver, or a delegate.
type worker struct {
	attempt.Attempt
	files    *tool.Files
	commands *tool.Commands
	format   edit.Format
	folders  *guide.Folders // nil without a project
	prompts  []string       // what it has been asked in this turn
	loop     loop.Config    // its Model is for the caller to set
}

// newWorker builds the system prompt and the tools, which then stay fixed so that the server's cache holds.
// lead is nil for a delegate.
func newWorker(ctx context.Context, j job, work attempt.Attempt, lead *toolbox.Lead) (*worker, error) {
	files := j.Files()
	files.Stage, files.Seen, files.Vision = work.Stage, work.Seen, j.info.Images
	files.Budget.Result = loop.ResultBudget(j.info.ContextWindow)
	w := &worker{Attempt: work, files: files, commands: newCommands(j, files, work.Evidence), format: edit.ByCalls(files, j.mode.intent())}
	if j.withoutTools() {
		w.format = edit.ByBlocks(files, j.mode.intent(), j.info.Tiny, j.Events)
	}

	spec := toolbox.Spec{
		Settings: j.Settings, Commands: w.commands, Servers: j.Servers, Project: j.serverProject(),
		Window: j.info.ContextWindow, Active: cmp.Or(j.Store.Get().Active, j.Folder), Warn: j.Warn, Lead: lead,
	}
	spec.Settings.Tools = j.toolSetting()
	available, guidance, err := j.Toolbox.Build(ctx, spec)
	if err != nil {
		return nil, err
	}
	system := j.Prompt
	if j.Index != nil {
		system = cmp.Or(j.Prompt, w.format.Prompt())
	}
	system = "You are " + j.Name + ". " + system + guidance
	tools := loop.Tools{List: w.format.Tools(available), ReadOnly: w.commands.ReadOnly, Budget: files.Budget, Mask: j.Secrets.Mask}

	window := &loop.Window{
		Size: j.info.ContextWindow, Fixed: thread.FixedTokens(system, tools.Offered()), Budget: files.Budget, Events: j.Events,
		Summariser: j.requests.summary, Essentials: w.essentials, OnUnseenResults: work.Seen.Doubt,
	}
	window.SetBudget()
	w.loop = loop.Config{System: system, Tools: tools, Window: window, Events: j.Events, Fingerprint: work.Stage.HunksHash}
	if j.Index != nil {
		w.folders, w.loop.Guidance = guide.NewFolders(files, system, j.Warn), w.guidance
	}
	return w, nil
}

func newCommands(j job, files *tool.Files, log *evidence.Log) *tool.Commands {
	return &tool.Commands{
		Files: files, Permissions: tool.Permissions{Allow: j.Settings.Allow, Approve: j.User.Approve}, Events: j.Events,
		Session: j.Store.ID, Keys: j.keys(), Timeout: j.Settings.Timeout(), Network: j.Settings.Network, Offline: j.Settings.Offline,
		ReadOnly: j.mode.intent() == edit.Forbidden, Check: j.Settings.Check, Survey: j.Survey, Ran: log.Add,
		Processes: j.Processes, ProposeCommit: j.proposeCommit,
	}
}

// essentials gives what no summary may lose.
func (w *worker) essentials() (prompt, facts string) {
	var changed []string
	for _, h := range w.Stage.Hunks() {
		if h.Undecided() {
			changed = append(changed, h.Path)
		}
	}
	if len(changed) > 0 {
		facts = "\nFiles that you have changed: " + strings.Join(slices.Compact(changed), ", ") + "\n"
	}
	return strings.Join(w.prompts, "\n\n"), facts
}

// delegate does a task in a fresh context, on a fork of the stage, within the turn's approvals and limits.
func delegate(ctx context.Context, j job, parent attempt.Attempt, task string) (answer string, err error) {
	clashes, errMerge := parent.RunOnFork(ctx, func(fork attempt.Attempt) {
		var w *worker
		w, err = newWorker(ctx, j, fork, nil)
		if err != nil {
			return
		}
		w.prompts, w.loop.Model = []string{task}, j.requests.hidden(fmt.Sprintf("%.40s.", task))
		opening := j.opening(ctx, w)
		fork.Thread.Add(model.Message{Role: model.User, Text: strings.Join(opening, "\n\n") + "\n\nTask: " + task, Keep: opening})
		answer, err = loop.Run(ctx, w.loop, fork.Thread)
	})
	if len(clashes) == 0 {
		return answer, cmp.Or(err, errMerge)
	}
	lost := fmt.Sprintf("The helper's changes to %s are left out, since they clash with others made meanwhile. "+
		"Read what is there now, and make them again.", tool.Clip(strings.Join(clashes, ", "), 500))
	if err != nil {
		return "", fmt.Errorf("%w. %s", err, lost)
	}
	return lost + "\nIts report:\n" + answer, nil
}
