package langserver

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"io"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
)

const (
	maxMessage = 32 << 20
	// maxOutput bounds the bytes that a server sends for one version of the project. A message counts for at
	// least messageCost, and a request, which takes a goroutine to answer, for requestCost.
	maxOutput   = 128 << 20
	messageCost = 1 << 10
	requestCost = 32 << 10
)

var (
	errNonsense = errors.New("it does not keep to the protocol")
	errFlood    = errors.New("it sent too much")
)

// A stream reads frames itself, since the library's reader allocates whatever a header asks for.
type stream struct {
	jsonrpc2.Stream // for Write and Close
	in              *bufio.Reader
	spent           *atomic.Int64 // of maxOutput
	failed          func(error)
}

func (s *stream) Read(context.Context) (jsonrpc2.Message, int64, error) {
	message, err := s.read()
	if err != nil {
		s.failed(err)
	}
	return message, 0, err
}

func (s *stream) read() (jsonrpc2.Message, error) {
	length, err := s.header()
	if err != nil {
		return nil, err
	}
	body := make([]byte, length)
	if _, err := io.ReadFull(s.in, body); err != nil {
		return nil, err
	}
	message, err := jsonrpc2.DecodeMessage(body)
	if err != nil {
		return nil, errNonsense
	}
	cost := max(length, messageCost)
	if _, isCall := message.(*jsonrpc2.Call); isCall {
		cost += requestCost
	}
	spent := s.spent.Add(int64(cost))
	if spent > maxOutput {
		return nil, errFlood
	}
	return message, nil
}

func (s *stream) header() (length int, err error) {
	for {
		line, err := s.in.ReadSlice('\n') // The buffer's size bounds a line.
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return 0, err
		}
		name, value, _ := strings.Cut(strings.ToLower(strings.TrimSpace(string(line))), ":")
		switch {
		case name == "" && length > maxMessage:
			return 0, errFlood
		case name == "" && length > 0:
			return length, nil
		case name == "content-length" && length == 0:
			length, _ = strconv.Atoi(strings.TrimSpace(value)) // A bad one is refused at the header's end.
		case name != "content-type":
			return 0, errNonsense
		}
	}
}

// writeOnly lends the library's stream its output.
type writeOnly struct{ io.Writer }

func (writeOnly) Read([]byte) (int, error) { return 0, io.EOF }
func (writeOnly) Close() error             { return nil }

// codec writes the protocol's union types. It reads into this package's own small types, so that a member
// which goes unused cannot spoil a message.
type codec struct{}

func (codec) Marshal(v any) ([]byte, error)      { return protocol.Marshal(v) }
func (codec) Unmarshal(data []byte, v any) error { return json.Unmarshal(data, v) }

// A complaint keeps the start of a server's standard error, which tells why it could not start.
type complaint struct {
	spent *atomic.Int64
	mu    sync.Mutex
	start []byte
}

func (c *complaint) Write(p []byte) (int, error) {
	const kept = 16 << 10
	c.mu.Lock()
	defer c.mu.Unlock()
	c.start = append(c.start, p[:min(len(p), kept-len(c.start))]...)
	spent := c.spent.Add(int64(len(p)))
	if spent > maxOutput {
		return 0, errFlood
	}
	return len(p), nil
}

// line gives the first line that names an error, or else the last.
func (c *complaint) line() (last string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for line := range strings.Lines(strings.TrimSpace(string(c.start))) {
		last = strings.TrimSpace(line)
		if lower := strings.ToLower(last); strings.Contains(lower, "error:") || strings.HasPrefix(lower, "panic:") {
			break
		}
	}
	return last
}
