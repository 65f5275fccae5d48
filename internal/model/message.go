// Package model talks to language models. History has one neutral form, which each wire protocol
// converts at the moment of the request, so a session can change provider at any turn.
package model

import "encoding/json"

// Role says who a message is from.
type Role string

// The roles. The system prompt is not a message: it is part of the Request.
const (
	User      Role = "user"
	Assistant Role = "assistant"
	Result    Role = "tool"
)

// Message is one entry of a history. Sessions are stored in this JSON form.
type Message struct {
	Role      Role    `json:"role"`
	Text      string  `json:"text,omitempty"`
	Images    []Image `json:"images,omitempty"`    // User and Result
	Reasoning string  `json:"reasoning,omitempty"` // Assistant
	Calls     []Call  `json:"calls,omitempty"`     // Assistant
	Replay    *Replay `json:"replay,omitempty"`    // Assistant
	CallID    string  `json:"call_id,omitempty"`   // Result
	Failed    bool    `json:"failed,omitempty"`    // Result
	// Keep has the parts of Text that outlast the shortening of a history, such as a skill.
	Keep []string `json:"keep,omitempty"`
}

// Image is a PNG or a JPEG.
type Image struct {
	MediaType string `json:"media_type"`
	Data      []byte `json:"data"`
}

// Call is a model's request to run a tool. ID is never empty, and Arguments is always a JSON object.
type Call struct {
	ID        string          `json:"id"`
	Name      string          `json:"name"`
	Arguments json.RawMessage `json:"arguments"`
	// Fault, if set, says why the call must not run (it was cut off or malformed), in words for the model.
	Fault string `json:"fault,omitempty"`
}

// Replay is opaque data, such as reasoning signatures, that goes back only to the endpoint that issued it.
type Replay struct {
	Issuer string          `json:"issuer"`
	Data   json.RawMessage `json:"data,omitempty"`
	// Context, if set, identifies the system prompt and the tools to which Data is bound.
	Context string `json:"context,omitempty"`
	// Cut says that the issuer's default limit cut this reply short.
	Cut bool `json:"cut,omitempty"`
	// IDs has the issuer's own ids of calls, by those in the history. Some models read their ids and copy the form.
	IDs map[string]string `json:"ids,omitempty"`
}

// Tool describes a tool to the model.
type Tool struct {
	Name, Description string
	Schema            json.RawMessage // a JSON Schema of type object
}

// Request asks for the next message. Each call in Messages must be followed by its one result.
type Request struct {
	System   string
	Messages []Message
	Tools    []Tool
	// Spare names the tools to go on without, if the server refuses them.
	Spare []string
	// CacheKey is the same for requests that begin alike. Some providers route by it to their cache.
	CacheKey string
	// MustCall names tools of which the reply should call one. Where the server can, its output is
	// constrained to such a call; elsewhere this has no effect.
	MustCall []string
	// Vary raises a low temperature, so that a repeated request gets another reply.
	Vary bool
	// Longest, if set, is the number of bytes of text after which the reply is cut off.
	Longest int
	// Enough, if set, sees the text so far as it grows, and ends the reply by reporting true.
	Enough func(text string) bool
	// Group, if set, lets the request run beside others of that group at a server whose capacity is not known.
	Group string
	// Queued, if set, is told when the request begins to wait for its turn at the server, and when the wait ends.
	Queued func(waiting bool)
	// SkipQueue sends the request at once, and counts it against no limit. It is for a short request with a deadline.
	SkipQueue bool
	// Trace, if set, receives the body of each request and the bytes of its reply, with keys masked.
	Trace func(request, reply []byte)
}

// Delta is a piece of a reply as it streams.
type Delta struct {
	Text      string
	Reasoning string
	Notice    string // for the user: a wait, a retry or a fall-back
	Progress  string // if set, Notice replaces the last one that had this id
	Restart   bool   // the text so far is void: the stream broke, or it turned out to be reasoning
}

// Reply is a finished message. It may be empty, and an empty message must not join a history.
type Reply struct {
	Message
	Usage     Usage
	Truncated bool // it hit an output limit
	// StaleReasoning says that the server refused the history's signed reasoning, and that this reply
	// was made without it. Later requests must have the history as WithoutReasoning gives it.
	StaleReasoning bool
}

// Usage counts tokens. Input includes Cached.
type Usage struct {
	Input, Cached, Output int
	Cost                  float64 // in US dollars, if the provider reports it
}
