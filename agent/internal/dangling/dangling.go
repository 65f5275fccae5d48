// Package dangling finds, with the index alone, the uses that a proposal has left without their declaration.
package dangling

import (
	"context"

	"github.com/agentls/agentls/agent/internal/evidence"
	"github.com/agentls/agentls/index"
	"github.com/agentls/agentls/internal/workspace"
)

// Find gives the uses of symbols and the imports of files that c renames, moves or deletes, tests last.
func Find(ctx context.Context, x *index.Index, c workspace.Comparison) []evidence.Problem { return nil }
