package tool

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/agentls/agentls/agent/internal/evidence"
	"github.com/agentls/agentls/agent/internal/mirror"
	"github.com/agentls/agentls/internal/workspace"
)

const (
	maxProcesses  = 5        // that run at once
	maxKeptOutput = 64 << 20 // bytes, of all commands that have ended
)

// Processes are the background processes of a session, and the output of its long commands, until it rests.
// The zero value is ready, and it is safe for concurrent use.
type Processes struct {
	// Stage, if set, is the only one whose model may start a process. Forks of it take turns in one mirror,
	// where a process could not keep their texts apart.
	Stage *workspace.Stage

	mu         sync.Mutex
	background *mirror.Background // nil until a process starts
	jobs       []*job             // oldest first
	lastID     int
}

// A job is a command whose output the model can ask for.
type job struct {
	id     string
	output *mirror.Output

	// The rest is for one in the background.
	process   *mirror.Process
	announced chan struct{} // closed once the front end has been told of its end

	// These are guarded by Processes.mu.
	record    evidence.Check // with its time and exit status once it has ended
	read      int            // the place up to which the model has had the output
	stoppedAs string         // what the model is told if it was stopped
	told      bool           // the model knows that it has ended
}

func (j *job) runs() bool { return j.process != nil && !j.process.Ended() }

// Process describes one that runs.
type Process struct{ ID, Command string }

// Running lists the processes, oldest first.
func (p *Processes) Running() (running []Process) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, j := range p.jobs {
		if j.runs() {
			running = append(running, Process{j.id, j.record.Command})
		}
	}
	return running
}

// Stop ends, for the user, the process with the given id or else all of them. One that has just ended is no error.
func (p *Processes) Stop(id string) error {
	jobs := p.started()
	if id != "" {
		jobs = slices.DeleteFunc(jobs, func(j *job) bool { return j.id != id })
		if len(jobs) == 0 {
			return fmt.Errorf("there is no background process %q", id)
		}
	}
	p.stop("stopped by the user", jobs...)
	return nil
}

// Clear ends all processes, and has the next command find none of their files. Their output stays.
// It reports whether any was running.
func (p *Processes) Clear() bool {
	if p == nil {
		return false
	}
	jobs := p.started()
	running := slices.ContainsFunc(jobs, (*job).runs)
	p.stop("stopped so that your changes could be verified; start it again if you need it", jobs...)
	for _, j := range jobs {
		<-j.announced
	}
	p.mu.Lock()
	background := p.background
	p.background = nil
	p.mu.Unlock()
	if background != nil {
		background.Close()
	}
	return running
}

// Close ends all processes and drops all output. No event follows it. Later commands begin afresh.
func (p *Processes) Close() {
	p.Clear()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.jobs = nil
}

// stop returns when the processes are gone.
func (p *Processes) stop(as string, jobs ...*job) {
	var stopping sync.WaitGroup
	p.mu.Lock()
	for _, j := range jobs {
		if j.runs() {
			j.stoppedAs = as
			stopping.Go(func() {
				j.process.Stop()
				<-j.process.Done()
			})
		}
	}
	p.mu.Unlock()
	stopping.Wait()
}

// started gives the jobs of the background, those that have ended too.
func (p *Processes) started() []*job {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(p.jobs), func(j *job) bool { return j.process == nil })
}

// inUse gives what commands run beside, or nil.
func (p *Processes) inUse() *mirror.Background {
	if p == nil {
		return nil
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.background
}

// use gives what a new process runs in.
func (p *Processes) use() *mirror.Background {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.background == nil {
		p.background = &mirror.Background{}
	}
	return p.background
}

// add gives a job its id, and drops the oldest output beyond the limit.
func (p *Processes) add(j *job) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.lastID++
	j.id = strconv.Itoa(p.lastID)
	p.jobs = append(p.jobs, j)
	size := 0
	for i := len(p.jobs) - 1; i >= 0; i-- {
		old := p.jobs[i]
		if old.runs() {
			continue
		}
		size += old.output.Size()
		if size > maxKeptOutput && (old.process == nil || old.told) {
			p.jobs = slices.Delete(p.jobs, i, i+1)
		}
	}
}

func (p *Processes) find(id string) (*job, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	var ids []string
	for _, j := range slices.Backward(p.jobs) {
		if j.id == strings.TrimSpace(id) {
			return j, nil
		}
		ids = append(ids, j.id)
	}
	if len(ids) == 0 {
		return nil, fmt.Errorf("nothing has the id %.20q: processes and output end with their task; run the command again", id)
	}
	return nil, fmt.Errorf("nothing has the id %.20q; run the command again, or use one of %s", id, joinFirst(ids, 10))
}
