package shadow

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/agentls/agentls/internal/display"
)

const (
	headSize    = 3 << 10
	tailSize    = 5 << 10 // Test runners sum up at the end.
	streamLimit = 1 << 20
	maxLine     = 16 << 10 // held back while waiting for its end
	minSecret   = 8        // A shorter value is a placeholder, such as "ollama", and turns up by chance.
)

// floodLimit is the output, in bytes, after which a command is ended.
var floodLimit = 32 << 20

var escapeCode = regexp.MustCompile(`\x1b(?:\[[0-?]*[ -/]*[@-~]|[\]PX^_][^\x07\x1b\n]*(?:\x07|\x1b\\)?|[ -/]*[0-~])`)

// output turns a command's bytes into plain text, streams that by lines, and keeps its two ends.
type output struct {
	mapPaths   func(string) string
	secrets    []string
	stream     func(string)
	pending    []byte
	head, tail string
	raw, total int // bytes before and after cleaning
}

func newOutput(mapPaths func(string) string, secrets []string, stream func(string)) *output {
	if stream == nil {
		stream = func(string) {}
	}
	return &output{mapPaths: mapPaths, secrets: secrets, stream: stream}
}

func (o *output) Write(p []byte) (int, error) {
	if o.raw += len(p); o.raw > floodLimit {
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

func (o *output) emit(end int) {
	text := o.mapPaths(plainText(string(o.pending[:end])))
	o.pending = append(o.pending[:0], o.pending[end:]...)
	for _, secret := range o.secrets {
		if len(secret) >= minSecret {
			text = strings.ReplaceAll(text, secret, "[secret]")
		}
	}
	if text != "" && o.total <= streamLimit {
		o.stream(text)
		if o.total+len(text) > streamLimit {
			o.stream("[The rest of the output is not shown.]\n")
		}
	}
	o.total += len(text)
	room := min(headSize-len(o.head), len(text))
	o.head += text[:room]
	o.tail += text[room:]
	o.tail = o.tail[max(0, len(o.tail)-tailSize):]
}

// String ends the stream and gives all of it, or its head and tail.
func (o *output) String() string {
	o.emit(len(o.pending))
	head, tail := o.head, o.tail
	if len(head)+len(tail) == o.total {
		return head + tail
	}
	if i := strings.LastIndexByte(head, '\n'); i > headSize/2 {
		head = head[:i]
	}
	if i := strings.IndexByte(tail, '\n'); i < tailSize/2 {
		tail = tail[i+1:]
	}
	gap := fmt.Sprintf("\n[%d bytes left out]\n", o.total-len(head)-len(tail))
	return strings.ToValidUTF8(head+gap+tail, "")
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
