package router

import (
	_ "embed"
	"slices"
	"strings"
	"sync"
)

//go:embed vocabulary.txt
var vocabularyText string

// A class is a set of parts that a phrase can play. vocabulary.txt describes each.
type class uint64

const (
	filler class = 1 << iota
	social
	request
	intent
	subject
	state
	purpose
	question
	approach
	explain
	offer
	want
	create
	overhaul
	edit
	tweak
	chore
	organise
	wish
	late
	anywhere
	snippet
	agenda
	writing
	system
	staged
	sequence
	and
	comma
	stop
	asks
	item
	article
	unknown // a word that no phrase has and that may be a verb

	verb = explain | offer | want | create | overhaul | edit | tweak | chore | organise
	head = verb | question | approach | wish
	noun = snippet | agenda | writing | system
)

var classNames = map[string]class{
	"plain": 0, "filler": filler, "social": social, "request": request, "intent": intent,
	"subject": subject, "state": state, "purpose": purpose, "question": question, "approach": approach,
	"explain": explain, "offer": offer, "want": want, "create": create, "overhaul": overhaul,
	"edit": edit, "tweak": tweak, "chore": chore, "organise": organise, "wish": wish, "late": late,
	"anywhere": anywhere, "snippet": snippet, "agenda": agenda, "writing": writing, "system": system,
	"staged": staged, "sequence": sequence, "and": and, "article": article,
}

// is reports whether c has any of the given classes.
func (c class) is(set class) bool { return c&set != 0 }

type vocabulary struct {
	phrases map[string]phrase  // by their words, joined with spaces
	english map[shape][]string // the words that a typo may stand for
	known   map[string]bool    // every word of every phrase
}

type phrase struct {
	class     class
	whole     bool // listed itself
	continues bool // begins a longer phrase
}

type shape struct {
	initial byte
	length  int
}

var loadVocabulary = sync.OnceValue(parseVocabulary)

func parseVocabulary() *vocabulary {
	v := &vocabulary{make(map[string]phrase, 1<<14), map[shape][]string{}, make(map[string]bool, 1<<12)}
	for mark, c := range map[string]class{",": comma, ".": stop, "?": stop | asks, bullet: item | filler, identifier: snippet} {
		v.add([]string{mark}, c, false)
	}
	var section class
	var buffer []string
	for line := range strings.Lines(vocabularyText) {
		if names, ok := strings.CutPrefix(line, "["); ok {
			section = 0
			for name := range strings.FieldsSeq(strings.TrimRight(names, "]\r\n")) {
				section |= classNames[name]
			}
		} else if language, list, ok := strings.Cut(line, ": "); ok && line[0] != '#' {
			for pattern := range strings.SplitSeq(strings.Map(fold, list), ",") {
				expand(pattern, func(text string) {
					buffer = appendWords(buffer[:0], text)
					v.add(buffer, section, language == "en")
				})
			}
		}
	}
	return v
}

// expand yields each reading of a pattern in which {a|b} is a choice and apostrophes are optional.
func expand(pattern string, yield func(string)) {
	before, rest, found := strings.Cut(pattern, "{")
	if !found {
		yield(pattern)
		if strings.Contains(pattern, "'") {
			yield(strings.ReplaceAll(pattern, "'", ""))
		}
		return
	}
	choices, after, _ := strings.Cut(rest, "}")
	for choice := range strings.SplitSeq(choices, "|") {
		expand(before+choice+after, yield)
	}
}

func (v *vocabulary) add(words []string, c class, english bool) {
	text, end := strings.Join(words, " "), -1
	for i, word := range words {
		end += 1 + len(word)
		p := v.phrases[text[:end]]
		if i < len(words)-1 {
			p.continues = true
		} else {
			p.class, p.whole = p.class|c, true
		}
		v.phrases[text[:end]] = p
		if !v.known[word] {
			v.known[word] = true
			if key := (shape{word[0], len(word)}); english {
				v.english[key] = append(v.english[key], word)
			}
		}
	}
}

// inflections end English words that cannot be orders.
var inflections = []string{"ed", "ing", "ly", "s"}

// classify reduces words to one class for each longest phrase, and 0 for each word that begins none.
func (v *vocabulary) classify(words []string) terms {
	for i, word := range words {
		words[i] = v.respell(word)
	}
	var all terms
	for len(words) > 0 {
		var term class
		if word := words[0]; !v.known[word] && !slices.ContainsFunc(inflections, func(end string) bool { return strings.HasSuffix(word, end) }) {
			term = unknown
		}
		length := 1
		for n := 1; n <= len(words); n++ {
			p := v.phrases[strings.Join(words[:n], " ")]
			if p.whole {
				term, length = p.class, n
			}
			if !p.continues {
				break
			}
		}
		if first := []rune(words[0])[0]; glued(first) && term.is(noun) {
			term |= late
		}
		all, words = append(all, term), words[length:]
	}
	return all
}

// respell returns the English word that an unknown word is one slip away from, or the word itself.
func (v *vocabulary) respell(word string) string {
	if len(word) < 3 || v.known[word] {
		return word
	}
	for _, length := range []int{len(word), len(word) + 1, len(word) - 1} {
		for _, meant := range v.english[shape{word[0], length}] {
			if slipped(word, meant) {
				return meant
			}
		}
	}
	return word
}

// slipped reports whether typed is meant with two letters swapped or, in a longer word, with one
// inner letter lost, added or wrong. A change to the last letter is more likely an inflection.
func slipped(typed, meant string) bool {
	size := len(meant)
	for typed != "" && meant != "" && typed[0] == meant[0] {
		typed, meant = typed[1:], meant[1:]
	}
	switch {
	case len(typed) < 1 || len(meant) < 2 && len(typed) <= len(meant) || meant == "":
		return false
	case len(typed) > len(meant):
		return size >= 5 && typed[1:] == meant
	case len(typed) < len(meant):
		return size >= 5 && typed == meant[1:]
	}
	swapped := typed[0] == meant[1] && typed[1] == meant[0] && typed[2:] == meant[2:]
	return swapped || size >= 7 && typed[1:] == meant[1:]
}
