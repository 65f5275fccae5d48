// Package mirror runs commands on text that is not on disk yet, and leaves the project untouched.
//
// A command runs in a mirror: a lasting copy of the project with the unsaved and staged files laid over it.
// Each run syncs the mirror, runs the command in a sandbox that shows it the mirror, and reads back what changed.
package mirror

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/agentls/agentls/agent/internal/sandbox"
	"github.com/agentls/agentls/internal/workspace"
)

// A Command is one command line and the state of the project that it should see.
type Command struct {
	Root    string            // the project, absolute, links resolved
	Session string            // names the mirror; commands of one session take turns
	Line    string            // for bash, or else sh, or the system's shell on Windows
	Overlay map[string][]byte // raw bytes of unsaved and staged files, by slash path; nil means deleted
	Moved   map[string]string // new path to old path, so that a moved file keeps its mode
	Exclude []string          // the setting of that name
	Keys    []string          // values kept out of the environment
	Secrets workspace.Secrets // values masked in the output
	Limit   int               // the room for a result; see Part.Excerpt
	Timeout time.Duration     // zero means none
	Network bool
	Output  func(text string) // gets the output as it comes, never after Run returns; may be nil

	Reporter Reporter // may be nil
	// Background holds the session's background processes, if it has started any. The command runs beside them.
	// Without it none may be running, and the files that they made are removed.
	Background *Background
}

// A Change is what a command did to one text file.
type Change struct {
	Path   string
	Before []byte // what the command was given; nil if absent
	After  []byte // nil if deleted
}

// A Result is the outcome of a command that started.
type Result struct {
	Exit     int // 128 plus the signal if one ended it
	TimedOut bool
	Flooded  bool     // it was ended for printing too much
	Output   string   // head and tail, as plain valid text that names the project's own paths
	Sandbox  string   // namespaces, landlock, seatbelt, job or none
	Changes  []Change // by path, without ignored files; empty if the command did not end by itself
	Lost     []string // effects that cannot join a proposal, each a short phrase
	Notes    []string // sentences on how the run differed from one in the project itself
	Withheld []string // the private paths that the mirror lacks
	Git      []string // the subcommands of git that ran
	Private  []string // those of Withheld that the command wrote to or names, so that in the project it could destroy them
	Made     []string // the new files of which Lost tells, if it tells of nothing else
	Removed  []string // the files of earlier commands that it removed, and that no proposal has

	Whole *Output // all of the output, if Output is only its ends
	sandbox.Observations
}

// Run runs a command in its session's mirror. If ctx ends first, the error is that of ctx,
// and the result still has the output so far.
func Run(ctx context.Context, c Command) (Result, error) {
	result := Result{Sandbox: string(sandbox.Choose().Kind)}
	err := withMirror(ctx, c, func(m *mirror, confinement sandbox.Kind) (err error) {
		result, err = m.run(ctx, c, confinement)
		return err
	})
	return result, err
}

// withMirror calls work while it holds the session's mirror, and once more if the kernel refuses a layer.
func withMirror(ctx context.Context, c Command, work func(*mirror, sandbox.Kind) error) error {
	if c.Session == "" {
		return errors.New("the command has no session")
	}
	if err := sandbox.CheckLine(c.Line); err != nil {
		return err
	}
	m, err := claim(ctx, c.Root, c.Session)
	if err != nil {
		return fmt.Errorf("cannot open the project's mirror: %w", err)
	}
	defer m.close()
	confinement := sandbox.Choose().Kind
	err = work(m, confinement)
	if errors.Is(err, sandbox.ErrOverlayRefused) {
		m.NoLayers = true // From now on, large ignored folders are copied.
		err = work(m, confinement)
	}
	m.trimCache()
	return err
}

// setUp syncs the mirror, and describes the command's sandbox.
func (m *mirror) setUp(ctx context.Context, c Command, confinement sandbox.Kind) (*survey, sandbox.Spec, error) {
	given, err := m.prepare(ctx, c, confinement)
	if err != nil {
		return nil, sandbox.Spec{}, fmt.Errorf("cannot copy the project to its mirror: %w", err)
	}
	spec, err := m.sandboxSpec(c, confinement, given)
	if err != nil {
		return nil, spec, fmt.Errorf("cannot prepare the sandbox: %w", err)
	}
	if m.shared {
		spec.Group = &c.Background.group
	}
	return given, spec, nil
}

// run syncs the mirror, runs the command, and reads back its changes.
func (m *mirror) run(ctx context.Context, c Command, confinement sandbox.Kind) (Result, error) {
	result := Result{Sandbox: string(confinement)}
	given, spec, err := m.setUp(ctx, c, confinement)
	if err != nil {
		return result, err
	}
	before, started := m.fingerprints(), time.Now()
	out := newOutput(m.toProject, c.Secrets.Masker, c.Output)
	spec.Output, spec.Observed = out, &result.Observations
	finish, err := m.attach(c.Reporter, &spec, c.Secrets.Masker)
	if err != nil {
		return result, fmt.Errorf("cannot prepare the command's reports: %w", err)
	}
	result.Exit, err = runWithTimeout(ctx, spec, c.Timeout)
	result.Git = m.gitCommands()
	if len(result.Git) > 0 {
		c.Secrets.LearnHistory(ctx)
	}
	finish()
	out.end()
	excerpt, cut := out.Since(0).Excerpt(c.Limit)
	if cut {
		result.Whole = out
	}
	result.Output, result.Notes = excerpt, given.notes
	result.Withheld = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(given.hidden))), isOwn)
	full := diskFull(string(m.dir))
	effects, readErr := m.readBack(given, started, byCommand)
	if readErr == nil {
		m.expectWrites(c.Background)
		readErr = m.save()
	}
	switch {
	case errors.Is(err, errTimedOut):
		result.TimedOut = true
	case errors.Is(err, errFlooded):
		result.Flooded = true
		result.Notes = append(result.Notes, fmt.Sprintf("The command was ended after %d MiB of output.", floodLimit>>20))
	case err != nil:
		return result, err
	case readErr != nil:
		return result, fmt.Errorf("cannot read back what the command changed: %w", readErr)
	case endedBySignal(result.Exit) && len(effects.changes) > 0:
		result.Notes = append(result.Notes, "A signal ended the command, so its changes may be half made and are left out.")
	case full:
		return result, errors.New("the disk is full, so files that the command wrote may be cut short and are left out")
	default:
		result.Changes, result.Lost = effects.changes, append(changedFolders(before, m.fingerprints()), effects.lost()...)
		result.Private, result.Removed = effects.concernedPrivate(c.Line), effects.removed
		if len(result.Lost) == len(effects.lost()) {
			result.Made = effects.madeAlone()
		}
	}
	return result, nil
}

// endedBySignal reports whether an exit status is 128 plus a signal. It leaves out 129, git's status for wrong usage.
func endedBySignal(exit int) bool { return exit > 129 && exit < 160 }

var errTimedOut = errors.New("the command timed out")

// runWithTimeout returns errTimedOut if the command outlasts a timeout that is not zero.
func runWithTimeout(ctx context.Context, spec sandbox.Spec, timeout time.Duration) (exit int, err error) {
	if timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, timeout, errTimedOut)
		defer cancel()
	}
	return sandbox.Run(ctx, spec)
}

// minFreeSpace is the least that a disk has left if no write has failed for lack of room.
const minFreeSpace = 64 << 10
