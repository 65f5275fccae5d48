package testchange

import (
	"regexp"
	"strings"
)

// A token is a word, a string or one other character. A Python block is put in braces.
type token struct {
	text       string // a string has double quotes, however it was written
	startsLine bool
	span       int // of an opening bracket: how many tokens later it closes
}

func (t token) isString() bool { return len(t.text) > 1 && t.text[0] == '"' }
func (t token) isWord() bool   { return t.text != "" && isWordByte(t.text[0]) }

func isWordByte(c byte) bool {
	return c == '_' || c == '$' || c >= 0x80 || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}

// A scanner turns text into tokens. It drops the comments, except those that Go's tools obey.
type scanner struct {
	*language
	tokens  []token
	open    []int // the brackets that are not closed yet
	indents []int // of the open Python blocks
}

func scan(l *language, text string) []token {
	s := scanner{language: l}
	startsLine, lineStart := true, 0
	for at := 0; at < len(text); {
		piece := s.next(text, at)
		switch {
		case piece == "\n":
			startsLine, lineStart = true, at+1
		case piece == "\\\n", strings.TrimSpace(piece) == "", l.isComment(piece) && (l != golang || !directive.MatchString(piece)):
		default:
			if l == python && startsLine && len(s.open) == len(s.indents) {
				s.indent(at - lineStart)
			}
			s.add(token{text: normalize(piece), startsLine: startsLine})
			startsLine = false
		}
		at += len(piece)
	}
	s.indent(0)
	for _, at := range s.open {
		s.tokens[at].span = len(s.tokens) - at
	}
	return s.tokens
}

var (
	directive     = regexp.MustCompile(`^//(go:build|go:embed| \+build|\s*(?i:(unordered )?output:))`)
	exampleOutput = regexp.MustCompile(`^//[ \t]*(?i:(unordered )?output:).*(\n[ \t]*//.*)*`)
	rustCharacter = regexp.MustCompile(`^'(\\.[^'\n]{0,8}|[^\\])'`)
	rustRawOpener = regexp.MustCompile(`^b?r(#{0,8})"`)
	regexLiteral  = regexp.MustCompile(`^/(\\.|\[(\\.|[^\]\\\n])*\]?|[^/\\\[\n])*/?`)
	unescape      = strings.NewReplacer(`\\`, `\\`, `\'`, `'`, `\"`, `"`)
)

// next gives the token, comment or space at an offset. It is never empty.
func (s *scanner) next(text string, at int) string {
	rest, c := text[at:], text[at]
	switch {
	case s.language == golang && c == '/' && exampleOutput.MatchString(rest):
		return exampleOutput.FindString(rest)
	case strings.HasPrefix(rest, s.lineComment):
		line, _, _ := strings.Cut(rest, "\n")
		return line
	case s.isComment(rest):
		return through(rest, 2, "*/")
	case strings.HasPrefix(rest, "\\\n"):
		return rest[:2]
	case s.language == rust && (c == 'r' || c == 'b') && rustRawOpener.MatchString(rest):
		opener := rustRawOpener.FindStringSubmatch(rest)
		return through(rest, len(opener[0]), `"`+opener[1])
	case s.language == rust && c == '\'': // A lone quote opens a lifetime.
		return rest[:max(1, len(rustCharacter.FindString(rest)))]
	case s.language == script && c == '\'' && at > 0 && isWordByte(text[at-1]): // an apostrophe in JSX
		return rest[:1]
	case s.language == script && c == '/' && s.expectsValue():
		return regexLiteral.FindString(rest)
	case c == '`' && s.language != script:
		return through(rest, 1, "`")
	case s.tripleQuotes && (strings.HasPrefix(rest, `"""`) || strings.HasPrefix(rest, "'''")):
		return quoted(rest, rest[:3], true)
	case c == '"' || c == '\'' || c == '`':
		return quoted(rest, rest[:1], c == '`' || s.language == rust)
	}
	end := 1
	for isWordByte(c) && end < len(rest) && isWordByte(rest[end]) {
		end++
	}
	return rest[:end]
}

func (s *scanner) expectsValue() bool {
	return len(s.tokens) == 0 || strings.Contains(" ( [ { , ; : = > ! & | ? return ", " "+s.tokens[len(s.tokens)-1].text+" ")
}

// through gives a text up to the end of the first closer after an offset, or all of it.
func through(text string, from int, closer string) string {
	if at := strings.Index(text[from:], closer); at >= 0 {
		return text[:from+at+len(closer)]
	}
	return text
}

// quoted gives the string that opens a text.
func quoted(text, quote string, multiline bool) string {
	for at := len(quote); at < len(text); at++ {
		switch {
		case text[at] == '\\':
			at++
		case text[at] == '\n' && !multiline:
			return text[:at]
		case strings.HasPrefix(text[at:], quote):
			return text[:at+len(quote)]
		}
	}
	return text
}

// normalize hides what a formatter changes within a token.
func normalize(piece string) string {
	quote := piece[:1]
	if strings.HasPrefix(piece, `"""`) || strings.HasPrefix(piece, "'''") {
		quote = piece[:3]
	}
	switch {
	case strings.HasPrefix(piece, "//"):
		return strings.Join(strings.Fields(piece), " ")
	case len(piece) > 1 && strings.ContainsAny(quote, "\"'`"):
		return `"` + unescape.Replace(strings.TrimSuffix(piece[len(quote):], quote)) + `"`
	}
	return piece
}

// add appends a token, and pairs brackets. A closing one may pass over two that lack theirs, so that a slip stays local.
func (s *scanner) add(t token) {
	at := len(s.tokens)
	s.tokens = append(s.tokens, t)
	switch t.text {
	case "(", "[", "{":
		s.open = append(s.open, at)
	case ")", "]", "}":
		opener := string("([{"[strings.Index(")]}", t.text)])
		for i := len(s.open) - 1; i >= max(0, len(s.open)-3); i-- {
			if s.tokens[s.open[i]].text == opener {
				s.tokens[s.open[i]].span, s.open = at-s.open[i], s.open[:i]
				return
			}
		}
	}
}

// indent closes or opens Python blocks, for a line that starts at a column.
func (s *scanner) indent(column int) {
	for len(s.indents) > 0 && s.indents[len(s.indents)-1] > column {
		s.indents = s.indents[:len(s.indents)-1]
		s.add(token{text: "}"})
	}
	if column > 0 && (len(s.indents) == 0 || s.indents[len(s.indents)-1] < column) {
		s.indents = append(s.indents, column)
		s.add(token{text: "{"})
	}
}
