package remote

import (
	"context"
	"fmt"
	"iter"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/a2aproject/a2a-go/v2/a2a"
	"github.com/a2aproject/a2a-go/v2/a2asrv"

	"github.com/agentls/agentls/internal/config"
)

// travel is the agent of testdata/travel_agent.py, on the Go SDK.
type travel struct{ cancelled atomic.Int32 }

func (a *travel) Execute(ctx context.Context, c *a2asrv.ExecutorContext) iter.Seq2[a2a.Event, error] {
	return func(yield func(a2a.Event, error) bool) {
		say := func(text string) *a2a.Message {
			return &a2a.Message{ID: a2a.NewMessageID(), Role: a2a.MessageRoleAgent, ContextID: c.ContextID, Parts: a2a.ContentParts{a2a.NewTextPart(text)}}
		}
		set := func(state a2a.TaskState, text string) { yield(a2a.NewStatusUpdateEvent(c, state, say(text)), nil) }
		switch text := c.Message.Parts[0].Text(); {
		case c.StoredTask != nil:
			yield(a2a.NewArtifactEvent(c, a2a.NewTextPart("Booked "), a2a.NewTextPart(text), a2a.NewDataPart(map[string]any{"seat": "12A"})), nil)
			set(a2a.TaskStateCompleted, "Done.")
		case text == "context":
			yield(say(c.ContextID), nil)
		case text == "cancelled":
			yield(say(fmt.Sprint(a.cancelled.Load())), nil)
		case !yield(a2a.NewSubmittedTask(c, c.Message), nil):
		case text == "book":
			set(a2a.TaskStateInputRequired, "Where to?")
		case text == "wait":
			set(a2a.TaskStateWorking, "Searching.")
			<-ctx.Done()
		default:
			set(a2a.TaskStateFailed, "No seats.")
		}
	}
}

func (a *travel) Cancel(_ context.Context, c *a2asrv.ExecutorContext) iter.Seq2[a2a.Event, error] {
	a.cancelled.Add(1)
	return func(yield func(a2a.Event, error) bool) {
		yield(a2a.NewStatusUpdateEvent(c, a2a.TaskStateCanceled, nil), nil)
	}
}

// serveTravel gives an agent whose card names a host at which it is not.
func serveTravel(t *testing.T) (address string, down *atomic.Bool) {
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a card led to another host") }))
	t.Cleanup(elsewhere.Close)
	routes := http.NewServeMux()
	routes.Handle("/rpc", a2asrv.NewJSONRPCHandler(a2asrv.NewHandler(&travel{})))
	routes.Handle(cardPath, a2asrv.NewStaticAgentCardHandler(&a2a.AgentCard{
		Name: "Travel", Description: "Books trips.", Skills: []a2a.AgentSkill{{Name: "Flights", Description: "Finds seats."}},
		SupportedInterfaces: []*a2a.AgentInterface{a2a.NewAgentInterface(elsewhere.URL+"/rpc", a2a.TransportProtocolJSONRPC)},
	}))
	routes.HandleFunc("/old.json", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"protocolVersion": "0.3.0", "url": "/rpc"}`)
	})
	routes.HandleFunc("/null.json", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `{"supportedInterfaces": [null]}`) })
	down = new(atomic.Bool)
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if down.Load() {
			panic(http.ErrAbortHandler)
		}
		routes.ServeHTTP(w, r)
	}))
	t.Cleanup(site.Close)
	return site.URL, down
}

func message(text string) string { return fmt.Sprintf(`{"message": %q}`, text) }

// travelWith goes through messages, a request for input, a failure, and a long task that is cancelled.
func travelWith(t *testing.T, address string) {
	s := newSession(t, config.Settings{A2A: servers{"travel": {URL: address}}})
	if got := s.tool("travel__ask").Description; !strings.HasSuffix(got, "Books trips. Flights: Finds seats.") {
		t.Errorf("the description is %q", got)
	}
	conversation := s.call(t.Context(), "travel__ask", message("context"))
	s.expect("travel__ask", message("book"), "The agent needs more input.*Where to\\?")
	if other := s.next().call(t.Context(), "travel__ask", message("context")); other == conversation || strings.Contains(other, " ") {
		t.Errorf("another session's context is %q", other)
	}
	s.expect("travel__ask", message("Oslo"), `Booked Oslo\n{"seat":"12A"}\nDone.`)
	s.expect("travel__ask", message("moon"), "error: the agent's task ended as failed: No seats.")
	s.expect("travel__ask", "{}", "error: give the message.*")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	s.show = func(progress string) {
		if progress == "Searching.\n" {
			cancel()
		}
	}
	if got := s.call(ctx, "travel__ask", message("wait")); got != "error: context canceled" {
		t.Errorf("a cancelled call gives %q", got)
	}
	s.expect("travel__ask", message("cancelled"), "1")
	s.expect("travel__ask", message("context"), conversation)
	s.warned()
}

func TestA2A(t *testing.T) {
	for _, path := range []string{"", "/rpc", cardPath} {
		site, _ := serveTravel(t)
		travelWith(t, site+path)
	}
}

func TestABadCardOrALostAgentCostsOneWarning(t *testing.T) {
	site, down := serveTravel(t)
	s := newSession(t, config.Settings{A2A: servers{"null": {URL: site + "/null.json"}, "old": {URL: site + "/old.json"}, "travel": {URL: site}}})
	s.show = func(string) { down.Store(true) }
	for range 2 {
		s.expect("travel__ask", message("wait"), "error: the A2A agent travel has failed: .*")
	}
	s.warned("malformed", "speaks A2A 1.0", "travel has failed")
}
