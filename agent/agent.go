// Package agent runs a coding agent whose edits are proposals: it changes no file until they are accepted.
//
// An [Agent] serves one project. Each [Session] is a conversation with its own proposal, which follows
// the user's text as it changes.
package agent

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/agentls/agentls/agent/internal/history"
	"github.com/agentls/agentls/agent/internal/langserver"
	"github.com/agentls/agentls/agent/internal/mirror"
	"github.com/agentls/agentls/agent/internal/models"
	"github.com/agentls/agentls/agent/internal/remote"
	"github.com/agentls/agentls/agent/internal/router"
	"github.com/agentls/agentls/agent/internal/turn"
	"github.com/agentls/agentls/index"
	"github.com/agentls/agentls/internal/config"
	"github.com/agentls/agentls/internal/workspace"
)

// Options describe an agent. The zero value is a plain chat with the model of the user's settings.
type Options struct {
	// Name is what the agent calls itself; "agentls" if empty.
	Name string
	// Prompt replaces the system prompt.
	Prompt string
	// Tools are offered beside the built-in ones.
	Tools []Tool
	// Root is the project's folder. Without one there are no built-in tools, and sessions are not stored.
	Root string
	// Folder is the one that the user is in, as a slash path under Root. @path and the instructions start from it.
	Folder string
	// Settings has the keys of the settings file, and overrides it.
	Settings map[string]any
	// Model, if set, answers every request, whatever roles.chat, .code and .plan say.
	Model string
	// Buffers gives the text of the files that an editor has open, by their slash paths under Root.
	Buffers func() map[string]string
	// Buffer, if set, gives one entry of Buffers. With it, work on one file does not ask for all.
	Buffer func(path string) (text string, open bool)
	// Watch suits a long-lived process: the index is built at once, and follows the tree.
	Watch bool
	// AllowTests runs the project's tests without asking, unless the setting run_tests is "never". No answer is stored.
	AllowTests bool
	// OnEvent receives what happens in every session. It may be called from several goroutines, and must not block.
	OnEvent func(Event)
}

// Tool is something of a program's own that the model can call. It runs without approval.
type Tool struct {
	Name, Description string
	// Schema is the JSON Schema of the arguments, an object. If nil, there are none.
	Schema json.RawMessage
	// ReadOnly lets calls run side by side, and in the modes that change nothing.
	ReadOnly bool
	// Run gives the result. An error is a result too: the model sees its text.
	Run func(ctx context.Context, arguments json.RawMessage) (string, error)
}

// Agent holds what the sessions of one project share. It is safe for concurrent use.
type Agent struct {
	options Options
	project workspace.Project
	models  models.Pool
	remotes remote.Hub
	servers langserver.Pool
	survey  workspace.Survey
	secrets recentSecrets

	mu       sync.Mutex
	own      map[string]any // the caller's settings
	picked   config.Table   // by /model, over own
	sessions recent
	index    *index.Index
	indexFor string // the settings that index was opened with
}

// New makes an agent. Settings are read anew for each task, and a fault in them fails that task.
func New(options Options) (*Agent, error) {
	options.Name = cmp.Or(options.Name, "agentls")
	a := &Agent{options: options, own: options.Settings}
	if options.Root == "" {
		return a, nil
	}
	root, err := filepath.Abs(options.Root)
	if info, errStat := os.Stat(root); err != nil || errStat != nil || !info.IsDir() {
		return nil, fmt.Errorf("%s is not a folder", options.Root)
	}
	a.project = workspace.Project{Root: workspace.Canonical(root), Buffers: options.Buffers, Buffer: options.Buffer}
	if err := a.project.Recover(); err != nil {
		return nil, err
	}
	if options.Watch {
		go router.Decide(context.Background(), "", nil) // It loads its vocabulary.
		_, _ = a.Index()                                // The first task or query reports a fault in the settings.
	}
	return a, nil
}

// Configure replaces Options.Settings for the tasks to come.
func (a *Agent) Configure(settings map[string]any) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.own = settings
}

func (a *Agent) settings() (config.Settings, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	own, err := config.Check(config.OwnSource, a.own)
	if err != nil {
		return config.Settings{}, err
	}
	if a.options.Model == "" {
		return config.Load(a.project.Root, config.Merge(own, a.picked))
	}
	settings, err := config.Load(a.project.Root, config.Merge(own, config.Table{"model": a.options.Model}, a.picked))
	pickedRoles, _ := a.picked["roles"].(config.Table)
	settings.Overridden = slices.DeleteFunc([]string{"chat", "code", "plan"}, func(role string) bool { return pickedRoles[role] != nil })
	return settings, err
}

