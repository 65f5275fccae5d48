package lang

import "strings"

// continues reports whether a name follows a dot or colon, in a grammar that writes a.b.c as three siblings.
func (x *extractor) continues(n int32) bool {
	start, _ := x.span(n)
	before := strings.TrimRight(x.text[:start], " \t\r\n")
	return strings.HasSuffix(x.text[:start], ":") || strings.HasSuffix(before, ".") && !strings.HasSuffix(before, "..")
}

// previous gives the nearest earlier sibling that is an expression.
func (x *extractor) previous(n int32) int32 {
	for sibling := n - 1; sibling > x.nodes[n].parent; sibling-- {
		if x.nodes[sibling].parent == x.nodes[n].parent && x.nodes[sibling].named && x.nodes[sibling].end-x.nodes[sibling].start > 0 &&
			x.source(sibling) != ":" && x.source(sibling) != "." {
			return sibling
		}
	}
	return 0
}

// chainEnd gives the last name of the run of siblings a.b.c that starts at n.
func (x *extractor) chainEnd(n int32) int32 {
	if !x.language.query().chains || n == 0 {
		return n
	}
	for next := x.nodes[n].after; next < x.nodes[x.nodes[n].parent].after; next = x.nodes[next].after {
		if x.notes[next].tag == formChained && x.continues(next) {
			n = next
		} else if x.nodes[next].named && x.source(next) != ":" && x.source(next) != "." {
			break
		}
	}
	return n
}
