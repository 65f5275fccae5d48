package brief

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/agentls/agentls/agent/internal/tool"
	"github.com/agentls/agentls/index"
	"github.com/agentls/agentls/internal/event"
	"github.com/agentls/agentls/internal/workspace"
)

const (
	token         = "made-up-token-0123456789"
	defaultBudget = 12_000
)

// numberedLines gives count lines in a format that takes the line's number.
func numberedLines(format string, count int) string {
	var text strings.Builder
	for n := 1; n <= count; n++ {
		fmt.Fprintf(&text, format+"\n", n)
	}
	return text.String()
}

// padding makes a Python file too large to be shown whole.
var padding = "\n\n" + numberedLines("# padding %d, which only takes up room", 100)

var project = map[string]string{
	".env":            "API_TOKEN=" + token + "\n",
	"private/plan.py": "def takeover():\n    return 'hidden plan'\n",
	"client.py":       "def connect():\n    return login('" + token + "')\n",
	"my notes.txt":    "Buy milk.\n",
	"logo.png":        "\x89PNG\r\n\x1a\n\x00",
	"long.txt":        numberedLines("row %d of the long text", 1000),
	"README.md":       "The zebra stripes of the zebra stripes.\nA quokka lives here.\n",
	"paint.py":        "def paint():\n    return 'zebra'\n",
	"tax.py":          "def levy(amount):\n    return amount // 5\n",
	"checkout.py":     "from cart import total\n\n\ndef pay(cart):\n    return total(cart)\n",
	"cart.py": `from tax import levy


# Sums the prices.
def total(cart):
    net = sum(cart)
    return net + levy(net)


def clear(cart):
    cart.clear()
`,
	"stock.py": `def reserve(item):
    if not item:
        raise ValueError("shelf is bare")



# Puts one back.
def release(item):
    return item + 1
` + padding,
	"queue.py": "class Queue:\n    size = 0\n\n    def push(self):\n        return 'pushed'\n\n" +
		numberedLines("    def step%d(self):\n        pass\n", 10),
	"huge.py": "def huge():\n" + numberedLines("    value%d = 'some words to fill the line'", 120),
	"vast.py": "import os\ndef tidy():\n    return 2\n" + numberedLines("def filler%d():\n    return 0", 400) +
		"def get_help_option_names():\n    return tidy()\n" + "# Is seldom met.\n@cached\ndef rare_case():\n    return 1\n",
	"retry.py":      "def first():\n    return 'retry backoff'\n",
	"wait.py":       "def second():\n    return 'backoff'\n",
	"test_tax.py":   "from cart import clear\nfrom tax import levy\n\n\ndef test_rate():\n    clear([])\n    assert levy(10) == 2, 'wrong by a mile'\n",
	"gear.py":       "def Shift():\n    return 1\n",
	"gear_noise.py": "def noise():\n    return 'shift drops gears, shift drops gears'\n",
}

// newFiles gives the project with its index built, so that Gather does not run into its timeout.
func newFiles(t *testing.T) tool.Files {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	root := workspace.Canonical(t.TempDir())
	for name, text := range project {
		path := filepath.Join(root, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	exclude := []string{"private/"}
	x := index.Open(root, index.Options{Exclude: exclude})
	t.Cleanup(func() { x.Close() })
	if _, err := x.Query(t.Context(), index.Query{Kind: "callers", Target: "total"}); err != nil {
		t.Fatal(err)
	}
	files := tool.Files{
		Stage: workspace.NewStage(workspace.Project{Root: root}), Index: func() (*index.Index, error) { return x, nil },
		Excluded: workspace.NewExclusions(root, exclude), Seen: &tool.Seen{}, Budget: &tool.Budget{Result: defaultBudget},
	}
	files.Secrets = files.Stage.FindSecrets(files.Excluded)
	return files
}

type testCase struct {
	name    string
	request Request
	budget  int // 0 for defaultBudget

	want     []string // parts of the message, in order; none for an empty message
	unwanted []string // parts that are nowhere but in want
	primary  string
	notice   string // a part of the only notice, or "" for none
	maxBytes int    // 0 for any length
}

func runCases(t *testing.T, cases []testCase) {
	shared := newFiles(t)
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			files := shared
			files.Seen = &tool.Seen{}
			if c.budget > 0 {
				files.Budget = &tool.Budget{Result: c.budget}
			}
			var notices []string
			message, primary := Gather(t.Context(), &files, func(e event.Event) { notices = append(notices, e.Text) }, c.request)
			c.checkText(t, message.Text)
			if primary != c.primary {
				t.Errorf("the primary file is %q, want %q", primary, c.primary)
			}
			if !slices.EqualFunc(notices, nonEmpty(c.notice), strings.Contains) {
				t.Errorf("the notices are %q, want %q", notices, c.notice)
			}
			if t.Failed() {
				t.Logf("the message is:\n%.2000s", message.Text)
			}
		})
	}
}

