package model

import (
	"bytes"
	"time"
)

// How many bytes of pure repetition make a loop. Code and data repeat themselves more than prose.
const (
	proseLoop = 1 << 10
	codeLoop  = 4 << 10
)

// loopGrace is how long a repetition may last. One that ends sooner has cost the user no wait,
// and may be what was asked for.
var loopGrace = 3 * time.Second

// A loopDetector notices a stream that keeps repeating one passage.
type loopDetector struct {
	tail      []byte
	unchecked int
	since     time.Time // when the repetition was first seen
}

func (l *loopDetector) stuck(piece string, span int) bool {
	const checkEvery, kept = 64, 16 << 10
	if l.tail = append(l.tail, piece...); len(l.tail) > 2*kept {
		l.tail = append(l.tail[:0], l.tail[len(l.tail)-kept:]...)
	}
	if l.unchecked += len(piece); l.unchecked < checkEvery {
		return false
	}
	l.unchecked = 0
	if !endsInLoop(l.tail[max(0, len(l.tail)-kept):], span) {
		l.since = time.Time{}
		return false
	}
	if l.since.IsZero() {
		l.since = time.Now()
	}
	return time.Since(l.since) >= loopGrace
}

// endsInLoop reports whether text ends in at least span bytes, and four rounds, of one passage.
func endsInLoop(text []byte, span int) bool {
	const rounds = 4
	if len(text) < span {
		return false
	}
	probe := text[len(text)-span/2:]
	previous := bytes.LastIndex(text[:len(text)-1], probe)
	period := len(text) - len(probe) - previous
	span = max(span, rounds*period)
	if previous < 0 || span > len(text) {
		return false
	}
	text = text[len(text)-span:]
	return bytes.Equal(text[period:], text[:span-period])
}
