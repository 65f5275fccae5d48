package suite

import (
	"context"
	"time"

	"github.com/agentls/agentls/agent/internal/mirror"
)

// Run is one run of a suite.
type Run struct {
	mirror.Result
	Duration time.Duration

	results
	offline bool
}

// Run runs the suite. It fills in the line of c, and stages nothing.
func (s Suite) Run(ctx context.Context, c mirror.Command) (Run, error) {
	r := &reporter{runner: s.newRunner(), root: c.Root, online: c.Network}
	c.Line, c.Reporter = s.Command, r
	result, err := mirror.Run(ctx, c)
	result.Changes, result.Lost = nil, nil
	run := Run{Result: result, Duration: r.duration, results: r.results, offline: !c.Network}
	run.unexplained = result.Exit != 0 && (r.log.damaged || !r.explains(result.Exit, run.results))
	return run, err
}

// A runner knows how to get results from one run of a test program.
type runner interface {
	// start gives the arguments and settings that make the program report on every test.
	start(site mirror.Site, online bool) (arguments string, env []string, err error)
	// read takes a line of output, and gives the text to show for it.
	read(line string, l *log) string
	// finish takes what is known only after the run.
	finish(site mirror.Site, l *log)
	// explains reports whether results account for an exit status other than 0.
	explains(exit int, r results) bool
}

// plainOutput is part of each runner that finds nothing in the output.
type plainOutput struct{}

func (plainOutput) read(line string, _ *log) string { return line }

// reporter connects a runner to the mirror.
type reporter struct {
	runner
	root     string
	online   bool
	started  time.Time
	duration time.Duration // without the time to copy the project
	log      log
	results  results
}

func (r *reporter) Start(site mirror.Site) (string, []string, error) {
	arguments, env, err := r.start(site, r.online)
	r.started, r.log = time.Now(), log{}
	return arguments, append(env, "CDPATH="), err // With CDPATH, cd could leave the project.
}

func (r *reporter) Filter(line string) string { return r.read(line, &r.log) }

func (r *reporter) Finish(site mirror.Site) {
	r.duration = time.Since(r.started)
	r.finish(site, &r.log)
	r.results = r.log.results(func(text string) string { return withoutRoot(site.Clean(text), r.root) })
}
