package router

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Only the two ends of a huge prompt are read, which bounds the time taken.
const (
	maxScanned = 32 << 10 // bytes searched for prose
	maxProse   = 6 << 10  // bytes of prose read
)

// Words that stand for what is not a word.
const (
	identifier = "§" // a name from code, or anything in quotes
	bullet     = "•" // opens a list item
)

var (
	commentMarks = []string{"//", "/*", "#", "--", "++", ">", "<", "$ ", "|", "@@"}
	logMarks     = []string{"error:", "error[", "err!", "warning:", "warn:", "[warn", "npm ", "exception:", "hint:", "help:", "fatal:", "panic:", "info:", "[info", "[debug", "[error"}
	closers      = map[rune]string{'`': "`", '"': `"`, '“': "”", '«': "»", '「': "」", '„': "“"}
)

// prose returns the lines that the user wrote, without pasted code and logs.
func prose(prompt string) string {
	var written strings.Builder
	lines := strings.Split(unfenced(strings.TrimPrefix(prompt, "\ufeff")), "\n")
	lines = slices.DeleteFunc(lines, func(line string) bool { return strings.TrimSpace(line) == "" })
	for i, line := range lines {
		text := strings.TrimSpace(line)
		_, listed := cutBullet(text)
		inner := i > 0 && i < len(lines)-1 // at either end, a request may share a line with an error
		if len(lines) == 1 || listed || indent(line) <= indent(lines[0])+1 && !isCode(text) && (!inner || !isLog(text)) {
			written.WriteString(text + "\n")
		}
	}
	return ends(strings.TrimSpace(written.String()), maxProse)
}

// unfenced returns the text outside Markdown's code fences.
func unfenced(text string) string {
	var outside []string
	for i, part := range strings.Split(text, "```") {
		if i%2 == 0 {
			outside = append(outside, ends(part, maxScanned))
		}
	}
	return ends(strings.Join(outside, "\n"), maxScanned)
}

// ends keeps about limit bytes of text, half from each end.
func ends(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit/2]+"\n…\n"+text[len(text)-limit/2:], "")
}

func indent(line string) int {
	margin := line[:len(line)-len(strings.TrimLeft(line, " \t"))]
	return len(margin) + strings.Count(margin, "\t")
}

func isCode(line string) bool {
	if slices.ContainsFunc(commentMarks, func(mark string) bool { return strings.HasPrefix(line, mark) }) {
		return true
	}
	lead, _, introduced := strings.Cut(line, ": ") // "fix this: f();"
	if introduced && strings.Contains(lead, " ") && !strings.ContainsAny(lead, "({=") {
		return false
	}
	last := line[len(line)-1:]
	return strings.ContainsAny(last, "{};[(") || strings.Contains(line, " = ") && len(line) < 50 && !strings.ContainsAny(last, ".?")
}

// isLog reports whether a line starts with a time or, within two words, a level such as "error:".
func isLog(line string) bool {
	first, rest, _ := strings.Cut(line, " ")
	second, _, _ := strings.Cut(rest, " ")
	if len(first) >= len("12:00:00") && strings.Trim(first, "[]0123456789-/:.TtZz") == "" {
		return true
	}
	start := strings.ToLower(line[:min(len(line), len(first)+1+len(second))])
	return slices.ContainsFunc(logMarks, func(mark string) bool { return strings.Contains(start, mark) })
}

// cutBullet removes the marker of a list item: a dash, a star or a number.
func cutBullet(line string) (item string, found bool) {
	marker, item, _ := strings.Cut(line, " ")
	switch rest := strings.TrimLeft(marker, "0123456789"); rest {
	case "-", "*", "•":
		return item, true
	case ".", ")":
		return item, rest != marker
	}
	return line, false
}

// words splits prose into lower-case words without accents and the marks ". ? ,". In scripts that
// glue words together, each character is a word.
func words(text string) []string {
	var all []string
	for line := range strings.Lines(norm.NFKC.String(text)) {
		if item, listed := cutBullet(line); listed {
			all, line = append(all, ".", bullet), item
		}
		all = appendWords(all, strings.Map(fold, line))
		if wrapped := len(line) > 60; wrapped { // the sentence may go on below
			all = append(all, ",")
		} else {
			all = append(all, ".")
		}
	}
	return all
}

func appendWords(all []string, line string) []string {
	for line != "" {
		r, size := utf8.DecodeRuneInString(line)
		rest := line[size:]
		switch {
		case glued(r):
			all = append(all, line[:size])
		case inWord(r):
			var word string
			word, rest = cutWord(line)
			all = append(all, word)
		case r == '?':
			all = append(all, "?")
		case strings.ContainsRune(".!;:。¿", r):
			all = append(all, ".")
		case strings.ContainsRune(",、—–", r), r == '-' && strings.HasPrefix(rest, " "):
			all = append(all, ",")
		case closers[r] != "":
			if _, after, closed := strings.Cut(rest, closers[r]); closed {
				all, rest = append(all, identifier), after
			}
		}
		line = rest
	}
	return all
}

// cutWord cuts off the first word. A path, a call or a name with underscores is an identifier.
func cutWord(text string) (word, rest string) {
	rest = strings.TrimLeftFunc(text, inWord)
	word = text[:len(text)-len(rest)]
	for len(rest) > 1 && strings.ContainsRune("./:", rune(rest[0])) && rest[1] < utf8.RuneSelf && inWord(rune(rest[1])) {
		word, rest = identifier, strings.TrimLeftFunc(rest[1:], inWord)
	}
	if strings.ContainsAny(word, "_@") || strings.HasPrefix(rest, "(") || strings.HasPrefix(rest, " =") {
		word = identifier
	}
	return word, rest
}

func inWord(r rune) bool {
	return r == '_' || r == '@' || (unicode.IsLetter(r) || unicode.IsDigit(r)) && !glued(r)
}

// glued reports whether r is a Chinese, Japanese or Korean letter.
func glued(r rune) bool {
	return r >= 'ぁ' && r <= '힣'
}

// fold lowers a letter, and drops its accent if it is Latin or Cyrillic.
func fold(r rune) rune {
	r = unicode.ToLower(r)
	if r >= 'à' && r <= 'ӿ' {
		if parts := norm.NFD.PropertiesString(string(r)).Decomposition(); parts != nil {
			r, _ = utf8.DecodeRune(parts)
		}
	}
	return r
}