func nonEmpty(text string) []string {
	if text == "" {
		return nil
	}
	return []string{text}
}

func (c testCase) checkText(t *testing.T, text string) {
	if len(c.want) == 0 && text != "" {
		t.Error("the message is not empty")
	}
	if c.maxBytes > 0 && len(text) > c.maxBytes {
		t.Errorf("the message has %d bytes, want at most %d", len(text), c.maxBytes)
	}
	skipped, rest := "", text
	for _, part := range c.want {
		before, after, found := strings.Cut(rest, part)
		if !found {
			t.Errorf("%q is missing or out of order", part)
			return
		}
		skipped, rest = skipped+before+"\n", after
	}
	for _, part := range c.unwanted {
		if strings.Contains(skipped+rest, part) {
			t.Errorf("%q is not wanted", part)
		}
	}
}

func TestMentions(t *testing.T) {
	runCases(t, []testCase{
		{
			name: "files come in order, without punctuation", request: Request{Prompt: "Compare (@./tax.py) with @cart.py."},
			want: []string{project["tax.py"], project["cart.py"]}, primary: "tax.py",
		},
		{
			name: "a quoted name", request: Request{Prompt: `Read @"my notes.txt"`},
			want: []string{"Buy milk."}, primary: "my notes.txt",
		},
		{
			name: "a symbol", request: Request{Prompt: "Explain @total"},
			want: []string{"cart.py:5", "return net + levy(net)"}, unwanted: []string{"def clear"},
		},
		{name: "a decorator and an address are left alone", request: Request{Prompt: "Use @staticmethod, and tell me@tax.py"}},
		{name: "a missing file is reported", request: Request{Prompt: "Read @100%d.py"}, notice: "@100%d.py is not attached"},
		{name: "an image needs vision", request: Request{Prompt: "See @logo.png"}, notice: "cannot see images"},
		{
			name: "a file mentioned twice comes once, with the whole budget", request: Request{Prompt: "@cart.py, yes, @cart.py"}, budget: 200,
			want: []string{project["cart.py"]}, unwanted: []string{"from tax"}, primary: "cart.py",
		},
		{
			name: "the open file is not repeated", request: Request{Prompt: "@cart.py", Path: "cart.py", Line: 11},
			want: []string{project["cart.py"], "The cursor is in clear"}, unwanted: []string{"def clear"}, primary: "cart.py",
		},
		{
			name: "the cursor is shown if the mention is cut off before it", request: Request{Prompt: "@long.txt", Path: "long.txt", Line: 900},
			want: []string{"row 1 of", "row 900 of"}, primary: "long.txt",
		},
	})
}

func TestOnlyTheFirstMentionsCount(t *testing.T) {
	mentions := findMentions(numberedLines("@file%d", maxMentions+5))
	if len(mentions) != maxMentions || mentions[0] != "file1" {
		t.Errorf("got %q", mentions)
	}
}

