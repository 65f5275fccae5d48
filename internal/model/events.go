package model

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"
)

// events reads the JSON objects of a reply, whether they come as server-sent events, one to a
// line, or as one plain document from a server that ignored the wish for a stream.
type events struct {
	lines *bufio.Scanner
	begun bool // an event has been seen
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
	errDone = &brokenError{errors.New("the reply ended with no finish reason")}
)

// next returns the next object, or io.EOF. An object that reports an error is returned as one.
func (e *events) next() ([]byte, error) {
	var data []byte
	for e.lines.Scan() && len(data) < maxBody {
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
		// The end of the object ends the event, as some servers send no blank line.
		if e.begun && !bytes.HasSuffix(data, []byte("}")) && !bytes.HasSuffix(data, []byte("]")) || !json.Valid(data) {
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

func (e *events) report(data []byte) error {
	report := newServerError(0, nil, data)
	if !e.begun && report.says(noPathSigns) { // LM Studio answers any path with 200
		report.status = http.StatusOK
	}
	return report
}

func (e *events) end(leftover []byte) error {
	switch {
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
