package lsp

import (
	"context"
	"fmt"
	"sync"

	"go.lsp.dev/jsonrpc2"

	"github.com/agentls/agentls/agent"
	eventkind "github.com/agentls/agentls/internal/event"
	"github.com/agentls/agentls/lsp/internal/chatfile"
)

// event is the payload of the notification agentls/event.
type event struct {
	agent.Event
	Status  *status `json:"status,omitempty"`
	project *project
}

func (e event) kind() eventkind.Kind { return eventkind.Kind(e.Kind) }

// maxJoinedText is the size past which an event takes in no more pieces of text.
const maxJoinedText = 16 << 10

// canJoin reports whether next is a further piece of the text that e carries.
func (e event) canJoin(next agent.Event) bool {
	isPiece := e.kind() == eventkind.Text || e.kind() == eventkind.Reasoning || e.kind() == eventkind.Output
	return isPiece && e.Session == next.Session && e.Kind == next.Kind && len(e.Text) < maxJoinedText
}

// eventQueue lets sessions go on however slowly the editor reads. Pieces of text that pile up are joined.
type eventQueue struct {
	filled chan struct{} // has a value once there is something to take

	mu      sync.Mutex
	waiting []event
}

func (q *eventQueue) add(p *project, e agent.Event) {
	q.mu.Lock()
	defer q.mu.Unlock()
	last := len(q.waiting) - 1
	switch {
	case last >= 0 && q.waiting[last].canJoin(e):
		q.waiting[last].Text += e.Text
	case e.Status != nil:
		q.waiting = append(q.waiting, event{Event: e, Status: &status{*e.Status, p.Root}, project: p})
	default:
		q.waiting = append(q.waiting, event{Event: e, project: p})
	}
	select {
	case q.filled <- struct{}{}:
	default:
	}
}

func (q *eventQueue) take() []event {
	q.mu.Lock()
	defer q.mu.Unlock()
	taken := q.waiting
	q.waiting = nil
	return taken
}

// relay passes the sessions' events on to the editor, and acts on the end of each task.
type relay struct {
	queue   eventQueue
	conn    jsonrpc2.Conn
	window  window
	files   *chatfile.Files
	reviews reviewer
	plugin  bool

	// Only run uses these.
	bars    map[string]*progressBar // by session, while a task runs
	hunks   hunkTracker
	errands errandTracker
	effects effectTracker
}

func newRelay(conn jsonrpc2.Conn, window window, files *chatfile.Files, reviews reviewer, plugin bool) *relay {
	return &relay{
		queue: eventQueue{filled: make(chan struct{}, 1)},
		conn:  conn, window: window, files: files, reviews: reviews, plugin: plugin,
		bars: map[string]*progressBar{}, hunks: hunkTracker{}, errands: errandTracker{}, effects: effectTracker{},
	}
}

// run handles the queue's events in order, until ctx ends. It waits for no reply of the editor's.
func (r *relay) run(ctx context.Context) {
	for {
		select {
		case <-r.queue.filled:
		case <-ctx.Done():
			return
		}
		for _, e := range r.queue.take() {
			r.handle(ctx, e)
		}
	}
}

func (r *relay) handle(ctx context.Context, e event) {
	if r.plugin {
		_ = r.conn.Notify(ctx, "agentls/event", rawJSON(e))
	} else if e.kind() == eventkind.Fork {
		go r.showFork(e.project, e.ID)
	}
	r.updateBar(e)
	errand := r.errands.observe(e.Event)
	end, ended := r.hunks.observe(e.Event, errand.only)
	switch {
	case ended && errand.only && errand.rechecks:
		go r.recheckEnded(e.Status.Status)
	case ended:
		go r.taskEnded(e.project, e.Status.Status, end)
	}
	becameDue := r.effects.observe(e.Event)
	if becameDue && !r.plugin { // A message, unlike a request, takes no keystrokes, and leaves time to save.
		go r.window.Inform(chatfile.OfferEffects(e.Status.Effects))
	}
}

func (r *relay) updateBar(e event) {
	bar, shown := r.bars[e.Session]
	switch e.kind() {
	case eventkind.Status:
		if !shown && e.Status.Active() {
			r.bars[e.Session] = r.window.beginProgress(e.Session)
		} else if shown && !e.Status.Active() {
			bar.end()
			delete(r.bars, e.Session)
		}
	case eventkind.Tool, eventkind.Notice, eventkind.Progress:
		if shown {
			bar.report(e.Text)
		}
	}
}

func (r *relay) showFork(p *project, id string) {
	session, err := p.agent.Session(id)
	if err != nil {
		r.window.Error(err.Error())
		return
	}
	r.files.Conversation(p.Root, session).Show()
}

// taskEnded applies the hunks that a task has added, if the settings say so and the check has not failed.
// Without a plugin, it also tells a user who has gone back to work.
func (r *relay) taskEnded(p *project, last agent.Status, end taskEnd) {
	added := end.added
	settings, _ := p.loadSettings()
	session, err := p.agent.Session(last.Session)
	applies := err == nil && len(added) > 0 && last.State == agent.Done && settings.Review == "apply"
	switch {
	case applies && last.CheckFailed():
		r.window.Warn("the check failed, so nothing was applied; review the hunks, and accept them to apply them anyway")
	case applies && end.partial:
		r.window.Warn("the new hunks were checked together with earlier ones, so nothing was applied; review them, and accept them")
	case applies:
		_ = r.reviews.accept(p, session, argument{Hunks: added}) // It fails only if the hunks have gone since.
		if isAlarming(last) {
			r.announceVerdict("review is set to apply, so the hunks were not held back.", last)
		}
	case r.plugin:
	case last.State == agent.Failed:
		r.window.Warn("the task failed; see its conversation")
	case len(added) > 0:
		r.announceVerdict(count(len(added), "hunk")+" ready for review.", last)
	}
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
