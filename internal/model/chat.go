package model

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/agentls/agentls/internal/model/textcall"
)

// Chat asks for the next message and streams it to on, which may be nil. It retries what may pass
// and leaves out what the server refuses. If the prompt is too long the error is an
// *OverflowError; if ctx ends it is ctx's.
func (c *Client) Chat(ctx context.Context, r Request, on func(Delta)) (reply Reply, err error) {
	if on == nil {
		on = func(Delta) {}
	}
	if err := c.needModel(ctx); err != nil {
		return Reply{}, err
	}
	notify := func(notice string) { on(Delta{Notice: notice}) }
	if !c.seesImages(c.refusals()) && hasNewImages(r.Messages) {
		notify(noImagesNotice)
	}
	err = c.persist(ctx, notify, func() (err error) {
		for {
			p := c.prepare(r)
			reply, err = c.ask(ctx, p, on)
			if !c.fallBack(err, p.used, notify) {
				return err
			}
		}
	})
	return reply, err
}

// needModel fails if the server must be told a model and none is known.
func (c *Client) needModel(ctx context.Context) error {
	if c.endpoint.Model != "" || c.local && c.preset.wire == chatWire {
		return nil
	}
	names, err := c.Models(ctx)
	switch {
	case err != nil:
		return fmt.Errorf("model is not set, and %w", err)
	case len(names) == 0 || c.local:
		return fmt.Errorf("%s has no chat model: load or pull one, or set model", c.address())
	}
	return fmt.Errorf("model is not set: %s has %s", c.address(), c.clean(strings.Join(names, ", ")))
}

// ask makes one request.
func (c *Client) ask(ctx context.Context, p *prompt, on func(Delta)) (reply Reply, err error) {
	out := newDraft(p.textTools, c.window(), on)
	switch p.wire {
	case chatWire:
		err = c.askChat(ctx, p, out)
	case ollamaWire:
		err = c.askOllama(ctx, p, out)
	case anthropicWire:
		err = c.askAnthropic(ctx, p, out)
	case responsesWire:
		err = c.askResponses(ctx, p, out)
	}
	if err == nil {
		reply, err = out.finish(p.messages, c.issuer())
	}
	if err != nil && out.shown && ctx.Err() == nil {
		on(Delta{Restart: true})
	}
	return reply, err
}

// stream posts a request and decodes its reply into out.
func (c *Client) stream(ctx context.Context, path string, request any, p *prompt, out *draft, read func(io.Reader, *draft) error) error {
	body, err := c.openStream(ctx, path, request, p.trace)
	if err != nil {
		return err
	}
	defer body.Close()
	return read(body, out)
}

// A prompt is a Request as this server can take it.
type prompt struct {
	wire      wire
	system    string
	messages  []Message
	tools     []Tool          // sent as native tools
	textTools []textcall.Tool // looked for in the reply's text
	mustCall  []textcall.Tool
	trace     func(request, reply []byte)

	refused, used feature
}

// use reports whether the server may take a feature, and notes that the request has it.
func (p *prompt) use(f feature) bool {
	if p.refused&f != 0 {
		return false
	}
	p.used |= f
	return true
}

// forceCall reports whether to demand a native call.
func (p *prompt) forceCall() bool {
	return len(p.mustCall) > 0 && len(p.tools) > 0 && p.use(forceFeature)
}

func (c *Client) prepare(r Request) *prompt {
	p := &prompt{system: r.System, trace: r.Trace, refused: c.refusals()}
	p.wire = c.chooseWire(p)
	var offered []textcall.Tool
	for _, t := range r.Tools {
		if len(t.Schema) == 0 {
			t.Schema = json.RawMessage(`{"type":"object","properties":{}}`)
		}
		p.tools, offered = append(p.tools, t), append(offered, textcall.Tool(t))
		if slices.Contains(r.MustCall, t.Name) {
			p.mustCall = append(p.mustCall, textcall.Tool(t))
		}
	}
	if c.endpoint.ToolMode != "native" || len(p.mustCall) > 0 {
		p.textTools = offered
	}
	p.messages = c.adapt(paired(r.Messages), p)
	switch {
	case len(offered) == 0:
		p.messages = asText(p.messages)
	case !c.nativeTools(p.refused):
		p.system = strings.TrimSpace(p.system + "\n\n" + textcall.Instructions(offered))
		p.messages, p.tools = asText(p.messages), nil
	case c.endpoint.ToolMode != "native":
		p.use(toolsFeature)
	}
	p.messages = merged(p.messages)
	return p
}

// chooseWire prefers Responses for OpenAI's reasoning models: the newer ones refuse tools
// elsewhere, and all of them keep their reasoning between steps only there.
func (c *Client) chooseWire(p *prompt) wire {
	if c.preset.wire != chatWire {
		return c.preset.wire
	}
	preferred := c.preset.Name == "openai" && c.hosted() && c.facts.reasoning
	if (preferred || !p.use(chatFeature)) && p.use(responsesFeature) {
		return responsesWire
	}
	return chatWire
}

// addTemperature adds the setting, if there is one and the server takes it.
func (c *Client) addTemperature(fields map[string]any, p *prompt) {
	if c.endpoint.Temperature != nil && p.use(temperatureFeature) {
		fields["temperature"] = *c.endpoint.Temperature
	}
}

// effort is the setting, if there is one and the server takes it.
func (c *Client) effort(p *prompt) string {
	if c.endpoint.ReasoningEffort == "" || !p.use(effortFeature) {
		return ""
	}
	return strings.ToLower(c.endpoint.ReasoningEffort)
}
