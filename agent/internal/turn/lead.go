package turn

import (
	"cmp"
	"context"
	"os"
	"slices"

	"github.com/agentls/agentls/agent/internal/attempt"
	"github.com/agentls/agentls/agent/internal/edit"
	"github.com/agentls/agentls/agent/internal/evidence"
	"github.com/agentls/agentls/agent/internal/history"
	"github.com/agentls/agentls/agent/internal/loop"
	"github.com/agentls/agentls/agent/internal/suite"
	"github.com/agentls/agentls/agent/internal/thread"
	"github.com/agentls/agentls/agent/internal/tool"
	"github.com/agentls/agentls/agent/internal/toolbox"
	"github.com/agentls/agentls/agent/internal/verify"
	"github.com/agentls/agentls/internal/model"
)

// lead is the session's own worker: it hears the user, has its work checked, and is stored at each step.
type lead struct {
	*worker
	job     job
	checker *verify.Checker
	series  *attempt.Series // nil if a failed check is shown to the model instead
	primary string          // the file that the request is most about
	repeats bool            // the next request has been made before, and must not get the same reply
}

// newLead sets the session's model to work on its stage, going on from the given messages.
func newLead(ctx context.Context, j job, messages []model.Message) (*lead, error) {
	data := j.Store.Get()
	work := attempt.Attempt{
		Stage: j.Store.Stage, Thread: &thread.Thread{Messages: slices.Clip(messages)}, Seen: tool.RestoreSeen(data.Seen, data.Unread),
	}
	l := &lead{job: j, repeats: data.IsRetry()}
	w, err := newWorker(ctx, j, work, &toolbox.Lead{
		Planning: j.plans || len(data.Plan) > 0, SetPlan: l.setPlan, Ask: j.User.Ask,
		Delegate: func(ctx context.Context, task string) (string, error) { return delegate(ctx, j, work, task) },
	})
	if err != nil {
		return nil, err
	}
	l.worker = w
	l.loop.Model = l.format.Model(l.ask)
	l.loop.Prepare = l.takeSteering
	l.loop.FollowUp = l.followUp
	l.loop.Window.Essentials = l.essentials

	options := verify.Options{Earlier: func() []evidence.Check { return j.Store.Get().Checks }, Warn: j.Warn}
	if j.withoutTools() { // Such a model cannot run the tests itself.
		options.Suite = func() string { return suite.Command(os.DirFS(work.Stage.Root), l.primary) }
	}
	l.checker = verify.NewChecker(l.commands, options)

	// Shown why its code fails, a tiny model writes the same code again. Asked afresh, it writes other code.
	if j.withoutTools() && j.info.Tiny && j.mode.intent() != edit.Forbidden {
		l.series = &attempt.Series{Live: work, Tries: 1 + verify.Retries, Events: j.Events, Try: l.try, Check: l.check, Baseline: l.checker.Baseline}
	}
	return l, nil
}

// work runs the loop, once or for each try, and gives the model's answer.
func (l *lead) work(ctx context.Context) (string, error) {
	if l.series != nil {
		return l.series.Run(ctx)
	}
	return loop.Run(ctx, l.loop, l.Thread)
}

// try runs the loop once for a series.
func (l *lead) try(ctx context.Context, retrying bool) (string, error) {
	l.format.Begin(l.primary, retrying)
	l.repeats = l.repeats || retrying
	return loop.Run(ctx, l.loop, l.Thread)
}

// check judges a try. A check that does not finish says nothing about it.
func (l *lead) check(ctx context.Context) (string, error) {
	failure, err := l.checker.Check(ctx)
	if failure == nil || !failure.Finished {
		return "", err
	}
	return failure.Report, nil
}

// ask stores the session, and then asks the model.
func (l *lead) ask(ctx context.Context, request model.Request) (model.Reply, error) {
	l.checkpoint()
	request.Vary, l.repeats = request.Vary || l.repeats, false
	return l.job.requests.shown(ctx, request)
}

// followUp has a reply's edits made, and then checked.
func (l *lead) followUp(ctx context.Context, reply string) (next loop.FollowUp, err error) {
	next = l.format.FollowUp(ctx, reply)
	if next.Text == "" && l.series == nil && l.job.mode.intent() != edit.Forbidden {
		next.Text, err = l.checker.FollowUp(ctx)
	}
	next.Text = l.job.Secrets.Mask(next.Text)
	return next, err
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
		if l.series != nil {
			l.series.Restart()
		}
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

func (l *lead) setPlan(steps []tool.Step) {
	l.job.Store.Update(func(data *history.Session) { data.Plan = steps })
}

// essentials adds the plan to what no summary may lose.
func (l *lead) essentials() (prompt, facts string) {
	prompt, facts = l.worker.essentials()
	if plan := l.job.Store.Get().Plan; len(plan) > 0 {
		facts = "\nThe plan:\n" + tool.Checklist(plan, "") + facts
	}
	return prompt, facts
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
