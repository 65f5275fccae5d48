package textcall

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

var (
	resultTags = []string{"<tool_result", "<tool_response", "<function_results", "[TOOL_RESULT", "<|tool_response", "<｜tool▁output"}

	// exampleLead matches a line that announces an illustration.
	exampleLead = regexp.MustCompile(`(?i)(^\W*example|\b(for example|for instance|an example\b[^.!?]*|e\.g\.|such as|` +
		`(call|it|one|that|would) looks? like( this| so)?|(syntax|format|form) is|you (would|could|can) (write|send|use)[^.!?]*))[\s,:*]*$`)
)

// call consumes a call, or a made-up result.
func (s *Scanner) call(rest string) (int, bool) {
	if len(s.tools) == 0 || s.inQuotes() {
		return 0, false
	}
	if (len(s.calls) > 0 || s.indented) && s.mayBecome(rest, resultTags...) {
		return 0, true
	}
	if (len(s.calls) > 0 || s.indented) && prefix(rest, resultTags) != "" {
		s.invented = true
		return len(rest), true
	}
	if stray := prefix(rest, strayTags); stray != "" && len(s.calls) > 0 {
		return len(stray), true
	}
	for _, f := range forms {
		if f.opener[0] != rest[0] || f.ownLine && (!s.indented || isPlainLine(rest)) {
			continue
		}
		if !s.final && (s.mayBecome(rest, f.opener) || strings.HasPrefix(rest, f.opener)) {
			return 0, true
		}
		if body, ok := strings.CutPrefix(rest, f.opener); ok && !s.announcedAsExample() {
			if calls, after := f.parse(s, body); len(calls) > 0 {
				return s.take(calls, rest[:len(rest)-len(after)], after), true
			}
		}
	}
	return s.bareJSON(rest)
}

// take adds calls, unless their markup stands in the middle of a sentence, as a quotation does.
func (s *Scanner) take(calls []Call, markup, after string) int {
	next, _ := utf8.DecodeRuneInString(strings.TrimLeft(after, " ,"))
	if !s.indented && len(s.calls) == 0 && unicode.IsLower(next) {
		return s.keep(markup)
	}
	s.calls, s.taken = append(s.calls, calls...), s.taken+len(calls)
	return len(markup)
}

// isPlainLine reports whether text starts with a whole line that opens no arguments.
func isPlainLine(text string) bool {
	end := strings.IndexAny(text, "(\n")
	return end >= 0 && text[end] == '\n'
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
