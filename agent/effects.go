package agent

import "context"

// Effect is a command whose effects are not in the proposal, such as npm install.
type Effect struct {
	Command string   `json:"command"`
	Lost    []string `json:"lost"` // what it did in the mirror alone
}

func (s *Session) dueEffects() []Effect { return nil }

func runEffects(ctx context.Context, call invocation) (outcome, error) { return outcome{}, nil }
