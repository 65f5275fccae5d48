package mirror

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/agentls/agentls/internal/display"
)

// A loss is a kind of effect that a proposal cannot carry, in words for the user.
type loss string

const (
	lostBinary   loss = "binary or very large files"
	lostMode     loss = "file modes"
	lostLink     loss = "links"
	lostExcluded loss = "excluded files"
	lostIgnored  loss = "ignored files"
)

func (fx *effects) lose(kind loss, name string) { fx.losses[kind] = append(fx.losses[kind], name) }

func (fx *effects) lost() (phrases []string) {
	if fx.total.exceeds(changeLimit) {
		phrases = append(phrases, fmt.Sprintf("all changes to files, since they exceed %v", changeLimit))
	}
	for _, kind := range slices.Sorted(maps.Keys(fx.losses)) {
		phrases = append(phrases, fmt.Sprintf("changes to %s (%s)", kind, someOf(fx.losses[kind])))
	}
	return phrases
}

func someOf(names []string) string {
	const shown = 3
	slices.Sort(names)
	text := display.Line(plainText(strings.Join(names[:min(len(names), shown)], ", ")))
	if len(names) > shown {
		text += fmt.Sprintf(" and %d more", len(names)-shown)
	}
	return text
}

// madeAlone gives the paths of the losses if each is a new binary file or link, and else none.
func (fx *effects) madeAlone() []string {
	made := slices.Concat(fx.losses[lostBinary], fx.losses[lostLink])
	isOld := func(name string) bool { return fx.entries[name].Kind != leftover }
	for kind := range fx.losses {
		if kind != lostBinary && kind != lostLink {
			return nil
		}
	}
	if slices.ContainsFunc(made, isOld) || fx.total.exceeds(changeLimit) {
		return nil
	}
	return made
}

// concernedPrivate gives the user's withheld paths that a command has written to, or that its line names.
func (fx *effects) concernedPrivate(line string) []string {
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(fx.given.hidden))), func(name string) bool {
		return isOwn(name) || !slices.Contains(fx.losses[lostExcluded], name) && !strings.Contains(line, path.Base(name))
	})
}

// keepMovedModes settles the modes of renamed executables, which the stage moves with the mode that they had.
func (fx *effects) keepMovedModes() {
	slices.Sort(fx.executables)
	gone := map[string]int{} // by text
	for _, c := range fx.changes {
		if _, was := slices.BinarySearch(fx.executables, c.Path); was && len(c.Before) > 0 {
			gone[string(c.Before)]++
		}
	}
	for _, c := range fx.changes {
		if c.Before != nil || gone[string(c.After)] == 0 {
			continue
		}
		gone[string(c.After)]--
		if at := slices.Index(fx.losses[lostMode], c.Path); at >= 0 {
			fx.losses[lostMode] = slices.Delete(fx.losses[lostMode], at, at+1)
		} else {
			fx.lose(lostMode, c.Path)
		}
	}
	if len(fx.losses[lostMode]) == 0 {
		delete(fx.losses, lostMode)
	}
}
