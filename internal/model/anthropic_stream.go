package model

import (
	"cmp"
	"io"
	"strings"
)

type anthropicEvent struct {
	Type    string
	Index   int
	Message struct{ Usage anthropicUsage }
	Block   block `json:"content_block"`
	Delta   struct {
		Text, Thinking, Signature string
		JSON                      string `json:"partial_json"`
		StopReason                string `json:"stop_reason"`
	}
	Usage anthropicUsage
}

type anthropicUsage struct {
	Input   int `json:"input_tokens"`
	Read    int `json:"cache_read_input_tokens"`
	Written int `json:"cache_creation_input_tokens"`
	Output  int `json:"output_tokens"`
}

type anthropicDecoder struct {
	out    *draft
	open   map[int]*openBlock
	layout layout[block]
	usage  anthropicUsage
}

type openBlock struct {
	block
	thinking, signature strings.Builder
	call                *draftCall
}

func readAnthropic(body io.Reader, out *draft) error {
	decoder := anthropicDecoder{out: out, open: map[int]*openBlock{}}
	return decodeEach(newEvents(body).next, out, decoder.add)
}

func (d *anthropicDecoder) add(e anthropicEvent) error {
	b := d.open[e.Index]
	switch {
	case e.Type == "message_start":
		d.count(e.Message.Usage)
	case e.Type == "content_block_start":
		d.start(e.Index, e.Block)
	case e.Type == "content_block_delta" && b != nil:
		d.out.addText(e.Delta.Text)
		d.think(b, e.Delta.Thinking)
		b.signature.WriteString(e.Delta.Signature)
		if b.call != nil {
			d.out.addArguments(b.call, e.Delta.JSON)
		}
	case e.Type == "content_block_stop" && b != nil:
		d.stop(b)
		delete(d.open, e.Index)
	case e.Type == "message_delta":
		d.count(e.Usage)
		return d.finish(e.Delta.StopReason)
	}
	return nil
}

func (d *anthropicDecoder) start(index int, first block) {
	b := &openBlock{block: first}
	d.open[index] = b
	d.out.addText(first.Text)
	if first.Thinking != nil {
		d.think(b, *first.Thinking)
	}
	if first.Type == "tool_use" {
		b.call = d.out.addCall(first.ID, first.Name)
	}
}

func (d *anthropicDecoder) think(b *openBlock, piece string) {
	b.thinking.WriteString(piece)
	d.out.addReasoning(piece)
}

func (d *anthropicDecoder) stop(b *openBlock) {
	switch b.Signature += b.signature.String(); {
	case b.call != nil:
		if b.call.arguments.Len() == 0 && string(b.Input) != "{}" { // a gateway sent the call whole
			d.out.addArguments(b.call, string(b.Input))
		}
		d.layout.addCall()
	case b.Type == "text":
		d.layout.addText("")
	case b.Type == "redacted_thinking":
		d.layout.keep(b.block, d.out)
	case b.Signature != "": // thinking without one is refused
		b.Thinking = new(b.thinking.String())
		d.layout.keep(b.block, d.out)
	}
}

func (d *anthropicDecoder) finish(reason string) error {
	switch reason {
	case "":
		return nil
	case "refusal":
		return errFiltered
	case "model_context_window_exceeded":
		return newServerError(0, nil, []byte(reason))
	}
	d.out.finished, d.out.truncated = true, reason == "max_tokens"
	return nil
}

func (d *anthropicDecoder) count(latest anthropicUsage) {
	u := &d.usage
	u.Input, u.Read = cmp.Or(latest.Input, u.Input), cmp.Or(latest.Read, u.Read)
	u.Written, u.Output = cmp.Or(latest.Written, u.Written), cmp.Or(latest.Output, u.Output)
	d.out.usage = Usage{Input: u.Input + u.Read + u.Written, Cached: u.Read, Output: u.Output}
}
