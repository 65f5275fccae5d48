//go:build stress

package bench

import (
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/shirou/gopsutil/v4/process"

	"github.com/agentls/agentls/internal/e2e"
)

// rig is a fake editor on a server under stress.
type rig struct {
	*e2e.Editor
	t *testing.T
}

func startRig(t *testing.T, server *exec.Cmd, settings object) rig {
	editor, err := e2e.StartEditor(server, e2e.Profile{Plugin: true, Settings: settings, OnEvent: func(json.RawMessage) {}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = editor.Close() })
	return rig{editor, t}
}

type outcome struct {
	Session, State, Error string
	Hunks                 []struct{ State string }
	Checks                []struct {
		Exit  int
		Stale bool
	}
}

func (r rig) decode(result json.RawMessage, err error) (status outcome) {
	r.t.Helper()
	if err != nil {
		r.t.Error(err)
	}
	_ = json.Unmarshal(result, &status) // Not every result is a status.
	return status
}

func (r rig) do(command string, argument object) outcome {
	r.t.Helper()
	return r.decode(r.Command(command, argument))
}

type footprint struct {
	residentMB, files int
	cpu               time.Duration // of the server alone, without its commands
}

func (r rig) footprint() footprint {
	server, _ := process.NewProcess(int32(r.Process.Process.Pid))
	memory, errMemory := server.MemoryInfo()
	files, errFiles := server.NumFDs()
	times, errTimes := server.Times()
	if err := errors.Join(errMemory, errFiles, errTimes); err != nil {
		r.t.Fatal(err)
	}
	return footprint{int(memory.RSS / 1e6), int(files), time.Duration((times.User + times.System) * float64(time.Second))}
}

// step logs what an action takes.
func (r rig) step(name string, action func()) {
	r.t.Helper()
	before := r.footprint()
	took := timed(action)
	after := r.footprint()
	r.t.Logf("%-40s %8v, CPU %8v, %4d MB", name, took.Round(time.Millisecond), (after.cpu - before.cpu).Round(time.Millisecond), after.residentMB)
}

func writeUnder(t *testing.T, root, name, text string) {
	path := filepath.Join(root, name)
	_ = os.MkdirAll(filepath.Dir(path), 0o755)
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}
