package mirror

import (
	"context"
	"os"

	"github.com/agentls/agentls/agent/internal/sandbox"
)

// RunInProject runs a command in the project itself, unconfined and with no time limit. Only the user may ask for that.
// The result has the exit status and the output.
func RunInProject(ctx context.Context, c Command) (result Result, err error) {
	out := newOutput(func(text string) string { return text }, c.Secrets.Masker, c.Output)
	env := append(sandbox.Environment(c.Keys), "PWD="+c.Root)
	if socket := os.Getenv("SSH_AUTH_SOCK"); socket != "" { // A dependency may come from a private repository.
		env = append(env, "SSH_AUTH_SOCK="+socket)
	}
	result.Exit, err = sandbox.Run(ctx, sandbox.Spec{Kind: sandbox.Unconfined(), Line: c.Line, Dir: c.Root, Env: env, Output: out})
	result.Output = out.excerpt(c.Limit)
	return result, err
}
