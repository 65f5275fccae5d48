package tool

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/agentls/agentls/agent/internal/evidence"
	"github.com/agentls/agentls/agent/internal/mirror"
	"github.com/agentls/agentls/agent/internal/sandbox"
	"github.com/agentls/agentls/internal/workspace"
)

// ownsProcesses is false for a delegate and for a later attempt.
func (c *Commands) ownsProcesses() bool {
	return c.Processes != nil && (c.Processes.Stage == nil || c.Processes.Stage == c.Files.Stage)
}

// checkBackground gives the reason why no process can be started, so that the user need not be asked.
func (c *Commands) checkBackground() error {
	switch {
	case !c.ownsProcesses():
		return errors.New("you cannot start background processes; start and use a server in one command, as in `server & sleep 2; client`")
	case len(c.Processes.Running()) >= maxProcesses:
		return fmt.Errorf("%d processes already run in the background, which is the limit; stop one, or do without", maxProcesses)
	}
	return nil
}

// start starts a command line in the background, and reports on its first moments.
func (c *Commands) start(ctx context.Context, line string, online bool) (string, error) {
	started, onDisk, overlay := time.Now(), c.Survey.Files(c.Files.Stage.Root), c.Files.Stage.Overlay()
	command := c.On(c.Files.Stage.Raw(overlay))
	command.Line, command.Network, command.Background = line, command.Network || online, c.Processes.use()
	process, err := mirror.Start(ctx, command)
	if err != nil {
		return "", err
	}
	j := &job{
		output: process.Output, process: process, announced: make(chan struct{}),
		record: evidence.Check{Command: line, Sandbox: process.Sandbox, State: workspace.NewState(started, overlay, onDisk)},
	}
	c.Processes.add(j)
	c.Events.Status()
	go func() {
		defer close(j.announced)
		<-process.Done()
		c.Events.Status()
	}()
	err = j.await(ctx, 0, wait{most: 10 * time.Second, quiet: 2 * time.Second})
	if err != nil {
		return "", err
	}
	report, err := c.readNew(ctx, j)
	if online && !c.Network && j.runs() && sandbox.Choose().Kind.Confines() {
		report += "\nIt has the network, so a command that is to reach it needs network too."
	}
	return report, err
}

// A wait says how long to wait for a process. It always ends when the process does and, without until,
// the first time that the process listens. A suite may open port after port.
type wait struct {
	most  time.Duration
	quiet time.Duration  // if set, it ends once the process has printed and then been silent for so long
	until *regexp.Regexp // it ends once the output matches
}

// await waits, and counts only the output from a place on.
func (j *job) await(ctx context.Context, place int, w wait) error {
	const (
		interval = 50 * time.Millisecond
		lastWord = 200 * time.Millisecond // for the lines that come with a match or an open port
	)
	deadline, size, printed := time.Now().Add(w.most), -1, time.Time{}
	for time.Now().Before(deadline) {
		found := w.until == nil && !j.listened.Load() && len(j.process.Ports()) > 0
		if found {
			j.listened.Store(true)
		}
		if now := j.output.Size(); now != size {
			part := j.output.Since(place)
			text := part.Text()
			size, place = now, part.End()
			if text != "" {
				printed = time.Now()
			}
			found = found || w.until != nil && w.until.MatchString(text)
		}
		if found {
			deadline, w = time.Now().Add(lastWord), wait{}
		}
		if w.quiet > 0 && !printed.IsZero() && time.Since(printed) > w.quiet {
			return nil
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-j.process.Done():
			return nil
		case <-time.After(interval):
		}
	}
	return nil
}

// readNew reports on a process: its state, what it has printed since the last time, and what it has written.
func (c *Commands) readNew(ctx context.Context, j *job) (string, error) {
	ended := !j.runs() // This is asked first, so that the last of its output and files are not missed.
	err := c.sync(ctx)
	if err != nil {
		return "", err
	}
	c.Processes.mu.Lock()
	part := j.output.Since(j.read)
	j.read = part.End()
	c.Processes.mu.Unlock()
	text, cut := part.Excerpt(c.Files.Budget.Limit())
	if text != "" {
		c.Events.Output(text)
	}
	heading, notes := c.describeProcess(j, ended, text)
	if cut {
		notes = append(notes, c.restNote(j))
	}
	return joinReport(heading, text, append(notes, c.ProcessNews()...)), nil
}

