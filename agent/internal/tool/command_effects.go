package tool

import "strings"

// lostNotes tells the model and the user of the effects that cannot join the proposal.
func (c *Commands) lostNotes(line string, exit int, effects []string) []string {
	if len(effects) == 0 {
		return nil
	}
	lost := strings.Join(effects, "; ")
	note := "These effects stay on the copy: " + lost + "."
	if exit != 0 || c.ReadOnly || c.roleOf(line) != "" {
		c.Events.Notice("Not part of the proposal: %s.", lost)
		return []string{note}
	}
	c.Events.Notice("Not part of the proposal: %s. After accepting, you can have this run in your project: %s", lost, line)
	return []string{note + " After accepting, the user is offered this command to run in the project."}
}
