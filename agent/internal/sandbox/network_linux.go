package sandbox

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// listeningPorts returns, in order, the TCP ports at which the descendants of a process listen, and those at which
// other processes in its network do.
func listeningPorts(ancestor int) (ours, others []int) {
	const addressField, stateField, inodeField, listening = 1, 3, 9, "0A"
	open := map[string]bool{}
	addOpenFiles(open, ancestor)
	for _, table := range []string{"tcp", "tcp6"} {
		raw, _ := os.ReadFile(fmt.Sprintf("/proc/%d/net/%s", ancestor, table)) // The process may have ended.
		for line := range strings.Lines(string(raw)) {
			fields := strings.Fields(line)
			if len(fields) <= inodeField || fields[stateField] != listening {
				continue
			}
			_, hex, _ := strings.Cut(fields[addressField], ":")
			port, _ := strconv.ParseUint(hex, 16, 16)
			if open["socket:["+fields[inodeField]+"]"] {
				ours = append(ours, int(port))
			} else {
				others = append(others, int(port))
			}
		}
	}
	slices.Sort(ours)
	return slices.Compact(ours), others
}

// addOpenFiles adds the names of all that the descendants of a process have open.
func addOpenFiles(names map[string]bool, ancestor int) {
	for _, pid := range childProcesses(ancestor) {
		links, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", pid)) // The pattern is well formed.
		for _, link := range links {
			name, _ := os.Readlink(link) // It may have been closed.
			names[name] = true
		}
		addOpenFiles(names, pid)
	}
}

// watchNetwork runs in the launcher before the command. Its result gives Observations.StayedLocal afterwards.
func watchNetwork(req request) (stayedLocal func() bool) {
	if req.Kind != Namespaces || req.Network {
		return func() bool { return broker != nil && !broker.refused.Load() }
	}
	before := networkFailures()
	return func() bool { return len(before) > 0 && slices.Equal(before, networkFailures()) }
}

// failureCounters rise when a packet has no route, or finds nothing at its port, as at that of a local resolver or proxy.
var failureCounters = []string{"OutNoRoutes", "NoPorts", "AttemptFails", "Ip6OutNoRoutes", "Udp6NoPorts"}

// networkFailures reads the failureCounters of this network namespace.
func networkFailures() (counts []string) {
	raw, _ := os.ReadFile("/proc/net/snmp") // It has a line of names, and then one of their values.
	var names []string
	for line := range strings.Lines(string(raw)) {
		fields := strings.Fields(line)
		for i, name := range names[:min(len(names), len(fields))] {
			if slices.Contains(failureCounters, name) {
				counts = append(counts, fields[i])
			}
		}
		names = fields
	}
	raw, _ = os.ReadFile("/proc/net/snmp6") // It has a name and its value on each line.
	for line := range strings.Lines(string(raw)) {
		if fields := strings.Fields(line); len(fields) == 2 && slices.Contains(failureCounters, fields[0]) {
			counts = append(counts, fields[1])
		}
	}
	return counts
}