func TestCursor(t *testing.T) {
	runCases(t, []testCase{
		{
			name: "a small file comes whole, with uses and callers", request: Request{Path: "cart.py", Line: 6},
			want: []string{
				project["cart.py"], "The cursor is in total, at line 6 of cart.py.",
				"total uses:\ntax.py:1: def levy(amount)", "total is called by:\ncheckout.py:",
			},
			primary: "cart.py",
		},
		{
			name: "of a large file comes the symbol, with its comment", request: Request{Path: "stock.py", Line: 9},
			want: []string{"# Puts one back.", "return item + 1"}, unwanted: []string{"reserve", "padding"}, primary: "stock.py",
		},
		{
			name: "of a long symbol come the lines around the cursor", request: Request{Path: "huge.py", Line: 60},
			want: []string{"[huge.py, lines 45-75 of 121]", "The cursor is in huge"}, primary: "huge.py",
		},
		{
			name: "outside any symbol", request: Request{Path: "long.txt", Line: 500},
			want: []string{"[long.txt, lines 485-515 of 1000]"}, unwanted: []string{"cursor"}, primary: "long.txt",
		},
		{
			name: "a method is preferred to its class", request: Request{Path: "queue.py", Line: 5},
			want: []string{"The cursor is in push,"}, primary: "queue.py",
		},
		{
			name: "a class is preferred to its field", request: Request{Path: "queue.py", Line: 2},
			want: []string{"The cursor is in Queue,"}, primary: "queue.py",
		},
		{
			name: "diagnostics follow the code", request: Request{Path: "tax.py", Line: 2, Diagnostics: []string{"one", "two"}},
			want: []string{project["tax.py"], "The editor reports:\none\ntwo"}, primary: "tax.py",
		},
		{
			name: "a mention comes before the open file", request: Request{Prompt: "@paint.py", Path: "tax.py", Line: 1},
			want: []string{project["paint.py"], project["tax.py"]}, primary: "paint.py",
		},
	})
}

func TestSelection(t *testing.T) {
	runCases(t, []testCase{
		{
			name: "it replaces the note of the cursor", request: Request{Path: "cart.py", Line: 6, Selection: "sum(cart)"},
			want: []string{"Selected, from line 6 of cart.py:\nsum(cart)\n"}, unwanted: []string{"cursor"}, primary: "cart.py",
		},
		{
			name: "its last line break does not leave the symbol", request: Request{Path: "cart.py", Line: 7, Selection: "levy(net)\r\n"},
			want: []string{"Selected", "total uses:"}, unwanted: []string{"\r"}, primary: "cart.py",
		},
		{
			name: "across symbols it is in neither", request: Request{Path: "cart.py", Line: 7, Selection: "levy(net)\n\n\ndef clear"},
			want: []string{"Selected"}, unwanted: []string{"uses:", "called by:"}, primary: "cart.py",
		},
		{
			name: "white space is no selection", request: Request{Path: "cart.py", Line: 6, Selection: "  "},
			want: []string{"The cursor is in total"}, unwanted: []string{"Selected"}, primary: "cart.py",
		},
		{
			name: "past the end of the file", request: Request{Path: "tax.py", Line: 2, Selection: "a\nb\nc"},
			want: []string{"Selected, from line 2 of tax.py:\na\nb\nc"}, primary: "tax.py",
		},
		{
			name: "outside the project", request: Request{Selection: "x = 1", Diagnostics: []string{"unused"}},
			want: []string{"Selected, in a file outside the project:\nx = 1", "The editor reports:\nunused"},
		},
	})
}

func TestBudgets(t *testing.T) {
	const headers = 200
	long := project["long.txt"]
	runCases(t, []testCase{
		{
			name: "mentions share one budget", request: Request{Prompt: "@long.txt @huge.py @huge"}, budget: 1500,
			want: []string{"[long.txt", "go on with", "[huge.py", "go on with", "cut off"}, primary: "long.txt", maxBytes: 1500 + headers,
		},
		{
			name: "a selection is cut off", request: Request{Selection: long}, budget: 1000,
			want: []string{"row 1 of", "cut off"}, maxBytes: 1000 + headers,
		},
		{
			name: "diagnostics get a quarter", request: Request{Diagnostics: []string{long}}, budget: 1000,
			want: []string{"row 1 of", "cut off"}, maxBytes: 250 + headers,
		},
		{
			name: "a small file that does not fit gives way to the symbol", request: Request{Path: "queue.py", Line: 5}, budget: 400,
			want: []string{"[queue.py, lines 1-5 of"}, primary: "queue.py",
		},
		{
			name: "nothing unasked follows a large attachment", request: Request{Prompt: "@long.txt levy", Opening: true},
			want: []string{"[long.txt"}, unwanted: []string{"Possibly related"}, primary: "long.txt",
		},
	})
}

