// Package verify has a proposal checked by language servers and tested, and says what that proves.
package verify

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/agentls/agentls/agent/internal/evidence"
	"github.com/agentls/agentls/agent/internal/langserver"
	"github.com/agentls/agentls/agent/internal/tool"
	"github.com/agentls/agentls/internal/workspace"
)

// Config is what a Verifier works with.
type Config struct {
	Commands  *tool.Commands // with the stage to verify
	Log       *evidence.Log
	Servers   *langserver.Pool
	Project   langserver.Project
	Baselines *Baselines
	// Settled gives the hunks as they were when the turn began. Those accepted by then are the user's own code.
	Settled func() []workspace.Hunk
	// Permit gives the reason why the project's tests may not run, as a phrase, or else "".
	Permit func(ctx context.Context, commands []string) (refusal string)
	// Warn tells the user something once in a session.
	Warn func(string)
	// Mends is how often the model is told of faults.
	Mends int
}

// Verifier verifies the proposal of one attempt, whenever the model has finished.
type Verifier struct {
	Config
	check   *checker
	start   uint64 // the stage's edition when the attempt began
	round   *round // nil until the model has changed something
	mends   int
	doubted map[string]bool // what the model has heard from the index, in this turn or before
}

// round is the verification of one edition of the proposal.
type round struct {
	edition    uint64
	rejected   int // how many hunks the user had rejected by then
	comparison workspace.Comparison
	report     evidence.Report
	tested     bool
}

// New gives the verifier for an attempt that begins now.
func New(c Config) *Verifier {
	v := &Verifier{Config: c, check: newChecker(c), start: c.Commands.Files.Stage.Edition(), doubted: map[string]bool{}}
	if _, earlier := c.Log.Get(); earlier != nil {
		v.noteDoubts(earlier.Doubts)
	}
	return v
}

// clearBackground comes before each run that counts. A process could hold a port that the tests need, or be why they pass,
// and a run without the proposal would change the text under it.
func (c Config) clearBackground() {
	stopped := c.Commands.Processes.Clear()
	if stopped {
		c.Commands.Events.Notice("Stopped the background processes, so that the tests run on their own.")
	}
}

func (v *Verifier) stage() *workspace.Stage { return v.Commands.Files.Stage }

// FollowUp verifies what has changed since the last time, and words the first faults that the model may still mend.
// The language servers come first, since they are quick and a test would only repeat what they find.
func (v *Verifier) FollowUp(ctx context.Context) (string, error) {
	// A check may change files, as a formatter does, so the servers have the last word too.
	for _, step := range []func(context.Context) (string, error){v.analyse, v.test, v.check.runIfDue, v.analyse} {
		faults, err := step(ctx)
		if err != nil {
			return "", err
		}
		if faults != "" && v.mends < v.Mends && !v.rejectedMeanwhile() {
			v.mends++
			v.Commands.Events.Notice("Asking the model to mend what was found (%d of %d).", v.mends, v.Mends)
			return strings.Join(append([]string{faults}, v.Commands.ProcessNews()...), "\n"), nil
		}
	}
	return "", nil
}

// Again verifies the proposal as it stands, whatever is known of it. It reports false if there is none.
func (v *Verifier) Again(ctx context.Context) (bool, error) {
	v.begin()
	if len(v.round.comparison.Changes) == 0 {
		return false, nil
	}
	_, err := v.askServers(ctx)
	if err == nil && v.Commands.Check != "" {
		_, err = v.check.run(ctx)
	}
	if err == nil {
		_, err = v.FollowUp(ctx)
	}
	return true, err
}

// analyse begins a round if the model has changed the proposal.
func (v *Verifier) analyse(ctx context.Context) (faults string, err error) {
	last := v.start
	if v.round != nil {
		last = v.round.edition
	}
	if v.stage().Edition() == last {
		return "", nil
	}
	v.begin()
	if len(v.round.comparison.Changes) == 0 {
		v.round.tested = true
		v.Log.SetReport(nil)
		return "", nil
	}
	return v.askServers(ctx)
}

// begin fixes the text that a round is about, so that the user can go on typing and accepting.
func (v *Verifier) begin() {
	stage, survey := v.stage(), v.Commands.Survey
	survey.Expire()
	started, onDisk := time.Now(), survey.Files(stage.Root)
	r := &round{edition: stage.Edition(), rejected: countRejected(stage), comparison: stage.Compare(v.Settled())}
	r.report = evidence.Report{State: workspace.NewState(started, r.comparison.After.Text, onDisk), Files: len(r.comparison.Changes)}
	v.round = r
}

// publish records the round's findings so far.
func (v *Verifier) publish() { v.Log.SetReport(new(v.round.report)) }

// rejectedMeanwhile reports whether the faults may be those of hunks that are gone.
func (v *Verifier) rejectedMeanwhile() bool {
	return v.round != nil && v.round.edition == v.stage().Edition() && countRejected(v.stage()) > v.round.rejected
}

func countRejected(stage *workspace.Stage) (count int) {
	for _, h := range stage.Stored() {
		if h.State == workspace.Rejected {
			count++
		}
	}
	return count
}

// Conclusion is what a verifier last found, whatever the user has typed since.
type Conclusion struct {
	Changed      bool // the attempt has changed the proposal
	Failed       bool
	NoWorse      bool
	Inconclusive bool // a suite gave no answer, or what the first attempt failed has not judged this one
}

// Conclusion sums up the last round. first is the verifier of the first attempt, which may be v.
func (v *Verifier) Conclusion(first *Verifier) Conclusion {
	if v.round == nil || v.round.edition == v.start || len(v.round.comparison.Changes) == 0 {
		return Conclusion{}
	}
	verdict := judgeReport(&v.round.report)
	inconclusive := verdict == Untested && len(v.round.report.Suites) > 0 ||
		v.Commands.Check == "" && evades(v.round.report, first.round.report)
	return Conclusion{true, verdict == Failed || v.check.failure != "", verdict == NoWorse, inconclusive}
}

// evades reports whether a proposal has no faults only for want of the judge that found another's:
// the tests no longer run, or the server gives no answer and no test makes up for it.
func evades(report, failed evidence.Report) bool {
	if len(report.Suites) > 0 {
		return false
	}
	testsFailed := slices.ContainsFunc(failed.Suites, func(run evidence.SuiteRun) bool { return run.Outcome == evidence.Failed })
	silent := map[string]bool{}
	for _, run := range slices.Backward(report.Servers) { // A server's first run has the files that it did check.
		silent[run.Name] = run.Unchecked != ""
	}
	return testsFailed || slices.ContainsFunc(failed.Problems, func(p evidence.Problem) bool { return silent[p.Source] })
}

// Harm counts the faults of the last round. For a failed check, those are the lines that the proposal adds to its output.
func (v *Verifier) Harm(ctx context.Context) int {
	harm := len(v.round.report.Problems)
	for _, run := range v.round.report.Suites {
		switch {
		case run.Outcome == evidence.Failed:
			harm += max(len(run.NewFailures), 1)
		case judgeReport(&v.round.report) == NoWorse:
			harm += len(run.OldFailures)
		}
	}
	if v.check.failure != "" {
		harm += 1 + v.check.addedLines(ctx, v.round)
	}
	return harm
}
