package web

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/agentls/agentls/internal/config"
	"github.com/agentls/agentls/internal/workspace"
)

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

// counting gives a server that says "reached", and how often it was.
func counting(t *testing.T) (string, *atomic.Int32) {
	hits := new(atomic.Int32)
	return serve(t, func(w http.ResponseWriter, _ *http.Request) { hits.Add(1); fmt.Fprint(w, "reached") }), hits
}

var approving = Fetcher{Approve: func(context.Context, string) error { return nil }}

func holds(t *testing.T, text string, err error, want string) {
	t.Helper()
	if err != nil {
		text = "error: " + err.Error()
	}
	if !strings.Contains(text, want) || err != nil && !strings.HasPrefix(want, "error: ") && !strings.HasPrefix(want, ": ") {
		t.Errorf("got %.300q, want %q", text, want)
	}
}

func TestBodiesBecomeText(t *testing.T) {
	address, _ := url.Parse("https://docs.test/guide/start")
	prose := strings.Repeat("<p>The heron stands very still in shallow water, and then it strikes, at last, at the fish.</p>", 8)
	for _, c := range []struct{ kind, body, want string }{
		{"text/html", `<title>T</title><nav>menu</nav><div>ad</div><main><a href="next">on</a><script>x()</script><img src="data:image/png;base64,AA">` +
			`<pre><code class="language-go">a &lt; b</code></pre><table><tr><th>k<tr><td>v</table></main>`,
			"# T\n\n[on](https://docs.test/guide/next)\n\n```go\na < b\n```\n\n| k |\n|---|\n| v |"},
		{"text/html", `<div class="sidebar">ad</div><div>` + prose + `</div>`,
			strings.TrimSpace(strings.NewReplacer("<p>", "", "</p>", "\n\n").Replace(prose))},
		{"", `<html><ul><li><a href="/a">A</a><li><a href="/b">B</a></ul>`, "- [A](https://docs.test/a)\n- [B](https://docs.test/b)"},
		{"text/html", `<script>app()</script>`, "[The page has no text; it may need JavaScript.]"},
		{"text/html", "<meta charset=shift_jis><main>\x93\xfa\x96\x7b</main>", "日本"},
		{"text/plain; charset=ISO-8859-1", "caf\xe9", "café"},
		{"text/plain", string(workspace.Encode("café\r\n", []byte("\xff\xfe"))), "café\n"},
		{"text/plain", strings.Repeat("a", 2000) + "é\xc3", strings.Repeat("a", 2000) + "é\xc3"},
		{"text/html", "<main><table><tr><td colspan=100000000 rowspan=100000>x<tr><td>y</table>", "x\n\ny"},
		{"text/html", "<main>" + strings.Repeat("<blockquote>", 400) + "x", strings.Repeat("> ", maxNesting) + "x"},
		{"text/html", "<main>x" + strings.Repeat("<!---->", maxTags) + "y", "[The page is cut off at the limit of 60000 tags.]\nx"},
		{"text/html", "<main><p><b id=1><a href=/a>x<A href=/b>y<p>z<code title='<b>'>1</code>", "**[x](https://docs.test/a)[y](https://docs.test/b)**\n\nz`1`"},
		{"text/html", "<title><a> <b></title><main>x", "# <a> <b>\n\nx"},
		{"text/html", strings.Repeat("<div>", 100_000), "its elements are nested too deeply (html: open stack of elements exceeds 512 nodes)"},
		{"application/json", `{"a": "<b>"}`, `{"a": "<b>"}`},
		{"application/pdf", "%PDF-1.7", "it is a binary file (application/pdf), not text"},
		{"text/html", "\x89PNG\r\n\x1a\n\x00\x00", "it is a binary file (text/html), not text"},
	} {
		got, err := textOf([]byte(c.body), c.kind, address)
		if err != nil {
			got = err.Error()
		}
		if got != c.want {
			t.Errorf("%.60q:\ngot  %q\nwant %q", c.body, got, c.want)
		}
	}
}

// FuzzPage checks that a page's tree grows only with its tags, and that it gives valid text.
func FuzzPage(f *testing.F) {
	f.Add("<p><b id=1><i id=2><font id=3><a href=x><em><u><s>" + strings.Repeat("<p>x", 50))
	f.Add("<title>T</title><table><tr><td rowspan=2><ol start=9><li><pre>a</pre><td><h1><img src=b></table><svg><style><b></svg>")
	address, _ := url.Parse("https://docs.test/")
	f.Fuzz(func(t *testing.T, source string) {
		source = strings.ToValidUTF8(source, "")
		page, err := parse(source)
		if err != nil {
			return
		}
		if nodes := len(slices.Collect(page.Descendants())); nodes > 4*strings.Count(source, "<")+4 {
			t.Errorf("%q has %d nodes", source, nodes)
		}
		if text, err := markdownOf(source, address); err != nil || text == "" || !utf8.ValidString(text) || strings.Contains(text, mark) && !strings.Contains(source, "&#") {
			t.Errorf("%q gives %q, %v", source, text, err)
		}
	})
}

