package tool

import "context"

// Delegate gives the tool that hands a task to run, which does it in a fresh context and gives the answer.
func Delegate(run func(ctx context.Context, task string) (string, error)) Tool {
	return New(Spec{
		Name: "delegate", Description: "Hand a self-contained task to a helper who sees nothing else and reports briefly. Several run at once.",
		Parameters: "task", Example: `{"task": "Find where sessions expire, and name the functions."}`,
	}, func(ctx context.Context, a struct{ Task string }) (string, error) { return run(ctx, a.Task) })
}
