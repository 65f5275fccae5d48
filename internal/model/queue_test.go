package model

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
)

func TestCapacity(t *testing.T) {
	type pages = map[string]string
	list := func(owner string) string { return `{"data":[{"id":"m","owned_by":"` + owner + `"}]}` }
	for name, tc := range map[string]struct {
		endpoint Endpoint
		pages    pages
		want     int
	}{
		"unknown":             {Endpoint{}, nil, 1},
		"ollama":              {Endpoint{Provider: "ollama"}, nil, 1},
		"ollama's cloud":      {Endpoint{Provider: "ollama"}, pages{"/api/show m": `{"remote_host":"https://cloud.example"}`}, unlimited},
		"koboldcpp":           {Endpoint{}, pages{"/models": list("koboldcpp")}, 1},
		"llama.cpp":           {Endpoint{BaseURL: "/v1"}, pages{"/v1/models": list("llamacpp"), "/props": `{"total_slots":3}`}, 3},
		"llama.cpp, loading":  {Endpoint{Provider: "llamacpp"}, nil, 1},
		"vllm":                {Endpoint{Provider: "vllm"}, nil, unlimited},
		"vllm by its list":    {Endpoint{}, pages{"/models": list("vllm")}, unlimited},
		"sglang":              {Endpoint{Provider: "openai"}, pages{"/models": list("sglang")}, unlimited},
		"lm studio, unloaded": {Endpoint{Provider: "lmstudio"}, pages{"/api/v1/models": `{"models":[{"key":"m"}]}`}, 1},
		"lm studio": {Endpoint{Provider: "lmstudio"}, pages{
			"/api/v1/models": `{"models":[{"key":"m","loaded_instances":[{"config":{"parallel":4}}]}]}`,
		}, 4},
		"set higher": {Endpoint{Provider: "ollama", Parallel: 4}, nil, 4},
		"set lower":  {Endpoint{Provider: "vllm", Parallel: 2}, nil, 2},
	} {
		m := serve(t)
		m.pages = tc.pages
		if got := m.connect(t, tc.endpoint).Capacity(); got != tc.want {
			t.Errorf("%s: got %d, want %d", name, got, tc.want)
		}
	}
	for set, want := range map[int]int{0: unlimited, 2: 2} {
		hosted, _ := newClient(Endpoint{Provider: "groq", Parallel: set}) // It is only judged: nothing is dialled.
		if got := hosted.Capacity(); got != want {
			t.Errorf("a hosted provider got %d, want %d", got, want)
		}
	}
}

// A heldServer answers each chat request only when the test gives it a reply.
type heldServer struct {
	*mock
	arrivals chan chan<- http.HandlerFunc
}

func serveHeld(t *testing.T) heldServer {
	arrivals := make(chan chan<- http.HandlerFunc, 16)
	return heldServer{serve(t, func(w http.ResponseWriter, r *http.Request) {
		replies := make(chan http.HandlerFunc, 1)
		arrivals <- replies
		select {
		case reply := <-replies:
			reply(w, r)
		case <-t.Context().Done():
		}
	}), arrivals}
}

// A pending is a Chat under way. Its events are "waits", "stops waiting", "retries", "notice" and at last the reply or the error.
type pending struct {
	t      *testing.T
	events chan string
	cancel context.CancelFunc
}

func startChat(t *testing.T, c *Client, r Request) pending {
	ctx, cancel := context.WithCancel(t.Context())
	p := pending{t, make(chan string, 16), cancel}
	r.Queued = func(waiting bool) { p.events <- map[bool]string{true: "waits", false: "stops waiting"}[waiting] }
	go func() {
		reply, err := c.Chat(ctx, r, func(d Delta) {
			if d.Notice != "" {
				p.events <- map[bool]string{true: "retries", false: "notice"}[d.Progress != ""]
			}
		})
		if err != nil {
			reply.Text = err.Error()
		}
		p.events <- reply.Text
	}()
	return p
}

func (p pending) expect(events ...string) pending {
	p.t.Helper()
	for _, want := range events {
		if got := <-p.events; !strings.Contains(got, want) {
			p.t.Fatalf("got %q, want %q", got, want)
		}
	}
	return p
}

