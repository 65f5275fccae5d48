// Package web searches the web and reads its pages.
package web

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
)

const (
	userAgent    = "agentls"
	maxReplySize = 16 << 20
)

// Client reaches one service that the user has configured. It sends headers with each request, and refuses
// to go to any other host, so that no redirect or reply can lead keys or code elsewhere.
func Client(address string, headers map[string]string) (*http.Client, error) {
	origin, err := url.Parse(address)
	if err != nil || !isWeb(origin) {
		return nil, errors.New("its address must be a URL that starts with http:// or https://")
	}
	return &http.Client{Transport: pinned{origin, headers}}, nil
}

type pinned struct {
	origin  *url.URL
	headers map[string]string
}

func (p pinned) RoundTrip(request *http.Request) (*http.Response, error) {
	if !sameOrigin(p.origin, request.URL) {
		return nil, fmt.Errorf("it points to %s://%s, which is not the configured host", request.URL.Scheme, request.URL.Host)
	}
	request = request.Clone(request.Context())
	request.Header.Set("User-Agent", userAgent)
	for name, value := range p.headers {
		request.Header.Set(name, value)
	}
	response, err := http.DefaultTransport.RoundTrip(request)
	if err == nil && request.Header.Get("Accept") != "text/event-stream" { // A lasting stream is limited event by event.
		response.Body = limitedBody{http.MaxBytesReader(nil, response.Body, maxReplySize)}
	}
	return response, err
}

// limitedBody rewords an error that speaks of a request.
type limitedBody struct{ io.ReadCloser }

func (b limitedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		err = fmt.Errorf("the reply is larger than the limit of %d MiB", maxReplySize>>20)
	}
	return n, err
}

func isWeb(u *url.URL) bool { return (u.Scheme == "http" || u.Scheme == "https") && u.Hostname() != "" }

// sameOrigin also holds for a move from http to https, if neither names a port.
func sameOrigin(from, to *url.URL) bool {
	return strings.EqualFold(from.Host, to.Host) && (from.Scheme == to.Scheme || to.Scheme == "https" && to.Port() == "")
}

// cause drops the URL from the error of a request, as it may hold a key.
func cause(err error) error {
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return failed.Err
	}
	return err
}
