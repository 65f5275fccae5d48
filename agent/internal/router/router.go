// Package router sorts a prompt into conversation, one direct change or work in several steps.
package router

import (
	"context"
)

// A Route names the kind of a request, and the role whose model serves it.
type Route string

// The routes.
const (
	Chat Route = "chat" // conversation or explanation; the default
	Code Route = "code" // one direct change or snippet
	Plan Route = "plan" // work in several steps, about code or not
)

// A Verdict is a route and what chose it.
type Verdict struct {
	Route Route  `json:"route"`
	By    string `json:"by"` // rule, model or default
}

// Decide routes a prompt. Rules claim the clear cases. The rest go to ask, which sends one system
// prompt and one user text to a model and returns the reply. A slow or garbled reply, or a nil ask,
// gives the default.
func Decide(ctx context.Context, prompt string, ask func(ctx context.Context, system, user string) (string, error)) Verdict {
	text := prose(prompt)
	if route, ok := byRule(text); ok {
		return Verdict{route, "rule"}
	}
	if ask != nil && text != "" {
		if route, ok := byModel(ctx, text, ask); ok {
			return Verdict{route, "model"}
		}
	}
	return Verdict{Chat, "default"}
}
