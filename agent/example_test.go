package agent_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"

	"github.com/agentls/agentls/agent"
	"github.com/agentls/agentls/internal/e2e"
)

// An agent of your own takes a name, a prompt and tools. With a Root it would also get the coding tools.
func Example() {
	// A scripted model stands in for a real one. Without Settings, those of the user apply.
	model := e2e.NewModel("call tide {\"port\": \"Brest\"}\nsay Leave at 14:05.")
	defer model.Close()

	pilot, err := agent.New(agent.Options{
		Name:     "Pilot",
		Prompt:   "You plan boat trips.",
		Settings: model.Settings(),
		Tools: []agent.Tool{{
			Name:        "tide",
			Description: "Give the next high tide at a port.",
			Schema:      json.RawMessage(`{"type": "object", "properties": {"port": {"type": "string"}}}`),
			ReadOnly:    true,
			Run: func(_ context.Context, arguments json.RawMessage) (string, error) {
				var place struct{ Port string }
				err := json.Unmarshal(arguments, &place)
				fmt.Println("looking up", place.Port)
				return "14:05", err
			},
		}},
	})
	if err != nil {
		log.Fatal(err)
	}
	defer pilot.Close()

	session := pilot.NewSession()
	if err := session.Ask(agent.Request{Prompt: "When can I leave Brest?"}); err != nil {
		log.Fatal(err)
	}
	fmt.Println(session.Wait(context.Background()).Answer)
	// Output:
	// looking up Brest
	// Leave at 14:05.
}
