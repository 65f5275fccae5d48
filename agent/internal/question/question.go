// Package question puts questions to the user, one at a time, and matches each answer with its question.
package question

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/agentls/agentls/agent/internal/policy"
)

// Kind says what answers a question takes.
type Kind string

// The kinds.
const (
	Approval Kind = "approval" // one of its options
	Open     Kind = "question" // any text
)

// The answers that every approval takes, or most.
const (
	allow  = "allow"
	always = "always"
	deny   = "deny"
)

// Question is what a task needs to know. Its ID is random, so that no other question has it, even after a restart.
type Question struct {
	ID      string
	Kind    Kind
	Text    string
	Options []string
}

// answer is empty if nobody is there to ask.
type answer struct{ text, reason string }

// Asker is the user of one session, as its tasks reach them. It is safe for concurrent use.
type Asker struct {
	// OnChange is called when a question has been put, and when it is gone.
	OnChange func()

	asking   sync.Mutex        // is held from a question to its answer, and guards the next two
	allowed  []string          // the approvals that were answered with "always"
	unstored map[string]string // the answers to Once that no file keeps

	mu      sync.Mutex
	waiting *Question
	answers chan answer
}

// Waiting gives the question that waits for an answer, or nil.
func (a *Asker) Waiting() *Question {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.waiting
}

// Answer answers the question with the given id or, given none, whichever waits. reason goes with a denial.
func (a *Asker) Answer(id, text, reason string) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	switch {
	case a.waiting == nil:
		return errors.New("the session has no open question")
	case id != "" && id != a.waiting.ID:
		return fmt.Errorf("the question %q is no longer open", id)
	}
	text = strings.TrimSpace(text)
	if a.waiting.Kind == Approval && text != "" {
		i := slices.IndexFunc(a.waiting.Options, func(option string) bool { return strings.EqualFold(option, text) })
		if i < 0 {
			return fmt.Errorf("the answer must be one of: %s", strings.Join(a.waiting.Options, ", "))
		}
		text = a.waiting.Options[i]
	}
	a.waiting = nil
	a.answers <- answer{text, strings.TrimSpace(reason)}
	return nil
}

// put waits for the answer to a question. The caller holds asking.
func (a *Asker) put(ctx context.Context, kind Kind, text string, options []string) (answer, error) {
	if err := ctx.Err(); err != nil {
		return answer{}, err
	}
	answers := make(chan answer, 1)
	a.set(&Question{strings.ToLower(rand.Text()[:12]), kind, text, options}, answers)
	defer a.set(nil, nil)
	select {
	case given := <-answers:
		return given, nil
	case <-ctx.Done():
		return answer{}, ctx.Err()
	}
}

func (a *Asker) set(waiting *Question, answers chan answer) {
	a.mu.Lock()
	a.waiting, a.answers = waiting, answers
	a.mu.Unlock()
	a.OnChange()
}

// Approve asks leave for an action, and gives the answer: "allow", or one of extra. A refusal is an error
// in words for the model. Once the user has answered "always", the same question is not asked again,
// unless it ends with [policy.WantsNetwork].
func (a *Asker) Approve(ctx context.Context, text string, extra ...string) (string, error) {
	a.asking.Lock()
	defer a.asking.Unlock()
	action, wantsNetwork := strings.CutSuffix(text, policy.WantsNetwork)
	if slices.Contains(a.allowed, action) && !wantsNetwork {
		return allow, nil
	}
	given, err := a.put(ctx, Approval, text, approvalOptions(extra))
	switch {
	case err != nil:
		return "", err
	case given.text == "":
		return "", policy.ErrUnattended
	case given.text == deny && given.reason != "":
		return "", fmt.Errorf("the user denied this, and says: %s", given.reason)
	case given.text == deny:
		return "", errors.New("the user denied this; do not try it again, and go on without it")
	case given.text == always:
		a.allowed = append(a.allowed, action)
		return allow, nil
	}
	return given.text, nil
}

// approvalOptions puts the answer that learns rules after "deny". Only some commands have it, and a user who
// answers by number must find the others where they always are.
func approvalOptions(extra []string) []string {
	learning := slices.IndexFunc(extra, func(option string) bool { return strings.HasPrefix(option, policy.AlwaysHere) })
	if learning < 0 {
		learning = len(extra)
	}
	return slices.Concat([]string{allow, always}, extra[:learning], []string{deny}, extra[learning:])
}

// Ask puts a question of the model's, with options to pick from or none.
func (a *Asker) Ask(ctx context.Context, text string, options []string) (string, error) {
	a.asking.Lock()
	defer a.asking.Unlock()
	given, err := a.put(ctx, Open, text, options)
	if err == nil && given.text == "" {
		err = errors.New("nobody is there to answer; decide yourself, and say what you assumed")
	}
	return given.text, err
}

// Confirm asks a question of agentls's own, such as leave for a download.
func (a *Asker) Confirm(ctx context.Context, text string) bool {
	a.asking.Lock()
	defer a.asking.Unlock()
	given, _ := a.put(ctx, Approval, text, []string{allow, deny})
	return given.text == allow
}
