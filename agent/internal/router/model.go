package router

import (
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	patience = 5 * time.Second // for the model's verdict
	maxAsked = 300             // bytes of the prompt sent; a local model may read only 30 tokens a second
	maxReply = 80              // bytes; a longer reply answers the prompt instead of labelling it
)

// instructions never vary, so a server keeps them in its cache. Without the examples, a small
// model answers the prompt.
const instructions = `Classify the text as chat (talk), code (one edit) or plan (many steps). Reply with one word.
"nice weather" = chat
"typo in the title" = code
"new shop by May" = plan
"heap or stack" = chat`

var routeName = regexp.MustCompile(`\b(chat|code|plan)\b`)

// byModel reports the one route that the model's reply names.
func byModel(ctx context.Context, text string, ask func(context.Context, string, string) (string, error)) (Route, bool) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	reply, err := ask(ctx, instructions, strconv.Quote(ends(text, maxAsked))+" =")
	if err != nil || len(strings.TrimSpace(reply)) > maxReply {
		return "", false
	}
	named := slices.Compact(routeName.FindAllString(strings.ToLower(reply), -1))
	if len(named) != 1 {
		return "", false
	}
	return Route(named[0]), true
}
