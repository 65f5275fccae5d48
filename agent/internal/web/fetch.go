package web

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"syscall"
	"time"
)

const (
	maxPageSize  = 2 << 20
	maxRedirects = 10
	maxURL       = 4096
)

// requestTimeout bounds one request, with its body. Tests shorten it.
var requestTimeout = 30 * time.Second

// Fetcher reads pages.
type Fetcher struct {
	// Approve is asked before the first request, and before each redirect to another host.
	Approve func(ctx context.Context, question string) error
}

// Fetch gives the main text of a page as Markdown, or a text file as it is.
func (f Fetcher) Fetch(ctx context.Context, written string) (string, error) {
	if written = strings.TrimSpace(written); !strings.Contains(written, "://") {
		written = "https://" + written
	}
	address, err := url.Parse(written)
	if err != nil {
		return "", fmt.Errorf("that is not a valid URL (%w); give a whole one", cause(err))
	}
	var from *url.URL
	for range maxRedirects + 1 {
		if err := f.admit(ctx, from, address); err != nil {
			return "", err
		}
		text, next, err := get(ctx, address)
		if err != nil {
			return "", fmt.Errorf("cannot read %s: %w; try another page", address, cause(err))
		}
		if next == nil {
			return text, nil
		}
		from, address = address, next
	}
	return "", fmt.Errorf("%s redirects more than %d times; try another page", written, maxRedirects)
}

func (f Fetcher) admit(ctx context.Context, from, to *url.URL) error {
	switch {
	case len(to.String()) > maxURL:
		return fmt.Errorf("the URL is longer than the limit of %d bytes; try another page", maxURL)
	case !isWeb(to):
		return fmt.Errorf("%s is not a web page; give a URL that starts with https://", to)
	case to.User != nil:
		return errors.New("a URL with a user or a password can disguise its host; give it without them")
	case forbidden(to.Hostname()): // The dialer sees only the proxy, if there is one.
		return errForbidden
	case from == nil:
		return f.Approve(ctx, "Fetch `"+to.String()+"`?")
	case !sameOrigin(from, to):
		return f.Approve(ctx, "Fetch `"+to.String()+"`, to which "+from.Host+" redirects?")
	}
	return nil
}

var errForbidden = errors.New("link-local addresses are never fetched, as cloud machines serve their keys there")

// forbidden judges a host that is an IP address. Tests replace it, to refuse an address of their own.
var forbidden = func(host string) bool {
	ip, err := netip.ParseAddr(host)
	return err == nil && (ip.Unmap().IsLinkLocalUnicast() || ip == netip.MustParseAddr("fd00:ec2::254"))
}

var pages = &http.Transport{
	Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true, DisableKeepAlives: true,
	DialContext: (&net.Dialer{Control: func(_, address string, _ syscall.RawConn) error {
		if host, _, _ := net.SplitHostPort(address); forbidden(host) {
			return errForbidden
		}
		return nil
	}}).DialContext,
}

// get makes one request, and gives a text or where it is redirected.
func get(ctx context.Context, address *url.URL) (text string, next *url.URL, err error) {
	limited, cancel := context.WithTimeoutCause(ctx, requestTimeout, fmt.Errorf("it took more than %v", requestTimeout))
	defer cancel()
	request, err := http.NewRequestWithContext(limited, http.MethodGet, address.String(), nil)
	if err != nil {
		return "", nil, err
	}
	request.Header.Set("User-Agent", userAgent)
	request.Header.Set("Accept", "text/markdown, text/html;q=0.9, text/plain;q=0.8, */*;q=0.5")
	response, err := pages.RoundTrip(request)
	if err != nil {
		return "", nil, err
	}
	defer response.Body.Close()
	if next, err := response.Location(); err == nil && response.StatusCode/100 == 3 {
		return "", next, nil
	}
	if response.StatusCode/100 != 2 {
		return "", nil, errors.New(response.Status)
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, maxPageSize+1))
	note := ""
	switch {
	case err != nil && (len(body) == 0 || ctx.Err() != nil):
		return "", nil, err
	case err != nil:
		note = fmt.Sprintf("[This is only the start of the page: %v.]\n", err)
	case len(body) > maxPageSize:
		note = fmt.Sprintf("[The page is cut off at the limit of %d MiB.]\n", maxPageSize>>20)
	}
	text, err = textOf(body, response.Header.Get("Content-Type"), address)
	return note + text, nil, err
}