func TestRequestsTakeTurnsInOrder(t *testing.T) {
	s := serveHeld(t)
	start := func() pending { return startChat(t, s.connect(t, Endpoint{Parallel: 2}), question) }
	first := start()
	firstReply := <-s.arrivals
	second := start()
	secondReply := <-s.arrivals
	third, cancelled, fourth := start().expect("waits"), start().expect("waits"), start().expect("waits")

	cancelled.cancel()
	cancelled.expect("stops waiting", "context canceled")
	secondReply <- say("two")
	second.expect("two")
	third.expect("stops waiting")
	thirdReply := <-s.arrivals
	if len(fourth.events) > 0 {
		t.Fatal("three ran at once")
	}
	first.cancel()
	first.expect("context canceled")
	<-s.arrivals <- say("four")
	fourth.expect("stops waiting", "four")
	thirdReply <- say("three")
	third.expect("three")
	firstReply <- say("too late")
}

func TestTheLowerLimitOfTwoClientsHolds(t *testing.T) {
	s := serveHeld(t)
	narrow := startChat(t, s.connect(t, Endpoint{Parallel: 1}), question)
	reply := <-s.arrivals
	wide := startChat(t, s.connect(t, Endpoint{Parallel: 8}), question).expect("waits")
	reply <- say("one")
	<-s.arrivals <- say("two")
	narrow.expect("one")
	wide.expect("stops waiting", "two")
}

func TestARetrysPauseHoldsNoTurn(t *testing.T) {
	s := serveHeld(t)
	c := s.connect(t, Endpoint{})
	pausing := startChat(t, c, question)
	<-s.arrivals <- status(429, "later", "Retry-After", "119")
	pausing.expect("retries")
	other := startChat(t, c, question)
	<-s.arrivals <- say("Hi")
	other.expect("Hi")
}

func TestARequestKeepsItsTurnWhileItAdapts(t *testing.T) {
	s := serveHeld(t)
	c := s.connect(t, Endpoint{})
	first := startChat(t, c, question)
	reply := <-s.arrivals
	second := startChat(t, c, question).expect("waits")
	reply <- status(400, "this model does not support tools")
	<-s.arrivals <- say("one")
	first.expect("notice", "one")
	<-s.arrivals <- say("two")
	second.expect("stops waiting", "two")
}

func TestEmbeddingsAndShortRequestsDoNotWait(t *testing.T) {
	s := serveHeld(t)
	s.pages["/embeddings m"] = `{"data":[{"embedding":[1]}]}`
	c := s.connect(t, Endpoint{})
	startChat(t, c, question)
	<-s.arrivals
	if _, err := c.Embed(t.Context(), []string{"a"}); err != nil {
		t.Error(err)
	}
	short := startChat(t, c, Request{Messages: question.Messages, SkipQueue: true})
	<-s.arrivals <- say("code")
	short.expect("code")
}

func TestRequestsThatFillASharedWindowGoAgainOneAtATime(t *testing.T) {
	full := status(500, `{"error":{"code":500,"message":"Context size has been exceeded.","type":"server_error"}}`)
	s := serveHeld(t)
	s.pages["/props"] = `{"total_slots":4}`
	c := s.connect(t, Endpoint{Provider: "llamacpp"})
	first := startChat(t, c, question)
	firstReply := <-s.arrivals
	second := startChat(t, c, question)
	secondReply := <-s.arrivals

	firstReply <- full
	first.expect("notice", "waits")
	secondReply <- full
	second.expect("notice", "waits")
	<-s.arrivals <- say("one")
	first.expect("stops waiting", "one")
	<-s.arrivals <- full // Alone, it is too long itself.
	second.expect("stops waiting", "shorten the conversation")
}

func TestAPanicGivesUpTheTurn(t *testing.T) {
	var q queue
	func() {
		defer func() { _ = recover() }()
		_, _ = q.run(t.Context(), &turn{capacity: 1, started: make(chan struct{})}, nil, func() error { panic("in a callback") })
	}()
	ran := errors.New("ran")
	_, err := q.run(t.Context(), &turn{capacity: 1, started: make(chan struct{})}, func(bool) { t.Fatal("it waits") }, func() error { return ran })
	has(t, fmt.Sprint(err), "ran")
}

func TestAGroupSharesATurnOnlyWhereTheCapacityIsAGuess(t *testing.T) {
	s, grouped := serveHeld(t), question
	grouped.Group = "one"
	first := startChat(t, s.connect(t, Endpoint{}), grouped)
	firstReply := <-s.arrivals
	second := startChat(t, s.connect(t, Endpoint{}), grouped)
	<-s.arrivals <- say("two")
	second.expect("two")
	limited := startChat(t, s.connect(t, Endpoint{Parallel: 1}), grouped).expect("waits")
	firstReply <- say("one")
	first.expect("one")
	<-s.arrivals <- say("three")
	limited.expect("stops waiting", "three")
}
