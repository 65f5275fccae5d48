package loop

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/agentls/agentls/agent/internal/thread"
	"github.com/agentls/agentls/agent/internal/tool"
	"github.com/agentls/agentls/internal/event"
	"github.com/agentls/agentls/internal/model"
)

// bench is a loop with a scripted model and three tools: echo reads, bump writes, and crash panics.
type bench struct {
	Config
	thread   thread.Thread
	requests []model.Request
	bumps    uint64
}

type step func() (model.Reply, error)

func say(text string) step {
	return func() (model.Reply, error) {
		return model.Reply{Message: model.Message{Role: model.Assistant, Text: text}}, nil
	}
}

// call takes each call as "name text". The text "!" makes it malformed.
func call(calls ...string) step {
	return func() (model.Reply, error) {
		reply := model.Reply{Message: model.Message{Role: model.Assistant}}
		for i, line := range calls {
			name, text, _ := strings.Cut(line, " ")
			arguments, _ := json.Marshal(map[string]string{"text": text})
			made := model.Call{ID: fmt.Sprint("c", i), Name: name, Arguments: arguments}
			if text == "!" {
				made.Fault = "malformed"
			}
			reply.Calls = append(reply.Calls, made)
		}
		return reply, nil
	}
}

// newBench plays the steps in order, and the last one for ever.
func newBench(steps ...step) *bench {
	type arguments struct{ Text string }
	b, budget, ignore := &bench{}, &tool.Budget{}, func(event.Event) {}
	define := func(name string, effect tool.Effect, run func(text string) string) tool.Tool {
		return tool.New(tool.Spec{Name: name, Parameters: "text?", Effect: effect},
			func(_ context.Context, a arguments) (string, error) { return run(a.Text), nil })
	}
	b.Config = Config{
		Model: func(_ context.Context, request model.Request) (model.Reply, error) {
			b.requests = append(b.requests, request)
			return steps[min(len(b.requests), len(steps))-1]()
		},
		Tools: Tools{Budget: budget, Mask: strings.NewReplacer("hunter2", "[mask]").Replace, List: []tool.Tool{
			define("echo", tool.Reads, func(text string) string { return text }),
			define("bump", tool.Writes, func(string) string { b.bumps++; return "bumped" }),
			define("crash", tool.Acts, func(string) string { panic("oops") }),
		}},
		Window: &Window{
			Size: 6000, Budget: budget, Events: ignore, OnUnseenResults: func() {},
			Summariser: func(context.Context, model.Request) (model.Reply, error) { return say("in short")() },
			Essentials: func() (string, string) { return "the prompt", "a fact" },
		},
		Events: ignore, Fingerprint: func() uint64 { return b.bumps },
	}
	b.Window.SetBudget()
	b.thread.AddUser("the prompt")
	return b
}

func (b *bench) run(ctx context.Context) (string, error) { return Run(ctx, b.Config, &b.thread) }

func (b *bench) texts(role model.Role) (texts []string) {
	for _, m := range b.thread.Messages {
		if m.Role == role {
			texts = append(texts, m.Text)
		}
	}
	return texts
}

func TestEachCallGetsOneResultInOrder(t *testing.T) {
	b := newBench(call("echo hunter2", "crash", "nonsense", "bump", "echo"), say("Done."))
	answer, err := b.run(t.Context())
	want := []string{
		"[mask]", "error: crash broke down (oops); try another way",
		`error: there is no tool "nonsense"; use one of: echo, bump, crash`, "bumped", "(no output)",
	}
	if got := b.texts(model.Result); answer != "Done." || err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v after %q", answer, err, got)
	}
}

func TestReadOnlyHidesAndRefusesWrites(t *testing.T) {
	b := newBench(call("bump"), say("Done."))
	b.Tools.ReadOnly = true
	if _, err := b.run(t.Context()); err != nil || b.bumps != 0 || len(b.requests[0].Tools) != 2 {
		t.Errorf("%d writes ran, with %d tools offered (%v)", b.bumps, len(b.requests[0].Tools), err)
	}
}

