package agent

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/agentls/agentls/agent/internal/policy"
	"github.com/agentls/agentls/agent/internal/question"
)

// Approval is an answer of the user's that holds in every session of a project.
type Approval struct {
	// Name is the start of the commands that run unasked, or "tests" for the answer on the project's own tests.
	Name string `json:"name"`
	// Kind is "command" or "tests".
	Kind string `json:"kind"`
	// Allowed is false for tests that the user has declined.
	Allowed bool `json:"allowed"`
	// Unconfined marks an answer on running certain test commands where there is no sandbox.
	Unconfined bool `json:"unconfined,omitempty"`
}

const testsApproval = "tests"

// String gives the name, and what the approval means.
func (a Approval) String() string {
	where := "on a confined copy"
	if a.Unconfined {
		where = "unconfined, with the commands that you were shown"
	}
	switch {
	case a.Kind != testsApproval:
		return a.Name + ": commands that start so run unasked, " + where
	case a.Allowed:
		return a.Name + ": the project's own tests run on each proposal, " + where
	}
	return a.Name + ": you have declined to have the project's own tests run " + where
}

// Approvals lists the answers that are stored for the project. The setting allow is no part of them.
// An error tells of a damaged file, and comes with the approvals that still hold.
func (a *Agent) Approvals() ([]Approval, error) {
	approvals := []Approval{}
	if a.project.Root == "" {
		return approvals, nil
	}
	rules, err := policy.LearnedIn(a.project.Root).Rules()
	for _, rule := range rules {
		approvals = append(approvals, Approval{Name: rule, Kind: "command", Allowed: true})
	}
	for _, answer := range question.TestsAnswers(a.project.Root) {
		approvals = append(approvals, Approval{Name: testsApproval, Kind: testsApproval, Allowed: answer.Allowed, Unconfined: !answer.Confined})
	}
	return slices.Compact(approvals), err
}

// Revoke forgets the approval with a name, or given "all", every one. It holds at once, in other processes too.
// It gives a line that says what it did.
func (a *Agent) Revoke(name string) (string, error) {
	approvals, damage := a.Approvals()
	var revoked []string
	for _, approval := range approvals {
		if !approval.goesBy(name) {
			continue
		}
		if err := a.forget(approval); err != nil {
			return "", err
		}
		revoked = append(revoked, approval.Name)
	}
	if len(revoked) == 0 {
		return "", errors.Join(fmt.Errorf("no stored approval goes by %q; give a name from the list, or all", name), damage)
	}
	revoked = slices.Compact(revoked)
	news := "Revoked: " + strings.Join(revoked, ", ") + "."
	settings, _ := a.settings() // A task reports the fault.
	revoked = slices.DeleteFunc(revoked, func(rule string) bool { return !policy.Allows(settings.Allow, rule) })
	if len(revoked) > 0 {
		news += " The setting allow still covers: " + strings.Join(revoked, ", ") + "."
	}
	return news, nil
}

func (a Approval) goesBy(name string) bool {
	return strings.EqualFold(name, "all") || policy.SameRule(a.Name, name) || policy.SameRule(a.Name, strings.Trim(name, "`'\""))
}

func (a *Agent) forget(approval Approval) (err error) {
	if approval.Kind != testsApproval {
		return policy.LearnedIn(a.project.Root).Remove(approval.Name)
	}
	for _, answer := range question.TestsAnswers(a.project.Root) {
		err = errors.Join(err, os.Remove(answer.File))
	}
	return err
}

func runApprovals(_ context.Context, call invocation) (outcome, error) {
	words := strings.Fields(call.argument)
	if len(words) > 1 && strings.EqualFold(words[0], "revoke") {
		news, err := call.session.agent.Revoke(strings.Join(words[1:], " "))
		return outcome{answer: news}, err
	}
	if len(words) > 0 {
		return outcome{}, errors.New("use /approvals, /approvals revoke RULE or /approvals revoke all")
	}
	approvals, damage := call.session.agent.Approvals()
	if damage != nil {
		call.Events.Notice("The stored approvals have a fault: %v.", damage)
	}
	answer := "No approval is stored for this project."
	if len(approvals) > 0 {
		answer = ""
		for _, approval := range approvals {
			answer += "- " + approval.String() + "\n"
		}
		answer += "\nTo take one back: `/approvals revoke " + approvals[0].Name + "`"
	}
	if len(call.Settings.Allow) > 0 {
		answer += "\n\nThe setting allow has: " + strings.Join(call.Settings.Allow, ", ")
	}
	return outcome{answer: answer}, nil
}
