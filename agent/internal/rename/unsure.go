package rename

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
)

// settleUnsure deals with a member's uses on values of unknown type, which neither the server nor the index can place.
// Leaving them would break the program unnoticed, and so could renaming them. So the caller has to choose.
func (d *draft) settleUnsure(ctx context.Context) error {
	if d.declarations[0].Container == "" || d.All != nil && !*d.All {
		return nil
	}
	meansAnother, err := d.placesOfNamesakes(ctx)
	if err != nil {
		return err
	}
	var unsure []place
	for _, use := range d.uses {
		at := placeOf(use)
		_, line := d.line(at)
		if !use.Certain && isUntyped(at.path) && !meansAnother[at] && swapMembers(line, d.from, d.To) != line && !slices.Contains(unsure, at) {
			unsure = append(unsure, at)
		}
	}
	if len(unsure) > 0 && d.All == nil {
		return fmt.Errorf(`.%s is also used on values of unknown type in these places; call again with "all": true to rename them too, `+
			`or with "all": false to leave them and edit those that mean it:%s`, d.from, listPlaces(unsure))
	}
	for _, at := range unsure {
		_, line := d.line(at)
		d.new[at.path][at.line-1] = swapMembers(line, d.from, d.To)
	}
	return nil
}

// placesOfNamesakes gives the lines that declare or certainly use another symbol of the old name.
func (d *draft) placesOfNamesakes(ctx context.Context) (map[place]bool, error) {
	after, places := d.after(), map[place]bool{}
	namesakes, err := d.ask(ctx, after, "definition", d.from)
	if err != nil {
		return nil, err
	}
	uses, err := d.ask(ctx, after, "references", d.from)
	for _, hit := range slices.Concat(namesakes, certain(uses)) {
		places[placeOf(hit)] = true
	}
	return places, err
}

func isUntyped(name string) bool {
	return isPython(name) || isScript(name) && strings.Contains(path.Ext(name), "js")
}

// swapMembers replaces a name wherever it follows a dot.
func swapMembers(line, from, to string) string {
	for _, at := range slices.Backward(occurrences(line, from)) {
		if strings.HasSuffix(line[:at], ".") && !strings.HasSuffix(line[:at], "...") {
			line = line[:at] + to + line[at+len(from):]
		}
	}
	return line
}
