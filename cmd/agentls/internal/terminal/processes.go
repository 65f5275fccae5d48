package terminal

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/agentls/agentls/agent"
	"github.com/agentls/agentls/internal/display"
)

func isStop(message string) bool {
	name, _ := split(message)
	return name == "/stop"
}

// stopProcesses ends the background processes with some ids or, given none, all.
func stopProcesses(session *agent.Session, ids []string) (err error) {
	if len(session.Status().Processes) == 0 {
		return errors.New("no background process is running; Ctrl+C stops a task, and /quit leaves")
	}
	if len(ids) == 0 {
		return session.Stop("")
	}
	for _, id := range ids {
		err = errors.Join(err, session.Stop(id))
	}
	return err
}

func (c *conversation) stop(_ context.Context, ids []string) error {
	return stopProcesses(c.session, ids)
}

// stop carries out a /stop that was typed while the task goes on.
func (f *follower) stop(message string) {
	_, ids := split(message)
	err := stopProcesses(f.session, ids)
	if err != nil {
		f.view.line(red, "error: "+err.Error())
	}
}

// processes tells of those that have begun or ended since the last status.
func (v *view) processes(running []agent.Process) {
	for _, p := range v.status.Processes {
		if !slices.Contains(running, p) {
			v.line(dim, "  Background process "+display.Line(p.ID)+" has ended.")
		}
	}
	for _, p := range running {
		if slices.Contains(v.status.Processes, p) {
			continue
		}
		id := display.Line(p.ID)
		text := fmt.Sprintf("  Background process %s: %.200s", id, display.Line(p.Command))
		if v.takesStop {
			text += " (/stop " + id + " ends it)"
		}
		v.line(dim, text)
	}
}

// inBackgroundNow names the running processes for the spinner's line.
func inBackgroundNow(running []agent.Process) string {
	if len(running) == 0 {
		return ""
	}
	var ids []string
	for _, p := range running {
		ids = append(ids, display.Line(p.ID))
	}
	return ", in the background: " + strings.Join(ids, " ")
}
