//go:build unix

package bench

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"
)

// A judge compares a project's copy with how it was at first, by its compiler and its suite. It uses nothing of agentls.
type judge struct {
	dir       string
	baselines []baseline
}

// A baseline is what a trial gave before any edit.
type baseline struct {
	trial
	faults []string
	took   time.Duration
}

func newJudge(b *testing.B, p project) judge {
	j := judge{dir: p.copy}
	for _, t := range p.language.trials {
		start := time.Now()
		faults, output := t.run(b.Context(), j.dir)
		if len(faults) == 1 { // Only the exit status: the command is broken, and not the project.
			b.Fatalf("%s: %s\n%s", t.command, faults[0], output)
		}
		j.baselines = append(j.baselines, baseline{t, faults, time.Since(start)})
	}
	return j
}

// newFault gives the first fault that was not there before, or "". A command that hangs is a fault.
func (j judge) newFault(ctx context.Context) string {
	for _, before := range j.baselines {
		limited, cancel := context.WithTimeout(ctx, 15*time.Second+4*before.took)
		faults, _ := before.run(limited, j.dir)
		cancel()
		old := slices.Clone(before.faults)
		for _, fault := range faults {
			i := slices.Index(old, fault)
			if i < 0 {
				return fault
			}
			old = slices.Delete(old, i, i+1)
		}
	}
	return ""
}

// run gives the faults that the command prints, and then how it ended if it failed.
func (t trial) run(ctx context.Context, dir string) (faults []string, output string) {
	output, err := runShell(ctx, dir, t.command)
	for _, match := range t.fault.FindAllStringSubmatch(output, -1) {
		faults = append(faults, strings.Join(match[1:], ""))
	}
	if err != nil {
		faults = append(faults, t.command+": "+err.Error())
	}
	return faults, output
}
