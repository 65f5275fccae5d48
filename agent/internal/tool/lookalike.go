package tool

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/unicode/runenames"

	"github.com/agentls/agentls/internal/diff"
	"github.com/agentls/agentls/internal/workspace"
)

// The look-alikes of ' and ".
const (
	singleQuotes = "‘’‚‛′ʼ"
	doubleQuotes = "“”„‟"
)

// plainRune gives the character that a model types for one that looks like it, or -1 for one that does not show.
func plainRune(r rune) rune {
	switch {
	case r < utf8.RuneSelf:
		return r
	case strings.ContainsRune(singleQuotes, r):
		return '\''
	case strings.ContainsRune(doubleQuotes, r):
		return '"'
	case unicode.Is(unicode.Pd, r) || r == '−':
		return '-'
	case unicode.Is(unicode.Zs, r):
		return ' '
	case unicode.In(r, unicode.Cf, unicode.Variation_Selector):
		return -1
	}
	return r
}

// A folded text has one spelling for all the characters that look alike.
type folded struct {
	text string
	// starts has, for each offset in text, the one in the original, or -1 within a character. One that does not show goes with the next.
	starts []int32
}

func fold(original string) folded {
	var text strings.Builder
	starts := make([]int32, 0, len(original)+1)
	for at, start := 0, 0; ; {
		if at == len(original) {
			return folded{text.String(), append(starts, int32(start))}
		}
		size := max(1, norm.NFC.NextBoundaryInString(original[at:], true)) // a character with its accents
		plain := original[at : at+size]
		if size > 1 {
			plain = strings.Map(plainRune, norm.NFKC.String(plain))
		}
		at += size
		if plain == "" {
			continue
		}
		text.WriteString(plain)
		starts = append(starts, int32(start))
		for range len(plain) - 1 {
			starts = append(starts, -1)
		}
		start = at
	}
}

// find gives the offsets in the folded text at which wanted stands as whole characters.
func (f folded) find(wanted string) (offsets []int) {
	for at := 0; wanted != ""; at++ {
		next := strings.Index(f.text[at:], wanted)
		if next < 0 {
			break
		}
		at += next
		if f.starts[at] >= 0 && f.starts[at+len(wanted)] >= 0 {
			offsets = append(offsets, at)
		}
	}
	return offsets
}

// replaceLookAlikes changes old to new where text has it but for characters that look alike. What the two share
// keeps the text's own characters, and what new adds is spelled like them. found is false if old is not there, or if it is unclear what would stay.
func replaceLookAlikes(text, old, new string, all bool) (changed string, found bool, err error) {
	if isASCII(text) && isASCII(old) {
		return "", false, nil
	}
	file, wanted := fold(text), fold(old)
	offsets := file.find(wanted.text)
	switch {
	case len(offsets) == 0:
		return "", false, nil
	case len(offsets) > 1 && !all:
		var lines []int
		for _, at := range offsets[:min(len(offsets), maxNamedMatches)] {
			lines = append(lines, 1+strings.Count(file.text[:at], "\n"))
		}
		return "", true, ambiguousError(lines)
	case len(offsets)*(len(new)-len(old)) > workspace.MaxFileSize:
		return "", true, errGrowsTooLarge
	}
	changes := wordChanges(old, new)
	var out strings.Builder
	copied, free := 0, 0 // in text, and in its folded form
	for _, at := range offsets {
		if at < free {
			continue
		}
		free = at + len(wanted.text)
		habits := compareSpellings(old, wanted.starts, text, file.starts[at:free+1])
		for _, change := range changes {
			start, end := int(file.starts[at+change.start]), int(file.starts[at+change.end])
			if start < 0 || end < 0 {
				return "", false, nil
			}
			added, err := habits.respell(change.text)
			if err != nil {
				return "", true, err
			}
			out.WriteString(text[copied:start] + added)
			copied = end
		}
	}
	changed = out.String() + text[copied:]
	return changed, changed != text, nil
}

// A wordChange puts text in the place of some words of old. The offsets are in the folded form of old.
type wordChange struct {
	start, end int
	text       string
}

func wordChanges(old, new string) (changes []wordChange) {
	oldWords, newWords := words(old), words(new)
	offsets := []int{0}
	for _, word := range oldWords {
		offsets = append(offsets, offsets[len(offsets)-1]+len(fold(word).text))
	}
	asLines := func(words []string) string {
		var out strings.Builder
		for _, word := range words {
			out.WriteString(strconv.Quote(word) + "\n")
		}
		return out.String()
	}
	growth := 0
	for _, edit := range diff.Compute(asLines(oldWords), asLines(newWords)) {
		added := newWords[edit.Start+growth:][:len(edit.New)]
		changes = append(changes, wordChange{offsets[edit.Start], offsets[edit.End], strings.Join(added, "")})
		growth += edit.Growth()
	}
	return changes
}

// words cuts a text into words and single other characters, each with its accents.
func words(text string) (parts []string) {
	isWord := false
	for start, at := 0, 0; at < len(text); {
		first, _ := utf8.DecodeRuneInString(text[at:])
		continues := isWord
		isWord = unicode.IsLetter(first) || unicode.IsDigit(first)
		if !continues || !isWord {
			start, parts = at, append(parts, "")
		}
		at += max(1, norm.NFC.NextBoundaryInString(text[at:], true))
		parts[len(parts)-1] = text[start:at]
	}
	return parts
}

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf })
}

// nameLookAlike names the first character in which a wanted line differs from the one found, if it may not show as different.
// first is the number of the first found line. It gives "" if there is none.
func nameLookAlike(found, wanted []string, first int) string {
	for i, line := range found[:min(len(found), len(wanted))] {
		want := strings.TrimSpace(wanted[i])
		best, at := 0, 0
		for start := range line[:min(len(line), 2000)] {
			if shared, _ := diff.Shared(line[start:min(len(line), start+len(want))], want); shared > best {
				best, at = shared, start
			}
		}
		if best == len(want) {
			continue
		}
		for !utf8.RuneStart(want[best]) && best > 0 {
			best--
		}
		has, _ := utf8.DecodeRuneInString(line[at+best:] + "\n")
		typed, _ := utf8.DecodeRuneInString(want[best:])
		if has >= utf8.RuneSelf || typed >= utf8.RuneSelf {
			return fmt.Sprintf(" Line %d has %s where old has %s.", first+i, nameRune(has), nameRune(typed))
		}
	}
	return ""
}

func nameRune(r rune) string {
	if r < utf8.RuneSelf {
		return strconv.QuoteRune(r)
	}
	return fmt.Sprintf("%#U (%s)", r, strings.ToLower(runenames.Name(r)))
}
