package model

import (
	"cmp"
	"context"
	"encoding/json"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
)

// discoveryTime bounds all the questions that Connect asks a server.
const discoveryTime = 3 * time.Second

// facts are what a server says about a model. The zero value assumes the best.
type facts struct {
	window      int // in use, or to ask for
	windowLimit int // above which a setting cannot go
	maxOutput   int

	noChat, noTools, noImages bool
	small                     bool // it has under smallModel parameters
	reasoning                 bool
	thinkingBudget            bool // it is an older Claude, which takes a number of tokens to think
	looseChoice               bool // tool_choice "required" lets the model write any amount of text first
	remote                    bool // a local server passes it on to a cloud
}

const smallModel = 3.5e9 // Models that are called 3B have a little more than that.

func isSmall(parameters float64) bool { return parameters > 0 && parameters < smallModel }

type listing struct {
	id, owner string
	loaded    bool
	facts
}

// hostedFacts remembers hosted models by issuer. They do not change, and their lists are long.
var hostedFacts sync.Map

func (c *Client) discover(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, discoveryTime)
	defer cancel()
	nearby := c.local || c.preset.Local
	if known, ok := hostedFacts.Load(c.issuer()); ok {
		c.facts = known.(facts)
		return
	}
	switch {
	case c.preset.wire == ollamaWire:
		c.endpoint.Model, c.facts = c.discoverOllama(ctx)
	case c.preset.Name == "openai" && c.hosted(): // its list holds only names
	default:
		c.endpoint.Model, c.facts = c.discoverListed(ctx)
	}
	if c.facts == (facts{}) && (!nearby || c.preset.Name != "" && !c.preset.Local) {
		c.facts = familyFacts(c.endpoint.Model)
	} else if !nearby {
		hostedFacts.Store(c.issuer(), c.facts)
	}
}

func (c *Client) discoverListed(ctx context.Context) (string, facts) {
	models, err := c.list(ctx)
	if err != nil && c.preset.otherURL != "" && c.endpoint.BaseURL == "" {
		usual := c.base
		c.base, _ = url.Parse(c.preset.otherURL)
		if models, err = c.list(ctx); err != nil {
			c.base = usual
		}
	}
	server := c.preset.Name
	if server == "" && len(models) > 0 {
		server = map[string]string{"llamacpp": "llamacpp", "organization_owner": "lmstudio"}[models[0].owner]
	}
	if server == "lmstudio" {
		if detailed := c.lmStudioModels(ctx); len(detailed) > 0 {
			models = detailed
		}
	}
	name, found := c.choose(models)
	if server == "llamacpp" {
		small := found.small
		found = c.llamaCppFacts(ctx, name)
		found.small = small
	}
	return name, found
}

var notForChat = anyOf(`embed`, `rerank`, `whisper`, `\btts\b`, `\bbge-`, `minilm`)

// choose finds the named model. With none named, it picks one if the server is the user's own.
func (c *Client) choose(models []listing) (string, facts) {
	name := c.endpoint.Model
	if name == "" && (c.local || c.preset.Local) {
		best := 0
		for _, m := range models {
			if score := m.merit(); score > best {
				name, best = m.id, score
			}
		}
	}
	if i := slices.IndexFunc(models, func(m listing) bool { return m.id == strings.TrimPrefix(name, "models/") }); i >= 0 {
		return name, models[i].facts
	}
	return name, facts{}
}

// merit is 0 for a model that is never picked unasked.
func (m listing) merit() int {
	if m.noChat || m.remote || notForChat.MatchString(m.id) {
		return 0
	}
	merit := 1
	if m.loaded {
		merit++
	}
	if !m.noTools {
		merit += 2
	}
	return merit
}

// Models lists the names of the server's models.
func (c *Client) Models(ctx context.Context) ([]string, error) {
	ctx, cancel := context.WithTimeout(ctx, 10*discoveryTime)
	defer cancel()
	models, err := c.list(ctx)
	if err != nil {
		return nil, c.explain(err)
	}
	names := make([]string, len(models))
	for i, m := range models {
		names[i] = m.id
	}
	return names, nil
}

