package mirror

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/agentls/agentls/agent/internal/sandbox"
)

// A Background holds the processes that go on running in a session's mirror, between its commands and beside them.
// Nothing that they write between commands joins a proposal, since it may be half made. What they write during a command
// cannot be told from that command's work, unless the file is already theirs.
// The zero value is ready, and safe for concurrent use.
type Background struct {
	group sandbox.Group

	mu                 sync.Mutex
	processes          []*Process
	pin                *flock.Flock
	folders            map[string]string // the fingerprints when the tree was last read
	undone, made, lost []string          // see TakeWrites and TakeLost
}

// A Process is a command that runs in the background.
type Process struct {
	*sandbox.Process
	Output  *Output
	Sandbox string
	Network bool
	Started time.Time

	// These are set once it has ended.
	Duration time.Duration
	sandbox.Observations

	done chan struct{}
}

// Done is closed once the process has ended and its output is complete.
func (p *Process) Done() <-chan struct{} { return p.done }

// Ended reports whether Done is closed.
func (p *Process) Ended() bool {
	select {
	case <-p.done:
		return true
	default:
		return false
	}
}

// Start starts a command in c.Background, which must be set. It has no timeout, and its output is not streamed.
// It runs until the last of its processes exits, it floods its output, or it is stopped.
func Start(ctx context.Context, c Command) (p *Process, err error) {
	b := c.Background
	err = withMirror(ctx, c, func(m *mirror, confinement sandbox.Kind) error {
		_, spec, err := m.setUp(ctx, c, confinement)
		if err != nil {
			return err
		}
		m.shared = true
		m.expectWrites(b)
		err = errors.Join(m.save(), b.pinTo(m.dir))
		if err != nil {
			return err
		}
		paths := &mirror{manifest: manifest{AtRoot: m.AtRoot}, root: m.root, tree: m.tree} // The entries need not stay in memory.
		p = &Process{
			Output: newOutput(paths.toProject, c.Secrets.Masker, nil), Sandbox: string(confinement), Network: c.Network,
			Started: time.Now(), done: make(chan struct{}),
		}
		spec.Output, spec.Observed, spec.Group, spec.Linger = p.Output, &p.Observations, &b.group, true
		p.Process, err = sandbox.Start(ctx, spec)
		if err == nil {
			b.add(p)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return p, nil
}

func (b *Background) add(p *Process) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.processes = append(b.processes, p)
	go func() {
		_, _ = p.Wait()
		p.Duration = time.Since(p.Started)
		p.Output.end()
		close(p.done)
	}()
}

// pinTo keeps a mirror from being taken over or evicted until Close.
func (b *Background) pinTo(s slot) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.pin == nil {
		b.pin = s.pin()
	}
	return b.pin.Lock()
}

// Sync shows the processes of c.Background the command's version of the project, and runs nothing.
func Sync(ctx context.Context, c Command) error {
	return withMirror(ctx, c, func(m *mirror, confinement sandbox.Kind) error {
		_, err := m.prepare(ctx, c, confinement)
		if err != nil {
			return err
		}
		m.expectWrites(c.Background)
		return m.save()
	})
}

// TakeWrites gives what has been found since the last call: the project's texts that processes changed or deleted,
// which have been restored, and the new files that no rule ignores.
func (b *Background) TakeWrites() (undone, made []string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	undone, made, b.undone, b.made = b.undone, b.made, nil, nil
	return undone, made
}

// TakeLost does the same for changes to installed dependencies, in phrases for Result.Lost.
func (b *Background) TakeLost() (lost []string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	lost, b.lost = b.lost, nil
	return lost
}

// Claim takes the changes to installed dependencies from a command's result, as the work of the processes.
func (b *Background) Claim(result *Result) {
	b.mu.Lock()
	defer b.mu.Unlock()
	at := slices.IndexFunc(result.Lost, func(effect string) bool { return strings.HasPrefix(effect, lostDependencies) })
	if at >= 0 {
		b.lost = slices.Compact(slices.Sorted(slices.Values(append(b.lost, result.Lost[at]))))
		result.Lost = slices.Delete(result.Lost, at, at+1)
	}
}

// Close ends the processes, and returns when they are gone.
func (b *Background) Close() {
	b.stop()
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.pin != nil {
		b.pin.Close()
	}
}

func (b *Background) stop() {
	var stopping sync.WaitGroup
	for _, p := range b.running() {
		stopping.Go(func() {
			p.Stop()
			<-p.done
		})
	}
	stopping.Wait()
	b.group.Close()
}

func (b *Background) running() []*Process {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.processes = slices.DeleteFunc(b.processes, (*Process).Ended)
	return slices.Clone(b.processes)
}

// goesOnIn reports whether any process runs in the mirror. It ends those whose tree has been replaced under them.
func (b *Background) goesOnIn(m *mirror) bool {
	if b == nil {
		return false
	}
	if m.wiped || len(b.running()) == 0 {
		b.stop()
		return false
	}
	return true
}

// expectWrites notes, for readBackground, that the manifest describes the tree now and may not for long.
func (m *mirror) expectWrites(b *Background) {
	if !m.shared {
		return
	}
	m.UnreadSince, m.unsaved = time.Now(), true
	folders := m.fingerprints()
	b.mu.Lock()
	defer b.mu.Unlock()
	b.folders = folders
}

// readBackground brings the manifest up to date with what background processes have written, so that the sync
// restores the project's files, and the next command is not taken for their author.
func (m *mirror) readBackground(ctx context.Context, c Command, given *survey) error {
	if m.UnreadSince.IsZero() {
		return nil
	}
	if len(m.gitCommands()) > 0 {
		c.Secrets.LearnHistory(ctx)
	}
	fx, err := m.readBack(given, m.UnreadSince, byBackground)
	if err != nil {
		return err
	}
	if !m.shared {
		m.UnreadSince, m.unsaved = time.Time{}, true
	}
	if c.Background != nil {
		c.Background.note(fx, m.fingerprints())
	}
	return nil
}

func (b *Background) note(fx *effects, folders map[string]string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.folders == nil { // The writes are those of earlier processes.
		return
	}
	for _, change := range fx.changes {
		b.undone = append(b.undone, change.Path)
	}
	b.made = append(b.made, fx.strays...)
	b.lost = append(b.lost, slices.DeleteFunc(changedFolders(b.folders, folders), func(effect string) bool {
		return strings.HasPrefix(effect, LostGit)
	})...)
	for _, list := range []*[]string{&b.undone, &b.made, &b.lost} {
		*list = slices.Compact(slices.Sorted(slices.Values(*list)))
	}
}
