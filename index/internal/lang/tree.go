package lang

// #include <stdlib.h>
// #include "tree.h"
import "C"

import (
	"errors"
	"iter"
	"slices"
	"strings"
	"time"
	"unsafe"

	sitter "github.com/smacker/go-tree-sitter"
)

func init() { C.install_allocator() }

var errTooHard = errors.New("the parser ran out of time or memory, or gave up")

const errorKind = C.ERROR_KIND

// node has the layout of Node in tree.h.
type node struct {
	kind, field          uint16
	named, extra, faulty bool
	start, end           int32
	parent, after        int32
}

// A tree is a syntax tree in preorder. Node 0 is the root, and stands for "none" wherever a child is meant.
type tree struct {
	text  string
	nodes []node
	lines []int32 // the offset at which each line starts
}

// rawLanguage leans on the binding's layout: a Language is one pointer.
func rawLanguage(grammar *sitter.Language) unsafe.Pointer {
	return *(*unsafe.Pointer)(unsafe.Pointer(grammar))
}

func fieldCount(grammar *sitter.Language) int {
	return int(C.ts_language_field_count(rawLanguage(grammar)))
}

// parse replaces t with the tree of text, and reuses its memory.
func (t *tree) parse(l *Language, text string, limit time.Duration) error {
	q := l.query()
	if l.serial != nil {
		l.serial.Lock()
		defer l.serial.Unlock()
	}
	flat := C.parse_flat(rawLanguage(q.grammar), (*C.uint16_t)(&q.kinds[0]),
		(*C.char)(unsafe.Pointer(unsafe.StringData(text))), C.uint32_t(len(text)), C.uint64_t(limit.Microseconds()))
	if flat.nodes == nil {
		return errTooHard
	}
	defer C.free(unsafe.Pointer(flat.nodes))
	t.text, t.lines = text, append(t.lines[:0], 0)
	t.nodes = append(t.nodes[:0], unsafe.Slice((*node)(unsafe.Pointer(flat.nodes)), flat.count)...)
	for line := range strings.Lines(text) {
		t.lines = append(t.lines, t.lines[len(t.lines)-1]+int32(len(line)))
	}
	t.lines[len(t.lines)-1]++ // The end of the text is on its last line.
	return nil
}

// span leaves out the white space that some grammars count as part of a node.
func (t *tree) span(n int32) (start, end int32) {
	start, end = t.nodes[n].start, t.nodes[n].end
	for start < end && t.text[start] <= ' ' {
		start++
	}
	for start < end && t.text[end-1] <= ' ' {
		end--
	}
	return start, end
}

func (t *tree) source(n int32) string {
	start, end := t.span(n)
	return t.text[start:end]
}

func (t *tree) line(offset int32) int32 {
	line, _ := slices.BinarySearch(t.lines, offset+1)
	return int32(line)
}

func (t *tree) position(offset int32) (line int32, column uint16) {
	line = t.line(offset)
	return line, uint16(min(offset-t.lines[line-1]+1, 1<<16-1))
}

func (t *tree) lineRange(n int32) (first, last int32) {
	start, end := t.span(n)
	return t.line(start), t.line(max(start, end-1))
}

// children yields the named children of n, without comments.
func (t *tree) children(n int32) iter.Seq[int32] {
	return func(yield func(int32) bool) {
		for c := n + 1; c < t.nodes[n].after; c = t.nodes[c].after {
			if t.nodes[c].named && !t.nodes[c].extra && !yield(c) {
				return
			}
		}
	}
}

// errorLines gives the lines of the innermost faults.
func (t *tree) errorLines() (lines []int) {
	for i, n := range t.nodes {
		if n.faulty && !slices.ContainsFunc(t.nodes[i+1:n.after], func(inner node) bool { return inner.faulty }) {
			first, _ := t.lineRange(int32(i))
			lines = append(lines, int(first))
		}
	}
	return slices.Compact(lines)
}
