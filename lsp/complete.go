package lsp

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"github.com/agentls/agentls/index"
	"github.com/agentls/agentls/internal/workspace"
	"github.com/agentls/agentls/lsp/internal/chatfile"
	"github.com/agentls/agentls/lsp/internal/document"
)

// mention is something that can follow @ in a prompt.
type mention struct {
	Text   string `json:"text"`
	Kind   string `json:"kind"` // file, symbol or diff
	Detail string `json:"detail,omitempty"`
}

const (
	maxMentions     = 30
	maxMentionLines = 2000
)

// partialName matches what could be the start of a symbol's name.
var partialName = regexp.MustCompile(`^[^/\s]+$`)

// mentions gives the symbols and then the files whose names hold what is typed, in any letter case.
// Before them comes @diff, if its start is typed.
func (p *project) mentions(ctx context.Context, typed string) []mention {
	found := []mention{}
	if strings.HasPrefix("diff", strings.ToLower(typed)) && p.inWorkTree() {
		found = append(found, mention{"diff", "diff", "the uncommitted changes"})
	}
	wanted := func(m mention, limit int) bool {
		return len(found) < limit && strings.Contains(strings.ToLower(m.Text), strings.ToLower(typed)) &&
			!slices.ContainsFunc(found, func(other mention) bool { return other.Text == m.Text })
	}
	hits, _ := p.query(ctx, index.Query{Kind: "search", Target: typed, Limit: maxMentions})
	if begun := typed[strings.LastIndexByte(typed, '.')+1:]; partialName.MatchString(begun) { // A search finds only whole words.
		lines, _ := p.query(ctx, index.Query{Kind: "grep", Target: `(?i)\b` + regexp.QuoteMeta(begun), Limit: maxMentionLines})
		hits = append(hits, lines...)
	}
	for _, hit := range slices.DeleteFunc(hits, func(h index.Hit) bool { return h.Kind == "file" || h.Name == "" }) {
		if m := (mention{strings.TrimPrefix(hit.Container+"."+hit.Name, "."), "symbol", hit.Text}); wanted(m, maxMentions/2) {
			found = append(found, m)
		}
	}
	settings, _ := p.loadSettings()
	excluded := workspace.NewExclusions(p.Root, settings.Exclude)
	for _, file := range p.survey.Files(p.Root) {
		name := file.Name
		if strings.Contains(name, " ") {
			name = `"` + name + `"`
		}
		if m := (mention{Text: name, Kind: "file"}); wanted(m, maxMentions) && !excluded.Match(file.Name, false) {
			found = append(found, m)
		}
	}
	return found
}

var typedMention = regexp.MustCompile(`(?:^|[\s(])@(\S*)$`)

// completer completes mentions, in conversation files only.
type completer struct {
	projects *projects
	docs     *document.Store
}

func (c completer) complete(ctx context.Context, params positionParams) (*protocol.CompletionList, error) {
	list := &protocol.CompletionList{Items: []protocol.CompletionItem{}}
	path := document.PathOf(params.TextDocument.URI)
	kind, _ := chatfile.Identify(path)
	p, _ := c.projects.owner(path)
	if kind != chatfile.ConversationFile || p == nil {
		return list, nil
	}
	doc, _ := c.docs.At(params.TextDocument.URI)
	encoding := c.docs.Encoding()
	before := doc.Text[:encoding.Offset(doc.Text, params.Position)]
	typed := typedMention.FindStringSubmatch(before[strings.LastIndexByte(before, '\n')+1:])
	if typed == nil {
		return list, nil
	}
	list.IsIncomplete = true
	start := encoding.Advance(protocol.Position{}, strings.TrimSuffix(before, typed[1]))
	replaced := protocol.Range{Start: start, End: encoding.Advance(start, typed[1])}
	for _, m := range p.mentions(ctx, typed[1]) {
		list.Items = append(list.Items, protocol.CompletionItem{
			Label: m.Text, Detail: protocol.NewOptional(m.Detail), TextEdit: &protocol.TextEdit{Range: replaced, NewText: m.Text},
		})
	}
	return list, nil
}
