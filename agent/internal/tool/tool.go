// Package tool holds what a model can do, a file for each tool. Every error says what to try next.
package tool

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/agentls/agentls/internal/model"
)

// Effect decides when a tool may run.
type Effect int

// The effects.
const (
	Reads  Effect = iota // runs side by side with its neighbours in a reply
	Acts                 // runs alone, in order
	Writes               // as Acts, and only in a mode that changes files
)

// Tool is something that a model can call.
type Tool struct {
	model.Tool
	Effect      Effect
	Example     string     // the arguments of a typical call
	Bounded     bool       // it keeps its results within Budget.Limit itself, so that nobody need cut them
	ShortResult bool       // its result is a line or two, so it needs no share of the window
	Remote      bool       // another program describes and runs it
	Full        model.Tool // the description for a large window, with every argument; zero if it is the same
	Run         func(ctx context.Context, arguments json.RawMessage) (Result, error)
}

// Result is what the model is told.
type Result struct {
	Text   string
	Images []model.Image
}

// Spec describes a tool for New.
type Spec struct {
	Name, Description string
	// More follows Description for a model with a large window.
	More string
	// Parameters lists the arguments as "path start_line?:integer": a string, and required, unless marked.
	// The type "strings" is a list of strings. One that starts with "+" works for every model, but is shown
	// only with More. One that starts with "-" is a habit from other agents, which works but is never shown.
	// Schema, if set, is used instead.
	Parameters, Schema   string
	Example              string
	Effect               Effect
	Bounded, ShortResult bool
}

// New makes a tool of a function that takes its arguments as a struct, and gives text or a Result.
func New[A any, R string | Result](spec Spec, run func(context.Context, A) (R, error)) Tool {
	schemaWithout := func(marks string) json.RawMessage {
		if spec.Schema != "" {
			return json.RawMessage(spec.Schema)
		}
		isMarked := func(parameter string) bool { return strings.ContainsAny(parameter[:1], marks) }
		return schemaOf(slices.DeleteFunc(strings.Fields(spec.Parameters), isMarked))
	}
	short, full, schema := schemaWithout("+-"), schemaWithout("-"), schemaWithout("")
	return Tool{
		Tool:   model.Tool{Name: spec.Name, Description: spec.Description, Schema: short},
		Full:   model.Tool{Name: spec.Name, Description: strings.TrimSpace(spec.Description + " " + spec.More), Schema: full},
		Effect: spec.Effect, Example: spec.Example, Bounded: spec.Bounded, ShortResult: spec.ShortResult,
		Run: func(ctx context.Context, raw json.RawMessage) (Result, error) {
			var arguments A
			if err := decodeArguments(raw, schema, &arguments); err != nil {
				return Result{}, fmt.Errorf("%w. Call %s with arguments like %s", err, spec.Name, spec.Example)
			}
			out, err := run(ctx, arguments)
			if text, ok := any(out).(string); ok {
				return Result{Text: text}, err
			}
			return any(out).(Result), err
		},
	}
}

// schemaOf keeps the properties in order, since small models fill them in as listed.
func schemaOf(parameters []string) json.RawMessage {
	var properties, required []string
	for _, parameter := range parameters {
		name, kind, _ := strings.Cut(strings.TrimLeft(parameter, "+-"), ":")
		name, optional := strings.CutSuffix(name, "?")
		switch kind {
		case "":
			kind = `"string"`
		case "strings":
			kind = `"array","items":{"type":"string"}`
		default:
			kind = `"` + kind + `"`
		}
		properties = append(properties, fmt.Sprintf(`%q:{"type":%s}`, name, kind))
		if !optional {
			required = append(required, `"`+name+`"`)
		}
	}
	return fmt.Appendf(nil, `{"type":"object","properties":{%s},"required":[%s]}`,
		strings.Join(properties, ","), strings.Join(required, ","))
}

// Clip cuts a text to at most limit bytes, at the end of a line where there is one, and says so.
func Clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	kept := text[:limit]
	if end := strings.LastIndexByte(kept, '\n'); end > limit/2 {
		kept = kept[:end]
	}
	return fmt.Sprintf("%s\n[%d more bytes are cut off]", strings.ToValidUTF8(kept, ""), len(text)-len(kept))
}