// describeProcess gives the line that says how a process stands.
func (c *Commands) describeProcess(j *job, ended bool, output string) (heading string, notes []string) {
	state := fmt.Sprint("running for ", time.Since(j.process.Started).Round(time.Second))
	if ended {
		state, notes = c.conclude(j, output)
	} else if ports := j.process.Ports(); len(ports) > 0 {
		j.listened.Store(true)
		state += ", listening on port " + strings.Trim(fmt.Sprint(ports), "[]")
	}
	return fmt.Sprintf("[process %s: %s]", j.id, state), notes
}

// conclude says how a process has ended. The first time, one that has ended by itself is recorded as a command that ran.
func (c *Commands) conclude(j *job, output string) (state string, notes []string) {
	exit, err := j.process.Wait()
	c.Processes.mu.Lock()
	first, stoppedAs := !j.told && c.ownsProcesses(), j.stoppedAs
	j.told = j.told || first
	c.Processes.mu.Unlock()
	switch {
	case errors.Is(err, sandbox.ErrStopped):
		return cmp.Or(stoppedAs, "stopped, since the copy of the project had to be made anew; start it again"), nil
	case err != nil:
		return fmt.Sprintf("ended, since %v; start it again with less output", err), nil
	case first:
		result := mirror.Result{Exit: exit, Output: output, Observations: j.process.Observations}
		if background := c.Processes.inUse(); background != nil {
			result.Lost = background.TakeLost()
		}
		record := j.record
		record.Exit, record.Seconds, record.Lost = exit, evidence.Seconds(j.process.Duration), result.Lost
		record.Offer = c.offerFor(record.Command, result)
		c.Ran(record)
		notes = c.caveats(record.Command, result, nil, !j.process.Network && sandbox.Choose().Kind.Confines())
	}
	return fmt.Sprint("exit status ", exit), notes
}

// ProcessNews gives notes on what the model has not heard yet: the processes that have ended, and the files that any wrote.
func (c *Commands) ProcessNews() (notes []string) {
	if !c.ownsProcesses() {
		return nil
	}
	for _, j := range c.Processes.started() {
		c.Processes.mu.Lock()
		told := j.told
		c.Processes.mu.Unlock()
		if !told && !j.runs() {
			heading, more := c.describeProcess(j, true, "")
			notes = slices.Concat(notes, []string{heading}, more)
		}
	}
	background := c.Processes.inUse()
	if background == nil {
		return notes
	}
	undone, made := background.TakeWrites()
	if len(undone) > 0 {
		notes = append(notes, "Changes made in the background are undone in "+joinFirst(undone, 10)+"; to keep them, use an ordinary command.")
	}
	if len(made) > 0 {
		notes = append(notes, "Made in the background, so only commands see them and they are not kept: "+joinFirst(made, 10)+".")
	}
	return notes
}

// sync shows the processes the present text, and finds what they have written.
func (c *Commands) sync(ctx context.Context) error {
	command := c.On(c.Files.Stage.Raw(c.Files.Stage.Overlay()))
	command.Background = c.Processes.inUse()
	if command.Background == nil {
		return nil
	}
	return mirror.Sync(ctx, command)
}

// ShowEdits has a tool that writes pass its changes on to the background processes at once, as a watcher expects.
func (c *Commands) ShowEdits(t Tool) Tool {
	if t.Effect != Writes || !c.ownsProcesses() {
		return t
	}
	run := t.Run
	t.Run = func(ctx context.Context, arguments json.RawMessage) (Result, error) {
		result, err := run(ctx, arguments)
		if err == nil && len(c.Processes.Running()) > 0 {
			_ = c.sync(ctx) // The edit is made. The next command or read syncs again, and tells of a failure.
		}
		return result, err
	}
	return t
}
