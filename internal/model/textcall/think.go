package textcall

import "strings"

var (
	thinkOpeners = []string{"<think>", "<thinking>", "[THINK]"}
	thinkClosers = []string{"</think>", "</thinking>", "[/THINK]"}
)

// think consumes reasoning, up to its closing tag.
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
		case strings.HasPrefix(rest, opener):
			s.mentioned = true
		case strings.HasPrefix(rest, closer):
			return s.loneCloser(closer, rest[len(closer):])
		}
	}
	return 0, false
}

func (s *Scanner) loneCloser(closer, after string) (int, bool) {
	last := strings.TrimSpace(after) == ""
	if last && !s.final {
		return 0, true
	}
	inSentence := !s.indented && s.previous() == ' ' && !last && after[0] != '\n' && after[0] != '\r'
	if inSentence || s.mentioned {
		return 0, false
	}
	if !last || !s.thought {
		s.reasoning = append(s.reasoning, s.text...)
		s.restart = s.restart || s.sentText > 0
		s.text, s.calls, s.solid, s.sentText = nil, nil, 0, 0
		s.thought, s.indented = true, true
	}
	return len(closer), true
}
