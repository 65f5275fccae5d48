package tool

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/agentls/agentls/agent/internal/policy"
	"github.com/agentls/agentls/agent/internal/sandbox"
)

// Approve asks the user to approve a command line, unless a rule allows it. A line that needs the network is put to
// them in spite of a rule, if their answer can turn it on. online tells that it did.
func (c *Commands) Approve(ctx context.Context, line string, needsNetwork bool) (online bool, err error) {
	return c.approve(ctx, line, needsNetwork, sandbox.Choose().Kind.Confines())
}

func (c *Commands) approve(ctx context.Context, line string, needsNetwork, confined bool) (online bool, err error) {
	learned := policy.LearnedIn(c.Files.Stage.Root)
	rules, damage := c.Permissions.Allow, error(nil)
	if confined { // A learned rule trusts whatever code the model writes, which is safe only in a sandbox.
		rules, damage = learned.Rules()
		rules = append(rules, c.Permissions.Allow...)
	}
	allowed := policy.Allows(rules, line)
	asksNetwork := needsNetwork && confined && !c.Network && !c.Offline
	if allowed && !asksNetwork {
		return false, nil
	}
	if damage != nil {
		c.Events.Notice("The stored approvals have a fault: %v.", damage)
	}

	text, options := approvalText(line, confined), []string{policy.Online}
	prefixes := policy.Prefixes(rules, line)
	switch {
	case asksNetwork: // No rule is offered, since it could seem to include the network.
		text += policy.WantsNetwork
	case confined && len(prefixes) > 0:
		options = append(options, policy.AlwaysHere+strings.Join(prefixes, ", "))
	}
	answer, err := c.Permissions.Approve(ctx, text, options...)
	switch {
	case allowed && errors.Is(err, policy.ErrUnattended): // Only the network is refused.
		return false, nil
	case err != nil:
		return false, err
	case answer == policy.Online && c.Offline && confined:
		c.Events.Notice("The network stays off, since the setting offline is on.")
	case slices.Contains(options[1:], answer):
		c.learn(learned, prefixes)
	}
	return answer == policy.Online && !c.Offline, nil
}

func (c *Commands) learn(file policy.Learned, prefixes []string) {
	err := file.Add(prefixes...)
	if err != nil {
		c.Events.Notice("The command runs this once, since your answer cannot be stored: %v.", err)
		return
	}
	c.Events.Notice("Commands that start with `%s` now run unasked in this project; /approvals takes that back.", strings.Join(prefixes, "` or `"))
}

// approvalText warns on both sides of the line, since a front end may show only one end of a long question.
func approvalText(line string, confined bool) string {
	if confined {
		return "Run `" + line + "`?"
	}
	return "Commands are not confined here: they can change any of your files and use the network. Run `" + line + "` unconfined?"
}
