package remote

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/a2aproject/a2a-go/v2/a2a"
	"github.com/a2aproject/a2a-go/v2/a2aclient"
	"github.com/a2aproject/a2a-go/v2/a2aclient/agentcard"

	"github.com/agentls/agentls/agent/internal/web"
	"github.com/agentls/agentls/internal/display"
	"github.com/agentls/agentls/internal/model"
)

const cardPath = "/.well-known/agent-card.json"

func dialA2A(ctx context.Context, p peer) (link, []Tool, error) {
	transport, err := web.Client(p.URL, p.Headers)
	if err != nil {
		return nil, nil, err
	}
	base, _ := url.Parse(p.URL) // web.Client has checked it.
	card, err := findCard(ctx, agentcard.NewResolver(transport), base)
	if err != nil {
		return nil, nil, err
	}
	if len(card.SupportedInterfaces) == 0 {
		return nil, nil, errors.New("its card has no supportedInterfaces; agentls speaks A2A 1.0, and no earlier version")
	}
	// Cards often give the address that the agent listens on, such as 0.0.0.0. Only the user chooses hosts.
	for _, offered := range card.SupportedInterfaces {
		if address, err := url.Parse(offered.URL); err == nil {
			address.Scheme, address.User, address.Host = base.Scheme, base.User, base.Host
			offered.URL = address.String()
		}
	}
	client, err := a2aclient.NewFromCard(ctx, card, a2aclient.WithJSONRPCTransport(transport), a2aclient.WithRESTTransport(transport))
	if err != nil {
		return nil, nil, err
	}
	return a2aLink{client, p.identity()}, []Tool{toolOfCard(card)}, nil
}

// findCard takes the address of the card itself, or one of the agent under which or at whose root it lies.
func findCard(ctx context.Context, resolver *agentcard.Resolver, base *url.URL) (*a2a.AgentCard, error) {
	if strings.HasSuffix(base.Path, ".json") {
		return resolver.Resolve(ctx, base.String())
	}
	card, err := resolver.Resolve(ctx, base.String(), agentcard.WithPath(cardPath))
	if err != nil && strings.Trim(base.Path, "/") != "" {
		return resolver.Resolve(ctx, base.ResolveReference(&url.URL{Path: cardPath}).String())
	}
	return card, err
}

func toolOfCard(card *a2a.AgentCard) Tool {
	description := fmt.Appendf(nil, "Send a message to the agent %s, which sees nothing else of this session. %s", card.Name, card.Description)
	for _, skill := range card.Skills {
		description = fmt.Appendf(description, " %s: %s", skill.Name, skill.Description)
	}
	return Tool{own: "ask", Tool: model.Tool{
		Description: fmt.Sprintf("%.1024s", display.Line(string(description))),
		Schema:      json.RawMessage(`{"type":"object","properties":{"message":{"type":"string"}},"required":["message"]}`),
	}}
}
