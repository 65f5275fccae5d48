package mirror

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/agentls/agentls/internal/display"
	"github.com/agentls/agentls/internal/secret"
)

const (
	excerptSize = 8 << 10  // the usual most
	maskMargin  = 32 << 10 // masked beyond a part that is shown, so that a secret which the part cuts is still whole
	streamLimit = 1 << 20
	maxLine     = 16 << 10 // held back while waiting for its end
)

// floodLimit is the output, in bytes, after which a command is ended.
var floodLimit = 32 << 20

var errFlooded = errors.New("the command printed too much")

var escapeCode = regexp.MustCompile(`\x1b(?:\[[0-?]*[ -/]*[@-~]|[\]PX^_][^\x07\x1b\n]*(?:\x07|\x1b\\)?|[ -/]*[0-~])`)

// An Output turns a command's bytes into plain text, streams that by lines, and keeps it. It gives out only masked text,
// and masks as late as it can, since secrets are learned meanwhile. It is safe for concurrent use.
type Output struct {
	mapPaths func(string) string
	masker   *secret.Masker
	stream   func(string) // may be nil

	mu      sync.Mutex
	pending []byte // the start of a line
	text    strings.Builder
	raw     int // bytes before cleaning
}

func newOutput(mapPaths func(string) string, masker *secret.Masker, stream func(string)) *Output {
	return &Output{mapPaths: mapPaths, masker: masker, stream: stream}
}

func (o *Output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.raw += len(p)
	if o.raw > floodLimit {
		return 0, errFlooded
	}
	end := 0
	if i := bytes.LastIndexByte(p, '\n'); i >= 0 {
		end = len(o.pending) + i + 1
	}
	o.pending = append(o.pending, p...)
	if len(o.pending)-end > maxLine {
		end = len(o.pending) - 1
		for back := 1; back < utf8.UTFMax && !utf8.RuneStart(o.pending[end]); back++ {
			end--
		}
		if blank := bytes.LastIndexAny(o.pending[end-maxLine/2:], " \r"); blank >= 0 {
			end += blank - maxLine/2
		}
	}
	if end > 0 {
		o.emit(end)
	}
	return len(p), nil
}

func (o *Output) emit(end int) {
	text := o.mapPaths(plainText(string(o.pending[:end])))
	o.pending = append(o.pending[:0], o.pending[end:]...)
	if o.stream != nil && text != "" && o.text.Len() <= streamLimit {
		o.stream(o.masker.Mask(text))
		if o.text.Len()+len(text) > streamLimit {
			o.stream("[The rest of the output is not shown.]\n")
		}
	}
	o.text.WriteString(text)
}

// end takes in a last line that has no line feed.
func (o *Output) end() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.emit(len(o.pending))
}

// Size is how many bytes the command has printed.
func (o *Output) Size() int {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.raw
}

// Since gives the output from a place on, where zero is its start. An unfinished line is also part of what follows Part.End.
func (o *Output) Since(place int) Part {
	o.mu.Lock()
	defer o.mu.Unlock()
	return Part{masker: o.masker, text: o.text.String(), unfinished: o.mapPaths(plainText(string(o.pending))), start: place}
}

// excerpt ends the stream and gives Part.Excerpt of all of it.
func (o *Output) excerpt(limit int) string {
	o.end()
	text, _ := o.Since(0).Excerpt(limit)
	return text
}

// A Part is the end of an output as it was at one moment.
type Part struct {
	masker           *secret.Masker
	text, unfinished string
	start            int
}

// End is the place from which the output goes on.
func (p Part) End() int { return len(p.text) }

// Text gives all of the part.
func (p Part) Text() string { return p.masked(p.start, len(p.text)) }

// masked gives the text between two places, from the start of a line unless that is far away.
func (p Part) masked(from, to int) string {
	margin := max(0, from-maskMargin)
	text := p.text[margin:to]
	if to == len(p.text) {
		text += p.unfinished
	}
	text = p.masker.Mask(text)
	for range strings.Count(p.text[margin:from], "\n") { // Masking keeps the lines.
		_, text, _ = strings.Cut(text, "\n")
	}
	return text
}

// Excerpt gives all of the part if it is short enough, or else its two ends. The second is the longer, since test runners
// sum up there. limit is the room for a result, or zero. Of a large one only a part is used, since each byte is sent
// again with every later request.
func (p Part) Excerpt(limit int) (text string, cut bool) {
	limit = cmp.Or(limit, excerptSize)
	whole, size := min(limit, max(excerptSize, limit/2)), min(limit, max(excerptSize, limit/4))
	head := p.masked(p.start, min(len(p.text), p.start+whole+maskMargin))
	tail := head
	if len(p.text) > p.start+whole+maskMargin {
		tail = p.masked(len(p.text)-size, len(p.text))
	} else if len(head) <= whole {
		return head, false
	}
	head, tail = head[:min(len(head), size*3/8)], tail[max(0, len(tail)-size*5/8):]
	first := 1 + strings.Count(p.text[:p.start], "\n") + strings.Count(head, "\n")
	last := 1 + strings.Count(p.text, "\n") - strings.Count(tail, "\n")
	if i := strings.LastIndexByte(head, '\n'); i > len(head)/2 {
		head = head[:i]
	}
	if i := strings.IndexByte(tail, '\n'); i < len(tail)/2 {
		tail = tail[i+1:]
	}
	gap := fmt.Sprintf("\n[lines %d-%d are left out]\n", first, last)
	if first == last {
		gap = fmt.Sprintf("\n[most of line %d is left out]\n", first)
	}
	return strings.ToValidUTF8(head+gap+tail, ""), true
}

// plainText drops escape codes and control characters. Of a line that was redrawn, the last state stays.
func plainText(text string) string {
	text = escapeCode.ReplaceAllString(text, "")
	if strings.Contains(text, "\r") {
		lines := strings.Split(text, "\n")
		for i, line := range lines {
			line = strings.TrimRight(line, "\r")
			lines[i] = line[strings.LastIndexByte(line, '\r')+1:]
		}
		text = strings.Join(lines, "\n")
	}
	return display.Text(text)
}
