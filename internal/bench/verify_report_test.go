//go:build unix

package bench

import (
	"fmt"
	"os"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/agentls/agentls/agent"
)

// A verifyResult is what agentls made of a case. It has no status for a breakage that the judge let pass.
type verifyResult struct {
	verifyCase
	language string
	status   agent.Status
	took     time.Duration // from the prompt to the task's end
}

func (r verifyResult) failed() bool { return r.status.Verdict == agent.VerdictFailed }
func (r verifyResult) caught() bool { return r.fault != "" && r.failed() }
func (r verifyResult) missed() bool { return r.fault != "" && !r.failed() }
func (r verifyResult) blamed() bool { return r.harmless && (r.failed() || len(r.status.Problems) > 0) }

func (r verifyResult) String() string {
	outcome := "harmless"
	switch {
	case r.caught():
		outcome = "caught"
	case r.missed():
		outcome = "MISSED"
	case r.blamed():
		outcome = "BLAMED"
	case !r.harmless:
		return "left out, since the judge finds no fault: " + r.name
	}
	text := fmt.Sprintf("%s: %s: %s after %.1f s", outcome, r.name, r.status.Verdict, r.took.Seconds())
	if r.fault != "" {
		text += "\n\tjudge: " + r.fault
	}
	for _, evidence := range r.status.Evidence {
		text += fmt.Sprintf("\n\t%s, %s: %s", evidence.Kind, evidence.Level, evidence.Text)
	}
	for _, problem := range r.status.Problems[:min(len(r.status.Problems), 5)] {
		text += fmt.Sprintf("\n\t%s: %s:%d: %s", problem.Source, problem.Path, problem.Line, problem.Message)
	}
	return text
}

type figure struct {
	name  string
	value float64
}

func verifyFigures(results []verifyResult) []figure {
	var breakages, judged, caught, byServer, harmless, blamed, untested, median float64
	var times []time.Duration
	for _, r := range results {
		breakages += one(!r.harmless)
		judged += one(r.fault != "")
		caught += one(r.caught())
		byServer += one(r.caught() && len(r.status.Problems) > 0)
		harmless += one(r.harmless)
		blamed += one(r.blamed())
		untested += one(r.harmless && r.status.Verdict == agent.VerdictUntested)
		if r.took > 0 {
			times = append(times, r.took)
		}
	}
	if len(times) > 0 {
		slices.Sort(times)
		median = times[len(times)/2].Seconds()
	}
	return []figure{
		{"breakages", breakages}, {"by-judge", judged}, {"caught", caught}, {"caught-%", 100 * caught / max(judged, 1)},
		{"by-server", byServer}, {"by-tests-alone", caught - byServer},
		{"harmless", harmless}, {"blamed", blamed}, {"untested", untested}, {"median-s", median},
	}
}

// printVerifyTable gives the figures of each language that ran, and of all together.
func printVerifyTable(results []verifyResult) {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	defer table.Flush()
	row := func(name string, results []verifyResult) {
		fmt.Fprint(table, name)
		for _, figure := range verifyFigures(results) {
			fmt.Fprintf(table, "\t%.3g", figure.value)
		}
		fmt.Fprintln(table)
	}
	for _, figure := range verifyFigures(nil) {
		fmt.Fprint(table, "\t", figure.name)
	}
	fmt.Fprintln(table)
	for _, language := range languages {
		ofLanguage := slices.DeleteFunc(slices.Clone(results), func(r verifyResult) bool { return r.language != language.name })
		if len(ofLanguage) > 0 {
			row(language.name, ofLanguage)
		}
	}
	row("all", results)
}
