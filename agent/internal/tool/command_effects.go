package tool

import (
	"regexp"
	"strings"

	"github.com/agentls/agentls/agent/internal/evidence"
	"github.com/agentls/agentls/agent/internal/mirror"
)

var (
	runsGit = regexp.MustCompile(`(^|[\s;&|(/])git\s`)
	// mayInstall tells the command that installs from one that only ran while a background process did.
	mayInstall = regexp.MustCompile(`(?i)install|\b(add|ci|i|sync|update|upgrade|remove|vendor|venv|yarn|make)\b`)
)

// offerFor gives nil unless the user should be offered a command to run in the project, for the effects that stay in the mirror.
// One that uses git or concerns a private file is not, since there it could destroy what the mirror lacks.
func (c *Commands) offerFor(line string, result mirror.Result) *evidence.Offer {
	isRisky := runsGit.MatchString(line) || gitRewrote(result) || len(result.Private) > 0
	if len(result.Lost) == 0 || result.Exit != 0 || c.ReadOnly || c.roleOf(line) != "" || isRisky {
		return nil
	}
	offer := &evidence.Offer{Made: result.Made}
	for _, change := range result.Changes {
		offer.Edited = append(offer.Edited, change.Path)
	}
	return offer
}

// lostNotes tells the model and the user of the effects that cannot join the proposal.
func (c *Commands) lostNotes(line string, result mirror.Result) []string {
	if len(result.Lost) == 0 {
		return nil
	}
	lost := strings.Join(result.Lost, "; ")
	note := "These effects stay on the copy: " + lost + "."
	if len(result.Private) > 0 {
		note += " The user has a private " + joinFirst(result.Private, 5) + " of their own, which stays as it is."
	}
	if c.offerFor(line, result) == nil {
		c.Events.Notice("Not part of the proposal: %s.", lost)
		return []string{note + " The user's project will lack these effects."}
	}
	c.Events.Notice("Not part of the proposal: %s. After accepting, you can have this run in your project: %s", lost, line)
	return []string{note + " After accepting, the user is offered this command to run in the project."}
}
