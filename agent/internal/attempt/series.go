package attempt

import (
	"context"
	"slices"
	"sync"

	"github.com/agentls/agentls/internal/event"
)

// Series makes several tries at one request, each from the same start, until one passes.
//
// The first runs on Live, so the user sees its hunks at once. It stays there while the others run on forks,
// and for good once the user has begun to review it.
type Series struct {
	Live  Attempt
	Tries int // at most
	Width int // how many may run side by side
	// WantsPass also has a try repeated whose tests fail as they did before.
	WantsPass bool
	Events    event.Sink
	// Try does the work once and has it verified. Tries are numbered from 1.
	Try func(ctx context.Context, work Attempt, number int) (Outcome, error)

	start Attempt
}

// Outcome is how a try has ended.
type Outcome struct {
	Answer   string
	Standing Standing
	// Harm counts the faults of a try that has not passed. It may be slow, and is asked only to choose among several.
	Harm func(context.Context) int
}

// Standing ranks tries, from the worst to the best.
type Standing int

// The standings.
const (
	Unchanged Standing = iota // it has made no change
	Unproven                  // its tests gave no answer, or did not run though an earlier try failed them
	Failed
	NoWorse // only tests fail that did before
	Passed  // nothing that could be tried has found a fault
)

// Result is what a series leaves in Live.
type Result struct {
	Answer       string
	Made, Chosen int
}

type try struct {
	Outcome
	work   Attempt
	number int
}

// Restart makes Live as it is now the start of later tries. The user has asked for more.
func (s *Series) Restart() { s.start = s.Live.Fork() }

// Run leaves the first try that passes in Live, or else the best.
func (s *Series) Run(ctx context.Context) (Result, error) {
	s.Restart()
	outcome, err := s.Try(ctx, s.Live, 1)
	result := Result{outcome.Answer, 1, 1}
	if err != nil || outcome.Standing < Failed || s.suffices(outcome) {
		return result, err
	}
	var later []try
	later, result.Made = s.retry(ctx)
	chosen := best(ctx, append([]try{{outcome, s.Live, 1}}, later...))
	if ctx.Err() != nil || chosen.number == 1 {
		return result, ctx.Err()
	}
	adopted := s.Live.Adopt(chosen.work)
	if !adopted {
		s.Events.Notice("Attempt %d did better, but the first stays, since you have begun to review it.", chosen.number)
		return result, nil
	}
	return Result{chosen.Answer, result.Made, chosen.number}, nil
}

func (s *Series) suffices(o Outcome) bool {
	return o.Standing == Passed || o.Standing == NoWorse && !s.WantsPass
}

// retry makes the tries after the first, and gives those that came to an end, in that order.
// A pass ends the others. After an error no more are begun, since they would as a rule meet it too.
func (s *Series) retry(ctx context.Context) (ended []try, made int) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var (
		mu      sync.Mutex
		workers sync.WaitGroup
		broken  bool
	)
	made = 1
	next := func() (number int, more bool) {
		mu.Lock()
		defer mu.Unlock()
		if made >= s.Tries || broken || ctx.Err() != nil || s.Live.Stage.ReviewedSince(s.start.Stage) {
			return 0, false
		}
		made++
		return made, true
	}
	run := func(number int) {
		s.Events.Notice("The proposal has not passed, so attempt %d of %d starts afresh.", number, s.Tries)
		work := s.start.Fork()
		outcome, err := s.Try(ctx, work, number)
		mu.Lock()
		defer mu.Unlock()
		switch {
		case ctx.Err() != nil:
		case err != nil:
			s.Events.Notice("Attempt %d did not finish: %v", number, err)
			broken = true
		default:
			ended = append(ended, try{outcome, work, number})
			if s.suffices(outcome) {
				cancel()
			}
		}
	}
	for range max(s.Width, 1) {
		workers.Go(func() {
			for number, more := next(); more; number, more = next() {
				run(number)
			}
		})
	}
	workers.Wait()
	return ended, made
}

// best gives the first of the tries with the highest standing and, among those, the least harm.
func best(ctx context.Context, tries []try) try {
	top := slices.MaxFunc(tries, func(a, b try) int { return int(a.Standing - b.Standing) })
	tries = slices.DeleteFunc(tries, func(t try) bool { return t.Standing != top.Standing })
	if len(tries) == 1 {
		return top
	}
	harm := map[int]int{}
	for _, t := range tries {
		harm[t.number] = t.Harm(ctx)
	}
	return slices.MinFunc(tries, func(a, b try) int { return harm[a.number] - harm[b.number] })
}