func TestAModelThatGetsNowhereIsStopped(t *testing.T) {
	for want, tc := range map[string]struct {
		step     step
		requests int
	}{
		"keeps repeating the call echo": {call("echo same"), 7},
		"malformed":                     {call("echo !"), 4},
		"empty replies":                 {say(""), 3},
	} {
		b := newBench(tc.step)
		if _, err := b.run(t.Context()); err == nil || !strings.Contains(err.Error(), want) || len(b.requests) != tc.requests {
			t.Errorf("%s: got %v after %d requests", want, err, len(b.requests))
		}
	}
	b := newBench(append(slices.Repeat([]step{call("bump")}, 10), say("Done."))...)
	if _, err := b.run(t.Context()); err != nil {
		t.Errorf("a call that changes something each time is no repeat: %v", err)
	}
}

func TestAMalformedCallIsDemandedAgainOnce(t *testing.T) {
	b := newBench(call("bump !"), call("bump"), say("Done."))
	_, _ = b.run(t.Context())
	if got := fmt.Sprint(b.requests[0].MustCall, b.requests[1].MustCall, b.requests[2].MustCall); got != "[] [bump] []" || b.bumps != 1 {
		t.Errorf("demanded %s, and %d calls ran", got, b.bumps)
	}
}

func TestFollowUpsKeepTheModelGoing(t *testing.T) {
	b := newBench(say("first"), say("second"), say("by the way"))
	followUps := []FollowUp{{Text: "again", MustCall: []string{"echo"}}, {Text: "one more thing", Aside: true}, {}}
	b.FollowUp = func(context.Context, string) (next FollowUp, _ error) {
		next, followUps = followUps[0], followUps[1:]
		return next, nil
	}
	answer, err := b.run(t.Context())
	if got := b.texts(model.User); answer != "second" || err != nil || len(got) != 3 || len(b.requests[1].MustCall) != 1 {
		t.Errorf("got %q, %v after %q", answer, err, got)
	}
}

func TestPrepareAddsToTheNextRequest(t *testing.T) {
	b := newBench(call("echo a"), say("Done."))
	b.Prepare = func(context.Context) { b.thread.AddUser(fmt.Sprint("before ", len(b.requests))) }
	_, _ = b.run(t.Context())
	if sent := b.requests[1].Messages; sent[len(sent)-1].Text != "before 1" || sent[len(sent)-2].Role != model.Result {
		t.Errorf("the second request has %+v", sent)
	}
}

func TestACancelLeavesNoCallWithoutItsResult(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	b := newBench(func() (model.Reply, error) {
		cancel()
		return call("bump", "echo a")()
	})
	_, err := b.run(ctx)
	if results := b.texts(model.Result); !errors.Is(err, context.Canceled) || len(results) != 2 || b.bumps != 0 || len(b.requests) != 1 {
		t.Errorf("got %v with the results %q", err, results)
	}
}

func TestTheThreadIsKeptWithinTheWindow(t *testing.T) {
	var steps []step
	for i := range 20 {
		steps = append(steps, call(fmt.Sprint("echo ", i, strings.Repeat(" word", 600))))
	}
	b := newBench(append(steps, say("Done."))...)
	if _, err := b.run(t.Context()); err != nil {
		t.Fatal(err)
	}
	for i, request := range b.requests {
		if size := thread.Tokens(request.Messages...); size > b.Window.Size {
			t.Errorf("request %d has %d tokens", i, size)
		}
	}
	if first := b.thread.Messages[0].Text; !strings.Contains(first, "in short") || !strings.Contains(first, "the prompt") || !strings.Contains(first, "a fact") {
		t.Errorf("the thread starts with %q", first)
	}
}

func TestAnOverflowShrinksTheWindowAndIsRetried(t *testing.T) {
	overflow := func() (model.Reply, error) { return model.Reply{}, &model.OverflowError{Window: 3000} }
	b := newBench(overflow, say("Done."))
	before := b.Tools.Budget.Result
	if answer, err := b.run(t.Context()); answer != "Done." || err != nil || b.Window.Size != 3000 || b.Tools.Budget.Result >= before {
		t.Errorf("got %q, %v with a window of %d", answer, err, b.Window.Size)
	}
	b = newBench(overflow)
	if _, err := b.run(t.Context()); err == nil || len(b.requests) != 1+overflowRetries {
		t.Errorf("got %v after %d requests", err, len(b.requests))
	}
}

