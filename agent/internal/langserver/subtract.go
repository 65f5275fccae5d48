package langserver

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/agentls/agentls/internal/diff"
	"github.com/agentls/agentls/internal/workspace"
)

var (
	positions = regexp.MustCompile(`:\d+(:\d+)?\b|\(\d+, ?\d+\)|\b(?i:line|column) \d+`)
	words     = regexp.MustCompile(`[\pL\pN_$]+`)
)

// subtract takes from the errors with a proposal those that the project had without it.
// Each old error cancels one new one, the surest pairs first.
func subtract(faults []fault, before *answer, changes []workspace.Change) []fault {
	p := newProposal(changes)
	var old []fault
	for _, found := range before.faults {
		for _, f := range found {
			old = append(old, p.follow(f))
		}
	}
	faults = p.withoutUninstalled(faults, old)
	renamed := p.renamedWords(faults)
	for _, key := range []func(f fault) fault{
		func(f fault) fault { return f },
		func(f fault) fault { return fault{path: f.path, code: f.code, message: f.message} },
		func(f fault) fault { // A symbol that it names was renamed.
			message := words.ReplaceAllStringFunc(f.message, func(word string) string { return cmp.Or(renamed[word], word) })
			return fault{path: f.path, code: f.code, message: message}
		},
		func(f fault) fault { // Its code was moved to another file.
			if f.line != gone && !p.wrote(f) {
				return f
			}
			return fault{code: f.code, message: f.message}
		},
	} {
		faults, old = cancel(faults, old, func(f fault) fault {
			f.message = positions.ReplaceAllString(otherSystem.ReplaceAllString(f.message, ""), "")
			return key(f)
		})
	}
	return faults
}

// cancel removes the pairs that have the same key from both lists.
func cancel(a, b []fault, key func(fault) fault) (restOfA, restOfB []fault) {
	unpaired := map[fault][]fault{}
	for _, f := range b {
		k := key(f)
		unpaired[k] = append(unpaired[k], f)
	}
	for _, f := range a {
		if k := key(f); len(unpaired[k]) > 0 {
			unpaired[k] = unpaired[k][1:]
		} else {
			restOfA = append(restOfA, f)
		}
	}
	for _, rest := range unpaired {
		restOfB = append(restOfB, rest...)
	}
	return restOfA, restOfB
}

// A proposal says where lines and files have gone.
type proposal struct {
	changes []workspace.Change
	moves   map[string]string      // new paths by old
	edits   map[string][]diff.Edit // by new path
}

// gone is the line of an error whose own line was rewritten or deleted.
const gone = -1

func newProposal(changes []workspace.Change) proposal {
	p := proposal{changes, map[string]string{}, map[string][]diff.Edit{}}
	for _, c := range changes {
		if c.To != "" {
			p.moves[c.Path] = c.To
		}
		p.edits[cmp.Or(c.To, c.Path)] = diff.Compute(c.Before, c.After)
	}
	return p
}

// follow gives an old error as it would read with the proposal.
func (p proposal) follow(f fault) fault {
	f.path = cmp.Or(p.moves[f.path], f.path)
	for from, to := range p.moves {
		f.message = strings.ReplaceAll(f.message, from, to)
	}
	line := f.line
	for _, e := range p.edits[f.path] {
		if line >= e.End {
			f.line += e.Growth()
		} else if line >= e.Start {
			f.line = gone
		}
	}
	return f
}

// wrote reports whether an error is on a line that the proposal wrote.
func (p proposal) wrote(f fault) bool {
	shift := 0
	for _, e := range p.edits[f.path] {
		if start := e.Start + shift; start <= f.line && f.line < start+len(e.New) {
			return true
		}
		shift += e.Growth()
	}
	return false
}

// renamedWords maps each word that the proposal replaces to its replacement. Only lines without an error count,
// so that one misspelling in the place of another is no rename.
func (p proposal) renamedWords(faults []fault) map[string]string {
	renamed := map[string]string{}
	for _, c := range p.changes {
		name, lines, shift := cmp.Or(c.To, c.Path), diff.Lines(c.Before), 0
		for _, e := range p.edits[name] {
			for i := 0; e.Growth() == 0 && i < len(e.New); i++ {
				was, is := words.FindAllString(lines[e.Start+i], -1), words.FindAllString(e.New[i], -1)
				if len(was) != len(is) || slices.ContainsFunc(faults, func(f fault) bool { return f.path == name && f.line == e.Start+shift+i }) {
					continue
				}
				for j := range was {
					if was[j] != is[j] {
						renamed[was[j]] = is[j]
					}
				}
			}
			shift += e.Growth()
		}
	}
	return renamed
}
