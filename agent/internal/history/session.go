// Package history keeps a session as a tree of turns, each with the conversation and the proposal
// that it started from, and stores it in an append-only log.
package history

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/agentls/agentls/agent/internal/evidence"
	"github.com/agentls/agentls/agent/internal/tool"
	"github.com/agentls/agentls/internal/event"
	"github.com/agentls/agentls/internal/model"
	"github.com/agentls/agentls/internal/workspace"
)

// Session is all that is stored of one. Its slices are only appended to or replaced, and its maps only replaced,
// so a copy stays valid.
type Session struct {
	Head
	Snapshot
	Answer string    // the model's last message
	Turns  []Turn    // of every branch, oldest first
	Inbox  []Request // acknowledged, but not yet begun
}

// Head is the small part of a session, which every record holds whole.
type Head struct {
	Title  string  `json:"title"`
	State  State   `json:"state"`
	Turn   string  `json:"turn,omitempty"`   // the last turn of the present branch
	Origin string  `json:"origin,omitempty"` // of a fork: the session that its family started with
	Mode   string  `json:"mode,omitempty"`   // of the last turn
	Chosen string  `json:"chosen,omitempty"` // the mode that /mode set for later ones
	Model  string  `json:"model,omitempty"`
	Active string  `json:"active,omitempty"` // the last file that the user was in
	Error  string  `json:"error,omitempty"`
	Input  int     `json:"input,omitempty"`
	Cached int     `json:"cached,omitempty"`
	Output int     `json:"output,omitempty"`
	Cost   float64 `json:"cost,omitempty"`

	// The numbers of the newest ids, so that none is used twice.
	LastHunk int `json:"last_hunk,omitempty"`
	LastTurn int `json:"last_turn,omitempty"`
}

// State says whether a session is at work, and else how its work ended.
type State string

// The states.
const (
	Running   State = "running"
	Done      State = "done"
	Failed    State = "failed"
	Cancelled State = "cancelled"
)

// Snapshot is the part of a session that a rewind brings back.
type Snapshot struct {
	Task       string // the last prompt, as the model got it
	Messages   []model.Message
	Hunks      []workspace.Hunk
	Seen       map[string]string // the text of each file as the model knows it
	Unread     map[string]int    // for those files, the first line that it has not read, or 0
	Told       map[string]string // the state of each hunk, as the model last heard it
	Plan       []tool.Step
	Commit     string // the message of the commit that the model proposes, until it is made
	Checks     []evidence.Check
	Report     *evidence.Report // nil if the proposal has not been verified
	Transcript []event.Event
}

// clipped gives a copy whose slices can be appended to without touching those of s.
func (s Snapshot) clipped() Snapshot {
	s.Messages, s.Checks, s.Transcript = slices.Clip(s.Messages), slices.Clip(s.Checks), slices.Clip(s.Transcript)
	return s
}

// Turn is a prompt, with the session as it was just before. A turn without a prompt is a bookmark:
// it keeps the end of a branch that a rewind has left.
type Turn struct {
	ID      string   `json:"id"`
	Parent  string   `json:"parent,omitempty"`
	Request Request  `json:"request"`
	Mode    string   `json:"mode,omitempty"`   // that of Head, before the turn
	Chosen  string   `json:"chosen,omitempty"` // likewise
	Before  Snapshot `json:"-"`
}

// IsBookmark reports whether the turn only keeps the end of a branch.
func (t Turn) IsBookmark() bool { return t.Request.Prompt == "" }

// Request is a message from the user, with the place in the editor that it came from.
type Request struct {
	Prompt      string   `json:"prompt,omitempty"`
	Input       string   `json:"input,omitempty"`
	Mode        string   `json:"mode,omitempty"`
	Path        string   `json:"path,omitempty"`
	Line        int      `json:"line,omitempty"`
	Selection   string   `json:"selection,omitempty"`
	Diagnostics []string `json:"diagnostics,omitempty"`
}

// slashCommand matches a command and its argument, but not a path such as /usr/bin.
var slashCommand = regexp.MustCompile(`(?s)^/([\pL\pN_-]+)(?:[\s\v\x85\pZ]+(.*))?$`)

// Command gives the name, in lower case, and the argument of a slash command. The name is empty for any other prompt.
func (r Request) Command() (name, argument string) {
	parts := slashCommand.FindStringSubmatch(r.Prompt)
	if parts == nil {
		return "", ""
	}
	return strings.ToLower(parts[1]), strings.TrimSpace(parts[2])
}

