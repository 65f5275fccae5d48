//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

type result struct {
	Agent, Task      string
	Solved, TimedOut bool
	Seconds          float64
	usage
}

func loadResults(folder string) (results []result, err error) {
	files, _ := filepath.Glob(filepath.Join(folder, "*", "*", "*.json"))
	for _, file := range files {
		var r result
		data, err := os.ReadFile(file)
		if err == nil {
			err = json.Unmarshal(data, &r)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w; delete it to run that task again", file, err)
		}
		results = append(results, r)
	}
	return results, nil
}

// table gives a row for each set of tasks and each agent. Where the agents ran different tasks
// of a set, those that all of them ran get rows of their own.
func table(results []result) string {
	var out strings.Builder
	out.WriteString("| Tasks | Agent | Solved | Tokens in | Tokens out | Requests | Seconds | Out of time |\n|---|---|---|---|---|---|---|---|\n")
	sets := group(results, func(r result) string { return path.Dir(r.Task) })
	for _, set := range slices.Sorted(maps.Keys(sets)) {
		all := sets[set]
		rows(&out, set, all)
		byTask, entrants := group(all, func(r result) string { return r.Task }), len(group(all, agentOf))
		if shared := slices.DeleteFunc(slices.Clone(all), func(r result) bool { return len(byTask[r.Task]) < entrants }); len(shared) < len(all) {
			rows(&out, set+", run by all", shared)
		}
	}
	return out.String()
}

// rows gives means for a task, but for the counts of tasks.
func rows(out *strings.Builder, set string, results []result) {
	byAgent := group(results, agentOf)
	for _, name := range slices.Sorted(maps.Keys(byAgent)) {
		var sum result
		solved, late := 0, 0
		for _, r := range byAgent[name] {
			sum.Input, sum.Output, sum.Requests, sum.Seconds = sum.Input+r.Input, sum.Output+r.Output, sum.Requests+r.Requests, sum.Seconds+r.Seconds
			if r.Solved {
				solved++
			}
			if r.TimedOut {
				late++
			}
		}
		n := len(byAgent[name])
		fmt.Fprintf(out, "| %s | %s | %d of %d | %d | %d | %.1f | %.0f | %d |\n",
			set, name, solved, n, sum.Input/n, sum.Output/n, float64(sum.Requests)/float64(n), sum.Seconds/float64(n), late)
	}
}

func agentOf(r result) string { return r.Agent }

func group(results []result, key func(result) string) map[string][]result {
	groups := map[string][]result{}
	for _, r := range results {
		groups[key(r)] = append(groups[key(r)], r)
	}
	return groups
}
