package tool

import "strings"

// lostNotes tells the model and the user of the effects that cannot join the proposal.
func (c *Commands) lostNotes(line string, effects []string) (notes []string) {
	if len(effects) > 0 {
		lost := strings.Join(effects, "; ")
		notes = append(notes, "This ran on a copy, and these effects are not kept: "+lost+". The user must run it again after accepting.")
		c.Events.Notice("Not part of the proposal: %s. After accepting, run: %s", lost, line)
	}
	return notes
}
