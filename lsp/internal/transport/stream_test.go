package transport

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"go.lsp.dev/jsonrpc2"
)

// methods reads a stream to its end, a byte at a time.
func methods(t *testing.T, input string) (read []string, end error) {
	s := &stream{jsonrpc2.NewHeaderStream(writeOnly{io.Discard}), Hooks{Ended: func(error) {}}, bufio.NewReader(iotest.OneByteReader(strings.NewReader(input)))}
	for {
		message, _, err := s.Read(t.Context())
		if err != nil {
			return read, err
		}
		if notification, ok := message.(*jsonrpc2.Notification); ok {
			read = append(read, notification.Method())
		}
	}
}

func framed(body string) string { return fmt.Sprintf("Content-Length: %d\r\n\r\n%s", len(body), body) }

// FuzzFraming checks that no body costs the message after it, and that no bytes cost the message before them.
func FuzzFraming(f *testing.F) {
	for _, seed := range []string{"", "{}", "[[[", `{"jsonrpc":"2.0","id":1,"method":"m"}`, "Content-Length: -1\r\n\r\n", "content-length:2\n\n{}", "Content-Length: 99999999\r\n\r\n\"\\"} {
		f.Add(seed)
	}
	marker := framed(`{"jsonrpc":"2.0","method":"marker"}`)
	f.Fuzz(func(t *testing.T, input string) {
		if read, end := methods(t, framed(input)+marker); len(read) == 0 || read[len(read)-1] != "marker" || end != io.EOF {
			t.Errorf("as a body: read %q, then %v", read, end)
		}
		if read, _ := methods(t, marker+input); len(read) == 0 || read[0] != "marker" {
			t.Errorf("as a stream: read %q", read)
		}
	})
}

// FuzzOutline checks that an outline is the same JSON without its long strings, wherever their escapes fall.
func FuzzOutline(f *testing.F) {
	f.Add(`\`, `"`)
	f.Add("a\"\n", `file:///a\`)
	f.Fuzz(func(t *testing.T, piece, short string) {
		if piece == "" || len(short) > maxWord/6 {
			t.Skip()
		}
		body, _ := json.Marshal([]string{short, strings.Repeat(piece, maxWord/len(piece)+2), short})
		want, _ := json.Marshal([]string{short, "", short})
		if got, err := outline(bufio.NewReader(bytes.NewReader(body)), int64(len(body))); err != nil || !bytes.Equal(got, want) {
			t.Errorf("got %.200s (%v), want %s", got, err, want)
		}
	})
}
