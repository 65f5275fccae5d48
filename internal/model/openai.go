package model

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"strings"

	"github.com/sashabaranov/go-openai"

	"github.com/agentls/agentls/internal/model/textcall"
)

// askChat speaks OpenAI's chat completions.
func (c *Client) askChat(ctx context.Context, p *prompt, out *draft) error {
	fields := map[string]any{"model": c.endpoint.Model, "messages": c.chatMessages(p)}
	c.addTemperature(fields, p)
	if c.preset.Name == "openrouter" && strings.HasPrefix(c.endpoint.Model, "anthropic/") && p.use(cacheFeature) {
		fields["cache_control"] = cacheMark // these models cache only when asked
	}
	return readChat(ctx, c.chatRequest(p), out, func(request map[string]any) (io.ReadCloser, error) {
		maps.Copy(request, fields)
		return c.openStream(ctx, "chat/completions", request, p.trace)
	})
}

// chatRequest holds all but the model, the messages and the temperature. go-openai would judge
// the model by its name, drop a temperature of 0, and has no place for reasoning signatures.
func (c *Client) chatRequest(p *prompt) openai.ChatCompletionRequest {
	request := openai.ChatCompletionRequest{Tools: functionTools(p.tools), ReasoningEffort: c.effort(p)}
	if p.refused&responsesFeature != 0 && len(p.tools) > 0 {
		request.ReasoningEffort = "none"
	}
	if c.preset.Name != "mistral" && p.use(usageFeature) { // Mistral reports usage unasked
		request.StreamOptions = &openai.StreamOptions{IncludeUsage: true}
	}
	bySchema := c.facts.looseChoice || len(p.tools) == 0 && (c.local || c.preset.Local)
	if len(p.mustCall) > 0 && bySchema && p.use(formatFeature) {
		request.ResponseFormat = &openai.ChatCompletionResponseFormat{
			Type:       openai.ChatCompletionResponseFormatTypeJSONSchema,
			JSONSchema: &openai.ChatCompletionResponseFormatJSONSchema{Name: "tool_call", Schema: textcall.CallSchema(p.mustCall)},
		}
	} else if p.forceCall() {
		request.ToolChoice = "required"
	}
	return request
}

func functionTools(tools []Tool) (out []openai.Tool) {
	for _, t := range tools {
		function := &openai.FunctionDefinition{Name: t.Name, Description: t.Description, Parameters: t.Schema}
		out = append(out, openai.Tool{Type: openai.ToolTypeFunction, Function: function})
	}
	return out
}

type chatMessage struct {
	Role             string            `json:"role"`
	Content          any               `json:"content"`
	ToolCalls        []chatCall        `json:"tool_calls,omitempty"`
	ToolCallID       string            `json:"tool_call_id,omitempty"`
	ReasoningContent *string           `json:"reasoning_content,omitempty"`
	ReasoningDetails []json.RawMessage `json:"reasoning_details,omitempty"`
}

type chatCall struct {
	openai.ToolCall
	ExtraContent json.RawMessage `json:"extra_content,omitempty"`
}

// chatReplay is what a chat completions server wants back.
type chatReplay struct {
	Reasoning bool                    `json:"reasoning,omitempty"` // it came as reasoning_content
	Details   []json.RawMessage       `json:"details,omitempty"`   // OpenRouter's reasoning_details
	Extra     map[int]json.RawMessage `json:"extra,omitempty"`     // Gemini's signatures, by call
}

// unsignedCall tells Gemini that a call was not its own.
var unsignedCall = json.RawMessage(`{"google":{"thought_signature":"skip_thought_signature_validator"}}`)

var mistralModels = anyOf(`(mis|mix|dev|code|magi|mini|pix)s?tral`)

func (c *Client) chatMessages(p *prompt) []chatMessage {
	out := make([]chatMessage, 0, len(p.messages)+1)
	if p.system != "" {
		out = append(out, chatMessage{Role: openai.ChatMessageRoleSystem, Content: p.system})
	}
	for _, m := range imagesAfterResults(p.messages) {
		message := chatMessage{Role: string(m.Role), Content: chatContent(m), ToolCallID: m.CallID}
		if len(m.Calls) > 0 {
			c.addChatCalls(&message, m)
		}
		if m.Role == Assistant && message.ReasoningContent == nil && c.preset.Name == "deepseek" {
			message.ReasoningContent = new("") // it demands the field, even where there is nothing to say
		}
		out = append(out, message)
	}
	if c.preset.Name == "mistral" || mistralModels.MatchString(c.endpoint.Model) {
		return forMistral(out)
	}
	return out
}

