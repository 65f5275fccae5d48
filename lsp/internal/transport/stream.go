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

// MaxMessageSize bounds a frame. A larger one is broken framing, which ends the connection.
const MaxMessageSize = 64 << 20

// stream reads frames itself, since the library's reader allocates whatever a header asks for,
// and closes the connection over one malformed message.
type stream struct {
	jsonrpc2.Stream // for Write and Close
	in              *bufio.Reader
	ended           func(error)
}

func (s *stream) Read(ctx context.Context) (jsonrpc2.Message, int64, error) {
	for {
		body, err := s.frame()
		if err != nil {
			s.ended(err)
			return nil, 0, err
		}
		message, err := jsonrpc2.DecodeMessage(body)
		if err == nil {
			return message, int64(len(body)), nil
		}
		if _, coded := errors.AsType[*jsonrpc2.Error](err); !coded {
			err = jsonrpc2.NewError(jsonrpc2.ParseError, err.Error())
		}
		_, _ = s.Write(ctx, jsonrpc2.NewResponse(jsonrpc2.ID{}, nil, err)) // A dead peer shows in the next read.
	}
}

func (s *stream) frame() ([]byte, error) {
	length := -1
	for {
		line, err := s.in.ReadSlice('\n') // The buffer's size bounds a header line.
		if err != nil {
			return nil, err
		}
		if len(strings.TrimSpace(string(line))) == 0 {
			break
		}
		if name, value, _ := strings.Cut(string(line), ":"); strings.EqualFold(strings.TrimSpace(name), "Content-Length") {
			if length, err = strconv.Atoi(strings.TrimSpace(value)); err != nil {
				length = -1
			}
		}
	}
	if length < 0 || length > MaxMessageSize {
		return nil, fmt.Errorf("a message needs a Content-Length of at most %d MiB", MaxMessageSize>>20)
	}
	body := make([]byte, length)
	_, err := io.ReadFull(s.in, body)
	return body, err
}

// writeOnly lends the library's stream its output.
type writeOnly struct{ io.Writer }

func (writeOnly) Read([]byte) (int, error) { return 0, io.EOF }
func (writeOnly) Close() error             { return nil }
