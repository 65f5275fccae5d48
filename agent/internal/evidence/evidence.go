// Package evidence holds the records of what was run on a proposal. Sessions are stored with them in this JSON form.
package evidence

import (
	"time"

	"github.com/agentls/agentls/internal/workspace"
)

// Role is why agentls ran a command itself.
type Role string

// The roles.
const (
	RoleCheck Role = "check" // the setting of that name
	RoleSuite Role = "suite" // the project's usual test command
)

// Check is a command that ran, with the state of the files that it left.
type Check struct {
	Command  string          `json:"command"`
	Role     Role            `json:"role,omitempty"`
	Exit     int             `json:"exit"`
	TimedOut bool            `json:"timed_out,omitempty"`
	Seconds  float64         `json:"seconds,omitempty"`
	Sandbox  string          `json:"sandbox"`
	Lost     []string        `json:"lost,omitempty"`    // effects that the proposal cannot carry
	Offer    *Offer          `json:"offer,omitempty"`   // set while the user is still to be asked whether to run it in the project
	Removed  []string        `json:"removed,omitempty"` // some files of earlier commands that it removed
	Withheld []string        `json:"withheld,omitempty"`
	State    workspace.State `json:"state"`
}

// Offer is what decides whether a command is still worth running in the project.
type Offer struct {
	Edited []string `json:"edited,omitempty"` // the text files that it changed, which are in the proposal
	Made   []string `json:"made,omitempty"`   // its new files, if they are all that the proposal cannot carry
}

// Report is what the language servers and the project's tests found in one state of a proposal.
// It is never changed once it is stored.
type Report struct {
	State       workspace.State `json:"state"`
	Files       int             `json:"files,omitempty"` // that the proposal changes
	Servers     []ServerRun     `json:"servers,omitempty"`
	Problems    []Problem       `json:"problems,omitempty"`
	Doubts      []Problem       `json:"doubts,omitempty"` // what the index finds where no server has looked
	Suites      []SuiteRun      `json:"suites,omitempty"`
	NoTests     string          `json:"no_tests,omitempty"` // why no suite ran, as a phrase
	TestChanges []TestChange    `json:"test_changes,omitempty"`
	Attempts    Attempts        `json:"attempts,omitzero"`
}

// Problem is an error that the project has with the proposal, and not without it.
type Problem struct {
	Path    string `json:"path"`
	Line    int    `json:"line"` // from 1, in the proposed text
	Message string `json:"message"`
	Source  string `json:"source"` // the server's name, or "index"
}

// MaxProblems is the most that one server reports.
const MaxProblems = 100

// ServerRun is one language server's look at a proposal.
type ServerRun struct {
	Name      string  `json:"name"`              // of the server, or "a server for LANGUAGE" if none is installed
	Files     int     `json:"files,omitempty"`   // that it was asked about
	Whole     bool    `json:"whole,omitempty"`   // it checked all of their module or project
	Unasked   int     `json:"unasked,omitempty"` // files that depend on the changes, and were left out for a limit
	Seconds   float64 `json:"seconds,omitempty"`
	Unchecked string  `json:"unchecked,omitempty"` // if it gave no answer: why, as a phrase

	Changed []string `json:"-"` // the changed files that it serves
}

// Outcome is what a suite says about a proposal.
type Outcome string

// The outcomes.
const (
	Passed       Outcome = "passed"
	NoWorse      Outcome = "no_worse"
	Failed       Outcome = "failed"
	Inconclusive Outcome = "inconclusive"
)

// SuiteRun is a run of the project's tests, compared where needed with one without the proposal.
type SuiteRun struct {
	Command string  `json:"command"`
	Outcome Outcome `json:"outcome"`
	Reason  string  `json:"reason,omitempty"` // why it is inconclusive, or has failed without naming a test, as a phrase
	Seconds float64 `json:"seconds"`          // of the first run
	Passed  int     `json:"passed,omitempty"`
	Skipped int     `json:"skipped,omitempty"`

	NewFailures []string `json:"new_failures,omitempty"`
	OldFailures []string `json:"old_failures,omitempty"` // they fail without the proposal too
	Flaky       []string `json:"flaky,omitempty"`        // they failed, and passed when run again
	Missing     []string `json:"missing,omitempty"`      // they pass without the proposal, and do not run with it

	Detail string `json:"-"` // the output of the new failures, cut short for a model
}

// TestChange is something that a proposal does to a test that the project has.
type TestChange struct {
	Kind TestChangeKind `json:"kind"`
	Path string         `json:"path"`
	Name string         `json:"name,omitempty"` // empty if it is about the whole file
}

// TestChangeKind is a verb whose subject is the proposal.
type TestChangeKind string

// The kinds.
const (
	Deletes TestChangeKind = "deletes"
	Skips   TestChangeKind = "skips"
	Changes TestChangeKind = "changes"
)

// Attempts counts the tries at a task, if there were several.
type Attempts struct {
	Made   int     `json:"made"`
	Chosen int     `json:"chosen"` // from 1
	Tokens int     `json:"tokens"`
	Cost   float64 `json:"cost,omitempty"`
}

// Seconds gives a duration as the records hold it, to the millisecond.
func Seconds(d time.Duration) float64 { return float64(d.Milliseconds()) / 1000 }
