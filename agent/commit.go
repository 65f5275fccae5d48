package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/agentls/agentls/agent/internal/commit"
	"github.com/agentls/agentls/agent/internal/history"
	"github.com/agentls/agentls/agent/internal/turn"
)

// Commit is a commit that the model proposes.
type Commit struct {
	Message string `json:"message"`
}

// ErrNothingToCommit is the cause of an error from [Session.Commit] if no accepted hunk waits for a commit.
var ErrNothingToCommit = commit.ErrNothing

// Commit commits the accepted hunks and nothing else of the user's, and gives a line that says what it did.
// An empty message stands for the proposed one, or else one that the model writes from the diff.
//
// The user's own git makes the commit, with its hooks, which run unconfined for up to the setting command_timeout.
// Accepts and the model's edits wait meanwhile.
func (s *Session) Commit(ctx context.Context, message string) (report string, err error) {
	settings, err := s.agent.settings()
	if err != nil {
		return "", err
	}
	err = s.review(func() error {
		c := s.turnConfig(settings)
		c.Secrets = s.agent.findSecrets(settings, s.store.Family())
		c.LearnSecrets(ctx, s.store.Requests()...)
		report, err = commitAccepted(ctx, c, message)
		return err
	})
	return report, err
}

// commitAccepted is Session.Commit, for a caller that holds a claim. An error also tells of any commit that was made.
func commitAccepted(ctx context.Context, c turn.Config, message string) (report string, err error) {
	message = cmp.Or(strings.TrimSpace(message), c.Store.Get().Commit)
	if message == "" {
		message, err = turn.WriteCommitMessage(ctx, c)
	}
	if err == nil {
		timeout := c.Settings.Timeout()
		ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("it took longer than %v; raise command_timeout if a hook needs more", timeout))
		defer cancel()
		report, err = commit.Make(ctx, c.Store.Stage, message)
	}
	switch {
	case err == nil:
		c.Store.Update(func(data *history.Session) { data.Commit = "" })
		return report, nil
	case errors.Is(err, ErrNothingToCommit):
		return "", err
	case report == "":
		return "", fmt.Errorf("nothing was committed: %w", err)
	}
	return "", fmt.Errorf("%s But then: %w", report, err)
}

func (s *Session) proposedCommit() *Commit {
	if message := s.store.Get().Commit; message != "" {
		return &Commit{message}
	}
	return nil
}

func runCommit(ctx context.Context, call invocation) (outcome, error) {
	call.Events.Status()
	report, err := commitAccepted(ctx, call.Config, call.argument)
	return outcome{answer: report}, err
}
