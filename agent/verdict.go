package agent

import (
	"slices"

	"github.com/agentls/agentls/agent/internal/evidence"
	"github.com/agentls/agentls/agent/internal/verify"
	"github.com/agentls/agentls/internal/workspace"
)

// The verdicts on a proposal.
const (
	VerdictUntested = "untested"
	VerdictPassed   = "passed"   // on this very text
	VerdictNoWorse  = "no_worse" // the suite fails, but only in tests that fail without the proposal too
	VerdictFailed   = "failed"
	VerdictStale    = "stale" // a file has been changed, created, deleted or renamed since
)

// Check is a command that ran on the proposal.
type Check struct {
	Command string `json:"command"`
	// Role is "check" for the setting of that name, "suite" for the project's usual test command, and else empty.
	Role     string   `json:"role,omitempty"`
	Exit     int      `json:"exit"`               // -1 if it could not be run
	Stale    bool     `json:"stale"`              // a file has changed since
	Sandbox  string   `json:"sandbox"`            // its confinement
	Lost     []string `json:"lost,omitempty"`     // what it did that is not part of the proposal
	Withheld []string `json:"withheld,omitempty"` // if it failed: private files that it had to do without
	Seconds  float64  `json:"seconds,omitempty"`
}

// Problem is an error that a language server finds with the proposal, and not without it.
type Problem struct {
	Path    string `json:"path"`
	Line    int    `json:"line"` // from 1, in the proposed text
	Message string `json:"message"`
	Source  string `json:"source"` // the server's name
}

// Evidence is one of the facts behind a verdict.
type Evidence struct {
	// Kind is "server", "index", "check", "suite", "test_change" or "attempts". Later releases may add kinds.
	Kind string `json:"kind"`
	// Level is "pass", "fail", "warning" or "info".
	Level string `json:"level"`
	// Text is one line of plain text for the user.
	Text string `json:"text"`
}

// CheckFailed reports whether the setting check has failed on a proposal that is still pending.
// Such a proposal must not be applied unasked.
func (s Status) CheckFailed() bool {
	var results []verify.Result
	for _, check := range s.Checks {
		results = append(results, verify.Result{Check: evidence.Check{Role: evidence.Role(check.Role), Exit: check.Exit}, Stale: check.Stale})
	}
	last, found := verify.LastCheck(results)
	pending := slices.ContainsFunc(s.Hunks, func(h Hunk) bool { return h.State == workspace.Pending })
	return pending && found && last.Exit != 0
}

func publicChecks(results []verify.Result) (public []Check) {
	for _, r := range results {
		public = append(public, Check{r.Command, string(r.Role), r.Exit, r.Stale, r.Sandbox, r.Lost, r.Withheld, r.Seconds})
	}
	return public
}

// setVerdict fills in what is known of the proposal.
func (s *Status) setVerdict(found verify.Assessment) {
	s.Verdict = string(found.Verdict())
	for _, fact := range found.Facts() {
		s.Evidence = append(s.Evidence, Evidence{fact.Kind, string(fact.Level), fact.Text})
	}
	for _, problem := range found.Problems() {
		s.Problems = append(s.Problems, Problem(problem))
	}
}
