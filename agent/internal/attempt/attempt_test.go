package attempt

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/agentls/agentls/agent/internal/evidence"
	"github.com/agentls/agentls/agent/internal/thread"
	"github.com/agentls/agentls/agent/internal/tool"
	"github.com/agentls/agentls/internal/event"
	"github.com/agentls/agentls/internal/workspace"
)

func newAttempt(t testing.TB) Attempt {
	return Attempt{workspace.NewStage(workspace.Project{Root: t.TempDir()}), &thread.Thread{}, &tool.Seen{}, evidence.NewLog(nil, nil, nil), &forkedCommit{}}
}

// write does what a step of the loop does to every part of an attempt.
func write(t testing.TB, a Attempt, name, text string) {
	if err := a.Stage.Update(t.Context(), name, func(string, bool) (string, error) { return text, nil }); err != nil {
		t.Fatal(err)
	}
	a.Seen.Set(name, text)
	a.Thread.AddUser(text)
	a.Evidence.Add(evidence.Check{Command: text})
}

// play makes the try that a text describes. A failed one does as much harm as its text is long.
func play(t *testing.T, work Attempt, text string) (Outcome, error) {
	if checks, _ := work.Evidence.Get(); len(checks) > 0 || len(work.Thread.Messages) > 0 || work.Stage.HasPending() {
		t.Errorf("%q did not start afresh", text)
	}
	kind, _, _ := strings.Cut(text, " ")
	standing := map[string]Standing{"slow": Unproven, "fails": Failed, "good": Passed}[kind]
	if kind == "error" {
		return Outcome{}, errors.New(text)
	}
	if standing != Unchanged {
		write(t, work, "f", text)
	}
	return Outcome{text, standing, func(context.Context) int { return len(text) }}, nil
}

func TestASeriesLeavesOneTryWhole(t *testing.T) {
	for _, tc := range []struct {
		tries        []string
		made, chosen int
	}{
		{[]string{"good", "never tried"}, 1, 1},
		{[]string{"slow", "never tried"}, 1, 1},
		{[]string{"fails", "good", "never tried"}, 2, 2},
		{[]string{"fails badly", "fails a", "fails b"}, 3, 2},
		{[]string{"fails", "nothing", "slow"}, 3, 1},
		{[]string{"fails", "nothing", "good"}, 3, 3},
		{[]string{"fails", "error", "never tried"}, 2, 1},
	} {
		live := newAttempt(t)
		series := Series{
			Live: live, Tries: len(tc.tries), Events: func(event.Event) {},
			Try: func(_ context.Context, work Attempt, number int) (Outcome, error) {
				return play(t, work, tc.tries[number-1])
			},
		}
		result, err := series.Run(t.Context())
		want := tc.tries[tc.chosen-1]
		text, _ := live.Stage.Read("f")
		checks, _ := live.Evidence.Get()
		if err != nil || result != (Result{want, tc.made, tc.chosen}) || text != want || live.Seen.All()["f"] != want ||
			len(live.Thread.Messages) != 1 || live.Thread.Messages[0].Text != want || len(checks) != 1 || checks[0].Command != want {
			t.Errorf("%q left %+v, %v, the text %q and %+v", tc.tries, result, err, text, live.Thread.Messages)
		}
	}
}

func TestAPassEndsTheTriesBesideIt(t *testing.T) {
	live, begun := newAttempt(t), make(chan struct{})
	series := Series{Live: live, Tries: 9, Width: 2, Events: func(event.Event) {}}
	series.Try = func(ctx context.Context, work Attempt, number int) (Outcome, error) {
		switch number {
		case 1:
			return play(t, work, "fails")
		case 2:
			close(begun)
			<-ctx.Done()
			return Outcome{}, ctx.Err()
		}
		<-begun
		return play(t, work, "good")
	}
	if result, err := series.Run(t.Context()); err != nil || result != (Result{"good", 3, 3}) {
		t.Errorf("got %+v, %v", result, err)
	}
}

func TestATryThatTheUserHasReviewedStays(t *testing.T) {
	for reviewDuring := 1; reviewDuring <= 2; reviewDuring++ {
		live := newAttempt(t)
		series := Series{Live: live, Tries: 3, Events: func(event.Event) {}}
		series.Try = func(_ context.Context, work Attempt, number int) (Outcome, error) {
			outcome, err := play(t, work, []string{"fails", "good"}[number-1])
			if number == reviewDuring {
				err = live.Stage.Accept(nil, live.Stage.Save)
			}
			return outcome, err
		}
		result, err := series.Run(t.Context())
		if text, _ := live.Stage.Read("f"); err != nil || result != (Result{"fails", reviewDuring, 1}) || text != "fails" {
			t.Errorf("got %+v, %v and the text %q", result, err, text)
		}
	}
}

func TestWorkOnAForkBringsBackOnlyItsEdits(t *testing.T) {
	live := newAttempt(t)
	write(t, live, "ours", "one\n")
	clashes, err := live.RunOnFork(t.Context(), func(fork Attempt) {
		if text, _ := fork.Stage.Read("ours"); text != "one\n" || len(fork.Thread.Messages) > 0 {
			t.Errorf("the fork starts with %q and %+v", text, fork.Thread.Messages)
		}
		write(t, fork, "theirs", "two\n")
	})
	if text, _ := live.Stage.Read("theirs"); text != "two\n" || clashes != nil || err != nil || len(live.Thread.Messages) != 1 || len(live.Seen.All()) != 1 {
		t.Errorf("got %q, %v, %v", text, clashes, err)
	}
}

func BenchmarkForkOf300Files(b *testing.B) {
	live := newAttempt(b)
	for i := range 300 {
		write(b, live, fmt.Sprint("f", i), strings.Repeat(fmt.Sprintln("line of file", i), 200))
	}
	for b.Loop() {
		if !live.Adopt(live.Fork()) {
			b.Fatal("the fork was refused")
		}
	}
}
