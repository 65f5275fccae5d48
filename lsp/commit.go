package lsp

import (
	"context"
	"slices"

	"github.com/agentls/agentls/agent"
	"github.com/agentls/agentls/internal/git"
	"github.com/agentls/agentls/internal/workspace"
	"github.com/agentls/agentls/lsp/internal/chatfile"
)

// committer has the command that commits the accepted hunks.
type committer struct {
	projects *projects
	files    *chatfile.Files
	window   window
	plugin   bool
}

// commit answers once git and its hooks have ended, or the request is cancelled. A plugin shows a refusal from the
// command's error. Other editors may only log that, so they are also shown it, and find its lines in the conversation.
func (c committer) commit(ctx context.Context, a argument) (any, error) {
	p, session, err := c.projects.session(a.Session)
	if err != nil {
		return nil, err
	}
	news, err := session.Commit(ctx, a.Message)
	if err != nil {
		if !c.plugin && ctx.Err() == nil {
			c.files.Conversation(p.Root, session).Report("Commit", err.Error())
			c.window.Error(err.Error())
		}
		return nil, err
	}
	c.window.Inform(news)
	return status{session.Status(), p.Root}, nil
}

// canCommit reports whether a session is at rest in a git work tree, with an accepted hunk that is not committed.
func canCommit(p *project, status agent.Status) bool {
	awaitsCommit := func(h agent.Hunk) bool { return h.State == workspace.Accepted && !h.Committed }
	return !status.Active() && slices.ContainsFunc(status.Hunks, awaitsCommit) && p.inWorkTree()
}

func (p *project) inWorkTree() bool {
	_, found := git.Find(p.Root)
	return found
}
