package brief

import (
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/agentls/agentls/agent/internal/tool"
)

const (
	maxMentions    = 10
	maxDefinitions = 3 // for one mention of a symbol
)

// mentionPattern matches @"some name" or @name, without the punctuation after it.
var mentionPattern = regexp.MustCompile(`(?:^|[\s(])@(?:"([^"\n]+)"|([^\s"]*[^\s".,;:!?)']))`)

// addMentions attaches each @path and @Symbol of the prompt. They share the budget equally.
func (g *gatherer) addMentions() {
	mentions := findMentions(g.request.Prompt)
	for _, mention := range mentions {
		g.addMention(mention, g.budget/len(mentions))
	}
}

// findMentions gives the distinct names among the first mentions of a prompt.
func findMentions(prompt string) (mentions []string) {
	for _, groups := range mentionPattern.FindAllStringSubmatch(prompt, maxMentions) {
		mention := groups[1] + groups[2]
		if !slices.Contains(mentions, mention) {
			mentions = append(mentions, mention)
		}
	}
	return mentions
}

// addMention attaches a file, or else a symbol. A word that names neither may be a decorator or a person,
// so the user is told only if it looks like a path.
func (g *gatherer) addMention(mention string, budget int) {
	if g.addDiff(mention, budget) {
		return
	}
	file := g.fromFolder(mention)
	err := g.showLines(file, 0, 0, budget)
	if err == nil {
		name, text, _ := g.files.Text(file)
		if len(text) <= budget { // Otherwise it is cut off, and its rest may still be worth showing.
			g.shownFiles = append(g.shownFiles, name)
		}
		return
	}
	definitions := g.query("definition", mention, maxDefinitions)
	switch {
	case len(definitions) > 0:
		g.add(tool.Clip(g.files.Describe(definitions, len(definitions), longSymbolLines), budget))
	case strings.ContainsAny(mention, "./"):
		g.events.Notice("@%s is not attached: %v", mention, err)
	}
}

// fromFolder gives the path that a mention means: from the user's folder if there is such a file, and else as it is.
func (g *gatherer) fromFolder(mention string) string {
	if g.request.Folder == "" || filepath.IsAbs(mention) {
		return mention
	}
	near := path.Join(g.request.Folder, filepath.ToSlash(mention))
	name, err := g.files.Stage.Locate(near)
	if err == nil {
		_, err = g.files.Stage.Read(name)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return mention
	}
	return near
}
