package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/agentls/agentls/agent"
	"github.com/agentls/agentls/cmd/agentls/internal/terminal"
	"github.com/agentls/agentls/internal/display"
	"github.com/agentls/agentls/internal/git"
	"github.com/agentls/agentls/internal/workspace"
)

var modes = []string{"auto", "chat", "code", "plan"}

type runFlags struct {
	json, apply, commit, yes, latest bool
	mode, resume                     string
}

func (a *app) runCommand() *cobra.Command {
	var flags runFlags
	cmd := &cobra.Command{
		Use: "run [PROMPT]", Short: "Do one task and print the answer and the diff; with no prompt, hold a conversation",
		RunE: func(cmd *cobra.Command, args []string) error { return a.run(cmd.Context(), args, flags) },
	}
	cmd.Flags().BoolVar(&flags.json, "json", false, "print only the final status")
	cmd.Flags().BoolVar(&flags.apply, "apply", false, "write the proposal to disk")
	cmd.Flags().BoolVar(&flags.commit, "commit", false, "after --apply, commit the accepted hunks and nothing else")
	cmd.Flags().BoolVar(&flags.yes, "yes", false, "answer allow to every approval; the network stays off")
	cmd.Flags().StringVar(&flags.mode, "mode", "", "auto, chat, code or plan")
	cmd.Flags().StringVar(&flags.resume, "resume", "", "go on with this `SESSION`")
	cmd.Flags().BoolVar(&flags.latest, "continue", false, "go on with the project's latest session")
	completeFlag(cmd, "mode", modes)
	return cmd
}

func (a *app) run(ctx context.Context, args []string, flags runFlags) (err error) {
	prompt := strings.TrimSpace(strings.Join(args, " "))
	converse := len(args) == 0 && !flags.apply && !flags.json
	stored := prompt == "" && (flags.resume != "" || flags.latest) && (flags.apply || flags.json)
	switch {
	case flags.mode != "" && !slices.Contains(modes, strings.ToLower(flags.mode)):
		return usageError{errors.New("--mode must be auto, chat, code or plan")}
	case flags.latest && flags.resume != "":
		return usageError{errors.New("give --continue or --resume, not both")}
	case flags.commit && !flags.apply:
		return usageError{errors.New("--commit needs --apply, since only accepted hunks are committed")}
	case prompt == "" && len(args) > 0 && !stored:
		return errNoPrompt
	}
	request := agent.Request{Prompt: prompt, Mode: flags.mode}
	if !converse && !stored {
		request, err = withPipedText(ctx, request)
		if err != nil {
			return err
		}
	}
	front := terminal.New(flags.yes)
	if _, err := a.open(agent.Options{OnEvent: front.Receive, Watch: converse, AllowTests: flags.yes}); err != nil {
		return err
	}
	session, err := a.chooseSession(flags)
	if err != nil {
		return err
	}
	if converse {
		return asUsage(front.Converse(ctx, terminal.Conversation{Agent: a.agent, Root: a.root, Folder: a.folder, Session: session, Mode: flags.mode}))
	}
	if stored {
		status := session.Status()
		status.State = agent.Done
		return a.report(ctx, front, session, status, flags, origin{})
	}
	outcome, err := front.Run(ctx, session, request)
	if err != nil {
		return err
	}
	status := outcome.Status
	if outcome.Fork != "" {
		session, err = a.agent.Session(outcome.Fork)
		if err != nil {
			return err
		}
		status = session.Status()
		status.State, status.Answer = outcome.State, outcome.Answer
	}
	worked := !terminal.Navigates(request.Prompt)
	if flags.apply && !worked {
		flags.apply = false
		fmt.Fprintln(os.Stderr, "No file was changed: --apply does nothing after /turns, /rewind or /fork.")
	}
	return a.report(ctx, front, session, status, flags, origin{worked: worked, streamed: terminal.SharesScreen()})
}

// chooseSession gives the session that the flags name, or else a new one.
func (a *app) chooseSession(flags runFlags) (*agent.Session, error) {
	if flags.resume != "" {
		return a.agent.Session(flags.resume)
	}
	if !flags.latest {
		return a.agent.NewSession(), nil
	}
	sessions := a.agent.Sessions()
	if len(sessions) == 0 {
		return nil, fmt.Errorf("there is no session to continue in %s; leave out --continue to start one", a.root)
	}
	return a.agent.Session(sessions[0].Session)
}

var errNoPrompt = usageError{errors.New("give a prompt")}

// withPipedText adds standard input to a request: as data beside its prompt, or as the prompt if it has none.
func withPipedText(ctx context.Context, request agent.Request) (agent.Request, error) {
	text, err := terminal.ReadPiped(ctx, request.Prompt == "")
	switch {
	case err != nil:
		return request, asUsage(err)
	case request.Prompt != "":
		request.Input = text
	case strings.TrimSpace(text) == "":
		return request, errNoPrompt
	default:
		request.Prompt = text
	}
	return request, nil
}

