package textcall

import (
	"errors"
	"regexp"
	"strings"
)

// codeBlock passes fenced code through unread, unless the block is a call.
func (s *Scanner) codeBlock(rest string) (int, bool) {
	inside := s.fence != ""
	if s.indented && (rest[0] == '`' || rest[0] == '~') {
		run := leadingRun(rest)
		line, body, whole := strings.Cut(rest, "\n")
		switch {
		case !s.final && !whole && (len(run) >= 3 || run == rest):
			return 0, true
		case inside && strings.HasPrefix(run, s.fence) && strings.TrimSpace(line) == run:
			s.fence = ""
			return s.keep(line), true
		case !inside && len(run) >= 3 && !strings.Contains(line[len(run):], "`"):
			if n, applies := s.fencedCall(run, body); applies {
				return min(n, 1) * len(rest), true
			}
			s.fence = run
			return s.keep(line), true
		}
	}
	if inside {
		return s.keep(rest[:1]), true
	}
	return 0, false
}

// fencedCall takes a block that ends the reply and holds only calls. Tagged calls in a block are
// taken for a quotation unless the block is the whole reply.
func (s *Scanner) fencedCall(fence, body string) (int, bool) {
	if len(s.tools) == 0 || s.announcedAsExample() {
		return 0, false
	}
	body = skipSpace(body)
	tagged := len(s.text) == 0 && !s.unfenced && (strings.HasPrefix(body, "<tool_call>") || s.mayBecome(body, "<tool_call>"))
	if !tagged && !s.mayBeJSONCall(body) {
		return 0, false
	}
	if !s.final {
		return 0, true
	}
	body = strings.TrimSuffix(strings.TrimSpace(body), fence)
	calls := s.onlyJSONCalls(body)
	if tagged {
		inner := NewScanner(s.tools, func(Piece) {})
		s.unfenced, inner.unfenced = true, true
		inner.Write(body)
		if result := inner.Close(); result.Text == "" {
			calls, s.taken = result.Calls, s.taken+inner.taken
		}
	}
	s.calls = append(s.calls, calls...)
	return 1, len(calls) > 0
}

// codeSpan passes `inline code` through unread.
func (s *Scanner) codeSpan(rest string) (int, bool) {
	if rest[0] != '`' {
		return 0, false
	}
	const longestSpan = 4 * lookahead
	run := leadingRun(rest)
	line, _, whole := strings.Cut(rest[len(run):min(len(rest), len(run)+longestSpan)], "\n")
	if end := strings.Index(line, run); end >= 0 {
		return s.keep(rest[:end+2*len(run)]), true
	}
	if !whole && !s.final && len(line) < longestSpan {
		return 0, true
	}
	return s.keep(run), true
}

func leadingRun(text string) string {
	return text[:len(text)-len(strings.TrimLeft(text, text[:1]))]
}

// bareJSON takes calls without markup when they start a line and end the reply.
func (s *Scanner) bareJSON(rest string) (int, bool) {
	if !s.indented || s.previous() != '\n' && len(s.text) > 0 || !s.mayBeJSONCall(rest) || s.announcedAsExample() {
		return 0, false
	}
	if !s.final {
		return 0, true
	}
	calls := s.onlyJSONCalls(rest)
	s.calls = append(s.calls, calls...)
	return len(rest), len(calls) > 0
}

var firstKey = regexp.MustCompile(`^\[?\s*\{\s*"(\w*)"`)
var beforeFirstKey = regexp.MustCompile(`^\[?\s*(\{\s*("\w*)?)?$`)

// mayBeJSONCall reports whether text starts as a call in JSON does, or may yet do so.
func (s *Scanner) mayBeJSONCall(text string) bool {
	if text != "" && text[0] != '{' && text[0] != '[' {
		return false
	}
	key := firstKey.FindStringSubmatch(text[:min(len(text), lookahead)])
	if key == nil {
		return !s.final && len(text) < lookahead && beforeFirstKey.MatchString(text)
	}
	switch key[1] {
	case "name", "tool", "function", "type", "id", "tool_calls", "arguments", "parameters", "args":
		return true
	}
	return false
}

// onlyJSONCalls parses text that holds calls to tools on offer and nothing else, but for a
// made-up result. It returns nil for any other text.
func (s *Scanner) onlyJSONCalls(text string) []Call {
	if s.pos < s.notCalls {
		return nil
	}
	calls, rest := s.jsonCalls(text)
	s.notCalls = s.pos + len(text) - len(rest)
	for _, c := range calls {
		if s.tool(c.Name) == nil {
			return nil
		}
	}
	if len(calls) > 0 && errors.Is(calls[len(calls)-1].Err, ErrCut) {
		return calls
	}
	rest = skipSpace(strings.TrimPrefix(skipSpace(rest), "</tool_call>"))
	if rest != "" && prefix(rest, resultTags) == "" {
		return nil
	}
	return calls
}
