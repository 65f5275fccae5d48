// Package brief gathers what the index knows about a request, so that a simple task needs no search.
package brief

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/agentls/agentls/agent/internal/tool"
	"github.com/agentls/agentls/index"
	"github.com/agentls/agentls/internal/event"
	"github.com/agentls/agentls/internal/model"
)

// Request is a prompt and the place in the editor that it came from.
type Request struct {
	Prompt, Path string
	Folder       string // the one that the user is in, from which @path starts
	Line         int    // of the cursor, or where the selection starts; from 1
	Selection    string
	Diagnostics  []string
	Opening      bool // the request is the first of its conversation
	NoTools      bool // the model cannot look further by itself
	Plain        bool // the model edits by code blocks, and so is shown code blocks; see plain.go
}

const (
	indexTimeout    = 3 * time.Second // A large project's first build must not hold up the task.
	maxExtraBytes   = 6000            // Nothing that the user did not ask for is added to a longer message.
	smallFileBytes  = 2500            // A file up to this size is shown whole.
	longSymbolLines = 80              // A symbol with more lines is shown in part.
)

// A gatherer builds the message for one request.
type gatherer struct {
	ctx     context.Context
	files   *tool.Files
	events  event.Sink
	request Request
	budget  int // bytes that one attachment may take

	message    model.Message
	primary    string
	room       int         // bytes left for what the user did not ask for
	shownFiles []string    // the files that the message has in full
	shownHits  []index.Hit // the symbols that the message shows or lists
	foundQuote bool        // whether text that the prompt quotes led to some code
}

// Gather gives the context of a request as a message, most useful first, within the budget of files.
// primary is the file that opens the message, which the request is most likely about, or "" if none does.
// What the message shows of each file is recorded in files.Seen.
func Gather(ctx context.Context, files *tool.Files, events event.Sink, r Request) (message model.Message, primary string) {
	ctx, cancel := context.WithTimeout(ctx, indexTimeout)
	defer cancel()
	g := &gatherer{
		ctx: ctx, files: files, events: events, request: r, budget: files.Budget.Result,
		message: model.Message{Role: model.User}, room: min(maxExtraBytes, files.Budget.Result/2),
	}
	files.Seen.SetPrimary("")
	g.addMentions()
	hasOpenFile := g.addEditorContext()
	if r.Opening || r.NoTools {
		needsCode := !hasOpenFile && g.message.Text == ""
		g.addSearchResults(needsCode)
	}
	return g.message, g.primary
}

// add appends a paragraph to the message.
func (g *gatherer) add(text string) {
	g.message.Text += strings.TrimRight(text, "\n") + "\n\n"
	g.room -= len(text)
}

// query asks the index. A failure gives no hits, since the task can go on without them.
func (g *gatherer) query(kind, target string, limit int) []index.Hit {
	hits, _ := g.files.Query(g.ctx, index.Query{Kind: kind, Target: target, Limit: limit})
	return hits
}

// queryTarget names a symbol for the index by its position, since its name may not be unique.
func queryTarget(symbol index.Hit) string {
	return fmt.Sprintf("%s:%d:%d", symbol.Path, symbol.Line, symbol.Column)
}

// showLines adds the lines from first to last (0 for the end) that fit in budget bytes, or an image.
func (g *gatherer) showLines(name string, first, last, budget int) error {
	result, err := g.files.Read(name, first, last, budget)
	if err != nil {
		return err
	}
	if g.message.Text == "" {
		g.primary, _ = g.files.Locate(name) // Read has located it already.
		g.files.Seen.SetPrimary(g.primary)
	}
	if g.request.Plain && result.Images == nil {
		result.Text = codeBlock(name, result.Text)
	}
	g.add(result.Text)
	g.message.Images = append(g.message.Images, result.Images...)
	return nil
}

// showIfSmall adds a whole file, if it is small and there is room. It reports whether the message now has all of the file.
func (g *gatherer) showIfSmall(name string) bool {
	if slices.Contains(g.shownFiles, name) {
		return true
	}
	_, text, err := g.files.Text(name)
	if err != nil || len(text) > min(smallFileBytes, g.room) {
		return false
	}
	if err := g.showLines(name, 0, 0, smallFileBytes); err != nil {
		return false
	}
	g.shownFiles = append(g.shownFiles, name)
	return true
}

// listSignatures adds up to limit hits that the message does not have yet, as far as there is room.
func (g *gatherer) listSignatures(heading string, hits []index.Hit, limit int) {
	var lines []string
	room := g.room - len(heading)
	for _, hit := range hits {
		if len(lines) == limit {
			break
		}
		if g.isShown(hit) {
			continue
		}
		line := g.files.Describe([]index.Hit{hit}, 0, 0)
		if len(line) <= room {
			lines = append(lines, line)
			g.shownHits = append(g.shownHits, hit)
			room -= len(line)
		}
	}
	if len(lines) > 0 {
		g.add(heading + "\n" + strings.Join(lines, ""))
	}
}

func (g *gatherer) isShown(hit index.Hit) bool {
	samePlace := func(shown index.Hit) bool { return shown.Path == hit.Path && shown.Line == hit.Line }
	return slices.Contains(g.shownFiles, hit.Path) || slices.ContainsFunc(g.shownHits, samePlace)
}
