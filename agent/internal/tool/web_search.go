package tool

import (
	"context"

	"github.com/agentls/agentls/agent/internal/web"
)

// WebSearch gives the tool that asks the search service of the settings.
func (e *Env) WebSearch() Tool {
	return New(Spec{
		Name: "web_search", Description: "Search the web.",
		Parameters: "query", Example: `{"query": "tokio select cancellation safety"}`,
	}, func(ctx context.Context, a struct{ Query string }) (string, error) {
		return web.Search(ctx, e.Settings.WebSearch, a.Query)
	})
}