// IsCommand reports whether the prompt is a slash command.
func (r Request) IsCommand() bool { return slashCommand.MatchString(r.Prompt) }

// QuotedInput gives Input in a fence that nothing in it can close, or "" if there is none.
func (r Request) QuotedInput() string {
	if strings.TrimSpace(r.Input) == "" {
		return ""
	}
	fence := "```"
	for strings.Contains(r.Input, fence) {
		fence += fence
	}
	return "Input that came with the request:\n" + fence + "\n" + strings.TrimRight(tool.Plain(r.Input), "\n") + "\n" + fence + "\n\n"
}

// ErrNoSuchTurn marks an id that the session does not hold.
var ErrNoSuchTurn = errors.New("no such turn")

// Find gives a turn of any branch by its id, or by the number in it. The empty id means the last turn of the present branch.
func (s *Session) Find(id string) (Turn, error) {
	if id == "" && s.Turn == "" {
		return Turn{}, fmt.Errorf("%w: the conversation is at its start", ErrNoSuchTurn)
	}
	wanted := "t" + strings.TrimPrefix(strings.ToLower(id), "t")
	if id == "" {
		wanted = s.Turn
	}
	at := slices.IndexFunc(s.Turns, func(turn Turn) bool { return turn.ID == wanted })
	if at < 0 {
		return Turn{}, fmt.Errorf("%w: %q", ErrNoSuchTurn, id)
	}
	return s.Turns[at], nil
}

// Branch gives the turns that have led to the present, oldest first.
func (s *Session) Branch() (branch []Turn) {
	wanted := s.Turn
	for _, turn := range slices.Backward(s.Turns) {
		if turn.ID == wanted {
			branch, wanted = append(branch, turn), turn.Parent
		}
	}
	slices.Reverse(branch)
	return branch
}

// IsRetry reports whether the present turn has the prompt of an earlier one from the same point.
func (s *Session) IsRetry() bool {
	turn, err := s.Find("")
	return err == nil && slices.ContainsFunc(s.Turns, func(other Turn) bool {
		return other.ID != turn.ID && other.Parent == turn.Parent && other.Request.Prompt == turn.Request.Prompt
	})
}

// addTurn adds a child of the present turn. Its snapshot ends before the request's own entry in the transcript.
func (s *Session) addTurn(request Request, shown string) Turn {
	s.LastTurn++
	turn := Turn{
		ID: fmt.Sprint("t", s.LastTurn), Parent: s.Turn, Request: request, Mode: s.Mode, Chosen: s.Chosen, Before: s.withoutPrompt(shown),
	}
	s.Turns = append(s.Turns, turn)
	return turn
}

// withoutPrompt gives the snapshot with its transcript cut before the last prompt, if that has the given text.
func (s *Session) withoutPrompt(text string) Snapshot {
	snapshot := s.Snapshot
	for i, entry := range slices.Backward(s.Transcript) {
		if entry.Kind != event.Prompt {
			continue
		}
		if entry.Text == text {
			snapshot.Transcript = s.Transcript[:i]
		}
		break
	}
	return snapshot.clipped()
}

// take moves the first request of the inbox to the transcript. Unless it is a slash command, its turn begins.
func (s *Session) take() Request {
	request := s.Inbox[0]
	s.Inbox = s.Inbox[1:]
	s.Transcript = append(s.Transcript, event.Event{Kind: event.Prompt, Text: request.Prompt})
	if !request.IsCommand() {
		s.begin(request, request.Prompt)
	}
	return request
}

// begin starts a turn. Its prompt joins the messages at once, so that it is there to go on with however the turn
// ends. The running turn replaces it by one with context.
func (s *Session) begin(request Request, prompt string) {
	s.Turn = s.addTurn(request, request.Prompt).ID
	s.Messages = append(s.Messages, model.Message{Role: model.User, Text: request.QuotedInput() + prompt})
}

// end puts the session to rest. Prompts that wait in the inbox join the history, so that the next turn hears them.
// Slash commands that wait are not run, and it gives those.
func (s *Session) end(state State, failure string) (skipped []Request) {
	for len(s.Inbox) > 0 {
		request := s.take()
		if request.IsCommand() {
			skipped = append(skipped, request)
		}
	}
	s.State, s.Error, s.Inbox = state, failure, nil
	return skipped
}
