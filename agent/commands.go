package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/agentls/agentls/agent/internal/guide"
	"github.com/agentls/agentls/agent/internal/history"
	"github.com/agentls/agentls/agent/internal/turn"
	"github.com/agentls/agentls/internal/config"
	"github.com/agentls/agentls/internal/event"
	"github.com/agentls/agentls/internal/model"
)

func builtInCommands() map[string]command {
	return map[string]command{
		"help":      {"/help: list these commands", runHelp},
		"model":     {"/model [ROLE] [NAME]: show the models, or set one in your settings", runModel},
		"mode":      {"/mode [auto|chat|code|plan]: show or set the mode of this session", runMode},
		"compact":   {"/compact: replace the history with a summary", runCompact},
		"proceed":   {"/proceed: carry out the plan", runProceed},
		"redo":      {"/redo: have the conflicting hunks made anew", runRedo},
		"recheck":   {"/recheck: check and test the proposal again, as it stands", runRecheck},
		"remember":  {"/remember [NOTE]: keep a note for later sessions, or show the notes", runRemember},
		"review":    {"/review [REF]: review the uncommitted changes, or those since a branch or commit", runReview},
		"commit":    {"/commit [MESSAGE]: commit the accepted hunks", runCommit},
		"effects":   {"/effects: run in your project what the proposal could not carry, such as an install", runEffects},
		"approvals": {"/approvals [revoke RULE]: list what you have allowed in this project, or take some back", runApprovals},
		"turns":     {"/turns: list the prompts that you can go back to", runTurns},
		"rewind":    {"/rewind [TURN]: go back to before a turn, or the last one", runRewind},
		"retry":     {"/retry [PROMPT]: go back one turn and ask again, or in other words", runRetry},
		"fork":      {"/fork [TURN]: go on in a copy of this session, from before a turn or from here", runFork},
	}
}

func runHelp(ctx context.Context, call invocation) (outcome, error) {
	var lines []string
	for _, usage := range call.prompts().Usages(ctx, call.Warn) {
		lines = append(lines, "- "+usage)
	}
	for _, c := range call.commands() {
		lines = append(lines, "- "+c.usage)
	}
	slices.Sort(lines)
	return outcome{answer: strings.Join(lines, "\n")}, ctx.Err()
}

var roles = []string{"chat", "code", "plan", "router", "embed"}

func runModel(_ context.Context, call invocation) (result outcome, err error) {
	words, settings, a := strings.Fields(call.argument), call.Settings, call.session.agent
	if len(words) > 2 || len(words) == 2 && !slices.Contains(roles, words[0]) || len(words) == 1 && slices.Contains(roles, words[0]) {
		return result, fmt.Errorf("use /model NAME, or /model ROLE NAME with one of: %s", strings.Join(roles, ", "))
	}
	if len(words) > 0 {
		role, name := strings.Join(words[:len(words)-1], ""), words[len(words)-1]
		if err := a.setModel(settings.Profile, role, name); err != nil {
			return result, err
		}
		if settings, err = a.settings(); err != nil {
			return result, err
		}
		result.answer = "Saved in " + config.UserFile() + ".\n"
	}
	for _, role := range roles {
		result.answer += fmt.Sprintf("- %s: %s\n", role, settings.Describe(role))
	}
	result.answer = strings.TrimSpace(result.answer)
	return result, nil
}

// setModel saves a model in the user's settings, and makes it hold for this agent over any stronger source.
func (a *Agent) setModel(profile, role, name string) error {
	choice, err := config.SaveModel(profile, role, name)
	a.mu.Lock()
	defer a.mu.Unlock()
	a.picked = config.Merge(a.picked, choice)
	return err
}

func runMode(_ context.Context, call invocation) (outcome, error) {
	mode := strings.ToLower(call.argument)
	if mode != "" && !slices.Contains(turn.Modes, mode) {
		return outcome{}, fmt.Errorf("the mode must be one of: %s", strings.Join(turn.Modes, ", "))
	}
	call.Store.Update(func(data *history.Session) { data.Chosen = cmp.Or(mode, data.Chosen, string(turn.Auto)) })
	return outcome{answer: "The mode is " + call.Store.Get().Chosen + "."}, nil
}

