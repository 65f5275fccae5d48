package lsp

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/agentls/agentls/internal/workspace"
)

// document is the text that the editor holds for a file or an untitled buffer.
type document struct {
	uri     string // as the editor spells it
	text    string
	version int32
	// unseen is set for a file that the editor took an edit for but never opened to us. Its text is then
	// our best guess, which holds until the file on disk is no longer this one.
	unseen os.FileInfo
	// removed is set once we have had its file deleted or moved. Helix and Emacs keep such a buffer.
	removed bool
	// lost is set once it has been too large to follow. It then has no text, until the editor sends a whole one.
	lost bool
}

var errLost = fmt.Errorf("its buffer has passed the limit of %d MiB; reopen it once it is smaller", workspace.MaxFileSize>>20)

func (doc *document) set(text string) {
	if doc.text, doc.lost = text, false; len(text) > workspace.MaxFileSize {
		doc.lose()
	}
}

func (doc *document) lose() { doc.text, doc.lost = "", true }

// documents are the editor's buffers, by key.
type documents struct {
	encoding encoding
	neovim   bool
	warn     func(text string)

	mu      sync.Mutex
	byKey   map[string]document
	changed chan struct{} // closed at the next change
}

// pathOf gives the path of a file URI with its links resolved, or "" for any other URI.
func pathOf(address string) string {
	parsed, err := uri.Parse(address)
	if err != nil || !strings.HasPrefix(strings.ToLower(address), "file:") {
		return ""
	}
	return workspace.Canonical(parsed.FsPath())
}

func uriOf(path string) string { return string(uri.File(path)) }

// keyOf is a file's path, so that all spellings of its URI meet, or else the URI.
func keyOf(address string) string {
	if path := pathOf(address); path != "" {
		return path
	}
	return address
}

type documentID struct {
	URI     string
	Version int32
	Text    string
}

func (d *documents) didOpen(params struct{ TextDocument documentID }) {
	opened := params.TextDocument
	doc := document{uri: opened.URI, version: opened.Version}
	doc.set(strings.TrimPrefix(opened.Text, "\ufeff"))
	d.put(keyOf(opened.URI), &doc)
}

func (d *documents) didClose(params struct{ TextDocument documentID }) {
	if key := keyOf(params.TextDocument.URI); d.holds(key, params.TextDocument.URI) {
		d.put(key, nil)
	}
}

// holds reports whether a document is open under a URI. Through a link, an editor can open one file under two.
func (d *documents) holds(key, address string) bool {
	doc, open := d.open(key)
	return open && uri.URI(doc.uri).FsPath() == uri.URI(address).FsPath()
}

type didChangeParams struct {
	TextDocument   documentID
	ContentChanges []textChange
}

func (d *documents) didChange(params didChangeParams) {
	size, whole := 0, false
	for _, change := range params.ContentChanges {
		size, whole = size+len(change.Text), whole || change.Range == nil
	}
	d.change(params.TextDocument, func(doc *document) {
		if size > workspace.MaxFileSize || doc.lost && !whole {
			doc.lose()
		} else {
			doc.set(d.encoding.apply(doc.text, params.ContentChanges))
		}
	})
}

func (d *documents) change(id documentID, change func(*document)) {
	key := keyOf(id.URI)
	if !d.holds(key, id.URI) { // VS Code sends changes after a close.
		return
	}
	doc, _ := d.open(key)
	followed := !doc.lost
	if change(&doc); followed && doc.lost {
		d.warn(fmt.Sprintf("%s: %v", filepath.Base(key), errLost))
	}
	doc.version = id.Version
	d.put(key, &doc)
}

// missed loses the document whose text was in a notification that was too large.
func (d *documents) missed(method string, raw []byte) {
	var params struct{ TextDocument documentID }
	_ = json.Unmarshal(raw, &params)
	switch id := params.TextDocument; method {
	case protocol.MethodTextDocumentDidOpen:
		d.put(keyOf(id.URI), &document{uri: id.URI, version: id.Version, lost: true})
	case protocol.MethodTextDocumentDidChange:
		d.change(id, (*document).lose)
	}
}

// put sets a document, or forgets it if doc is nil.
func (d *documents) put(key string, doc *document) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if delete(d.byKey, key); doc != nil {
		d.byKey[key] = *doc
	}
	if d.changed != nil {
		close(d.changed)
		d.changed = nil
	}
}

// assume records the text that the editor should now hold for a file, unless it has opened that file to us.
func (d *documents) assume(path, text string) {
	info, err := os.Stat(path)
	saved, _ := os.ReadFile(path)
	d.mu.Lock()
	defer d.mu.Unlock()
	if _, known := d.byKey[path]; err == nil && !known && workspace.Decode(saved) != text {
		d.byKey[path] = document{text: text, unseen: info}
	}
}

// assumed reports whether our text for a file is only a guess.
func (d *documents) assumed(path string) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.byKey[path].unseen != nil
}

func (d *documents) markRemoved(path string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if doc, known := d.byKey[path]; known {
		doc.removed = true
		d.byKey[path] = doc
	}
}

// content is a document's text as its file would have it. Neovim reports an empty file as one blank line.
func (d *documents) content(path string, doc document) string {
	if d.neovim && doc.text == "\n" {
		if info, err := os.Stat(path); err != nil || info.Size() == 0 {
			return ""
		}
	}
	return doc.text
}

// open gives a document that the editor has opened to us.
func (d *documents) open(key string) (document, bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	doc, known := d.byKey[key]
	return doc, known && doc.unseen == nil
}

// under gives the text of each document in a project, by its name there.
func (d *documents) under(root string) map[string]string {
	d.mu.Lock()
	defer d.mu.Unlock()
	texts := map[string]string{}
	for path, doc := range d.byKey {
		if doc.unseen != nil {
			if now, err := os.Stat(path); err != nil || now.Size() != doc.unseen.Size() || !now.ModTime().Equal(doc.unseen.ModTime()) {
				delete(d.byKey, path)
				continue
			}
		}
		if name, ok := relative(root, path); ok && !doc.lost && !strings.HasPrefix(name, workspace.OwnFolder+"/") && (!doc.removed || exists(path)) {
			texts[name] = d.content(path, doc)
		}
	}
	return texts
}

// await reports whether a document is open and meets a condition, now or within a time.
func (d *documents) await(ctx context.Context, key string, patience time.Duration, condition func(document) bool) bool {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for {
		d.mu.Lock()
		if d.changed == nil {
			d.changed = make(chan struct{})
		}
		changed := d.changed
		d.mu.Unlock()
		if doc, open := d.open(key); open && condition(doc) {
			return true
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return false
		}
	}
}

func anyDocument(document) bool { return true }

func (d *documents) keys() []string {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.Collect(maps.Keys(d.byKey))
}
