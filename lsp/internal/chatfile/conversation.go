package chatfile

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/agentls/agentls/agent"
	"github.com/agentls/agentls/internal/event"
	"github.com/agentls/agentls/lsp/internal/document"
)

// Conversation keeps a session's conversation file, and the marks in its open diff files, up to date.
type Conversation struct {
	ctx     context.Context
	editor  *document.Editor
	window  Window
	session *agent.Session
	folder  folder
	name    string
	created time.Time

	fileUpdates, diffUpdates batcher

	mu         sync.Mutex // never held while waiting for the editor
	transcript *transcript
	proposal   proposal
	statuses   int           // how many have been shown
	place      agent.Request // what "Ask agent" was called on, until it is sent

	editing       sync.Mutex      // held for each edit of the file, and taken before mu
	shown         string          // the transcript as far as the file has it
	shownQuestion *agent.Question // the question that is open in shown, if any
}

func newConversation(ctx context.Context, editor *document.Editor, window Window, session *agent.Session, dir folder, name string) *Conversation {
	c := &Conversation{ctx: ctx, editor: editor, window: window, session: session, folder: dir, name: name, created: time.Now()}
	c.fileUpdates = batcher{ctx: ctx, write: c.updateFile}
	c.diffUpdates = batcher{ctx: ctx, write: c.updateDiffs}
	status := session.Status()
	c.transcript = newTranscript(session.Transcript(), status)
	c.proposal.update(status, nil)
	c.shown, _ = split(dir.read(name)) // An earlier server may have written it.
	return c
}

func (c *Conversation) path() string { return c.folder.path(c.name) }

// SetPlace has the next prompt that is sent from the file be about a place in the code.
func (c *Conversation) SetPlace(place agent.Request) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.place = place
	if place.Path != "" {
		c.transcript.page.paragraph(fmt.Sprintf("About `%s`, line %d.", place.Path, max(1, place.Line)))
	}
}

// Show has the editor open the file with the cursor below the divider. It returns at once.
func (c *Conversation) Show() {
	go func() {
		if err := c.updateFile(); err != nil {
			c.window.Error(err.Error())
			return
		}
		c.editing.Lock()
		inputLine := strings.Count(c.shown+emptyFoot, "\n") - 1
		c.editing.Unlock()
		c.window.Reveal(c.path(), inputLine)
		c.fileUpdates.request()
	}()
}

// Send takes what the user has typed below the divider. It answers the question that the file shows, or else goes to
// ask as a prompt. After an error it stays in the file.
func (c *Conversation) Send(ask func(agent.Request) error) error {
	c.editing.Lock()
	defer c.editing.Unlock()
	doc, _ := c.editor.Store.ForFile(c.path())
	if doc.TooLarge {
		return fmt.Errorf("%s: %w", c.name, document.ErrTooLarge)
	}
	message, cleared := cutMessage(doc.Text)
	if message == "" {
		return errors.New("type your message at the end of the file, below the line of ===")
	}
	if err := c.deliver(message, ask); err != nil {
		c.fileUpdates.request() // The file may lack the open question.
		return err
	}
	c.SetPlace(agent.Request{})
	_ = c.editor.Edit(c.ctx, c.path(), doc.Text, cleared) // If the user has typed on, the text stays theirs to clear.
	return nil
}

// deliver passes a message on as an answer or as a prompt. The caller holds editing.
func (c *Conversation) deliver(message string, ask func(agent.Request) error) error {
	if reply, answers := replyTo(c.shownQuestion, message); answers {
		return c.session.Reply(reply)
	}
	open := c.session.Status().Question
	if _, answers := replyTo(open, message); answers {
		c.mu.Lock()
		c.transcript.setQuestion(open)
		c.mu.Unlock()
		return errors.New("a question has come that the file did not show; read it, then send again")
	}
	c.mu.Lock()
	request := c.place
	c.mu.Unlock()
	request.Prompt = message
	return ask(request)
}

// Report adds a text that no event carries, with its lines as they are, under a heading. It returns at once.
func (c *Conversation) Report(heading, text string) {
	c.mu.Lock()
	c.transcript.quote(heading, text)
	c.mu.Unlock()
	c.fileUpdates.request()
}

func (c *Conversation) handle(e agent.Event) {
	switch event.Kind(e.Kind) {
	case event.Rewind:
		remaining := c.session.Transcript()
		c.mu.Lock()
		c.transcript.redraw(remaining)
		c.mu.Unlock()
	case event.Status:
		c.mu.Lock()
		c.showStatus(*e.Status, e.Delta)
		c.mu.Unlock()
	default:
		c.mu.Lock()
		c.transcript.add(e)
		c.mu.Unlock()
	}
	c.fileUpdates.request()
}

// showStatus takes in a status, which is whole if delta is nil. The caller holds mu.
func (c *Conversation) showStatus(status agent.Status, delta *agent.Delta) {
	c.statuses++
	if c.transcript.isNew(status.Question) { // A message, unlike a request, takes no keystrokes.
		go c.window.Inform("a question is waiting in " + c.name)
	}
	c.transcript.addStatus(status, delta)
	c.proposal.update(status, delta)
	c.diffUpdates.request()
}

// updateFile gives the file the present transcript, and keeps whatever the user has typed in it.
func (c *Conversation) updateFile() error {
	c.editing.Lock()
	defer c.editing.Unlock()
	c.mu.Lock()
	wanted, question := c.transcript.page.String(), c.transcript.question
	c.mu.Unlock()
	doc, open := c.editor.Store.ForFile(c.path())
	before := doc.Text
	if !open {
		before = c.folder.read(c.name)
	}
	after, had := replaceTranscript(before, c.shown, wanted)
	var err error
	switch {
	case after == before:
	case open:
		err = c.editor.Edit(c.ctx, c.path(), before, after)
	default:
		err = c.folder.write(c.name, after)
	}
	if err != nil {
		c.shown = had
		return err
	}
	c.shown, c.shownQuestion = wanted, question
	return nil
}

// updateDiffs marks the state of each hunk in the session's open diff files. The marks are a courtesy, so an edit
// that fails is not tried again.
func (c *Conversation) updateDiffs() error {
	for _, doc := range c.editor.Store.All() {
		if kind, session := Identify(doc.Path); kind != DiffFile || session != c.session.ID() {
			continue
		}
		c.mu.Lock()
		marked := markDecisions(doc.Text, c.proposal)
		c.mu.Unlock()
		if marked != doc.Text {
			_ = c.editor.Edit(c.ctx, doc.Path, doc.Text, marked)
		}
	}
	return nil
}

func (c *Conversation) proposesFor(path string) bool {
	name, inside := document.Relative(c.folder.root, path)
	c.mu.Lock()
	defer c.mu.Unlock()
	return inside && c.proposal.hasPendingIn(name)
}

// atRest reports whether the file is closed and complete, and no task runs.
func (c *Conversation) atRest() bool {
	_, open := c.editor.Store.ForFile(c.path())
	c.mu.Lock()
	defer c.mu.Unlock()
	return !open && !c.transcript.active && c.fileUpdates.idle()
}
