// Package textcall separates what a model writes as plain text into its answer, its reasoning and
// its tool calls, and describes tools to a model that has no native ones.
package textcall

import (
	"encoding/json"
	"regexp"
	"strings"
	"unicode"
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
}

var (
	thinkOpeners = []string{"<think>", "<thinking>", "[THINK]"}
	thinkClosers = []string{"</think>", "</thinking>", "[/THINK]"}
	resultTags   = []string{"<tool_result", "<tool_response", "<function_results", "[TOOL_RESULT", "<|tool_response", "<｜tool▁output"}

	// exampleLead matches a line that announces an illustration.
	exampleLead = regexp.MustCompile(`(?i)\b(examples?|for instance|such as|would|could|looks? like|syntax|format is)\b[^.!?]*$|\be\.g\.[,:]?$`)
)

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
	text      []byte
	reasoning []byte
	calls     []Call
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
	return Result{Text: strings.TrimSpace(string(s.text)), Reasoning: strings.TrimSpace(string(s.reasoning)), Calls: s.calls}
}

// Thinking reports whether the reply is inside reasoning tags.
func (s *Scanner) Thinking() bool { return s.closer != "" }

// InCode reports whether the reply is inside a code block or a call.
func (s *Scanner) InCode() bool { return s.fence != "" || s.input.Len()-s.pos > lookahead }

// Invented reports whether the latest n bytes begin a tool result that the model made up after
// a call, so that the rest of the reply is not worth waiting for.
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
	for s.pos < len(input) && !s.invented {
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
	}
	return len(text)
}

func (s *Scanner) think(rest string) int {
	switch {
	case strings.HasPrefix(rest, s.closer):
		n := len(s.closer)
		s.closer, s.thought = "", true
		return n
	case s.mayBecome(rest, s.closer):
		return 0
	}
	s.reasoning = append(s.reasoning, rest[0])
	return 1
}

// thinkTag accepts an opener only at the start. A closer alone means that the chat template
// wrote the opener, so all that came before it was reasoning.
func (s *Scanner) thinkTag(rest string) (int, bool) {
	if rest[0] != '<' && rest[0] != '[' || s.inQuotes() {
		return 0, false
	}
	for i, opener := range thinkOpeners {
		closer := thinkClosers[i]
		switch {
		case s.mayBecome(rest, opener, closer):
			return 0, true
		case strings.HasPrefix(rest, opener) && len(s.text) == 0:
			s.closer = closer
			return len(opener), true
		case strings.HasPrefix(rest, closer):
			return s.loneCloser(opener, closer, rest[len(closer):])
		}
	}
	return 0, false
}

func (s *Scanner) loneCloser(opener, closer, after string) (int, bool) {
	last := strings.TrimSpace(after) == ""
	if last && !s.final {
		return 0, true
	}
	inSentence := !s.indented && s.previous() == ' ' && !last && after[0] != '\n' && after[0] != '\r'
	if inSentence || strings.Contains(string(s.text), opener) {
		return 0, false
	}
	if !last || !s.thought {
		s.reasoning = append(s.reasoning, s.text...)
		s.restart = s.restart || s.sentText > 0
		s.text, s.calls, s.sentText, s.thought, s.indented = nil, nil, 0, true, true
	}
	return len(closer), true
}

// call consumes a call, or the made-up result of one.
func (s *Scanner) call(rest string) (int, bool) {
	if len(s.tools) == 0 || s.inQuotes() {
		return 0, false
	}
	if len(s.calls) > 0 && prefix(rest, resultTags) != "" {
		s.invented = true
		return len(rest), true
	}
	if stray := prefix(rest, strayTags); stray != "" && (len(s.calls) > 0 || s.indented) {
		return len(stray), true
	}
	for _, f := range forms {
		if f.opener[0] != rest[0] || f.ownLine && !s.indented {
			continue
		}
		if !s.final && (s.mayBecome(rest, f.opener) || strings.HasPrefix(rest, f.opener)) {
			return 0, true
		}
		if body, ok := strings.CutPrefix(rest, f.opener); ok && !s.announcedAsExample() {
			if calls, after := f.parse(s, body); len(calls) > 0 {
				s.calls = append(s.calls, calls...)
				return len(rest) - len(after), true
			}
		}
	}
	if s.mayBecome(rest, strayTags...) {
		return 0, true
	}
	return s.bareJSON(rest)
}

func (s *Scanner) previous() byte {
	if s.pos == 0 {
		return '\n'
	}
	return s.input.String()[s.pos-1]
}

func (s *Scanner) inQuotes() bool {
	return s.quoted || !s.indented && (s.previous() == '"' || s.previous() == '\'')
}

func (s *Scanner) announcedAsExample() bool {
	lead := strings.TrimSpace(string(s.text[max(0, len(s.text)-lookahead):]))
	return exampleLead.MatchString(lead[strings.LastIndexByte(lead, '\n')+1:])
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
		Text:      strings.TrimRightFunc(string(s.text[s.sentText:]), unicode.IsSpace),
		Reasoning: string(s.reasoning[s.sentReasoning:]),
		Restart:   s.restart,
	}
	s.sentText, s.sentReasoning, s.restart = s.sentText+len(piece.Text), len(s.reasoning), false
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
