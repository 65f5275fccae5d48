package loop

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/agentls/agentls/agent/internal/tool"
	"github.com/agentls/agentls/internal/event"
	"github.com/agentls/agentls/internal/model"
)

// Tools are what a model can call.
type Tools struct {
	List []tool.Tool
	// ReadOnly hides and refuses the tools that write.
	ReadOnly bool
	// Budget is the one that the tools read. The loop keeps it in step with the window.
	Budget *tool.Budget
	// Mask hides the secrets in a result.
	Mask func(string) string
}

// Offered describes the tools that the model may use.
func (t Tools) Offered() (offered []model.Tool) {
	for _, known := range t.List {
		if known.Effect != tool.Writes || !t.ReadOnly {
			offered = append(offered, known.Tool)
		}
	}
	return offered
}

// Has reports whether there is a tool of that name.
func (t Tools) Has(name string) bool { return t.find(name).Run != nil }

func (t Tools) find(name string) tool.Tool {
	if i := slices.IndexFunc(t.List, func(known tool.Tool) bool { return known.Name == name }); i >= 0 {
		return t.List[i]
	}
	return tool.Tool{}
}

func (t Tools) offeredNames() (names []string) {
	for _, offered := range t.Offered() {
		names = append(names, offered.Name)
	}
	return names
}

func (t Tools) remoteNames() (names []string) {
	for _, known := range t.List {
		if known.Remote {
			names = append(names, known.Name)
		}
	}
	return names
}

// toResend names the tools whose calls in a reply were malformed, so that the server can constrain the next try.
func (t Tools) toResend(reply model.Reply) (names []string) {
	for _, call := range reply.Calls {
		switch {
		case call.Fault == "" || reply.Truncated:
		case t.Has(call.Name):
			names = append(names, call.Name)
		default:
			return t.offeredNames()
		}
	}
	return names
}

const sideBySide = 8

// Call gives one result for each call, of at most share bytes if that is not 0. A failure is a result too.
// Reads run side by side; any other call waits for all before it.
func (t Tools) Call(ctx context.Context, calls []model.Call, share int, events event.Sink) []model.Message {
	t.Budget.Share = share
	defer func() { t.Budget.Share = 0 }()
	results := make([]model.Message, len(calls))
	var reads errgroup.Group
	reads.SetLimit(sideBySide)
	for i, call := range calls {
		if t.find(call.Name).Effect == tool.Reads {
			reads.Go(func() error {
				results[i] = t.result(ctx, call, events)
				return nil
			})
			continue
		}
		_ = reads.Wait()
		results[i] = t.result(ctx, call, events)
	}
	_ = reads.Wait()
	events.Status()
	return results
}

// result runs one call, and words its outcome for the model.
func (t Tools) result(ctx context.Context, call model.Call, events event.Sink) model.Message {
	events(event.Event{Kind: event.Tool, Text: describe(call), Call: call.ID})
	known := t.find(call.Name)
	result, err := t.run(ctx, known, call)
	if err != nil && ctx.Err() != nil {
		err = errors.New("the user cancelled the task before this call finished")
	}
	if err != nil {
		result = tool.Result{Text: "error: " + err.Error()}
	}
	text := cmp.Or(strings.ToValidUTF8(t.Mask(result.Text), "\uFFFD"), "(no output)")
	if !known.Bounded && !known.ShortResult && len(text) > t.Budget.Limit() {
		text = tool.Clip(text, t.Budget.Limit()) + "\n[To see them, make a narrower call.]"
	}
	firstLine, _, _ := strings.Cut(text, "\n")
	events(event.Event{Kind: event.Result, Text: fmt.Sprintf("%.200s", firstLine), Call: call.ID, Failed: err != nil})
	message := model.Message{Role: model.Result, CallID: call.ID, Text: text, Images: result.Images, Failed: err != nil}
	if err == nil && tool.Instructs(call) {
		message.Keep = []string{text}
	}
	return message
}

func (t Tools) run(ctx context.Context, known tool.Tool, call model.Call) (result tool.Result, err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("%s broke down (%v); try another way", call.Name, fault)
		}
	}()
	switch {
	case ctx.Err() != nil:
		return result, ctx.Err()
	case call.Fault != "":
		return result, errors.New(call.Fault)
	case known.Run == nil:
		return result, fmt.Errorf("there is no tool %q; use one of: %s", call.Name, strings.Join(t.offeredNames(), ", "))
	case known.Effect == tool.Writes && t.ReadOnly:
		return result, errors.New("this mode changes no files; describe the change in your reply instead")
	}
	return known.Run(ctx, call.Arguments)
}

// subjects are the arguments that say what a call is about, the most telling first.
var subjects = []string{"pattern", "query", "command", "path", "file_path", "filename", "name", "url", "task", "question", "note"}

// describe names a call in one line, by its tool and its subject.
func describe(call model.Call) string {
	var arguments map[string]any
	_ = json.Unmarshal(call.Arguments, &arguments)
	for _, key := range subjects {
		if subject, ok := arguments[key].(string); ok {
			return fmt.Sprintf("%s %.120s", call.Name, strings.Join(strings.Fields(subject), " "))
		}
	}
	return call.Name
}
