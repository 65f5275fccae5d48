package router

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"time"
)

// patience is how long a task waits for the model's verdict.
const patience = 5 * time.Second

// instructions never vary, so a server keeps them in its cache.
const instructions = `Label the message with one word.
chat: a question, explanation or small talk
code: asks for one code change or snippet
plan: asks for a plan or work in several steps`

var routeName = regexp.MustCompile(`\b(chat|code|plan)\b`)

// byModel reports the one route that the model's reply names.
func byModel(ctx context.Context, prompt string, ask func(context.Context, string, string) (string, error)) (Route, bool) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	reply, err := ask(ctx, instructions, prompt)
	named := slices.Compact(routeName.FindAllString(strings.ToLower(reply), -1))
	if err != nil || len(named) != 1 {
		return "", false
	}
	return Route(named[0]), true
}
