package tool

import (
	"context"

	"github.com/agentls/agentls/agent/internal/policy"
	"github.com/agentls/agentls/agent/internal/sandbox"
)

// Approve asks the user to approve a command line, unless a rule allows it. online tells that they granted the network,
// which the command may say that it needs.
func (c *Commands) Approve(ctx context.Context, line string, needsNetwork bool) (online bool, err error) {
	if policy.Allows(c.Permissions.Allow, line) {
		return false, nil
	}
	answer, err := c.Permissions.Approve(ctx, approvalText(line, sandbox.Choose().Kind.Confines()), "online")
	return answer == "online", err
}

// approvalText warns on both sides of the line, since a front end may show only one end of a long question.
func approvalText(line string, confined bool) string {
	if confined {
		return "Run `" + line + "`?"
	}
	return "Commands are not confined here: they can change any of your files and use the network. Run `" + line + "` unconfined?"
}
