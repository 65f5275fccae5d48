// Package textcall separates what a model writes as plain text into its answer, its reasoning and
// its tool calls, and describes tools to a model that has no native ones.
package textcall

import (
	"encoding/json"
	"strings"
)

// Tool is a tool on offer. Schema is a JSON Schema of type object.
type Tool struct {
	Name, Description string
	Schema            json.RawMessage
}

// Call is a tool call as the model wrote it. If Err is set, Name may be empty and Arguments is.
type Call struct {
	Name      string
	Arguments json.RawMessage
	Err       error
}

// Piece is text whose meaning is settled.
type Piece struct {
	Text, Reasoning string
	Restart         bool // the text of earlier pieces was reasoning, and this piece repeats it as such
}

// Result is a whole reply, taken apart. It does not depend on how the reply was split into writes.
type Result struct {
	Text, Reasoning string
	Calls           []Call
	TooMany         bool // it has more than MaxCalls, and was not read to its end
}

// MaxCalls is the most calls in one reply.
const MaxCalls = 1000

// A Scanner takes a reply apart as it streams. It passes text on as soon as it cannot be markup,
// and holds back all that follows the start of a call until Close.
type Scanner struct {
	tools []Tool // with none, no call is looked for
	emit  func(Piece)

	input     strings.Builder
	pos       int
	final     bool
	retryAt   int    // the input length at which an undecided position is looked at again
	closer    string // inside reasoning: the tag that ends it
	thought   bool   // reasoning has ended once
	fence     string // inside a code block: its opening run
	quoted    bool   // on a line that starts with ">"
	indented  bool   // the line has only blanks so far
	mentioned bool   // the answer holds a tag that opens reasoning
	notCalls  int    // JSON before this position was tried, and is no call
	text      []byte
	solid     int // the length of text without its final white space
	reasoning []byte
	calls     []Call
	taken     int  // calls so far, with those that turned out to be reasoning
	unfenced  bool // the reply was tried as one block of tagged calls
	invented  bool // a made-up result was met, and the rest is void

	sentText, sentReasoning int
	restart                 bool
}

// NewScanner returns a Scanner that reports to emit.
func NewScanner(tools []Tool, emit func(Piece)) *Scanner {
	return &Scanner{tools: tools, emit: emit, indented: true}
}

// Write takes the next piece of the reply.
func (s *Scanner) Write(piece string) {
	s.input.WriteString(piece)
	if s.input.Len() >= s.retryAt {
		s.advance()
	}
}

// Close ends the reply.
func (s *Scanner) Close() Result {
	s.final = true
	s.advance()
	return Result{Text: s.Text(), Reasoning: strings.TrimSpace(string(s.reasoning)), Calls: s.calls, TooMany: s.taken > MaxCalls}
}

// Text gives the answer so far.
func (s *Scanner) Text() string { return string(s.text[:s.solid]) }

// Thinking reports whether the reply is inside reasoning tags.
func (s *Scanner) Thinking() bool { return s.closer != "" }

// InCode reports whether the reply is inside a code block or a call.
func (s *Scanner) InCode() bool { return s.fence != "" || s.input.Len()-s.pos > lookahead }

// Invented reports whether the latest n bytes begin a tool result that the model made up,
// so that the rest of the reply is not worth waiting for.
func (s *Scanner) Invented(n int) bool {
	const widestTag, worthChecking = 24, 1 << 16
	input := s.input.String()
	if len(s.tools) == 0 || len(input) > worthChecking || index(input[max(0, len(input)-n-widestTag):], resultTags) < 0 {
		return false
	}
	trial := NewScanner(s.tools, func(Piece) {})
	trial.input.WriteString(input)
	trial.Close()
	return trial.invented
}

// lookahead bounds how far the scanner reads to tell markup from prose.
const lookahead = 256

func (s *Scanner) advance() {
	input := s.input.String()
	for s.pos < len(input) && !s.invented && s.taken <= MaxCalls {
		n := s.step(input[s.pos:])
		if n == 0 {
			// Looking again only after the held text has grown by a share keeps the work linear.
			s.retryAt = len(input) + (len(input)-s.pos)/lookahead*lookahead/8
			break
		}
		s.pos += n
	}
	s.flush()
}

// step consumes the start of rest and returns how many bytes that was, or 0 to wait for more.
func (s *Scanner) step(rest string) int {
	if s.closer != "" {
		return s.think(rest)
	}
	if rest[0] == ' ' || rest[0] == '\t' || rest[0] == '\r' || rest[0] == '\n' {
		return s.keep(rest[:1])
	}
	for _, rule := range []func(*Scanner, string) (int, bool){
		(*Scanner).codeBlock, (*Scanner).codeSpan, (*Scanner).thinkTag, (*Scanner).call,
	} {
		if n, applies := rule(s, rest); applies {
			return n
		}
	}
	s.quoted = s.quoted || s.indented && rest[0] == '>'
	return s.keep(rest[:1])
}

// keep adds text to the answer.
func (s *Scanner) keep(text string) int {
	for _, c := range []byte(text) {
		blank := c == ' ' || c == '\t' || c == '\r' || c == '\n'
		if c == '\n' {
			s.indented, s.quoted = true, false
		}
		s.indented = s.indented && blank
		if !blank || len(s.text) > 0 {
			s.text = append(s.text, c)
		}
		if !blank {
			s.solid = len(s.text)
		}
	}
	return len(text)
}

// mayBecome reports whether rest is the unfinished start of one of the tags.
func (s *Scanner) mayBecome(rest string, tags ...string) bool {
	for _, tag := range tags {
		if !s.final && len(rest) < len(tag) && strings.HasPrefix(tag, rest) {
			return true
		}
	}
	return false
}

// flush passes on what is new. White space at the end of the answer waits for what follows it.
func (s *Scanner) flush() {
	piece := Piece{
		Text:      string(s.text[s.sentText:s.solid]),
		Reasoning: string(s.reasoning[s.sentReasoning:]),
		Restart:   s.restart,
	}
	s.sentText, s.sentReasoning, s.restart = s.solid, len(s.reasoning), false
	if piece != (Piece{}) {
		s.emit(piece)
	}
}

// prefix returns the tag that text starts with, or "".
func prefix(text string, tags []string) string {
	for _, tag := range tags {
		if strings.HasPrefix(text, tag) {
			return tag
		}
	}
	return ""
}

// index returns the position of the first of the tags in text, or -1.
func index(text string, tags []string) int {
	for i := range len(text) {
		if prefix(text[i:], tags) != "" {
			return i
		}
	}
	return -1
}

func skipSpace(text string) string { return strings.TrimLeft(text, " \t\r\n") }
