package rank

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// A word is one of a request's.
type word struct {
	stem     string
	short    string // the stem of its usual abbreviation, or the other way round
	compound bool
	weight   float32
	rarity   float32 // among files
}

var stopWords = words(`a an and are as at be by can do does for from how i in into is it its of on or that the this to
	via was we what when where which who why will with`)

// abbreviations pairs words with what code shortens them to, both ways.
var abbreviations = func() map[string]string {
	stems := words(`address addr application app argument arg asynchronous async attribute attr authentication auth
		buffer buf callback cb command cmd configuration config connection conn context ctx database db directory dir
		environment env error err execute exec expression expr filesystem fs function func initialize init length len
		message msg package pkg parameter param request req response resp source src statement stmt string str
		synchronous sync temporary tmp transaction tx utility util variable var`)
	both := map[string]string{}
	for pair := range slices.Chunk(stems, 2) {
		both[pair[0]], both[pair[1]] = pair[1], pair[0]
	}
	return both
}()

const maxWords = 64

const (
	shortWeight  = 0.6 // an abbreviation, beside 1 for the word itself
	phraseWeight = 0.6 // two words in a row that code writes as one
)

// read finds the request's words and names.
func (s *search) read() {
	add := func(text string, phrase bool) {
		new(splitter).split(text, func(stem []byte, compound bool) {
			w := word{stem: string(stem), short: abbreviations[string(stem)], compound: compound, weight: 1}
			if phrase {
				w.weight = phraseWeight
			}
			if len(s.words) < maxWords && (compound || !phrase) && !s.mentions(w.stem) {
				s.words = append(s.words, w)
			}
		})
	}
	add(s.Text, false)
	isStop := func(w word) bool { return slices.Contains(stopWords, w.stem) }
	if content := slices.DeleteFunc(slices.Clone(s.words), isStop); len(content) > 0 {
		s.words = content
	}
	fields := strings.Fields(s.Text)
	for i := 1; i < min(len(fields), maxWords); i++ {
		add(fields[i-1]+"_"+fields[i], true)
	}
	s.symbol = len(fields) == 1
	s.names = identifiers(s.Text, s.symbol)
}

var identifier = regexp.MustCompile(`[\pL_$][\pL\pN_$]*`)

// identifiers gives the words of a text that are written as code is, or all of them.
func identifiers(text string, all bool) (names []string) {
	for _, at := range identifier.FindAllStringIndex(text, maxWords) {
		name, after := text[at[0]:at[1]], text[at[1]:]
		code := strings.Contains(name, "_") || strings.ContainsFunc(name[1:], unicode.IsUpper) && strings.ContainsFunc(name, unicode.IsLower) ||
			at[0] > 0 && (strings.ContainsAny(text[at[0]-1:at[0]], ".:`") || classes[name[0]] == upper) ||
			strings.HasPrefix(after, "(") || strings.HasPrefix(after, "::") || len(after) > 1 && after[0] == '.' && after[1] != ' '
		if (all || code) && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}
