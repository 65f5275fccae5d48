//go:build unix

package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httputil"
	"net/url"
	"regexp"
	"strconv"
	"sync"
)

// usage is counted by the model server. Of a reply that the agent cuts off it counts nothing,
// so there four bytes of the request and each piece of the stream stand for a token.
type usage struct {
	Requests, Input, Output int
}

// A meter stands between an agent and the model server, so that every agent is counted alike.
// As the agent's HTTP proxy, it also refuses all other hosts.
type meter struct {
	server *url.URL
	key    string

	mu    sync.Mutex
	usage usage
	trace bytes.Buffer
}

var (
	chatPath     = regexp.MustCompile(`/(chat|chat/completions)$`)
	piece        = regexp.MustCompile(`"delta":|"done": ?false`)
	inputTokens  = regexp.MustCompile(`"(?:prompt_tokens|prompt_eval_count)": ?(\d+)`)
	outputTokens = regexp.MustCompile(`"(?:completion_tokens|eval_count)": ?(\d+)`)
)

func (m *meter) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.URL.Host != "" {
		http.Error(w, "only the model server can be reached", http.StatusForbidden)
		return
	}
	var reply bytes.Buffer
	if chatPath.MatchString(r.URL.Path) {
		request := askForUsage(r)
		defer func() { m.count(request, reply.Bytes()) }()
	}
	proxy := httputil.ReverseProxy{
		Rewrite: func(p *httputil.ProxyRequest) {
			p.SetURL(&url.URL{Scheme: m.server.Scheme, Host: m.server.Host})
			p.Out.Header.Del("Accept-Encoding")
			p.Out.Header.Set("Authorization", "Bearer "+m.key)
		},
		ModifyResponse: func(response *http.Response) error {
			response.Body = struct {
				io.Reader
				io.Closer
			}{io.TeeReader(response.Body, &reply), response.Body}
			return nil
		},
	}
	proxy.ServeHTTP(w, r)
}

// askForUsage has a stream end with its token counts, and gives the request's body.
func askForUsage(r *http.Request) []byte {
	body, _ := io.ReadAll(r.Body) // The server refuses a body that is cut short.
	var fields map[string]json.RawMessage
	if json.Unmarshal(body, &fields) == nil && string(fields["stream"]) == "true" {
		fields["stream_options"] = json.RawMessage(`{"include_usage":true}`)
		body, _ = json.Marshal(fields)
	}
	r.Body, r.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	return body
}

func (m *meter) count(request, reply []byte) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.usage.Requests++
	input, output := lastNumber(inputTokens, reply), lastNumber(outputTokens, reply)
	if pieces := len(piece.FindAll(reply, -1)); input == 0 && pieces > 0 {
		input, output = len(request)/4, pieces
	}
	m.usage.Input, m.usage.Output = m.usage.Input+input, m.usage.Output+output
	fmt.Fprintf(&m.trace, "%s\n%s\n", request, reply)
}

func lastNumber(field *regexp.Regexp, reply []byte) (number int) {
	for _, found := range field.FindAllSubmatch(reply, -1) {
		number, _ = strconv.Atoi(string(found[1]))
	}
	return number
}