func (c *Client) addChatCalls(message *chatMessage, m Message) {
	replay := replayed[chatReplay](m)
	for i, call := range m.Calls {
		function := openai.FunctionCall{Name: call.Name, Arguments: string(call.Arguments)}
		message.ToolCalls = append(message.ToolCalls, chatCall{
			openai.ToolCall{ID: call.ID, Type: openai.ToolTypeFunction, Function: function}, replay.Extra[i],
		})
	}
	if c.preset.Name == "gemini" && len(replay.Extra) == 0 {
		message.ToolCalls[0].ExtraContent = unsignedCall
	}
	message.ReasoningDetails = replay.Details
	if replay.Reasoning {
		message.ReasoningContent = &m.Reasoning
	}
}

func chatContent(m Message) any {
	if len(m.Images) == 0 {
		if m.Text == "" {
			return nil
		}
		return m.Text
	}
	var parts []openai.ChatMessagePart
	if m.Text != "" {
		parts = append(parts, openai.ChatMessagePart{Type: openai.ChatMessagePartTypeText, Text: m.Text})
	}
	for _, image := range m.Images {
		parts = append(parts, openai.ChatMessagePart{
			Type: openai.ChatMessagePartTypeImageURL, ImageURL: &openai.ChatMessageImageURL{URL: dataURL(image)},
		})
	}
	return parts
}

func dataURL(image Image) string {
	return "data:" + image.MediaType + ";base64," + base64.StdEncoding.EncodeToString(image.Data)
}

// forMistral meets the rules of Mistral's chat template, wherever it runs: ids are nine letters or
// digits, and a user never speaks straight after a tool.
func forMistral(messages []chatMessage) (out []chatMessage) {
	shorten := func(id string) string {
		if id == "" || len(id) == 9 && !strings.ContainsAny(id, "_-") {
			return id
		}
		sum := sha256.Sum256([]byte(id))
		return hex.EncodeToString(sum[:])[:9]
	}
	for i, m := range messages {
		if i > 0 && m.Role == string(User) && messages[i-1].Role == string(Result) {
			out = append(out, chatMessage{Role: string(Assistant), Content: "I have the results."})
		}
		m.ToolCallID = shorten(m.ToolCallID)
		for j, call := range m.ToolCalls {
			m.ToolCalls[j].ID = shorten(call.ID)
		}
		out = append(out, m)
	}
	return out
}

// readChat runs a request through go-openai, with open in place of the network.
func readChat(ctx context.Context, request openai.ChatCompletionRequest, out *draft, open chatTransport) error {
	config := openai.DefaultConfig("")
	config.HTTPClient = open
	chunks, err := openai.NewClientWithConfig(config).CreateChatCompletionStream(ctx, request)
	if err != nil {
		return err
	}
	defer chunks.Close()
	decoder := chatDecoder{out: out, open: map[int]*draftCall{}}
	defer decoder.closeDetail()
	return decodeEach(chunks.RecvRaw, out, func(e struct{ Chunk chatChunk }) error { return decoder.add(e.Chunk) })
}

// A chatTransport completes and sends the request that go-openai has encoded.
type chatTransport func(request map[string]any) (io.ReadCloser, error)

func (open chatTransport) Do(r *http.Request) (*http.Response, error) {
	var encoded map[string]json.RawMessage
	if err := json.NewDecoder(r.Body).Decode(&encoded); err != nil {
		return nil, err
	}
	request := map[string]any{}
	for key, value := range encoded {
		request[key] = value
	}
	body, err := open(request)
	if err != nil {
		return nil, err
	}
	return &http.Response{StatusCode: http.StatusOK, Body: &tidyStream{Closer: body, events: newEvents(body)}}, nil
}

// A tidyStream rewrites a stream into the one shape that go-openai reads without loss: a line to
// an event, no comments, and the chunk wrapped, so that `{"error":null` is not taken for an error.
type tidyStream struct {
	io.Closer
	events  *events
	pending bytes.Buffer
}

func (s *tidyStream) Read(p []byte) (int, error) {
	if s.pending.Len() == 0 {
		data, err := s.events.next()
		if err != nil {
			return 0, err
		}
		s.pending.WriteString(`data: {"chunk":` + string(data) + "}\n")
	}
	return s.pending.Read(p)
}