func runCompact(ctx context.Context, call invocation) (outcome, error) {
	answer, err := turn.Compact(ctx, call.Config)
	return outcome{answer: answer}, err
}

func runProceed(_ context.Context, call invocation) (outcome, error) {
	if len(call.Store.Get().Messages) == 0 {
		return outcome{}, errors.New("there is no plan yet; ask for one first")
	}
	return outcome{prompt: strings.TrimSpace("Carry out the plan now. " + call.argument), mode: string(turn.Code), clearsMode: true}, nil
}

func runRedo(_ context.Context, call invocation) (outcome, error) {
	prompt := turn.RedoPrompt(call.Files())
	if prompt == "" {
		return outcome{answer: "No hunk is in conflict."}, nil
	}
	return outcome{prompt: prompt, mode: string(turn.Code)}, nil
}

func runRecheck(ctx context.Context, call invocation) (outcome, error) {
	checked, err := turn.Recheck(ctx, call.Config)
	if !checked {
		return outcome{answer: "There is no proposal to check."}, err
	}
	answer := "Checked again."
	if status := call.session.status(); !call.Store.Stage.HasPending() { // Front ends show the verdict only beside pending hunks.
		answer += " The verdict on the accepted changes is " + status.Verdict + "."
		for _, fact := range status.Evidence {
			answer += "\n- " + fact.Text
		}
	}
	return outcome{answer: answer}, err
}

func runRemember(_ context.Context, call invocation) (outcome, error) {
	if call.root() == "" {
		return outcome{}, errors.New("notes are kept for a project, and there is none")
	}
	memory, note := guide.MemoryOf(call.root()), call.argument
	if note == "" {
		notes, err := memory.Notes()
		return outcome{answer: fmt.Sprintf("The notes are in %s.\n\n%s", memory, cmp.Or(notes, "There are none yet."))}, err
	}
	news, err := memory.Add(note)
	call.Store.Update(func(data *history.Session) {
		if err == nil && len(data.Messages) > 0 { // This session's system prompt is fixed by now.
			data.Messages = append(data.Messages, model.Message{Role: model.User, Text: "Keep this in mind from now on: " + note})
		}
	})
	return outcome{answer: news}, err
}

func runTurns(_ context.Context, call invocation) (outcome, error) {
	data := call.Store.Get()
	var lines, others []string
	for _, t := range data.Branch() {
		lines = append(lines, fmt.Sprintf("- %s: %s", t.ID, history.Headline(t.Request.Prompt)))
	}
	for _, t := range data.Turns {
		if t.IsBookmark() && t.Parent != "" {
			others = append(others, fmt.Sprintf("- %s: after %s", t.ID, history.Headline(t.Before.Task)))
		}
	}
	answer := cmp.Or(strings.Join(lines, "\n"), "The conversation is at its start.")
	if len(others) > 0 {
		answer += "\n\nWhere you were before a rewind:\n" + strings.Join(others, "\n")
	}
	return outcome{answer: answer}, nil
}

func runRewind(_ context.Context, call invocation) (outcome, error) {
	target, bookmark, err := call.Store.Rewind(call.argument, call.line)
	if err != nil {
		return outcome{}, err
	}
	call.session.rewound(target)
	return outcome{answer: describeRewind(target, bookmark)}, nil
}

func runRetry(_ context.Context, call invocation) (outcome, error) {
	last, _, err := call.Store.Rewind("", call.line)
	if err != nil {
		return outcome{}, err
	}
	again := last.Request
	again.Prompt = cmp.Or(call.argument, again.Prompt)
	call.session.rewound(last)
	call.Store.Resend(again)
	call.Events(event.Event{Kind: event.Prompt, Text: again.Prompt})
	return outcome{}, nil
}

func runFork(_ context.Context, call invocation) (outcome, error) {
	fork, err := call.session.fork(call.argument, call.line)
	if err != nil {
		return outcome{}, err
	}
	call.session.forked.Store(fork)
	call.Events(event.Event{Kind: event.Fork, ID: fork.ID()})
	return outcome{answer: "The fork is the session " + fork.ID() + "."}, nil
}
