// Package chatfile shows sessions to an editor with no plugin, as files in a project's .agentls folder:
// a conversation file for each session, and a diff file for each review.
//
// An open file is changed by workspace edits, since few editors reload one that changes on disk.
package chatfile

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/agentls/agentls/agent"
	"github.com/agentls/agentls/lsp/internal/document"
)

// keptAtRest is how many closed, idle conversations stay in memory. The others can be made again from their sessions.
const keptAtRest = 16

// Window is how the files reach the user. Its methods may wait for the editor.
type Window interface {
	Inform(text string)
	Error(text string)
	// Reveal shows a file with the cursor on a line, counted from 0.
	Reveal(path string, line int)
}

// Files holds the conversations of one editor. It is safe for concurrent use.
type Files struct {
	ctx       context.Context // ends all writing
	editor    *document.Editor
	window    Window
	extension string

	mu            sync.Mutex
	conversations map[string]*Conversation // by session
	pause         *time.Timer              // runs from the last keystroke
}

// New gives the files of an editor. Conversation files get the extension, which is ".md" or ".txt".
func New(ctx context.Context, editor *document.Editor, window Window, extension string) *Files {
	return &Files{ctx: ctx, editor: editor, window: window, extension: extension, conversations: map[string]*Conversation{}}
}

// Conversation gives the conversation of a session of the project at root. From then on it follows the session.
func (f *Files) Conversation(root string, session *agent.Session) *Conversation {
	if c := f.find(session.ID()); c != nil {
		return c
	}
	created := newConversation(f.ctx, f.editor, f.window, session, folder{root}, session.ID()+f.extension)
	f.mu.Lock()
	defer f.mu.Unlock()
	if c := f.conversations[session.ID()]; c != nil {
		return c
	}
	f.forgetOldest()
	f.conversations[session.ID()] = created
	return created
}

func (f *Files) find(session string) *Conversation {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.conversations[session]
}

// forgetOldest drops the conversations at rest, but for the latest. The caller holds mu.
func (f *Files) forgetOldest() {
	var resting []*Conversation
	for _, c := range f.conversations {
		if c.atRest() {
			resting = append(resting, c)
		}
	}
	slices.SortFunc(resting, func(a, b *Conversation) int { return b.created.Compare(a.created) })
	for _, c := range resting[min(keptAtRest, len(resting)):] {
		delete(f.conversations, c.session.ID())
	}
}

// Forget stops writing a session's conversation.
func (f *Files) Forget(session string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	delete(f.conversations, session)
}

// Handle passes an event to its session's conversation, if there is one. It never waits for the editor.
//
// Call it as the event happens, not from a queue: a rewind reads the session's transcript, which must not yet hold
// the events that follow.
func (f *Files) Handle(e agent.Event) {
	if c := f.find(e.Session); c != nil {
		c.handle(e)
	}
}

// ProposingFor lists the sessions whose conversations have a change pending in a file.
func (f *Files) ProposingFor(path string) (sessions []string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for id, c := range f.conversations {
		if c.proposesFor(path) {
			sessions = append(sessions, id)
		}
	}
	slices.Sort(sessions)
	return sessions
}

// ShowDiff writes the pending hunks of a session of the project at root to a new diff file, and has the editor show it.
func (f *Files) ShowDiff(root string, status agent.Status) error {
	if status.Diff == "" {
		return errors.New("no hunk is pending")
	}
	dir := folder{root}
	name := dir.unusedDiffName(status.Session)
	if err := dir.write(name, diffFile(status)); err != nil {
		return err
	}
	go f.window.Reveal(dir.path(name), 0)
	return nil
}
