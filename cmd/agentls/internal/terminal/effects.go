package terminal

import (
	"context"
	"errors"
	"strings"

	"github.com/agentls/agentls/agent"
)

// OfferEffects follows an accept. At a terminal it asks about each command that the proposal could not carry, and
// runs in the project those that the user picks. With none it lists them on standard error.
func (t *Terminal) OfferEffects(ctx context.Context, session *agent.Session) error {
	t.attachToStderr()
	return t.offerEffects(ctx, session)
}

func (t *Terminal) offerEffects(ctx context.Context, session *agent.Session) error {
	status := session.Status()
	if len(status.Effects) == 0 {
		return nil
	}
	if !t.input.attended() {
		t.screen.effects(status.Effects)
		return nil
	}
	outcome, err := t.perform(ctx, session, agent.Request{Prompt: "/effects"}, newView(t.screen, status))
	switch {
	case err != nil:
		return err
	case outcome.State == agent.Failed:
		return errors.New(outcome.Error)
	case outcome.State == agent.Cancelled:
		t.screen.line(yellow, "Stopped.")
	}
	return ctx.Err()
}

// effects lists commands for the user to run by hand.
func (s *screen) effects(effects []agent.Effect) {
	s.line(yellow, "These commands ran only on a copy. To have their effects in your project, run them yourself:")
	for _, effect := range effects {
		margin := "  $ "
		for line := range strings.SplitSeq(effect.Command, "\n") {
			s.write(plain, margin)
			s.exact(plain, line)
			s.write(plain, "\n")
			margin = "  > "
		}
	}
}

// remindOfEffects tells of those that wait, where no accept has just offered them.
func (c *conversation) remindOfEffects(status agent.Status) {
	if len(status.Effects) > 0 && len(undecided(status)) == 0 {
		c.screen.line(dim, "  "+count(len(status.Effects), "command")+" ran only on a copy; /effects offers to run each in your project.")
	}
}
