package tool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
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
}

func (c *Commands) roleOf(line string) evidence.Role {
	if strings.TrimSpace(line) == strings.TrimSpace(c.Check) {
		return evidence.RoleCheck
	}
	return ""
}

// RunCommand gives the tool that runs a shell command, once it is approved.
func RunCommand(c *Commands) Tool {
	return New(Spec{
		Name: "run_command", Description: describeRunCommand(runtime.GOOS),
		Parameters: "command", Example: `{"command": "go test ./..."}`, Effect: Acts, Bounded: true,
	}, func(ctx context.Context, a struct{ Command string }) (string, error) {
		if strings.TrimSpace(a.Command) == "" {
			return "", errors.New("command is empty; give a line for the shell")
		}
		if err := cmp.Or(sandbox.CheckLine(a.Command), c.checkPrivate(a.Command)); err != nil {
			return "", err
		}
		online, err := c.Approve(ctx, a.Command, false)
		if err != nil {
			return "", err
		}
		report, _, err := c.Run(ctx, a.Command, online)
		return report, err
	})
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
	role := c.roleOf(line)
	if role != "" {
		c.Survey.Expire()
	}
	started, onDisk, overlay := time.Now(), c.Survey.Files(c.Files.Stage.Root), c.Files.Stage.Overlay()
	raw := c.Files.Stage.Raw(overlay)
	command := c.On(raw)
	command.Line, command.Network = line, command.Network || online && !c.Offline
	result, err := mirror.Run(ctx, command)
	if err != nil {
		if role != "" && ctx.Err() == nil { // A check that cannot run has not passed.
			c.Ran(evidence.Check{Command: line, Role: role, Exit: -1, Sandbox: result.Sandbox, State: workspace.NewState(started, overlay, onDisk)})
		}
		return "", 0, err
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
		Lost: result.Lost, Withheld: Withheld(result), State: workspace.NewState(started, overlay, onDisk),
	})
	notes = append(notes, c.caveats(line, result, raw.Inexact, offline)...)
	report = strings.Join(append([]string{strings.TrimRight(result.Output, "\n")}, notes...), "\n")
	switch {
	case result.TimedOut:
		return "", result.Exit, fmt.Errorf("the command was stopped after %v; run something shorter. Its output:\n%s", command.Timeout, report)
	case c.ReadOnly && len(result.Changes) > 0:
		return "", result.Exit, fmt.Errorf("this mode changes no files, so the command's changes were dropped. Its output:\n%s", report)
	}
	network := "on"
	if offline {
		network = "off"
	}
	return fmt.Sprintf("[exit status %d, network %s]\n%s", result.Exit, network, report), result.Exit, nil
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
	notes = c.lostNotes(line, result.Exit, result.Lost)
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
	if result.Exit != 0 && offline && looksOffline(result.Output) {
		notes = append(notes, "The network was off; only the user can grant it.")
		c.Events.Notice("The network was off for that command; answer \"online\" or set network = true to grant it.")
	}
	return notes
}

var (
	networkFailure = regexp.MustCompile(`(?im)^.*(network is unreachable|(could not|couldn't|unable to|failed to) (resolve (host|address)|connect)|` +
		`name resolution|no such host|unknown ?host|ENOTFOUND|EAI_AGAIN|ENETUNREACH|dial (tcp|udp)|NewConnectionError).*$`)
	loopback = regexp.MustCompile(`(?i)localhost|127\.0\.0\.1|\[::1\]`)
)

// looksOffline reports whether output tells of a failure to reach another machine.
func looksOffline(output string) bool {
	return slices.ContainsFunc(networkFailure.FindAllString(output, -1), func(line string) bool {
		return !loopback.MatchString(line) || strings.Contains(line, "lookup ") // Go names the resolver, which may be local.
	})
}
