package agent

import (
	"context"
	"fmt"
	"path"
	"strings"

	"github.com/agentls/agentls/agent/internal/turn"
	"github.com/agentls/agentls/internal/git"
	"github.com/agentls/agentls/internal/workspace"
)

const reviewPrompt = "Review %s for bugs, and for what is missing or needless. Read the code around a change where you need it. " +
	"Give each finding with its file and line, the worst first, or say that you found none."

func runReview(ctx context.Context, call invocation) (outcome, error) {
	project, ref := call.Store.Stage.Project, call.argument
	span, changed, err := hasChanges(ctx, project, ref)
	if err != nil {
		return outcome{}, err
	}
	nothing := "There are no changes since " + ref + "."
	switch other := span.DefaultBranch(ctx); {
	case ref == "" && !changed && other != "":
		ref, nothing = other, "There are no uncommitted changes, and none since "+other+". To review the last commit, send /review HEAD~."
	case ref == "" && !changed:
		return outcome{answer: "There are no uncommitted changes. Name a branch or a commit to review those since, as in /review HEAD~."}, nil
	case ref != "" && isTopic(ctx, span.Repository, ref, other):
		ref, nothing = "HEAD..."+ref, "The branch "+ref+" changes nothing."
	}
	if ref != call.argument {
		span, changed, err = hasChanges(ctx, project, ref)
	}
	if err != nil || !changed {
		return outcome{answer: nothing}, err
	}
	mention := "@diff"
	if ref != "" {
		mention = `@"diff:` + ref + `"`
	}
	if strings.ContainsAny(ref, "\"\n") { // No mention can hold these.
		mention = "@diff:" + strings.TrimSuffix(span.Base+".."+span.End, "..")
	}
	return outcome{prompt: fmt.Sprintf(reviewPrompt, mention), mode: string(turn.Chat)}, nil
}

func hasChanges(ctx context.Context, project workspace.Project, ref string) (workspace.Span, bool, error) {
	span, err := project.FindSpan(ctx, ref)
	if err != nil {
		return span, false, err
	}
	changes, err := project.Changes(ctx, span)
	return span, len(changes) > 0, err
}

// isTopic reports whether the user is on the default branch, and ref is another that is not merged yet.
// They then mean its changes, and not those since it.
func isTopic(ctx context.Context, repository git.Repository, ref, defaultBranch string) bool {
	present := repository.Branch(ctx)
	if present != strings.TrimPrefix(defaultBranch, "origin/") || path.Base(ref) == present {
		return false
	}
	id := repository.Resolve(ctx, ref)
	return id != "" && repository.IsBranch(ctx, ref) && !repository.Contains(ctx, id)
}