// asUsage counts faulty standard input as wrong usage.
func asUsage(err error) error {
	if errors.Is(err, terminal.ErrBadInput) {
		return usageError{err}
	}
	return err
}

// origin says how a status came about. The zero value is for one that was only read from the store.
type origin struct {
	// worked is set if a task has just made the proposal. The user has not judged it yet, so a failed check holds it back.
	worked bool
	// streamed is set if standard output has shown the answer already.
	streamed bool
}

// report applies and commits the proposal if asked to, prints the outcome, and gives the task's failure.
func (a *app) report(ctx context.Context, front *terminal.Terminal, session *agent.Session, status agent.Status, flags runFlags, from origin) (err error) {
	terminal.PrintVerdict(status)
	command := fmt.Sprintf("agentls run --resume %s --apply", session.ID())
	if flags.commit {
		command += " --commit"
	}
	var errCheck error
	switch {
	case status.State == agent.Cancelled:
		err = context.Canceled
	case status.State == agent.Failed:
		err = errors.New(status.Error)
	case from.worked && status.CheckFailed():
		errCheck = errors.New("the check failed, and no file was changed. To write the proposal anyway: " + command)
	case flags.apply:
		var unseen map[string]string
		if from.worked && flags.commit {
			unseen = a.packageHooks(status.Hunks)
		}
		err = apply(session)
		if err == nil {
			err = front.OfferEffects(ctx, session) // A hook may need what they install.
		}
		if err == nil && flags.commit {
			err = a.commit(ctx, session, status.Hunks, unseen, command)
		}
	}
	if flags.json {
		final := session.Status()
		if flags.apply { // The effects and the commit are tasks of their own.
			final.Answer, final.Usage = status.Answer, status.Usage
		}
		if err != nil && final.State == agent.Done {
			final.State, final.Error = agent.Failed, err.Error()
		}
		return errors.Join(err, errCheck, printJSON(final))
	}
	if status.Answer != "" && !from.streamed {
		terminal.PrintAnswer(status.Answer)
	}
	if status.Diff != "" {
		terminal.PrintDiff("\n" + status.Diff)
	}
	if errCheck == nil && session.Status().Diff != "" {
		fmt.Fprintln(os.Stderr, "\nTo write these changes: "+command)
	}
	return errors.Join(err, errCheck)
}

// apply writes the proposal to disk, and says which files changed, also if some could not.
func apply(session *agent.Session) error {
	before := session.Status().Hunks
	err := session.Accept(nil)
	var changed []string
	for _, h := range session.Status().Hunks {
		wasOpen := slices.ContainsFunc(before, func(old agent.Hunk) bool { return old.ID == h.ID && old.State != h.State })
		switch {
		case h.State == workspace.Accepted && wasOpen:
			changed = append(changed, h.Path)
		case h.State == workspace.Conflict:
			err = errors.Join(err, fmt.Errorf("%s:%d changed in the meantime, and stays as it is", h.Path, h.Line))
		}
	}
	summary := "No file was changed."
	if len(changed) > 0 {
		summary = "Changed " + strings.Join(slices.Compact(changed), ", ") + "."
	}
	if err != nil {
		return fmt.Errorf("%w\n%s", err, summary)
	}
	fmt.Fprintln(os.Stderr, display.Text(summary))
	return nil
}

// packageHooks gives what git.PackageHooks has for each file that a pending hunk changes.
func (a *app) packageHooks(hunks []agent.Hunk) map[string]string {
	settings := map[string]string{}
	for _, h := range hunks {
		if name := cmp.Or(h.To, h.Path); h.State == workspace.Pending {
			settings[name] = git.PackageHooks(filepath.Join(a.root, name))
		}
	}
	return settings
}

// commit commits what apply has written. Hooks run unconfined, so it holds back if the task has only just changed one.
// hunks are as before the apply, and so is unseen: the packageHooks of those that the user has had no chance to read.
// retry is the command that commits all the same.
func (a *app) commit(ctx context.Context, session *agent.Session, hunks []agent.Hunk, unseen map[string]string, retry string) error {
	if repository, found := git.Find(a.root); found {
		isHook := repository.Hooks(ctx)
		for _, name := range slices.Sorted(maps.Keys(unseen)) {
			switch path := filepath.Join(a.root, name); {
			case isHook(path):
				return fmt.Errorf("nothing was committed: the proposal changes %s, which git's hooks would run unconfined. Read it, and then: %s", name, retry)
			case git.PackageHooks(path) != unseen[name]:
				return fmt.Errorf("nothing was committed: the proposal changes %s, which says what git's hooks run unconfined. Read it, and then: %s", name, retry)
			}
		}
	}
	said, err := session.Commit(ctx, "")
	if errors.Is(err, agent.ErrNothingToCommit) && !slices.ContainsFunc(hunks, func(h agent.Hunk) bool { return h.State == workspace.Pending }) {
		said, err = "There is nothing to commit.", nil
	}
	if said != "" {
		fmt.Fprintln(os.Stderr, display.Text(said))
	}
	return err
}
