package agent

import (
	"context"

	"github.com/agentls/agentls/agent/internal/history"
	"github.com/agentls/agentls/agent/internal/turn"
)

// Effect is a command whose effects are not in the proposal, such as npm install.
type Effect struct {
	Command string   `json:"command"`
	Lost    []string `json:"lost"` // what it did in the mirror alone
}

func (s *Session) dueEffects() (effects []Effect) {
	data := s.store.Get()
	if data.State == history.Running {
		return nil
	}
	for _, check := range turn.DueEffects(data, s.store.Stage.Hunks()) {
		effects = append(effects, Effect{check.Command, check.Lost})
	}
	return effects
}

func runEffects(ctx context.Context, call invocation) (outcome, error) {
	answer, err := turn.RunEffects(ctx, call.Config)
	return outcome{answer: answer}, err
}
