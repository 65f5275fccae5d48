package turn

import (
	"context"
	"fmt"
	"strings"

	"github.com/agentls/agentls/agent/internal/attempt"
	"github.com/agentls/agentls/agent/internal/edit"
	"github.com/agentls/agentls/agent/internal/history"
	"github.com/agentls/agentls/agent/internal/loop"
	"github.com/agentls/agentls/agent/internal/tool"
	"github.com/agentls/agentls/agent/internal/toolbox"
	"github.com/agentls/agentls/agent/internal/verify"
	"github.com/agentls/agentls/internal/event"
	"github.com/agentls/agentls/internal/model"
)

// retries is how often a model gets another go at a proposal that fails.
const retries = 3

// solver is a worker on the user's request, whose proposal is verified whenever it finishes.
type solver struct {
	*worker
	job      job
	verifier *verify.Verifier
	repeats  bool // the next request has been made before, and must not get the same reply
}

// newSolver sets a model to work on an attempt.
func newSolver(ctx context.Context, j job, work attempt.Attempt, ask loop.Model) (*solver, error) {
	j.requests.commit = work.Commit
	w, err := newWorker(ctx, j, work, &toolbox.Lead{
		Planning: j.plans || len(j.Store.Get().Plan) > 0, Ask: j.User.Ask,
		SetPlan:  func(steps []tool.Step) { j.Store.Update(func(data *history.Session) { data.Plan = steps }) },
		Delegate: func(ctx context.Context, task string) (string, error) { return delegate(ctx, j, work, task) },
	})
	if err != nil {
		return nil, err
	}
	mends := retries
	if j.retriesAfresh() {
		mends = 0
	}
	s := &solver{worker: w, job: j, verifier: j.verifier(w.commands, work.Evidence, mends)}
	s.loop.Model = s.format.Model(func(ctx context.Context, request model.Request) (model.Reply, error) {
		request.Vary, s.repeats = request.Vary || s.repeats, false
		return ask(ctx, request)
	})
	s.loop.FollowUp = s.followUp
	s.loop.Window.Essentials = s.essentials
	return s, nil
}

// solve runs the loop, and says how the proposal stands afterwards. first has made the first attempt.
func (s *solver) solve(ctx context.Context, first *solver) (attempt.Outcome, error) {
	answer, err := loop.Run(ctx, s.loop, s.Thread)
	outcome := attempt.Outcome{Answer: answer, Standing: attempt.Passed, Harm: s.verifier.Harm}
	switch found := s.verifier.Conclusion(first.verifier); {
	case !found.Changed:
		outcome.Standing = attempt.Unchanged
	case found.Failed:
		outcome.Standing = attempt.Failed
	case found.Inconclusive:
		outcome.Standing = attempt.Unproven
	case found.NoWorse:
		outcome.Standing = attempt.NoWorse
	}
	return outcome, err
}

// followUp has a reply's edits made, and then verified.
func (s *solver) followUp(ctx context.Context, reply string) (next loop.FollowUp, err error) {
	next = s.format.FollowUp(ctx, reply)
	if next.Text == "" && s.job.Index != nil && s.job.mode.intent() != edit.Forbidden {
		next.Text, err = s.verifier.FollowUp(ctx)
	}
	next.Text = s.job.Secrets.Mask(next.Text)
	return next, err
}

// essentials adds the plan to what no summary may lose.
func (s *solver) essentials() (prompt, facts string) {
	prompt, facts = s.worker.essentials()
	if plan := s.job.Store.Get().Plan; len(plan) > 0 {
		facts = "\nThe plan:\n" + tool.Checklist(plan, "") + facts
	}
	return prompt, facts
}

// inBackground gives the job for a later attempt, which has steps of its own. Several may run at once,
// so the user sees only a line on what each is doing.
func (j job) inBackground(number int) job {
	events, name := j.Events, fmt.Sprint("Attempt ", number)
	j.Events = func(e event.Event) {
		switch e.Kind {
		case event.Tool, event.Progress:
			events.Progress(strings.ToLower(name), name+": "+e.Text)
		case event.Notice:
			events.Notice("%s: %s", name, e.Text)
		default:
		}
	}
	j.requests = &requester{Config: j.Config, client: j.requests.client}
	return j
}
