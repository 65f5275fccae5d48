package tool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/agentls/agentls/agent/internal/evidence"
	"github.com/agentls/agentls/agent/internal/mirror"
	"github.com/agentls/agentls/agent/internal/sandbox"
	"github.com/agentls/agentls/internal/event"
	"github.com/agentls/agentls/internal/workspace"
)

// Commands runs shell commands on a mirror of the stage.
type Commands struct {
	Files       *Files
	Permissions Permissions
	Events      event.Sink

	Session  string
	Keys     []string      // of providers, which no command may get
	Timeout  time.Duration // for one command
	Network  bool          // commands may use the network without asking
	Offline  bool          // no command may use the network, whatever the user answers
	ReadOnly bool          // what a command changes is dropped

	Check  string // the check command of the settings, if any
	Survey *workspace.Survey
	Ran    func(evidence.Check) // receives each command that ran

	Processes     *Processes           // the session's
	ProposeCommit func(message string) // receives the message of a commit that a command made

	pagesOutput bool // the model has the tool command_output
}

func (c *Commands) roleOf(line string) evidence.Role {
	if strings.TrimSpace(line) == strings.TrimSpace(c.Check) {
		return evidence.RoleCheck
	}
	return ""
}

// maxTimeout is the most time that a model can ask for, unless the settings give every command more.
const maxTimeout = time.Hour

type commandArguments struct {
	Command, Cwd        string
	Timeout             float64
	Background, Network bool
}

// RunCommand gives the tool that runs a shell command, once it is approved.
func RunCommand(c *Commands) Tool {
	return New(Spec{
		Name: "run_command", Description: describeRunCommand(runtime.GOOS),
		More: fmt.Sprintf("timeout is in seconds (default %g, at most %g). background keeps a server or watcher running "+
			"until you answer: it sees your edits, and later commands reach it on localhost. network asks the user for the internet.",
			c.Timeout.Seconds(), max(maxTimeout, c.Timeout).Seconds()),
		Parameters: "command +cwd? +timeout?:number +background?:boolean +network?:boolean",
		Example:    `{"command": "go test ./..."}`, Effect: Acts, Bounded: true,
	}, c.call)
}

// call checks a model's command, has it approved, and runs it.
func (c *Commands) call(ctx context.Context, a commandArguments) (report string, err error) {
	line, timeout, err := c.check(a)
	if err != nil {
		return "", err
	}
	shown, needsNetwork := line, a.Network && !c.Network && sandbox.Choose().Kind.Confines()
	if a.Background {
		shown += " # in the background" // So neither a rule nor an answer for the exact line covers it.
	}
	online, err := c.Approve(ctx, shown, needsNetwork)
	if err != nil {
		return "", err
	}
	online = online && !c.Offline
	if a.Background {
		report, err = c.start(ctx, line, online)
	} else {
		report, _, err = c.run(ctx, line, online, timeout)
	}
	if needsNetwork && !online && err == nil {
		report = strings.Replace(report, "\n"+askForNetwork, "", 1) + "\nThe user did not grant the network, so it ran without."
	}
	return report, err
}

// check refuses what could not run, and gives the line to run from the root.
func (c *Commands) check(a commandArguments) (line string, timeout time.Duration, err error) {
	switch {
	case strings.TrimSpace(a.Command) == "":
		err = errors.New("command is empty; give a line for the shell")
	case a.Network && c.Offline:
		err = errors.New("the user's setting offline rules out the network, so nothing was run; go on without it")
	case a.Background:
		err = c.checkBackground()
	default:
		timeout, err = c.seconds("timeout", a.Timeout)
	}
	if err == nil {
		line, err = c.inFolder(a.Cwd, a.Command)
	}
	return line, timeout, cmp.Or(err, sandbox.CheckLine(line), c.checkPrivate(line))
}

// seconds converts an argument that gives a time.
func (c *Commands) seconds(argument string, value float64) (time.Duration, error) {
	if most := max(maxTimeout, c.Timeout).Seconds(); value < 0 || value > most {
		return 0, fmt.Errorf("%s is in seconds, and at most %g; give a number in that range", argument, most)
	}
	return time.Duration(value * float64(time.Second)), nil
}

// describeRunCommand names the shell only where it is not the one that models assume.
func describeRunCommand(goos string) string {
	shell := "shell"
	if goos == "windows" {
		shell = "Windows cmd.exe"
	}
	return "Run a " + shell + " command in the project's root, with your changes in place."
}

// On describes a command on one version of the project, but for its line.
func (c *Commands) On(version workspace.RawOverlay) mirror.Command {
	return mirror.Command{
		Root: c.Files.Stage.Root, Session: c.Session, Overlay: version.Files, Moved: version.Moved,
		Exclude: c.Files.Excluded.Patterns, Keys: c.Keys, Secrets: c.Files.Secrets, Limit: c.Files.Budget.Limit(), Output: c.Events.Output,
		Timeout: c.Timeout, Network: c.Network && !c.Offline,
	}
}

// Run runs a command line without asking, stages what it changes, and gives a report for the model.
func (c *Commands) Run(ctx context.Context, line string, online bool) (report string, exit int, err error) {
	return c.run(ctx, line, online, 0)
}

