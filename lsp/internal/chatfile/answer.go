package chatfile

import (
	"regexp"
	"slices"
	"strings"

	"github.com/agentls/agentls/agent"
)

var denial = regexp.MustCompile(`(?is)^deny[,:]?\s+(.+)`)

// replyTo reads a message as the answer to a question, which may be nil. An approval takes one of its options,
// or "deny" and a reason. The model's own question takes any text.
func replyTo(q *agent.Question, message string) (reply agent.Reply, answers bool) {
	if q == nil {
		return reply, false
	}
	isOption := slices.ContainsFunc(q.Options, func(option string) bool { return strings.EqualFold(option, message) })
	if isOption || q.Kind == "question" {
		return agent.Reply{Question: q.ID, Answer: message}, true
	}
	if parts := denial.FindStringSubmatch(message); parts != nil {
		return agent.Reply{Question: q.ID, Answer: "deny", Reason: parts[1]}, true
	}
	return reply, false
}

// howToAnswer words the ways to answer a question.
func howToAnswer(q *agent.Question) string {
	if len(q.Options) == 0 {
		return "Type your answer and pick Send."
	}
	separator := ", "
	if strings.Contains(strings.Join(q.Options, ""), ",") {
		separator = "; "
	}
	how := "Pick a code action: " + strings.Join(q.Options, separator) + "."
	if q.Kind == "approval" && slices.Contains(q.Options, "always") { // Only these are the model's, which gets a reason.
		how += "\nOr type `deny` and your reason, and pick Send."
	}
	return how
}
