package langserver

import (
	"unicode/utf16"
	"unicode/utf8"

	"go.lsp.dev/protocol"
)

// A position counts from 0, and its character in the server's encoding.
type position struct {
	Line      int `json:"line"`
	Character int `json:"character"`
}

type span struct{ Start, End position }

// A mapper converts between the offsets of a text and the protocol's positions.
type mapper struct {
	text     string
	encoding protocol.PositionEncodingKind
	starts   []int // of the lines, which end in LF, CRLF or CR
}

func newMapper(text string, encoding protocol.PositionEncodingKind) mapper {
	m := mapper{text, encoding, []int{0}}
	for i := range len(text) {
		if text[i] == '\n' || text[i] == '\r' && (i+1 == len(text) || text[i+1] != '\n') {
			m.starts = append(m.starts, i+1)
		}
	}
	return m
}

func (m mapper) width(r rune) int {
	switch m.encoding {
	case protocol.PositionEncodingKindUTF8:
		return utf8.RuneLen(r)
	case protocol.PositionEncodingKindUTF32:
		return 1
	}
	return utf16.RuneLen(r)
}

func (m mapper) position(offset int) (p position) {
	for p.Line+1 < len(m.starts) && m.starts[p.Line+1] <= offset {
		p.Line++
	}
	for _, r := range m.text[m.starts[p.Line]:offset] {
		p.Character += m.width(r)
	}
	return p
}

// offset fails for a position outside the text or inside a character. One past the end of its line means that end.
func (m mapper) offset(p position) (offset int, ok bool) {
	if p.Line < 0 || p.Line >= len(m.starts) {
		return len(m.text), p == position{Line: len(m.starts)}
	}
	start, left := m.starts[p.Line], p.Character
	for i, r := range m.text[start:] {
		if left <= 0 || r == '\n' || r == '\r' {
			return start + i, left >= 0
		}
		left -= m.width(r)
	}
	return len(m.text), left >= 0
}