// run takes a timeout, or zero for that of the settings.
func (c *Commands) run(ctx context.Context, line string, online bool, timeout time.Duration) (report string, exit int, err error) {
	role, background := c.roleOf(line), c.Processes.inUse()
	if background != nil {
		role = "" // A process, or a file that one has made, could be why it passes or fails.
	}
	if role != "" {
		c.Survey.Expire()
	}
	started, onDisk, overlay := time.Now(), c.Survey.Files(c.Files.Stage.Root), c.Files.Stage.Overlay()
	raw := c.Files.Stage.Raw(overlay)
	command := c.On(raw)
	command.Line, command.Network = line, command.Network || online && !c.Offline
	command.Timeout, command.Background = cmp.Or(timeout, c.Timeout), background
	accompanied := background != nil && len(c.Processes.Running()) > 0
	result, err := mirror.Run(ctx, command)
	if accompanied && !mayInstall.MatchString(line) {
		background.Claim(&result)
	}
	if err != nil {
		if role != "" && ctx.Err() == nil { // A check that cannot run has not passed.
			c.Ran(evidence.Check{Command: line, Role: role, Exit: -1, Sandbox: result.Sandbox, State: workspace.NewState(started, overlay, onDisk)})
		}
		return "", 0, err
	}
	if result.TimedOut && command.Timeout < c.Timeout {
		role = "" // The check has not had its time.
	}
	seconds := evidence.Seconds(time.Since(started))
	if result.Exit == 0 {
		result.Withheld = nil
	}
	notes := append(result.Notes, c.stageChanges(ctx, line, result, raw.Moved, overlay)...)
	notes = append(notes, c.gitNotes(&result)...)
	offline := !command.Network && sandbox.Choose().Kind.Confines()
	c.Ran(evidence.Check{
		Command: line, Role: role, Exit: result.Exit, TimedOut: result.TimedOut, Seconds: seconds, Sandbox: result.Sandbox,
		Lost: result.Lost, Offer: c.offerFor(line, result), Removed: result.Removed[:min(len(result.Removed), 100)],
		Withheld: Withheld(result), State: workspace.NewState(started, overlay, onDisk),
	})
	notes = append(notes, c.caveats(line, result, raw.Inexact, offline)...)
	notes = slices.Concat(notes, c.outputNotes(result), c.ProcessNews())
	switch {
	case result.TimedOut:
		return "", result.Exit, errors.New(joinReport(fmt.Sprintf("the command was stopped after %v; %s. Its output:", command.Timeout, c.timeoutAdvice(role)), result.Output, notes))
	case c.ReadOnly && len(result.Changes) > 0:
		return "", result.Exit, errors.New(joinReport("this mode changes no files, so the command's changes were dropped. Its output:", result.Output, notes))
	}
	return joinReport(fmt.Sprintf("[exit status %d]", result.Exit), result.Output, notes), result.Exit, nil
}

func (c *Commands) timeoutAdvice(role evidence.Role) string {
	switch {
	case role != "":
		return "the check must end within command_timeout"
	case c.pagesOutput:
		return "give it a longer timeout, or background if it never ends"
	}
	return "run something shorter, or add the argument timeout, in seconds"
}

// joinReport puts a command's output between a heading and notes, with no empty line.
func joinReport(heading, output string, notes []string) string {
	lines := append([]string{heading, strings.TrimRight(output, "\n")}, notes...)
	return strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), "\n")
}

// outputNotes keeps an output that was cut, and tells of that and of the processes that the command left.
func (c *Commands) outputNotes(result mirror.Result) (notes []string) {
	if result.Whole != nil {
		j := &job{output: result.Whole}
		if c.pagesOutput {
			c.Processes.add(j)
		}
		notes = append(notes, c.restNote(j))
	}
	if result.LeftProcesses {
		note := "The processes that it left running were ended."
		if c.ownsProcesses() {
			note += ` To keep a server up, run it with "background": true.`
		}
		notes = append(notes, note)
	}
	return notes
}

// Withheld names some of the private files that a failed command had to do without.
func Withheld(result mirror.Result) []string {
	const most = 20
	if result.Exit == 0 {
		return nil
	}
	return result.Withheld[:min(len(result.Withheld), most)]
}

// caveats gives notes for the model on how a run differed from one in the project.
// It also tells the user what they can do about it.
func (c *Commands) caveats(line string, result mirror.Result, inexact []string, offline bool) (notes []string) {
	notes = c.lostNotes(line, result)
	if len(inexact) > 0 {
		names := joinFirst(slices.Sorted(slices.Values(inexact)), 5)
		notes = append(notes, "These files are not UTF-8, but the command saw their unsaved words in UTF-8: "+names+".")
		c.Events.Notice("Save %s: unsaved text in an encoding other than UTF-8 cannot be given to a command exactly.", names)
	}
	if len(result.Withheld) > 0 {
		names := joinFirst(result.Withheld, 5)
		notes = append(notes, "It ran without these private files, which are withheld: "+names+".")
		if c.roleOf(line) != "" {
			c.Events.Notice(`The check ran without these private files: %s. If it needs one, add "!NAME" to the setting exclude.`, names)
		}
	}
	switch {
	case !offline || !result.LacksNetwork(result.Output): // Its status does not count, since a pipe to tail hides that.
	case c.Offline:
		notes = append(notes, "The network is off, and the user's setting offline rules it out.")
	default:
		notes = append(notes, askForNetwork)
		if result.Exit != 0 {
			c.Events.Notice("The network was off for that command; answer \"online\" or set network = true to grant it.")
		}
	}
	return notes
}

const askForNetwork = `The network was off. If the command needs it, run it again with "network": true, which asks the user.`
