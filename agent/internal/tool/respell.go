package tool

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// spellings has, for each character that a model typed in old, those that the file has in its places.
// It may be several characters that look like one, as "..." does.
type spellings map[string][]string

// compareSpellings pairs the characters of old with those of its match in text. Each comes with the starts of its folded form.
func compareSpellings(old string, oldStarts []int32, text string, textStarts []int32) spellings {
	s := spellings{}
	for start, end := 0, 1; end < len(oldStarts); end++ {
		if oldStarts[end] < 0 || textStarts[end] < 0 {
			continue
		}
		typed, has := visible(old[oldStarts[start]:oldStarts[end]]), visible(text[textStarts[start]:textStarts[end]])
		if !slices.Contains(s[typed], has) {
			s[typed] = append(s[typed], has)
		}
		start = end
	}
	return s
}

func visible(text string) string {
	return strings.Map(func(r rune) rune {
		if plainRune(r) < 0 {
			return -1
		}
		return r
	}, text)
}

// respell puts the file's characters for the look-alikes in a text that an edit adds. It refuses one that stands for several.
// It also refuses ASCII that stands for something else, since that may be meant as code here. A plain space is always right.
func (s spellings) respell(added string) (string, error) {
	var out strings.Builder
	for added != "" {
		typed, meant := s.next(added)
		if typed == " " {
			meant = []string{typed}
		}
		if len(meant) > 1 || isASCII(typed) && meant[0] != typed {
			other := meant[slices.IndexFunc(meant, func(has string) bool { return has != typed })]
			return "", fmt.Errorf("the file has %s where old has %s, so it is unclear which of them new means, and nothing was changed; "+
				"write the file's own characters in old and new, or choose an old without them", nameSpelling(other), nameSpelling(typed))
		}
		out.WriteString(meant[0])
		added = added[len(typed):]
	}
	return out.String(), nil
}

// next gives the character that a text starts with, and what it may stand for.
func (s spellings) next(text string) (typed string, meant []string) {
	const longest = 12 // bytes of a character with its accents
	for size := min(len(text), longest); size > 0; size-- {
		if meant := s[text[:size]]; meant != nil {
			return text[:size], meant
		}
	}
	first, size := utf8.DecodeRuneInString(text)
	typed = text[:size]
	// Old may hold only one quote of a pair.
	for _, quotes := range []string{singleQuotes, doubleQuotes} {
		plain := string(plainRune(first))
		isForPlain := func(quote rune) bool { return slices.Contains(s[string(quote)], plain) }
		if strings.ContainsRune(quotes, first) && strings.ContainsFunc(quotes, isForPlain) {
			return typed, []string{plain}
		}
	}
	return typed, []string{typed}
}

func nameSpelling(spelling string) string {
	if r, size := utf8.DecodeRuneInString(spelling); size == len(spelling) {
		return nameRune(r)
	}
	return fmt.Sprintf("%+q", spelling)
}
