package model

import (
	"encoding/json"
	"slices"
)

// replayed decodes what the endpoint asked to get back with a message.
func replayed[T any](m Message) (data T) {
	if m.Replay != nil {
		_ = json.Unmarshal(m.Replay.Data, &data) // another protocol's data is simply not sent
	}
	return data
}

// A layout records a reply's signed reasoning and where it stood among the text and the calls,
// since it must go back in that order.
type layout[T any] []slot[T]

type slot[T any] struct {
	Reasoning *T     `json:"reasoning,omitempty"`
	Text      bool   `json:"text,omitempty"`  // with neither, the next call
	Phase     string `json:"phase,omitempty"` // OpenAI's word for what the text was: commentary or the answer
}

func (l *layout[T]) addText(phase string) { *l = append(*l, slot[T]{Text: true, Phase: phase}) }
func (l *layout[T]) addCall()             { *l = append(*l, slot[T]{}) }

func (l *layout[T]) keep(reasoning T, out *draft) {
	*l = append(*l, slot[T]{Reasoning: &reasoning})
	out.replay = l
}

// interleave puts a message's text and calls back around its reasoning.
func interleave[T any](m Message, text, calls []T) (parts []T) {
	for _, s := range replayed[layout[T]](m) {
		switch {
		case s.Reasoning != nil:
			parts = append(parts, *s.Reasoning)
		case s.Text:
			parts, text = append(parts, text...), nil
		case len(calls) > 0:
			parts, calls = append(parts, calls[0]), calls[1:]
		}
	}
	return slices.Concat(parts, text, calls)
}