func TestPrivateFilesAndSecrets(t *testing.T) {
	const mask = "[masked secret"
	part := token[:12]
	runCases(t, []testCase{
		{name: "a mention of a file of secrets", request: Request{Prompt: "@.env"}, notice: "is private"},
		{name: "a mention of an excluded file", request: Request{Prompt: "@private/plan.py"}, notice: "is private"},
		{name: "a search for excluded code", request: Request{Prompt: `@takeover "hidden plan"`, Opening: true}},
		{
			name:    "a private open file takes its selection and diagnostics with it",
			request: Request{Path: "private/plan.py", Line: 2, Selection: "hidden plan", Diagnostics: []string{"hidden plan"}},
			notice:  "The open file is not attached",
		},
		{
			name: "in a file", request: Request{Prompt: "@client.py"},
			want: []string{mask}, unwanted: []string{part}, primary: "client.py",
		},
		{name: "in a symbol", request: Request{Prompt: "@connect"}, want: []string{mask}, unwanted: []string{part}},
		{name: "in a selection from elsewhere", request: Request{Selection: token}, want: []string{mask}, unwanted: []string{part}},
		{
			name: "partly selected", request: Request{Path: "client.py", Line: 2, Selection: part},
			want: []string{"Selected", mask}, unwanted: []string{part}, primary: "client.py",
		},
		{
			name: "where a diagnostic is cut off", request: Request{Diagnostics: []string{strings.Repeat("x", 84) + " " + token}}, budget: 400,
			want: []string{"The editor reports"}, unwanted: []string{part},
		},
	})
}

func TestLeads(t *testing.T) {
	opening := func(prompt string) Request { return Request{Prompt: prompt, Opening: true} }
	runCases(t, []testCase{
		{name: "a later request is not searched for", request: Request{Prompt: "retry backoff"}},
		{name: "nothing matches", request: opening("xylophone")},
		{
			name: "the best is shown, and the others listed", request: opening("retry backoff"),
			want: []string{project["retry.py"], "Possibly related:\nwait.py:1"}, unwanted: []string{"retry.py:", "'backoff'"}, primary: "retry.py",
		},
		{
			name: "with no tools, two are shown and none listed", request: Request{Prompt: "retry backoff", NoTools: true},
			want: []string{project["retry.py"], project["wait.py"]}, unwanted: []string{"Possibly related"}, primary: "retry.py",
		},
		{
			name: "beside an open file, all are only listed", request: Request{Prompt: "retry backoff", Opening: true, Path: "paint.py", Line: 1},
			want: []string{"Possibly related:\nretry.py:1"}, unwanted: []string{"[retry.py"}, primary: "paint.py",
		},
		{
			name: "the subject of the sentence beats the best hit", request: opening("Shift drops gears"),
			want: []string{project["gear.py"]}, primary: "gear.py",
		},
		{
			name: "quoted text beats the best hit", request: opening(`on retry backoff, retry says "f is ba"`),
			want: []string{"[stock.py, lines 1-3 of"}, unwanted: []string{"padding"}, primary: "stock.py",
		},
		{
			name: "text quoted from a test leads to the last function that it calls", request: opening(`it says "wrong by a mile"`),
			want: []string{project["tax.py"]}, unwanted: []string{"[test_tax.py"}, primary: "tax.py",
		},
		{
			name: "a common quote tells nothing", request: opening(`retry backoff "return"`),
			want: []string{project["retry.py"]}, primary: "retry.py",
		},
		{name: "a test is only listed", request: opening("mile"), want: []string{"Possibly related:\ntest_tax.py:5 (test)"}},
		{name: "code beats prose", request: opening("readme zebra stripes"), want: []string{project["paint.py"]}, primary: "paint.py"},
		{name: "prose is better than nothing", request: opening("quokka"), want: []string{project["README.md"]}, primary: "README.md"},
	})
}

