package builtin

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"
)

// hub is a Hugging Face server.
type hub struct {
	endpoint, token string
	patience        time.Duration // how long it may stay silent
	pause           time.Duration // before asking again
}

func hubFromEnv() hub {
	return hub{
		endpoint: strings.TrimRight(cmp.Or(os.Getenv("HF_ENDPOINT"), "https://huggingface.co"), "/"),
		token:    strings.TrimSpace(os.Getenv("HF_TOKEN")),
		patience: 5 * time.Minute, // a mirror may fetch a whole file before its first byte
		pause:    time.Second,
	}
}

// errNotServed means that the hub works, but will not give out this model.
var errNotServed = errors.New("the hub does not serve it")

// file is one file of a model, as the hub's tree lists it.
type file struct {
	Type, Path string
	Size       int64
	OID        string                // git's blob SHA-1
	LFS        *struct{ OID string } // the SHA-256 of a large file
}

func totalSize(files []file) (total int64) {
	for _, f := range files {
		total += f.Size
	}
	return total
}

var nextPage = regexp.MustCompile(`<([^>]+)>;\s*rel="next"`)

// list gives every file on a repository's main branch.
func (h hub) list(ctx context.Context, repo string) ([]file, error) {
	var files []file
	for address := h.endpoint + "/api/models/" + repo + "/tree/main?recursive=true"; ; {
		var page []file
		header, err := h.getJSON(ctx, address, &page)
		if err != nil {
			return nil, err
		}
		files = append(files, slices.DeleteFunc(page, func(f file) bool { return f.Type != "file" })...)
		next := nextPage.FindStringSubmatch(header.Get("Link"))
		if next == nil {
			return files, nil
		}
		address = next[1]
	}
}

// licence gives the licence that a repository declares, or "".
func (h hub) licence(ctx context.Context, repo string) string {
	var info struct{ Tags []string }
	_, _ = h.getJSON(ctx, h.endpoint+"/api/models/"+repo, &info)
	for _, tag := range info.Tags {
		if name, ok := strings.CutPrefix(tag, "license:"); ok {
			return name
		}
	}
	return ""
}

func (h hub) fileURL(repo string, f file) string {
	return h.endpoint + (&url.URL{Path: "/" + repo + "/resolve/main/" + f.Path}).EscapedPath()
}

func (h hub) getJSON(ctx context.Context, address string, out any) (http.Header, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	resp, err := h.get(ctx, address, 0)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	if err := json.NewDecoder(resp.Body).Decode(out); err != nil {
		return nil, fmt.Errorf("the answer is not a Hugging Face hub's (check HF_ENDPOINT): %w", err)
	}
	return resp.Header, nil
}

// get asks for the bytes from offset on. A server may send them all, with status 200.
func (h hub) get(ctx context.Context, address string, offset int64) (*http.Response, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, fmt.Errorf("bad address for the hub (check HF_ENDPOINT): %w", err)
	}
	if offset > 0 {
		req.Header.Set("Range", fmt.Sprintf("bytes=%d-", offset))
	}
	resp, err := (&http.Client{Transport: h}).Do(req)
	if err != nil {
		return nil, fmt.Errorf("cannot reach the hub (check the network, or set HF_ENDPOINT to a mirror): %w", err)
	}
	if resp.StatusCode < 300 {
		return resp, nil
	}
	resp.Body.Close()
	switch resp.StatusCode {
	case http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound, http.StatusGone, http.StatusUnavailableForLegalReasons:
		return nil, fmt.Errorf("%w (HTTP %d)", errNotServed, resp.StatusCode)
	}
	return nil, fmt.Errorf("the hub answered %s; try again later", resp.Status)
}

// RoundTrip adds the token to requests for the hub itself, and so not to those
// for the file servers that it redirects to.
func (h hub) RoundTrip(req *http.Request) (*http.Response, error) {
	own, err := url.Parse(h.endpoint)
	if err == nil && h.token != "" && req.URL.Scheme == own.Scheme && req.URL.Host == own.Host {
		req = req.Clone(req.Context())
		req.Header.Set("Authorization", "Bearer "+h.token)
	}
	return http.DefaultTransport.RoundTrip(req)
}
