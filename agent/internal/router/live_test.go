package router

import (
	"context"
	"os"
	"testing"
	"time"

	"github.com/agentls/agentls/internal/model"
)

// TestHybrid measures the rules together with the model that the environment names.
func TestHybrid(t *testing.T) {
	endpoint := model.Endpoint{BaseURL: os.Getenv("AGENTLS_ROUTER_URL"), Model: os.Getenv("AGENTLS_ROUTER_MODEL"), Temperature: new(0.0)}
	if endpoint.BaseURL == "" || endpoint.Model == "" {
		t.Skip("AGENTLS_ROUTER_URL and AGENTLS_ROUTER_MODEL name no model")
	}
	client, err := model.Connect(t.Context(), endpoint, false)
	if err != nil {
		t.Fatal(err)
	}
	var waits []time.Duration
	ask := func(ctx context.Context, system, user string) (string, error) {
		start := time.Now()
		reply, err := client.Chat(ctx, model.Request{System: system, Messages: []model.Message{{Role: model.User, Text: user}}}, nil)
		waits = append(waits, time.Since(start).Round(10*time.Millisecond))
		return reply.Text, err
	}
	if _, err := ask(t.Context(), instructions, "hello"); err != nil { // loads the model
		t.Fatal(err)
	}
	for _, name := range []string{"tuning", "heldout-short", "heldout-long"} {
		t.Run(name, func(t *testing.T) {
			waits = nil
			s := measure(examples(t, name), ask)
			t.Log(s, waits)
			if s.percent("all") <= 90 {
				t.Error("want over 90%")
			}
		})
	}
}
