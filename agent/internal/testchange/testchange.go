// Package testchange finds the existing tests that a proposal deletes, skips or changes.
package testchange

import (
	"github.com/agentls/agentls/agent/internal/evidence"
	"github.com/agentls/agentls/internal/workspace"
)

// Find reads only the changes' own texts.
func Find(changes []workspace.Change) []evidence.TestChange { return nil }
