package web

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"io"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"

	"github.com/agentls/agentls/internal/config"
	"github.com/agentls/agentls/internal/display"
)

const maxHits = 8

// service is how a search provider is asked.
type service struct {
	base, path             string
	keyVariable, keyHeader string
	keyPrefix              string
	request                func(query string) (url.Values, any) // the query string, and the body of a POST or nil
}

var services = map[string]service{
	"tavily": {"https://api.tavily.com", "/search", "TAVILY_API_KEY", "Authorization", "Bearer ", func(query string) (url.Values, any) {
		return nil, map[string]any{"query": query, "max_results": maxHits}
	}},
	"brave": {"https://api.search.brave.com", "/res/v1/web/search", "BRAVE_API_KEY", "X-Subscription-Token", "", func(query string) (url.Values, any) {
		return url.Values{"q": {query}, "count": {strconv.Itoa(maxHits)}, "text_decorations": {"false"}}, nil
	}},
	"searxng": {"", "/search", "", "Authorization", "Bearer ", func(query string) (url.Values, any) {
		return url.Values{"q": {query}, "format": {"json"}}, nil
	}},
}

type hit struct{ Title, URL, Content, Description string }

// Search gives the best pages for a query: a title, an address and an excerpt each.
func Search(ctx context.Context, settings config.WebSearch, query string) (string, error) {
	if strings.TrimSpace(query) == "" {
		return "", errors.New("query is empty; give a few words")
	}
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	hits, err := search(ctx, settings, query)
	if err != nil {
		return "", fmt.Errorf("the search by %s failed: %w. Go on without it, and tell the user", settings.Provider, err)
	}
	var found []string
	for _, h := range hits[:min(len(hits), maxHits)] {
		excerpt := display.Line(cmp.Or(h.Content, html.UnescapeString(h.Description)))
		found = append(found, fmt.Sprintf("%.200s\n%s\n%.600s", display.Line(h.Title), display.Line(h.URL), excerpt))
	}
	return cmp.Or(strings.Join(found, "\n\n"), "Nothing was found; try other words."), nil
}

func search(ctx context.Context, settings config.WebSearch, query string) ([]hit, error) {
	s := services[settings.Provider]
	base, key := cmp.Or(settings.BaseURL, s.base), cmp.Or(settings.APIKey, os.Getenv(s.keyVariable))
	headers := map[string]string{"Accept": "application/json"}
	switch {
	case base == "":
		return nil, errors.New("web_search.base_url is not set")
	case key != "":
		headers[s.keyHeader] = s.keyPrefix + key
	case base == s.base:
		return nil, fmt.Errorf("neither web_search.api_key nor %s is set", s.keyVariable)
	}
	client, err := Client(base, headers)
	if err != nil {
		return nil, err
	}
	response, err := s.ask(ctx, client, base, query)
	if err != nil {
		return nil, cause(err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, refusal(response, settings.Provider, key)
	}
	var reply struct {
		Results []hit
		Web     struct{ Results []hit }
	}
	if err := json.NewDecoder(response.Body).Decode(&reply); err != nil {
		return nil, fmt.Errorf("its reply is not a list of results (%w); check web_search.base_url", err)
	}
	return append(reply.Results, reply.Web.Results...), nil
}

func (s service) ask(ctx context.Context, client *http.Client, base, query string) (*http.Response, error) {
	values, body := s.request(query)
	address, method := strings.TrimSuffix(strings.TrimRight(base, "/"), s.path)+s.path, http.MethodPost
	var encoded []byte
	if body == nil {
		address, method = address+"?"+values.Encode(), http.MethodGet
	} else {
		encoded, _ = json.Marshal(body) // It holds only strings and numbers.
	}
	request, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(encoded))
	if err != nil {
		return nil, err
	}
	if body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	return client.Do(request)
}

func refusal(response *http.Response, provider, key string) error {
	if provider == "searxng" && response.StatusCode == http.StatusForbidden {
		return fmt.Errorf("%s; json must be among search.formats in its settings.yml", response.Status)
	}
	body, _ := io.ReadAll(response.Body)
	if key != "" {
		body = bytes.ReplaceAll(body, []byte(key), []byte("***"))
	}
	return fmt.Errorf("%s %.300s", response.Status, display.Line(string(body)))
}
