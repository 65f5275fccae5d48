package model

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
)

const (
	// maxStream bounds a reply as it is sent, where each token may take hundreds of bytes.
	maxStream = 128 << 20
	maxDepth  = 1000
)

// events reads the JSON objects of a reply, whether they come as server-sent events, one to a
// line, or as one plain document from a server that ignored the wish for a stream.
type events struct {
	lines *bufio.Scanner
	begun bool // an event has been seen
	size  int
}

func newEvents(r io.Reader) *events {
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, maxBody)
	return &events{lines: lines}
}

var (
	errUnfinished = &brokenError{errors.New("the reply ended before it was complete")}
	// errDone is the mark that ends a stream of chat completions. It is an error only if no finish
	// reason came before it.
	errDone    = &brokenError{errors.New("the reply ended with no finish reason")}
	errEndless = fmt.Errorf("the stream passed the limit of %d MiB", maxStream>>20)
	errTooDeep = fmt.Errorf("the reply's JSON is nested deeper than the limit of %d levels", maxDepth)
)

// next returns the next object, or io.EOF. An object that reports an error is returned as one.
func (e *events) next() ([]byte, error) {
	var data []byte
	var open brackets
	for e.lines.Scan() {
		if e.size += len(e.lines.Bytes()) + 1; e.size > maxStream {
			return nil, errEndless
		}
		line := bytes.TrimSpace(bytes.TrimPrefix(e.lines.Bytes(), []byte("\ufeff")))
		field, value, _ := bytes.Cut(line, []byte(":"))
		switch string(field) {
		case "", "event", "id", "retry":
			e.begun = e.begun || len(line) > 0
			continue
		case "data", "error": // llama.cpp has sent errors in a field of that name
			line, e.begun = bytes.TrimSpace(value), true
		}
		if string(line) == "[DONE]" && len(data) == 0 {
			return nil, errDone
		}
		data = append(data, line...)
		switch open.read(line); {
		case len(data) > maxBody:
			return nil, errTooLong
		case open.deepest > maxDepth:
			return nil, errTooDeep
		// The end of the object ends the event, as some servers send no blank line.
		case open.depth > 0, open.inString, open.deepest == 0 && e.begun, !json.Valid(data):
			continue
		}
		if string(field) == "error" || reportsError(data) {
			return nil, e.report(data)
		}
		e.begun = true
		return data, nil
	}
	return nil, e.end(data)
}

// brackets follows JSON across lines, so that a document of many is checked only once.
type brackets struct {
	depth, deepest    int
	inString, escaped bool
}

func (b *brackets) read(text []byte) {
	for _, c := range text {
		switch {
		case b.escaped:
			b.escaped = false
		case c == '"':
			b.inString = !b.inString
		case b.inString:
			b.escaped = c == '\\'
		case c == '{' || c == '[':
			b.depth++
			b.deepest = max(b.deepest, b.depth)
		case c == '}' || c == ']':
			b.depth--
		}
	}
}

func (e *events) report(data []byte) error {
	report := newServerError(0, nil, data)
	if !e.begun && report.says(noPathSigns) { // LM Studio answers any path with 200
		report.status = http.StatusOK
	}
	return report
}

func (e *events) end(leftover []byte) error {
	switch {
	case errors.Is(e.lines.Err(), bufio.ErrTooLong):
		return errTooLong
	case e.lines.Err() != nil:
		return e.lines.Err()
	case len(leftover) == 0:
		return io.EOF
	case e.begun, leftover[0] == '{', strings.HasPrefix("data", string(leftover)), strings.HasPrefix("event", string(leftover)):
		return errUnfinished
	}
	return newServerError(http.StatusOK, nil, leftover)
}

func reportsError(data []byte) bool {
	if !bytes.Contains(data, []byte(`"error"`)) {
		return false
	}
	var event struct {
		Error        any
		Type, Object string
	}
	_ = json.Unmarshal(bytes.Trim(data, "[]"), &event) // another shape is no error report
	return event.Error != nil && event.Error != "" || event.Type == "error" || event.Object == "error"
}

// decodeEach hands each object from next to handle, until the stream ends or handle says so.
func decodeEach[T any](next func() ([]byte, error), out *draft, handle func(T) error) error {
	for {
		data, err := next()
		if err != nil {
			return out.ended(err)
		}
		var event T
		// A field of an unexpected type is skipped; the others are still filled.
		_ = json.Unmarshal(data, &event)
		if err := handle(event); err != nil {
			return out.ended(err)
		}
		if out.stop != nil {
			return nil
		}
	}
}
