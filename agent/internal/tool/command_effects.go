package tool

import (
	"regexp"
	"strings"

	"github.com/agentls/agentls/agent/internal/mirror"
)

var runsGit = regexp.MustCompile(`(^|[\s;&|(/])git\s`)

// isWorthRepeating reports whether the user should be offered a command to run in the project, for the effects that
// stay in the mirror. One that uses git is not, since there it could destroy or commit their own work.
func (c *Commands) isWorthRepeating(line string, result mirror.Result) bool {
	usesGit := runsGit.MatchString(line) || gitRewrote(result)
	return len(result.Lost) > 0 && result.Exit == 0 && !c.ReadOnly && c.roleOf(line) == "" && !usesGit
}

// lostNotes tells the model and the user of the effects that cannot join the proposal.
func (c *Commands) lostNotes(line string, result mirror.Result) []string {
	if len(result.Lost) == 0 {
		return nil
	}
	lost := strings.Join(result.Lost, "; ")
	note := "These effects stay on the copy: " + lost + "."
	if !c.isWorthRepeating(line, result) {
		c.Events.Notice("Not part of the proposal: %s.", lost)
		return []string{note + " The user's project will lack them."}
	}
	c.Events.Notice("Not part of the proposal: %s. After accepting, you can have this run in your project: %s", lost, line)
	return []string{note + " After accepting, the user is offered this command to run in the project."}
}
