package model

import (
	"errors"
	"io"
	"runtime"
	"strings"
	"testing"
	"time"
)

// forever repeats a text.
type forever struct {
	text string
	at   int
}

func (e *forever) Read(p []byte) (int, error) {
	n := copy(p, e.text[e.at:])
	e.at = (e.at + n) % len(e.text)
	return n, nil
}

func TestAnEndlessStreamMeetsALimit(t *testing.T) {
	defer func(usual time.Duration) { loopGrace = usual }(loopGrace)
	loopGrace = time.Hour // Or, on a slow machine, the repetition would end a stream before its limit does.
	long := strings.Repeat("x", 1<<16)
	for _, c := range []struct {
		head, body string
		want       error
	}{
		{`data: "`, long, errTooLong},
		{"data: [1\n", `data: ,{"a":"` + long + "\"}\n", errTooLong},
		{"", "data: [\n", errTooDeep},
		{"", sse(callDelta("", "read_file", argsA)), errTooMany},
	} {
		if _, err := decode(chatWire, io.MultiReader(strings.NewReader(c.head), &forever{text: c.body})); !errors.Is(err, c.want) {
			t.Errorf("%.40q gives %v, want %v", c.head+c.body, err, c.want)
		}
	}
	pings := newEvents(&forever{text: ": ping\n\n"})
	pings.size = maxStream - 1000
	if _, err := pings.next(); !errors.Is(err, errEndless) {
		t.Errorf("pings give %v", err)
	}
}

func TestNestedOrCountlessTextCallsMeetALimit(t *testing.T) {
	for _, text := range []string{"```\n<tool_call>{\"name\":\"read_file\"}</tool_call>\n", "<function=a><parameter=x></function>"} {
		reply, err := decode(chatWire, strings.NewReader(sse(content(strings.Repeat(text, 5000)), stop)))
		if !errors.Is(err, errTooMany) && (err != nil || len(reply.Calls) > 1) {
			t.Errorf("%q gives %d calls, %v", text, len(reply.Calls), err)
		}
	}
}

func TestAKeyCommandThatNeverStopsPrintingFails(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("it has no yes")
	}
	if _, err := runKeyCommand(t.Context(), "yes"); err == nil || !strings.Contains(err.Error(), "limit of 64 KiB") {
		t.Errorf("got %v", err)
	}
}
