package lsp

import (
	"context"
	"maps"
	"slices"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"github.com/agentls/agentls/agent"
	"github.com/agentls/agentls/internal/config"
	"github.com/agentls/agentls/lsp/internal/chatfile"
	"github.com/agentls/agentls/lsp/internal/document"
	"github.com/agentls/agentls/lsp/internal/transport"
)

// services are what an initialized server runs. They are made to suit the client.
type services struct {
	docs         *document.Store
	projects     *projects
	handlers     map[string]transport.Handler // by method
	capabilities protocol.ServerCapabilities
}

// startServices wires the parts of the server together and opens the projects. Their work ends with ctx.
func startServices(ctx context.Context, conn jsonrpc2.Conn, options Options, params initializeParams) *services {
	client, plugin := protocol.ClientDispatcher(conn), params.hasPlugin()
	window := window{ctx: ctx, client: client, showsProgress: params.Capabilities.Window.WorkDoneProgress}
	docs := document.NewStore(params.dialect(), func(text string) { go window.Warn(text) })
	settings := &editorSettings{flags: options.Settings, initial: params.InitializationOptions}
	projects := &projects{fixedRoot: options.Root, model: options.Model, docs: docs, settings: settings}
	editor := &document.Editor{Store: docs, Client: client, Capabilities: params.editCapabilities(), Spell: projects.spell}
	files := chatfile.New(ctx, editor, fileWindow{window, editor}, params.conversationExtension())

	reviews := reviewer{ctx: ctx, editor: editor, window: window}
	relay := newRelay(conn, window, files, reviews, plugin)
	projects.onEvent = func(p *project, e agent.Event) {
		files.Handle(e)
		relay.queue.add(p, e)
	}
	go relay.run(ctx)
	projects.openInitial(params.folders())

	prompts := prompter{projects: projects, docs: docs, files: files, window: window, plugin: plugin}
	commits := committer{projects: projects, files: files, window: window, plugin: plugin}
	commands := commands{byName: commandTable(projects, prompts, reviews, commits, files), settings: settings}
	configuration := configuration{
		ctx: ctx, client: client, canPull: params.Capabilities.Workspace.Configuration,
		settings: settings, projects: projects, window: window,
	}
	navigator := navigator{projects: projects, editor: editor, encoding: docs.Encoding()}
	andTyped := func(handle func(document.Params)) func(document.Params) {
		return func(params document.Params) {
			handle(params)
			files.Typed(document.PathOf(params.TextDocument.URI))
		}
	}
	handlers := map[string]transport.Handler{
		protocol.MethodInitialized:                        configuration.initialized,
		protocol.MethodWorkspaceDidChangeConfiguration:    notification(configuration.didChange),
		protocol.MethodWorkspaceDidChangeWorkspaceFolders: notification(projects.didChangeFolders),
		protocol.MethodTextDocumentDidOpen:                notification(docs.DidOpen),
		protocol.MethodTextDocumentDidChange:              notification(andTyped(docs.DidChange)),
		protocol.MethodTextDocumentDidSave:                notification(docs.DidSave),
		protocol.MethodTextDocumentDidClose:               notification(andTyped(docs.DidClose)),
		protocol.MethodWindowWorkDoneProgressCancel:       notification(cancelProgress(projects)),
		protocol.MethodTextDocumentCodeAction:             request(codeActions{projects, docs, files}.list),
		protocol.MethodTextDocumentCompletion:             request(completer{projects, docs}.complete),
		protocol.MethodTextDocumentDefinition:             request(navigator.find("definition")),
		protocol.MethodTextDocumentImplementation:         request(navigator.find("implementations")),
		protocol.MethodTextDocumentReferences:             request(navigator.find("references")),
		protocol.MethodTextDocumentDocumentSymbol:         request(navigator.documentSymbols),
		protocol.MethodWorkspaceSymbol:                    request(navigator.workspaceSymbols),
		protocol.MethodWorkspaceExecuteCommand:            request(commands.execute),
	}

	first, _ := config.Load(projects.firstRoot(), settings.table()) // A fault is reported after "initialized".
	capabilities := serverCapabilities(params, slices.Sorted(maps.Keys(commands.byName)), first.Navigation)
	return &services{docs: docs, projects: projects, handlers: handlers, capabilities: capabilities}
}
