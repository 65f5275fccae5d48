package agent

import "context"

func runApprovals(ctx context.Context, call invocation) (outcome, error) { return outcome{}, nil }
