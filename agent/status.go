package agent

import (
	"context"
	"time"

	"github.com/agentls/agentls/agent/internal/history"
	"github.com/agentls/agentls/agent/internal/tool"
	"github.com/agentls/agentls/agent/internal/verify"
	"github.com/agentls/agentls/internal/workspace"
)

// The states of a session.
const (
	Queued    = "queued" // for its turn at a local model
	Running   = "running"
	Waiting   = "waiting" // for an answer to Status.Question
	Done      = "done"
	Failed    = "failed"
	Cancelled = "cancelled"
)

// Status is a session at one moment.
type Status struct {
	Session   string     `json:"session"`
	Title     string     `json:"title,omitempty"` // the start of its first prompt
	State     string     `json:"state"`
	Mode      string     `json:"mode,omitempty"` // chat, code or plan: the last task's mode, or else its route
	Model     string     `json:"model,omitempty"`
	Answer    string     `json:"answer,omitempty"` // the model's last message, without its reasoning
	Error     string     `json:"error,omitempty"`
	Question  *Question  `json:"question,omitempty"`
	Diff      string     `json:"diff,omitempty"` // the pending hunks against the current text, for git apply
	Hunks     []Hunk     `json:"hunks,omitempty"`
	Verdict   string     `json:"verdict,omitempty"`  // what is known of the proposal as it stands; set if there are hunks
	Evidence  []Evidence `json:"evidence,omitempty"` // what the verdict rests on
	Problems  []Problem  `json:"problems,omitempty"` // only while they are of the present text
	Checks    []Check    `json:"checks,omitempty"`
	Commit    *Commit    `json:"commit,omitempty"`    // if the model has proposed one
	Processes []Process  `json:"processes,omitempty"` // that run in the background
	Effects   []Effect   `json:"effects,omitempty"`   // that wait to be run in the project; see /effects
	Plan      []Step     `json:"plan,omitempty"`
	Turns     []Turn     `json:"turns,omitempty"`  // oldest first
	Usage     Usage      `json:"usage,omitzero"`   // of the last task
	Updated   time.Time  `json:"updated,omitzero"` // only in a listing
}

// Active reports whether a task is under way.
func (s Status) Active() bool { return s.State == Queued || s.State == Running || s.State == Waiting }

// listed gives the status as a listing has it.
func (s Status) listed() Status {
	s.Diff, s.Turns = "", nil
	return s
}

// Question is what a waiting session needs to know.
type Question struct {
	// ID names this question, and never another.
	ID string `json:"id"`
	// Kind is "approval" (of a command, a call or a download), or "question" (the model's own, which takes any text).
	Kind    string   `json:"kind"`
	Text    string   `json:"text"`
	Options []string `json:"options,omitempty"`
}

// Hunk is one change of a proposal. An id never comes to mean another change.
type Hunk struct {
	ID    string `json:"id"`
	Path  string `json:"path"`
	Line  int    `json:"line"`  // from 1, in the user's current text
	State string `json:"state"` // pending, accepted, rejected, or conflict if the text under it changed
	// Committed is set while the commit that [Session.Commit] made of an accepted hunk is in the history of HEAD.
	Committed bool `json:"committed,omitempty"`
	// The rest is set until the hunk is decided.
	Kind string `json:"kind,omitempty"` // edit, create, delete or move
	To   string `json:"to,omitempty"`   // for a move
	Old  string `json:"old,omitempty"`  // the whole lines that it takes out, from Line on
	New  string `json:"new,omitempty"`  // the whole lines that it puts there
}

// Turn is a prompt of the conversation, and a point to which it can be rewound.
type Turn struct {
	ID     string `json:"id"`
	Prompt string `json:"prompt"`
}

// Step is one entry of a plan.
type Step struct {
	Title  string `json:"title"`
	Status string `json:"status"` // pending, running or done
	Steps  []Step `json:"steps,omitempty"`
}

// Usage counts tokens.
type Usage struct {
	Input  int     `json:"input"`
	Output int     `json:"output"`
	Cached int     `json:"cached,omitempty"` // the part of Input that came from the provider's cache
	Cost   float64 `json:"cost,omitempty"`   // in US dollars, if the provider reports it
}

// Status gives the session's state, with its proposal rebased on the user's current text.
func (s *Session) Status() Status {
	status := s.status()
	status.Diff = s.store.Stage.Diff()
	return status
}

// status leaves out the diff.
func (s *Session) status() Status {
	s.store.Refresh()
	data := s.store.Get()
	found := verify.Assess(data.Checks, data.Report, s.store.Stage, &s.agent.survey, data.State == history.Running)
	status := Status{
		Session: s.ID(), Title: data.Title, State: string(data.State), Mode: data.Mode, Model: data.Model,
		Answer: data.Answer, Error: data.Error, Hunks: publicHunks(s.store.Stage), Checks: publicChecks(found.Results),
		Plan: publicSteps(data.Plan), Usage: Usage{data.Input, data.Output, data.Cached, data.Cost},
		Commit: s.proposedCommit(), Processes: s.runningProcesses(), Effects: s.dueEffects(),
	}
	if len(status.Hunks) > 0 {
		status.setVerdict(found)
	}
	for _, turn := range data.Branch() {
		status.Turns = append(status.Turns, Turn{turn.ID, turn.Request.Prompt})
	}
	switch asked := s.user.Waiting(); {
	case data.State != history.Running:
	case asked != nil:
		status.State, status.Question = Waiting, &Question{asked.ID, string(asked.Kind), asked.Text, asked.Options}
	case s.queued.Load():
		status.State = Queued
	}
	return status
}

func publicHunks(stage *workspace.Stage) (public []Hunk) {
	hunks := stage.Hunks()
	committed := stage.Committed(context.Background(), hunks)
	for _, h := range hunks {
		hunk := Hunk{ID: h.ID, Path: h.Path, Line: h.Line, State: h.State, Committed: committed[h.ID]}
		if h.Undecided() {
			hunk.Kind, hunk.To = h.Kind, h.To
			if !workspace.IsBinary(h.Base) {
				hunk.Old, hunk.New = h.Texts()
			}
		}
		public = append(public, hunk)
	}
	return public
}

func publicSteps(steps []tool.Step) (public []Step) {
	for _, step := range steps {
		public = append(public, Step{step.Title, step.Status, publicSteps(step.Steps)})
	}
	return public
}