func TestARedirectToAnotherHostIsAskedAnew(t *testing.T) {
	other, hits := counting(t)
	site := serve(t, func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, map[string]string{"/a": "/b", "/b": other, "/loop": "/loop", "/file": "file:///notes.txt"}[r.URL.Path], http.StatusFound)
	})
	var asked []string
	_, err := Fetcher{Approve: func(_ context.Context, question string) error {
		if asked = append(asked, question); len(asked) > 1 {
			return errors.New("denied")
		}
		return nil
	}}.Fetch(t.Context(), site+"/a")
	want := []string{"Fetch `" + site + "/a`?", "Fetch `" + other + "`, to which " + site[len("http://"):] + " redirects?"}
	if err == nil || hits.Load() > 0 || !slices.Equal(asked, want) {
		t.Errorf("got %v after %d requests and the questions %q", err, hits.Load(), asked)
	}
	for address, want := range map[string]string{
		site + "/a": "reached", site + "/loop": "error: " + site + "/loop redirects more than 10 times", site + "/file": "error: file:///notes.txt is not a web page",
		strings.Replace(site, "//", "//docs.test@", 1): "error: a URL with a user",
	} {
		text, err := approving.Fetch(t.Context(), address)
		holds(t, text, err, want)
	}
}

func TestHugeAndEndlessPagesAreCutOff(t *testing.T) {
	site := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/huge":
			for r.Context().Err() == nil {
				fmt.Fprint(w, strings.Repeat("line\n", 1000))
			}
		case "/slow":
			fmt.Fprint(w, "start")
			w.(http.Flusher).Flush()
			fallthrough
		case "/silent":
			<-r.Context().Done()
		default:
			http.NotFound(w, r)
		}
	})
	fetch := func(path, want string) {
		text, err := approving.Fetch(t.Context(), site+path)
		holds(t, text, err, want)
	}
	fetch("/huge", "[The page is cut off at the limit of 2 MiB.]\nline\n")
	fetch("/absent", ": 404 Not Found")
	defer func(old time.Duration) { requestTimeout = old }(requestTimeout)
	requestTimeout = 500 * time.Millisecond
	fetch("/slow", "[This is only the start of the page: it took more than 500ms.]\nstart")
	fetch("/silent", ": it took more than 500ms")
}

func TestAForbiddenAddressIsRefusedByNumberAndByName(t *testing.T) {
	for host, want := range map[string]bool{"169.254.0.1": true, "::ffff:169.254.0.1": true, "fe80::1%lo": true, "127.0.0.1": false, "docs.test": false} {
		if forbidden(host) != want {
			t.Errorf("forbidden(%s) is not %t", host, want)
		}
	}
	site, hits := counting(t)
	defer func(old func(string) bool) { forbidden = old }(forbidden)
	forbidden = func(host string) bool { return net.ParseIP(host).IsLoopback() }
	for _, address := range []string{site, strings.Replace(site, "127.0.0.1", "localhost", 1)} {
		if _, err := approving.Fetch(t.Context(), address); !errors.Is(err, errForbidden) || hits.Load() > 0 {
			t.Errorf("%s: got %v", address, err)
		}
	}
}

func TestEachSearchServiceIsAskedInItsOwnWay(t *testing.T) {
	const found = `[{"title": "Herons", "url": "https://birds.test", "%s": "wading\n%s birds"}]`
	for provider, c := range map[string]struct{ request, reply string }{
		"tavily":  {`POST /search Bearer key {"max_results":8,"query":"a\u0026b"}`, `{"results": ` + fmt.Sprintf(found, "content", "&") + `}`},
		"brave":   {"GET /res/v1/web/search?count=8&q=a%26b&text_decorations=false key ", `{"web": {"results": ` + fmt.Sprintf(found, "description", "&amp;") + `}}`},
		"searxng": {"GET /search?format=json&q=a%26b Bearer key ", `{"results": ` + fmt.Sprintf(found, "content", "&") + `}`},
	} {
		site := serve(t, func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			if got := fmt.Sprintf("%s %s %s%s %s", r.Method, r.URL, r.Header.Get("Authorization"), r.Header.Get("X-Subscription-Token"), body); got != c.request {
				t.Errorf("%s was asked %q, want %q", provider, got, c.request)
			}
			fmt.Fprint(w, c.reply)
		})
		text, err := Search(t.Context(), config.WebSearch{Provider: provider, BaseURL: site + "/", APIKey: "key"}, "a&b")
		holds(t, text, err, "Herons\nhttps://birds.test\nwading & birds")
	}
}

func TestAFailedSearchNamesItsCauseAndNoKey(t *testing.T) {
	other, hits := counting(t)
	site := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Query().Get("q") {
		case "html only":
			w.WriteHeader(http.StatusForbidden)
		case "bad key":
			http.Error(w, r.Header.Get("Authorization"), http.StatusUnauthorized)
		case "away":
			http.Redirect(w, r, other, http.StatusTemporaryRedirect)
		case "huge":
			fmt.Fprint(w, `"`+strings.Repeat("x", maxReplySize))
		case "none":
			fmt.Fprint(w, "{}")
		default:
			fmt.Fprint(w, "<html>")
		}
	})
	for query, want := range map[string]string{
		"html only": ": 403 Forbidden; json must be among search.formats", "bad key": ": 401 Unauthorized Bearer ***.", "away": ": it points to " + other,
		"huge": ": its reply is not a list of results (the reply is larger than the limit of 16 MiB)", "none": "Nothing was found", "page": ": its reply is not a list", " ": "error: query is empty",
	} {
		text, err := Search(t.Context(), config.WebSearch{Provider: "searxng", BaseURL: site, APIKey: "made-up-key"}, query)
		holds(t, text, err, want)
	}
	if hits.Load() > 0 {
		t.Error("the key followed a redirect")
	}
}
