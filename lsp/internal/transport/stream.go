package transport

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"go.lsp.dev/jsonrpc2"
)

const (
	// maxMessage bounds a frame that is read into memory. A larger one is passed over.
	maxMessage = 64 << 20
	// maxFrame is more than an editor can send, so a larger Content-Length is broken framing.
	maxFrame = 4 << 30
	// maxOutline bounds what is kept of a frame that is passed over, and maxWord each of its strings.
	maxOutline, maxWord = 1 << 20, 16 << 10
)

var errTooLarge = jsonrpc2.Errorf(jsonrpc2.InvalidRequest, "the message is larger than the limit of %d MiB", maxMessage>>20)

// stream reads frames itself, since the library's reader allocates whatever a header asks for,
// and closes the connection over one malformed message.
type stream struct {
	jsonrpc2.Stream // for Write and Close
	Hooks
	in *bufio.Reader
}

func (s *stream) Read(ctx context.Context) (jsonrpc2.Message, int64, error) {
	for {
		body, whole, err := s.frame()
		if err != nil {
			s.Ended(err)
			return nil, 0, err
		}
		message, err := jsonrpc2.DecodeMessage(body)
		var id jsonrpc2.ID
		switch m := message.(type) {
		case *jsonrpc2.Call:
			id = m.ID()
		case *jsonrpc2.Notification:
			if !whole {
				s.Missed(m.Method(), m.Params())
				continue
			}
		}
		if !whole {
			err = errTooLarge
		}
		if err == nil {
			return message, int64(len(body)), nil
		}
		if _, coded := errors.AsType[*jsonrpc2.Error](err); !coded {
			err = jsonrpc2.NewError(jsonrpc2.ParseError, err.Error())
		}
		_, _ = s.Write(ctx, jsonrpc2.NewResponse(id, nil, err)) // A dead peer shows in the next read.
	}
}

// frame gives the next body: whole, or else its outline.
func (s *stream) frame() (body []byte, whole bool, err error) {
	length, err := s.header()
	if err != nil {
		return nil, false, err
	}
	if length > maxMessage {
		body, err = outline(s.in, length)
		return body, false, err
	}
	body = make([]byte, length)
	_, err = io.ReadFull(s.in, body)
	return body, true, err
}

func (s *stream) header() (length int64, err error) {
	length = -1
	for {
		line, err := s.in.ReadSlice('\n') // The buffer's size bounds a header line.
		if err != nil {
			return 0, err
		}
		if len(strings.TrimSpace(string(line))) == 0 {
			break
		}
		if name, value, _ := strings.Cut(string(line), ":"); strings.EqualFold(strings.TrimSpace(name), "Content-Length") {
			if length, err = strconv.ParseInt(strings.TrimSpace(value), 10, 64); err != nil {
				length = -1
			}
		}
	}
	if length < 0 || length > maxFrame {
		return 0, fmt.Errorf("a message needs a Content-Length of at most %d MiB", maxMessage>>20)
	}
	return length, nil
}

// outline reads JSON and keeps it with its long strings emptied, which still tells what a message is about.
func outline(in *bufio.Reader, length int64) (kept []byte, err error) {
	var inString, escaped bool
	start := 0 // of the string, in kept
	for range length {
		b, err := in.ReadByte()
		if err != nil {
			return nil, err
		}
		long := inString && len(kept)-start > maxWord
		if b == '"' && !escaped {
			if long {
				kept, long = kept[:start], false
			}
			inString, start = !inString, min(len(kept)+1, maxOutline)
		}
		if escaped = b == '\\' && !escaped; !long && len(kept) < maxOutline {
			kept = append(kept, b)
		}
	}
	return kept, nil
}

// writeOnly lends the library's stream its output.
type writeOnly struct{ io.Writer }

func (writeOnly) Read([]byte) (int, error) { return 0, io.EOF }
func (writeOnly) Close() error             { return nil }
