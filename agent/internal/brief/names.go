package brief

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/agentls/agentls/index"
)

const maxNames = 12

// codeName matches a name in backticks, a call, or a word with an underscore or an inner capital.
var codeName = regexp.MustCompile("`+([\\w.]+)(?:\\(\\))?`|([\\w.]+)\\(|\\b([\\w.]*(?:\\w_\\w|[a-z][A-Z])\\w*)")

// findNamed gives the declarations, outside tests, of the names in the prompt that look like code.
func (g *gatherer) findNamed() (named []index.Hit) {
	var names []string
	for _, groups := range codeName.FindAllStringSubmatch(fmt.Sprintf("%.4000s", g.request.Prompt), -1) {
		name := strings.Trim(groups[1]+groups[2]+groups[3], ".")
		if name == "" || slices.Contains(names, name) || len(names) == maxNames {
			continue
		}
		names = append(names, name)
		found := g.declarations(name)
		if len(found) == 0 && strings.Contains(name, ".") { // What comes before the dot may be a variable.
			found = g.declarations(path.Ext(name)[1:])
		}
		named = append(named, found...)
	}
	return named
}

// findSpelledOut gives the declarations whose names have three words in a row of the prompt's first line,
// as get_help_option_names has for "the order of help option names".
func (g *gatherer) findSpelledOut() (found []index.Hit) {
	title, _, _ := strings.Cut(fmt.Sprintf("%.200s", g.request.Prompt), "\n")
	words := wordPattern.FindAllString(title, -1)
	var runs []string
	for i := 3; i <= len(words); i++ {
		runs = append(runs, strings.Join(words[i-3:i], "_?"))
	}
	if len(runs) == 0 {
		return nil
	}
	pattern := `(?i)\w*(?:` + strings.Join(runs, "|") + `)\w*`
	inLine := regexp.MustCompile(pattern) // Words hold no character that is special.
	var names []string
	for _, hit := range g.query("grep", pattern, 5*maxSearchHits) {
		if name := inLine.FindString(hit.Text); name != "" && !hit.Test && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	for _, name := range names[:min(len(names), maxNames)] {
		found = append(found, g.declarations(name)...)
	}
	return found[:min(len(found), maxMatches)]
}

// declarations gives those of a name that have several lines and are in no test, unless there are too many to tell anything.
func (g *gatherer) declarations(name string) []index.Hit {
	found := slices.DeleteFunc(g.query("definition", name, maxSearchHits), func(h index.Hit) bool { return h.Test || lineCount(h) == 1 })
	if len(found) > maxMatches {
		return nil
	}
	return found
}