// fill makes a bench with a window of the given size, whose model reads about 3,000 tokens at each step.
func fill(size, steps int) *bench {
	var script []step
	for i := range steps {
		script = append(script, call(fmt.Sprint("long ", i)))
	}
	b := newBench(append(script, say("Done."))...)
	b.Tools.List = append(b.Tools.List, tool.New(tool.Spec{Name: "long", Parameters: "text"}, func(_ context.Context, a struct{ Text string }) (string, error) {
		return a.Text + strings.Repeat(" word", 1800), nil
	}), tool.New(tool.Spec{Name: "skill", Parameters: "text"}, func(context.Context, struct{}) (string, error) {
		return "[skill release]\n" + strings.Repeat("Tag it. ", 100), nil
	}))
	b.Window.Size = size
	b.Window.SetBudget()
	return b
}

func TestALargeWindowLosesLittleAndSeldom(t *testing.T) {
	b := fill(200_000, 150)
	if _, err := b.run(t.Context()); err != nil {
		t.Fatal(err)
	}
	rewrites := 0
	for i, request := range b.requests[1:] {
		earlier := b.requests[i].Messages
		if slices.EqualFunc(earlier, request.Messages[:len(earlier)], func(a, b model.Message) bool { return a.Text == b.Text }) {
			continue
		}
		rewrites++
		if size := thread.Tokens(request.Messages...); size < 130_000 {
			t.Errorf("request %d is down to %d tokens", i+1, size)
		}
	}
	results := b.texts(model.Result)
	firstWhole := slices.IndexFunc(results, func(text string) bool { return !strings.Contains(text, "dropped") })
	if rewrites == 0 || rewrites > 6 || firstWhole == 0 || strings.Contains(fmt.Sprint(results[firstWhole:]), "dropped") {
		t.Errorf("the cache was lost %d times, and the first whole result is number %d", rewrites, firstWhole)
	}
}

func TestSkillsAndGuidanceOutlastAFullWindow(t *testing.T) {
	b := fill(16_000, 12)
	b.thread.Add(model.Message{Role: model.Assistant, Calls: []model.Call{{ID: "s", Name: "skill", Arguments: []byte(`{"text": "release"}`)}}})
	b.thread.Add(b.Tools.Call(t.Context(), b.thread.Messages[1].Calls, 0, b.Events)...)
	guidance := []string{"Instructions from web/AGENTS.md:\nUse tabs."}
	b.Guidance = func([]model.Call) (parts []string) {
		parts, guidance = guidance, nil
		return parts
	}
	if _, err := b.run(t.Context()); err != nil {
		t.Fatal(err)
	}
	for _, stage := range []string{"dropping output", "a summary", "a second summary"} {
		all := fmt.Sprint(b.texts(model.User), b.texts(model.Result))
		if strings.Count(all, "Tag it.") != 100 || strings.Count(all, "Use tabs.") != 1 || strings.Count(all, " word") > 4*1800 {
			t.Errorf("after %s, the thread has %.2000s", stage, all)
		}
		if err := b.Window.Summarise(t.Context(), &b.thread); err != nil {
			t.Fatal(err)
		}
	}
}

func TestASummaryNamesWhatItHasNoRoomToKeep(t *testing.T) {
	b := newBench()
	thread.Attach(&b.thread.Messages[0], []string{"[skill old]\n" + strings.Repeat("x", 3000), "[skill new]\n" + strings.Repeat("y", 3000)})
	b.thread.Add(model.Message{Role: model.Assistant, Text: "Done."})
	err := b.Window.Summarise(t.Context(), &b.thread)
	if text := b.thread.Messages[0].Text; err != nil || !strings.Contains(text, "need them:\n[skill old]\n") || strings.Contains(text, "xxx") || !strings.Contains(text, "yyy") {
		t.Errorf("got %v and %q", err, text)
	}
}
