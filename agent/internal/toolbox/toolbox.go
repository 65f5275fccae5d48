// Package toolbox decides which tools a model is offered, and what the user has provided for its system prompt.
package toolbox

import (
	"context"
	"slices"
	"sync"

	"github.com/agentls/agentls/agent/internal/guide"
	"github.com/agentls/agentls/agent/internal/langserver"
	"github.com/agentls/agentls/agent/internal/remote"
	"github.com/agentls/agentls/agent/internal/thread"
	"github.com/agentls/agentls/agent/internal/tool"
	"github.com/agentls/agentls/internal/config"
)

// Box serves one session. It keeps what it has found from turn to turn, so that the system prompt
// and the tools stay the same and the server's cache holds. It is safe for concurrent use.
type Box struct {
	Root     string      // without a project, there are no built-in tools
	Own      []tool.Tool // those of the program that runs the agent
	Remotes  *remote.Hub
	Settings func() (config.Settings, error) // as they are now

	mu      sync.Mutex
	memory  *string // as it was at the first turn
	served  *bool   // whether the project had a language server then
	roster  remote.Roster
	threads remote.Threads
}

// Spec describes the model's work.
type Spec struct {
	Settings config.Settings
	Commands *tool.Commands // with the files that all tools work on
	Servers  *langserver.Pool
	Project  langserver.Project
	Window   int    // in tokens
	Active   string // the file that the user is in
	Warn     func(string)
	Lead     *Lead // nil for a delegate
}

// Lead is what only the session's own model can do.
type Lead struct {
	Planning bool // it was asked for a plan, or has one
	SetPlan  func([]tool.Step)
	Ask      func(ctx context.Context, question string, options []string) (string, error)
	Delegate func(ctx context.Context, task string) (string, error)
}

// Build gives the tools, and the guidance that ends the system prompt: skills, memory and instructions.
func (b *Box) Build(ctx context.Context, spec Spec) (tools []tool.Tool, guidance string, err error) {
	if b.Root != "" {
		files := spec.Commands.Files
		skills := guide.FindSkills(files, spec.Warn)
		guidance = skills.Listing(files.Budget.Result) + b.recall(spec) + guide.Instructions(files, spec.Active, spec.Warn)
		tools = slices.Concat(tool.FileTools(files), b.rename(spec), []tool.Tool{tool.RunCommand(spec.Commands)}, b.optional(spec))
		for i, t := range tools {
			tools[i] = spec.Commands.ShowEdits(t)
		}
		if spec.offersAll() {
			describeFully(tools)
		}
		if len(skills) > 0 {
			tools = append(tools, tool.Skill(skills.Load, files.Secrets, files.Budget))
		}
		var remotes []tool.Tool
		remotes, err = b.remote(ctx, spec)
		tools = append(tools, remotes...)
	}
	for _, own := range b.Own {
		tools = append(slices.DeleteFunc(tools, func(builtIn tool.Tool) bool { return builtIn.Name == own.Name }), own)
	}
	return tools, guidance, err
}

// rename gives the tool of that name, if a language server could carry it out.
func (b *Box) rename(spec Spec) []tool.Tool {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.served == nil {
		b.served = new(langserver.Serves(b.Root, spec.Settings))
	}
	if !*b.served || spec.Commands.Files.GrepOnly {
		return nil
	}
	return []tool.Tool{tool.Rename(spec.Commands.Files, spec.Servers, spec.Project)}
}

// largeWindow is the size, in tokens, from which the setting tools = "auto" offers them all.
const largeWindow = 32_000

func (s Spec) offersAll() bool {
	return s.Settings.Tools == "all" || s.Settings.Tools == "auto" && s.Window >= largeWindow
}

// describeFully shows the model the arguments that the short descriptions leave out.
func describeFully(tools []tool.Tool) {
	for i, t := range tools {
		if t.Full.Name != "" {
			tools[i].Tool = t.Full
		}
	}
}

// optional gives the tools beyond the core. They cost prompt bytes, so a small window gets only those that its task needs.
func (b *Box) optional(spec Spec) (tools []tool.Tool) {
	settings, lead, commands := spec.Settings, spec.Lead, spec.Commands
	all := spec.offersAll()
	if all {
		tools = append(tools, tool.CommandOutput(commands))
	}
	if lead != nil && (all || settings.Tools == "auto" && lead.Planning) {
		tools = append(tools, tool.Plan(lead.SetPlan), tool.AskUser(lead.Ask))
	}
	if lead != nil && all {
		tools = append(tools, tool.Delegate(lead.Delegate))
	}
	if all {
		tools = append(tools, tool.Remember(guide.MemoryOf(b.Root).Add, commands.Events))
	}
	if all && !settings.Offline {
		tools = append(tools, tool.WebFetch(commands.Permissions, commands.Files.Budget))
	}
	if settings.WebSearch.Provider != "" && !settings.Offline {
		tools = append(tools, tool.WebSearch(settings.WebSearch))
	}
	return tools
}

// RereadMemory has the next Build read the notes anew. A rewind may have cut the message that told of one.
func (b *Box) RereadMemory() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.memory = nil
}

func (b *Box) recall(spec Spec) string {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.memory == nil {
		b.memory = new(guide.MemoryOf(b.Root).Recall(spec.Commands.Files.Budget.Result, spec.Warn))
	}
	return *b.memory
}

// remote gives the tools of MCP servers and A2A agents. A delegate has conversations of its own with those agents.
func (b *Box) remote(ctx context.Context, spec Spec) (tools []tool.Tool, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if latest, err := b.Settings(); err == nil { // The turn's own may be older, and other sessions share the servers.
		b.Remotes.Prune(latest)
	}
	if b.threads == nil {
		b.threads = remote.Threads{}
	}
	commands, files := spec.Commands, spec.Commands.Files
	remotes := tool.Remotes{
		Permissions: commands.Permissions, Events: commands.Events, Timeout: commands.Timeout,
		Secrets: files.Secrets, Budget: files.Budget, Vision: files.Vision, Threads: b.threads,
	}
	if spec.Lead == nil {
		remotes.Threads = remote.Threads{}
	}
	found, err := b.roster.Tools(ctx, b.Remotes, b.Root, spec.Settings, spec.Window*thread.BytesPerToken/2, spec.Warn)
	tool.LearnLogins(files.Secrets)
	for _, far := range found {
		tools = append(tools, remotes.Tool(far))
	}
	return tools, err
}
