// Package match finds regular expressions in lines, and globs in paths.
package match

import (
	"fmt"
	"iter"
	"regexp"
	"regexp/syntax"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// maxPattern bounds an expression, both as it stands and with its counted repeats written out.
const maxPattern = 10_000

var errHugePattern = fmt.Errorf("the expression is longer than the limit of %d bytes, with each {n} written out; shorten it", maxPattern)

// A Pattern finds a regular expression in lines.
type Pattern struct {
	pattern  *regexp.Regexp
	literal  string // which every match holds; in lower case if fold is set
	fold     bool
	accented bool
}

// Compile reads an expression in RE2 syntax. Its error says how to mend one.
func Compile(expression string) (*Pattern, error) {
	if len(expression) > maxPattern {
		return nil, errHugePattern
	}
	tree, err := syntax.Parse(expression, syntax.Perl)
	if err != nil {
		return nil, fmt.Errorf(`%.300v; use RE2 syntax, which has no lookaround or backreferences, and a \ before a literal ( [ * + or ?`, err)
	}
	if writtenOut(tree) > maxPattern {
		return nil, errHugePattern
	}
	m := &Pattern{pattern: regexp.MustCompile(expression), accented: !norm.NFD.IsNormalString(expression)}
	m.literal, m.fold = requiredText(tree)
	return m, nil
}

// A Line is one that matches.
type Line struct {
	Number, Column int    // from 1; the column is that of the match, in bytes
	Text           string // without its ending, and without its start if the match is far from there
}

// Lines gives the lines of a text that match.
func (m *Pattern) Lines(text string) iter.Seq[Line] {
	return func(yield func(Line) bool) {
		if !m.mayMatch(text) {
			return
		}
		number := 0
		for line := range strings.Lines(text) {
			number++
			line = strings.TrimRight(line, "\r\n")
			at := m.find(line)
			if at < 0 {
				continue
			}
			if lead := at - 60; lead > 100 { // The match must show, however long the line.
				line = "…" + strings.ToValidUTF8(line[lead:min(len(line), lead+400)], "")
			}
			if !yield(Line{number, at + 1, line}) {
				return
			}
		}
	}
}

func (m *Pattern) mayMatch(text string) bool {
	if m.fold {
		return strings.Contains(strings.ToLower(text), m.literal) || strings.Contains(text, "ſ") // It folds to s, but is lower case.
	}
	return strings.Contains(text, m.literal)
}

// find gives the offset of the first match, or -1. An accented letter also matches one whose accent was saved apart.
func (m *Pattern) find(line string) int {
	if !m.fold && !strings.Contains(line, m.literal) {
		return -1
	}
	if at := m.pattern.FindStringIndex(line); at != nil {
		return at[0]
	}
	if m.accented && !norm.NFC.IsNormalString(line) {
		composed := norm.NFC.String(line)
		if at := m.pattern.FindStringIndex(composed); at != nil {
			return min(len(norm.NFD.String(composed[:at[0]])), len(line))
		}
	}
	return -1
}

func writtenOut(r *syntax.Regexp) (size int) {
	if r.Op == syntax.OpLiteral {
		return len(r.Rune)
	}
	for _, sub := range r.Sub {
		size += writtenOut(sub)
	}
	return max(size, 1) * max(r.Min, r.Max, 1)
}

// requiredText gives text that every match holds; in lower case if fold is set.
// Go's regexp searches fast only for a literal at the very start.
func requiredText(tree *syntax.Regexp) (literal string, fold bool) {
	var visit func(*syntax.Regexp)
	visit = func(r *syntax.Regexp) {
		switch r.Op {
		case syntax.OpLiteral:
			if text := string(r.Rune); len(text) > len(literal) && len(text) == len(r.Rune) {
				literal, fold = text, r.Flags&syntax.FoldCase != 0
			}
		case syntax.OpConcat, syntax.OpCapture, syntax.OpPlus:
			for _, sub := range r.Sub {
				visit(sub)
			}
		}
	}
	if visit(tree); fold {
		literal = strings.ToLower(literal)
	}
	return literal, fold
}