func TestPlainForm(t *testing.T) {
	plain := func(prompt string) Request { return Request{Prompt: prompt, NoTools: true, Plain: true} }
	const total = "```python\n# Sums the prices.\ndef total(cart):\n    net = sum(cart)\n    return net + levy(net)\n```\n"
	runCases(t, []testCase{
		{
			name: "the function at the cursor, with its comment", request: Request{Path: "cart.py", Line: 6, NoTools: true, Plain: true},
			want: []string{total}, unwanted: []string{"[cart.py", "cursor", "def clear"}, primary: "cart.py",
		},
		{
			name: "a named function comes alone", request: plain("total should round the cart"),
			want: []string{total}, unwanted: []string{"def "}, primary: "cart.py",
		},
		{
			name: "a guess comes with the next best", request: plain("retry backoff"),
			want: []string{"```python\ndef first", "```python\ndef second"}, primary: "retry.py",
		},
		{
			name: "a function found by a quote comes alone", request: plain(`retry backoff says "shelf is bare"`),
			want: []string{"def reserve"}, unwanted: []string{"def "}, primary: "stock.py",
		},
		{
			name: "a long function comes whole", request: plain("huge should be faster"),
			want: []string{"def huge", "value120"}, primary: "huge.py",
		},
		{
			name: "a named class comes with its file", request: plain("Queue should be safe for threads"),
			want: []string{"class Queue", "def step10"}, primary: "queue.py",
		},
		{
			name: "for a new method, the class up to its first", request: plain("Add a pop method to Queue"),
			want: []string{"class Queue", "return 'pushed'\n```"}, unwanted: []string{"step1"}, primary: "queue.py",
		},
	})
}

func dropEvents(event.Event) {}

func TestAnImageIsAttachedForAModelWithVision(t *testing.T) {
	files := newFiles(t)
	files.Vision = true
	message, _ := Gather(t.Context(), &files, dropEvents, Request{Prompt: "See @logo.png", Plain: true})
	if len(message.Images) != 1 || message.Text != "[logo.png, an image]\n\n" {
		t.Errorf("got %d images and %q", len(message.Images), message.Text)
	}
}

func TestFilesAreAttachedWithoutTheIndex(t *testing.T) {
	files := newFiles(t)
	files.Index = func() (*index.Index, error) { return nil, errors.New("no index") }
	message, _ := Gather(t.Context(), &files, dropEvents, Request{Prompt: "@tax.py", Path: "cart.py", Line: 6, Opening: true})
	if !strings.Contains(message.Text, project["tax.py"]) || !strings.Contains(message.Text, project["cart.py"]) {
		t.Errorf("got %q", message.Text)
	}
}

func TestToolsKnowWhatWasShown(t *testing.T) {
	files := newFiles(t)
	Gather(t.Context(), &files, dropEvents, Request{Prompt: "@tax.py @long.txt"})
	unread := files.Seen.Unread()
	if line, known := unread["tax.py"]; !known || line != 0 || unread["long.txt"] <= 1 {
		t.Errorf("the first unread lines are %v", unread)
	}
	if _, _, err := files.Text("main.py"); !strings.Contains(fmt.Sprint(err), "you were shown tax.py") {
		t.Errorf("for a missing file: %v", err)
	}
	Gather(t.Context(), &files, dropEvents, Request{Prompt: "Go on."})
	if _, _, err := files.Text("main.py"); !strings.Contains(fmt.Sprint(err), "the nearest name") {
		t.Errorf("after a request with no file: %v", err)
	}
}

func TestALargeWindowGetsMoreLeads(t *testing.T) {
	request := Request{Prompt: "retry backoff", Opening: true}
	runCases(t, []testCase{
		{name: "small", request: request, want: []string{project["retry.py"]}, unwanted: []string{project["wait.py"]}, primary: "retry.py"},
		{name: "large", request: request, budget: 48_000, want: []string{project["retry.py"], project["wait.py"]}, primary: "retry.py"},
		{
			name: "named code comes first, with its test", request: Request{Prompt: "The retry backoff is off, as `levy` rounds down", Opening: true}, budget: 48_000,
			want: []string{project["tax.py"], "[test_tax.py", "from tax import levy", "def test_rate"}, primary: "tax.py",
		},
		{
			name: "a name that is spelled out, with its helper", request: Request{Prompt: "Keep the order of help option names", Opening: true}, budget: 48_000,
			want: []string{"def tidy():", "def get_help_option_names():"}, unwanted: []string{"filler100()"}, primary: "vast.py",
		},
		{
			name: "a long file is shown in part", request: Request{Prompt: "Make rare_case() safe", Opening: true}, budget: 48_000,
			want: []string{"import os\n", "# Is seldom met.\n@cached\ndef rare_case():\n    return 1\n"}, unwanted: []string{"filler100()"}, primary: "vast.py",
		},
	})
}
