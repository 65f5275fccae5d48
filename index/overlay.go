package index

import (
	"sync"

	"github.com/agentls/agentls/index/internal/store"
	"github.com/agentls/agentls/internal/workspace"
)

// An overlayCache keeps the latest texts of overlays parsed.
type overlayCache struct {
	mu           sync.Mutex
	young, older map[store.Key]draft
}

// draft parses a text, unless onDisk says that it need not. The cache keeps room for live texts, and as many again.
func (c *overlayCache) draft(name string, text []byte, live int, onDisk func(draft) bool) draft {
	d := draft{path: name}
	d.text, _ = workspace.LineFeeds(string(text))
	indexed := withoutPictures(name, d.text)
	if d.skipped = skipReason(name, indexed); d.skipped != "" {
		return d
	}
	if d.key = keyOf(name, indexed); onDisk(d) {
		return d
	}
	c.mu.Lock()
	old, known := c.young[d.key]
	if !known {
		old, known = c.older[d.key]
	}
	c.mu.Unlock()
	if d.content, d.skipped = old.content, old.skipped; !known {
		d.content, d.skipped = describe(name, indexed, false)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.young == nil || len(c.young) > 8+2*live {
		c.young, c.older = map[store.Key]draft{}, c.young
	}
	c.young[d.key] = draft{content: d.content, skipped: d.skipped}
	return d
}
