package agent

import "context"

// Commit is a commit that the model proposes.
type Commit struct {
	Message string `json:"message"`
}

// Commit commits the accepted hunks and nothing else of the user's, and gives a line that says what it did.
// An empty message stands for the proposed one, or else one that the model writes from the diff.
func (s *Session) Commit(ctx context.Context, message string) (string, error) { return "", nil }

func (s *Session) proposedCommit() *Commit { return nil }

func runCommit(ctx context.Context, call invocation) (outcome, error) { return outcome{}, nil }

func runReview(ctx context.Context, call invocation) (outcome, error) { return outcome{}, nil }