func (c *Client) list(ctx context.Context) ([]listing, error) {
	path := "models"
	switch c.preset.wire {
	case ollamaWire:
		return c.ollamaModels(ctx)
	case anthropicWire:
		path = "v1/models?limit=1000"
	}
	var answer json.RawMessage
	if err := c.fetch(ctx, path, nil, &answer); err != nil {
		return nil, err
	}
	// Fields of an unexpected type are skipped, and Together sends the list bare.
	var list struct{ Data []listedModel }
	if _ = json.Unmarshal(answer, &list); list.Data == nil {
		_ = json.Unmarshal(answer, &list.Data)
	}
	var models []listing
	for _, m := range list.Data {
		models = append(models, listing{id: strings.TrimPrefix(m.ID, "models/"), owner: m.Owner, facts: m.facts()})
	}
	return models, nil
}

// listedModel has the fields of every provider's /models.
type listedModel struct {
	ID         string
	Owner      string   `json:"owned_by"`
	VLLM       int      `json:"max_model_len"`
	OpenRouter int      `json:"context_length"`
	Groq       int      `json:"context_window"`
	Mistral    int      `json:"max_context_length"`
	Anthropic  int      `json:"max_input_tokens"`
	MaxOutput  int      `json:"max_tokens"`
	Parameters []string `json:"supported_parameters"`
	Meta       struct {
		Parameters float64 `json:"n_params"`
	}
	Architecture struct {
		Inputs []string `json:"input_modalities"`
	}
	Capabilities struct {
		Tools      *bool `json:"function_calling"`
		Vision     *bool
		ImageInput struct{ Supported *bool } `json:"image_input"`
		Thinking   struct {
			Supported bool
			Types     struct{ Adaptive struct{ Supported bool } }
		}
	}
}

func (m listedModel) facts() facts {
	can := m.Capabilities
	return facts{
		window:    cmp.Or(m.VLLM, m.OpenRouter, m.Groq, m.Mistral, m.Anthropic),
		maxOutput: m.MaxOutput,
		small:     isSmall(m.Meta.Parameters),
		noTools:   isFalse(can.Tools) || m.Parameters != nil && !slices.Contains(m.Parameters, "tools"),
		noImages: isFalse(can.Vision) || isFalse(can.ImageInput.Supported) ||
			m.Architecture.Inputs != nil && !slices.Contains(m.Architecture.Inputs, "image"),
		reasoning:      can.Thinking.Supported || slices.Contains(m.Parameters, "reasoning"),
		thinkingBudget: can.Thinking.Supported && !can.Thinking.Types.Adaptive.Supported,
	}
}

func isFalse(stated *bool) bool { return stated != nil && !*stated }

// families covers hosted models whose providers list no facts. The first match wins. A window is
// the least that its family takes as input.
var families = []struct {
	name *regexp.Regexp
	facts
}{
	{anyOf(`^gpt-5.*-chat`, `^gpt-4o`, `^gpt-4-turbo`), facts{window: 128_000}},
	{anyOf(`^gpt-[5-9]`), facts{window: 272_000, reasoning: true}},
	{anyOf(`^gpt-4\.1`), facts{window: 1_000_000}},
	{anyOf(`^o3-mini`), facts{window: 200_000, reasoning: true, noImages: true}},
	{anyOf(`^o[134]\b`, `^codex`), facts{window: 200_000, reasoning: true}},
	{anyOf(`^claude`), facts{window: 200_000}},
	{anyOf(`^(models/)?gemini`), facts{window: 1_000_000, reasoning: true}},
	{anyOf(`^deepseek-(chat|reasoner|v\d)`), facts{window: 128_000, reasoning: true, noImages: true}},
}

func familyFacts(model string) facts {
	for _, family := range families {
		if family.name.MatchString(model) {
			return family.facts
		}
	}
	return facts{}
}
