// Package rank orders a project's code by how well it matches some words: BM25 over symbol-sized chunks and whole
// files, then rules that know the paths, the declarations and who uses them.
package rank

import (
	"unicode"
	"unicode/utf8"

	"github.com/agentls/agentls/index/internal/store"
)

const (
	wordSpace = 'w'
	maxWord   = 64
)

// A splitter finds the words of a text. It is reused to spare allocations.
type splitter struct{ part, whole []byte }

// split visits the stem of each part of each identifier, in lower case, and then a compound identifier as a whole.
// The bytes are valid only during the call.
func (s *splitter) split(text string, visit func(word []byte, compound bool)) {
	parts, previous := 0, other
	endPart := func() {
		if len(s.part) > 0 {
			if s.whole, parts = append(s.whole, s.part...), parts+1; len(s.part) > 1 && len(s.part) <= maxWord {
				visit(stem(s.part), false)
			}
			s.part = s.part[:0]
		}
	}
	endWord := func() {
		if endPart(); parts > 1 && len(s.whole) <= maxWord {
			visit(stem(s.whole), true)
		}
		s.whole, parts = s.whole[:0], 0
	}
	for i := 0; i < len(text); {
		r, size, kind := rune(text[i]|0x20), 1, classes[text[i]]
		if kind == wide {
			r, size, kind = classify(text[i:])
		}
		switch i += size; {
		case kind == other:
			if previous != other {
				endWord()
			}
		case kind == digit && previous == other:
			i, kind = i-1+s.number(text[i-1:], visit), other
		case kind == joiner:
			endPart()
		case kind == ideograph:
			endWord()
			visit(utf8.AppendRune(s.part, r), false)
			kind = other
		default:
			// Split fooBar before B, and HTTPServer before S, but not IDs.
			if kind == upper && (previous != upper || i+1 < len(text) && isLower(text[i]) && (text[i] != 's' || isLower(text[i+1]))) {
				endPart()
			}
			s.part = utf8.AppendRune(s.part, r)
		}
		previous = kind
	}
	endWord()
}

// number gives the length of the number that starts a text. Only three to five digits, such as a status, are a word.
func (s *splitter) number(text string, visit func([]byte, bool)) (n int) {
	decimal := true
	for ; n < len(text) && classes[text[n]] != other && classes[text[n]] != wide; n++ {
		decimal = decimal && classes[text[n]] == digit
	}
	if decimal && 3 <= n && n <= 5 {
		visit(append(s.part, text[:n]...), false)
	}
	return n
}

type class uint8

const (
	other class = iota
	lower
	upper
	digit
	joiner
	ideograph // a word by itself
	wide      // a byte of a rune beyond ASCII
)

var classes = func() (classes [256]class) {
	for c := range byte(26) {
		classes['a'+c], classes['A'+c], classes['0'+c%10] = lower, upper, digit
	}
	for c := utf8.RuneSelf; c < len(classes); c++ {
		classes[c] = wide
	}
	classes['_'] = joiner
	return classes
}()

func isLower(c byte) bool { return classes[c] == lower }

// classify gives the first rune of a text in lower case, with its size and class.
func classify(text string) (rune, int, class) {
	switch r, size := utf8.DecodeRuneInString(text); {
	case unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana):
		return r, size, ideograph
	case unicode.IsUpper(r):
		return unicode.ToLower(r), size, upper
	case unicode.IsLetter(r) || unicode.IsMark(r):
		return r, size, lower
	default:
		return r, size, other
	}
}

// stem joins the forms that code gives one word: parse, parser, parsing; validate, validator, validation.
// General stemmers keep the noun for the doer apart, which is how most types are named. It may change word.
func stem(word []byte) []byte {
	cut := func(suffix string, keep int) bool {
		n := len(word) - len(suffix)
		if n < keep || word[n] != suffix[0] || string(word[n:]) != suffix {
			return false
		}
		word = word[:n]
		return true
	}
	if n := len(word); n < 4 {
		return word
	} else if c := word[n-2]; c != 's' && c != 'u' {
		cut("s", 3)
	}
	_ = cut("ing", 3) || cut("ed", 3) || cut("er", 3) || cut("or", 4) || cut("ion", 4) || cut("ment", 5) || cut("e", 3)
	_ = cut("at", 5) || cut("er", 3)
	n := len(word)
	if word[n-1] == 'y' {
		word[n-1] = 'i'
	} else if n > 3 && word[n-1] == word[n-2] {
		word = word[:n-1]
	}
	return word
}

func term(word []byte) store.Term { return store.NewTerm(wordSpace, word) }

// words gives the stems of a text's simple words.
func words(text string) (stems []string) {
	new(splitter).split(text, func(word []byte, compound bool) {
		if !compound {
			stems = append(stems, string(word))
		}
	})
	return stems
}
