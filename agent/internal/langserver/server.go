package langserver

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/agentls/agentls/agent/internal/mirror"
	"github.com/agentls/agentls/internal/workspace"
)

// A server is one language server of a project, running or not. Whoever has put a value in turn owns the rest.
type server struct {
	turn     chan struct{}
	project  Project
	recipe   recipe
	setup    string // all that a running server was started with
	approved string // the command line that may run unconfined
	idle     *time.Timer
	held     *mirror.Held

	*client      // nil unless it runs
	offers       offers
	open         map[string]document
	lastDocument int32 // the latest version of any document
}

// offers is the answer to initialize.
type offers struct {
	ServerInfo   struct{ Name string }
	Capabilities *struct {
		PositionEncoding       protocol.PositionEncodingKind
		DiagnosticProvider     json.RawMessage
		ExecuteCommandProvider struct{ Commands []string }
	}
}

func (o offers) command(name string) bool {
	return slices.Contains(o.Capabilities.ExecuteCommandProvider.Commands, name)
}

func (s *server) configure(project Project, r recipe) {
	setup := fmt.Sprintf("%q %t", [][]string{{r.program}, r.args, project.Keys, project.Secrets.Beside, project.Settings.Exclude}, project.Settings.Trusted)
	if setup != s.setup {
		s.shutDown()
	}
	s.project, s.recipe, s.setup = project, r, setup
}

func (s *server) shutDown() {
	if s.client != nil {
		s.stop()
		s.client = nil
	}
}

// release ends the server and frees its mirror.
func (s *server) release() {
	s.shutDown()
	if s.idle != nil {
		s.idle.Stop()
	}
	if s.held != nil {
		s.held.Release()
		s.held = nil
	}
}

// show brings the mirror to a version of the project. A running server is told, or stopped if it could not follow.
func (s *server) show(ctx context.Context, v workspace.Version) (err error) {
	if s.held == nil {
		s.held, err = mirror.Hold(s.project.Root, s.recipe.name)
		if err != nil {
			return fmt.Errorf("its mirror cannot be opened: %w", err)
		}
	}
	p := s.project
	delta, err := s.held.Sync(ctx, mirror.Command{
		Root: p.Root, Overlay: v.Raw.Files, Moved: v.Raw.Moved, Exclude: p.Settings.Exclude, Keys: p.Keys, Secrets: p.Secrets,
	})
	switch {
	case err != nil:
		return fmt.Errorf("the project cannot be copied for it: %w", err)
	case s.client == nil:
	case s.alive.Err() != nil || s.mustRestart(delta):
		s.shutDown()
	default:
		s.spent.Store(0)
		s.announce(ctx, delta)
	}
	return nil
}

func (s *server) mustRestart(d mirror.Delta) bool {
	cameOrWent := slices.Concat(d.Created, d.Deleted)
	lags := s.offers.command(tsserverRequest) && slices.ContainsFunc(cameOrWent, s.recipe.serves) // It watches the disk itself.
	return d.Restart || lags || slices.ContainsFunc(append(cameOrWent, d.Changed...), s.recipe.isConfig)
}

// start starts the server on what its mirror holds, unless it runs.
func (s *server) start(ctx context.Context) error {
	if s.client != nil {
		return nil
	}
	r, options := s.recipe, object{}
	if r.options != nil {
		options = r.options(s)
	}
	c, err := connect(ctx, s.held, s.launch(), options)
	if err != nil {
		return err
	}
	s.client, s.offers, s.open = c, offers{}, map[string]document{}
	root := uri.File(s.held.Dir())
	err = s.call(ctx, protocol.MethodInitialize, object{
		"processId":  nil, // It would not find ours in its own namespace, and exit.
		"clientInfo": object{"name": "agentls"}, "capabilities": capabilities, "initializationOptions": options[""],
		"rootUri": root, "workspaceFolders": []protocol.WorkspaceFolder{{URI: root, Name: filepath.Base(s.project.Root)}},
	}, &s.offers)
	switch {
	case isRefusal(err):
		return fmt.Errorf("it refused to start: %s", err.Error())
	case err != nil:
		return err
	case s.offers.Capabilities == nil:
		return errNonsense
	}
	s.notify(ctx, protocol.MethodInitialized, object{})
	return nil
}

func (s *server) launch() mirror.Launch {
	r := s.recipe
	args := make([]string, len(r.args))
	for i, arg := range r.args {
		args[i] = s.held.ToMirror(arg)
	}
	l := mirror.Launch{Line: commandLine(s.held.ToMirror(r.program), args)}
	l.Needs = append([]string{r.program, workspace.Canonical(r.program)}, r.args...)
	l.Env = []string{
		"PATH=" + s.held.ToMirror(strings.Join(pathFolders(), string(filepath.ListSeparator))),
		"GOPLSCACHE=" + filepath.Join(s.held.Cache(), "gopls"), "GOPROXY=off", "PYTHONDONTWRITEBYTECODE=1",
		"CARGO_TARGET_DIR=" + filepath.Join(s.held.Cache(), "agentls-cargo"), "CARGO_NET_OFFLINE=true",
	}
	return l
}

var capabilities = object{
	"general": object{"positionEncodings": []string{"utf-16"}},
	"window":  object{"workDoneProgress": true},
	"workspace": object{
		"configuration": true, "workspaceEdit": object{"documentChanges": true},
		"didChangeWatchedFiles": object{"dynamicRegistration": true, "relativePatternSupport": true},
	},
	"textDocument": object{
		"synchronization": object{"didSave": true}, "publishDiagnostics": object{"versionSupport": true},
		"diagnostic": object{"dynamicRegistration": true, "relatedDocumentSupport": true}, "rename": object{},
	},
	"experimental": object{"serverStatusNotification": true},
}
