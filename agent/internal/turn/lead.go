package turn

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/agentls/agentls/agent/internal/attempt"
	"github.com/agentls/agentls/agent/internal/evidence"
	"github.com/agentls/agentls/agent/internal/history"
	"github.com/agentls/agentls/agent/internal/thread"
	"github.com/agentls/agentls/agent/internal/tool"
	"github.com/agentls/agentls/internal/model"
)

// lead is the session's own solver: it hears the user, is stored at each step, and makes further attempts.
type lead struct {
	*solver
	series  attempt.Series
	primary string // the file that the request is most about
}

// maxSideBySide is how many attempts run at once. More would mostly be paid for and then dropped.
const maxSideBySide = 4

// newLead sets the session's model to work on its stage, going on from the given messages.
func newLead(ctx context.Context, j job, messages []model.Message) (l *lead, err error) {
	DropSpentCommit(ctx, j.Store)
	data := j.Store.Get()
	work := attempt.Attempt{
		Stage: j.Store.Stage, Thread: &thread.Thread{Messages: slices.Clip(messages)},
		Seen: tool.RestoreSeen(data.Seen, data.Unread), Evidence: j.evidenceLog(), Commit: sessionCommit{j.Config},
	}
	l = &lead{}
	l.solver, err = newSolver(ctx, j, work, func(ctx context.Context, request model.Request) (model.Reply, error) {
		l.checkpoint()
		return j.requests.shown(ctx, request)
	})
	if err != nil {
		return nil, err
	}
	l.repeats, l.loop.Prepare = data.IsRetry(), l.takeSteering
	l.series = attempt.Series{Live: work, Tries: j.Settings.Attempts, Events: j.Events, Try: l.try}
	if j.retriesAfresh() {
		l.series.Tries, l.series.WantsPass = max(l.series.Tries, 1+retries), true
	}
	return l, nil
}

// work makes one attempt or several, and gives the answer of the one that is proposed.
func (l *lead) work(ctx context.Context) (string, error) {
	l.series.Width = min(l.job.requests.client.Capacity(), maxSideBySide)
	result, err := l.series.Run(ctx)
	if result.Chosen > 1 {
		l.job.Events.Notice("Attempt %d takes the place of the first.", result.Chosen)
		l.job.requests.show(result.Answer)
	}
	if _, last := l.Evidence.Get(); result.Made > 1 && last != nil {
		report, used := *last, l.job.Store.Get()
		report.Attempts = evidence.Attempts{Made: result.Made, Chosen: result.Chosen, Tokens: used.Input + used.Output, Cost: used.Cost}
		l.Evidence.SetReport(&report)
	}
	return result.Answer, err
}

// try makes the first attempt itself, and has a new solver make each later one.
func (l *lead) try(ctx context.Context, work attempt.Attempt, number int) (attempt.Outcome, error) {
	if number == 1 {
		defer l.checkpoint()
		return l.solve(ctx, l.solver)
	}
	j := l.job.inBackground(number)
	s, err := newSolver(ctx, j, work, j.requests.hidden(fmt.Sprint("attempt ", number)))
	if err != nil {
		return attempt.Outcome{}, err
	}
	s.prompts, s.repeats = l.prompts, true
	s.format.Begin(l.primary, true)
	return s.solve(ctx, l.solver)
}

// takeSteering passes on what the user has decided or written since the last step.
func (l *lead) takeSteering(ctx context.Context) {
	store := l.job.Store
	if news := reviewNews(store); news != "" {
		l.Thread.AddUser(news + "Go on with the task.")
	}
	for len(store.Get().Inbox) > 0 {
		l.syncThread() // The new turn starts from here.
		request, steers := store.NextSteering(string(l.job.mode))
		if !steers {
			return
		}
		l.job.LearnSecrets(ctx, request)
		l.addRequest(ctx, request, "")
		l.series.Restart()
		l.job.Events.Status()
	}
}

// addRequest adds a request to the thread, with its context.
func (l *lead) addRequest(ctx context.Context, request history.Request, news string) {
	message, primary := l.job.message(ctx, l.worker, request, news)
	l.Thread.Add(message)
	l.prompts, l.primary = append(l.prompts, request.Prompt), cmp.Or(primary, l.primary)
	l.format.Begin(l.primary, false)
}

// syncThread gives the session the thread, and what the model knows of the files by it.
func (l *lead) syncThread() {
	l.job.Store.Update(func(data *history.Session) {
		data.Messages, data.Seen, data.Unread = slices.Clip(l.Thread.Messages), l.Seen.All(), l.Seen.Unread()
	})
}

// checkpoint stores the thread together with the stage, so that the proposal has every edit that the history tells of.
func (l *lead) checkpoint() {
	l.syncThread()
	l.job.Store.Save()
}
