package suite

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/agentls/agentls/agent/internal/evidence"
	"github.com/agentls/agentls/internal/display"
)

var needsNetwork = regexp.MustCompile(`(?i)network is unreachable|no such host|name resolution|could(n't| not) resolve host|` +
	`name or service not known|dial (tcp|udp)|ENOTFOUND|EAI_AGAIN|ENETUNREACH|UnknownHostException|` +
	`offline mode|--offline was specified|network (connectivity is|was) disabled`)

// remarks are phrases on what else a reader of the outcome should know: the likely cause of a failure,
// or what a pass leaves open.
func (t trial) remarks(r evidence.SuiteRun) (phrases []string) {
	if r.Outcome == evidence.Passed || r.Outcome == evidence.NoWorse {
		if len(t.setup) > 0 {
			phrases = append(phrases, "the proposal changes how the tests are run, in "+someOf(t.setup))
		}
		if t.leftOut != "" {
			phrases = append(phrases, "other tests did not run, since "+t.leftOut)
		}
	}
	if !t.now.fails() {
		return phrases
	}
	text := r.Detail
	if r.Outcome != evidence.Failed {
		text = t.now.Output + describe(r.OldFailures, t.now.results)
	}
	if t.now.offline && needsNetwork.MatchString(text) {
		phrases = append(phrases, "the network is off")
	}
	// A file that no failure names is a likely cause only if nothing works.
	withheld := slices.DeleteFunc(slices.Clone(t.now.Withheld), func(name string) bool {
		return !strings.Contains(text, path.Base(name))
	})
	if len(withheld) == 0 && r.Outcome == evidence.Inconclusive && r.Passed == 0 && t.now.stopped == "" {
		withheld = t.now.Withheld
	}
	if len(withheld) > 0 {
		phrases = append(phrases, "private files are withheld from the tests: "+someOf(withheld))
	}
	return phrases
}

func someOf(names []string) string {
	const shown = 3
	text := display.Line(strings.Join(names[:min(len(names), shown)], ", "))
	if len(names) > shown {
		text += fmt.Sprintf(" and %d more", len(names)-shown)
	}
	return text
}

func isEmpty(text string) bool { return text == "" }