// Index gives the project's index as the settings describe it. The agent closes it.
func (a *Agent) Index() (*index.Index, error) {
	settings, err := a.settings()
	if err != nil {
		return nil, err
	}
	if a.project.Root == "" {
		return nil, fmt.Errorf("%s has no project to index", a.options.Name)
	}
	key, _ := json.Marshal([]any{settings.Exclude, settings.Roles.Embed, settings.Offline})
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.indexFor != string(key) {
		if a.index != nil {
			go a.index.Close()
		}
		options := index.Options{Exclude: settings.Exclude, Watch: a.options.Watch}
		options.Embed, options.EmbedModel = a.embedder(settings)
		a.index, a.indexFor = index.Open(a.project.Root, options), string(key)
	}
	return a.index, nil
}

// Route says whether a prompt is chat, code or plan, and whether a rule, a model or the default decided it.
func (a *Agent) Route(ctx context.Context, prompt string) (route, by string, err error) {
	settings, err := a.settings()
	if err != nil {
		return "", "", err
	}
	verdict := turn.Route(ctx, &a.models, settings, a.secrets.get(a, settings).Mask(prompt), nil)
	return string(verdict.Route), verdict.By, nil
}

// NewSession starts an empty conversation.
func (a *Agent) NewSession() *Session {
	session, _ := newSession(a, newID()) // Such an id is always valid.
	a.remember(session)
	return session
}

func (a *Agent) remember(session *Session) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.sessions.use(session)
}

func newID() string { return strings.ToLower(rand.Text()[:8]) }

// Session gives a session of this project, also one that another process stored. Only the latest stay in memory
// by themselves; an older one is loaded anew, unless a caller still holds it.
func (a *Agent) Session(id string) (session *Session, err error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if session = a.sessions.get(id); session == nil {
		if session, err = a.storedSession(id); err != nil {
			return nil, err
		}
	}
	a.sessions.use(session)
	return session, nil
}

func (a *Agent) storedSession(id string) (*Session, error) {
	session, err := newSession(a, id)
	if err != nil {
		return nil, err
	}
	return session, session.store.Load()
}

// Sessions lists the project's sessions, newest first. Their statuses have no Diff or Turns.
func (a *Agent) Sessions() []Status {
	statuses := []Status{}
	for _, listed := range history.List(a.project.Root) {
		a.mu.Lock()
		session := a.sessions.get(listed.ID)
		a.mu.Unlock()
		var status Status
		var err error
		if session == nil && json.Unmarshal(listed.Status, &status) != nil {
			session, err = a.storedSession(listed.ID)
		}
		if errors.Is(err, history.ErrUnknown) { // A full disk has left an empty log.
			continue
		}
		if err != nil {
			status = Status{Session: listed.ID, State: Failed, Error: err.Error()}
		} else if session != nil {
			status = session.status()
		}
		status.Updated = listed.Updated
		statuses = append(statuses, status.listed())
	}
	return statuses
}

// Delete cancels a session and removes all that is stored of it.
func (a *Agent) Delete(id string) error {
	a.mu.Lock()
	session := a.sessions.get(id)
	a.sessions.forget(id)
	a.mu.Unlock()
	if session != nil {
		session.Cancel()
	}
	log, err := history.At(a.project.Root, id)
	if err == nil {
		err = log.Delete()
	}
	if session != nil && errors.Is(err, history.ErrUnknown) { // Nothing of it was ever stored.
		return nil
	}
	if err != nil {
		return err
	}
	return mirror.Drop(a.project.Root, id)
}

// Trace writes every request of a session and every reply, exactly as sent, with secrets masked.
func (a *Agent) Trace(id string, w io.Writer) error {
	session, err := a.Session(id)
	if err != nil || session.store.Tracer() == nil {
		return err
	}
	count := 0
	return session.store.Tracer().Replay(func(request string, reply []byte) error {
		count++
		_, err := fmt.Fprintf(w, "--- request %d\n%s\n--- reply %d\n%s\n", count, request, count, reply)
		return err
	})
}

// Close cancels every task and frees what the agent holds. Proposals stay stored.
func (a *Agent) Close() error {
	a.mu.Lock()
	sessions := a.sessions.all()
	a.mu.Unlock()
	var cancelled sync.WaitGroup
	for _, session := range sessions {
		cancelled.Go(session.close)
	}
	cancelled.Wait()
	a.remotes.Close()
	a.servers.Close()
	a.mu.Lock()
	defer a.mu.Unlock()
	defer a.models.Close()
	if a.index == nil {
		return nil
	}
	return a.index.Close()
}
