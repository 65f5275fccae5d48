package sandbox_test

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net/netip"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/agentls/agentls/agent/internal/sandbox"
	"github.com/agentls/agentls/agent/internal/sandbox/sandboxtest"
)

// serve starts a server under a spec, and returns the line that connects to it.
func serve(t *testing.T, spec sandbox.Spec) (line string) {
	printed, output := io.Pipe()
	spec.Line, spec.Output, spec.Linger = `"$TESTS" serve tcp 127.0.0.1:0 &`, output, true
	process := start(t, spec)
	first, err := bufio.NewReader(printed).ReadString('\n')
	must(t, err)
	address, err := netip.ParseAddrPort(strings.TrimSpace(first))
	must(t, err)
	if got := process.Ports(); !slices.Equal(got, []int{int(address.Port())}) {
		t.Errorf("it listens at %v, but its ports are %v", address, got)
	}
	return fmt.Sprint(`"$TESTS" dial tcp `, address)
}

func TestGuardOnAGroupsNetwork(t *testing.T) {
	sandboxtest.EachConfining(t, func(t *testing.T) {
		alone := newSpec(t, "")
		if alone.Kind == sandbox.Landlock && sandbox.LandlockABI() < sandbox.TCPABI {
			t.Skip("this kernel denies all TCP")
		}
		member := alone
		member.Group = &sandbox.Group{}
		defer member.Group.Close()
		online := member
		online.Network = true
		const refused = " | grep refused"
		ours, outside := serve(t, member), sandboxtest.Listen(t, "tcp", "127.0.0.1:0")
		wantSuccess(t, online, outside)
		wantSuccess(t, member, ours)
		wantSuccess(t, member, outside+refused)
		wantSuccess(t, member, serve(t, online)+refused)
		wantSuccess(t, alone, ours+refused)
	})
}

func TestGuardOnAGroupOutlivingAgentls(t *testing.T) {
	sandboxtest.Each(t, func(t *testing.T) {
		sleep := sandboxtest.NewSleeper()
		agentls := exec.CommandContext(t.Context(), os.Getenv("TESTS"), "agentls", fmt.Sprintf("setsid %[1]s & %[1]s &", sleep), "in a group")
		_, err := agentls.StdinPipe()
		must(t, errors.Join(err, agentls.Start()))
		sleep.Await(t, 2)
		must(t, agentls.Process.Kill())
		_ = agentls.Wait()
		sleep.Await(t, 0)
	})
}

func TestTheLauncherTellsWhatItHasSeen(t *testing.T) {
	sandboxtest.EachConfining(t, func(t *testing.T) {
		spec := newSpec(t, "")
		if spec.Kind == sandbox.Landlock && sandbox.LandlockABI() < sandbox.TCPABI {
			t.Skip("this kernel denies all TCP")
		}
		outside := sandboxtest.Listen(t, "tcp", "127.0.0.1:0")
		for line, want := range map[string]sandbox.Observations{
			`"$TESTS" serve-and-dial tcp 127.0.0.1:0`: {StayedLocal: true},
			"sleep 600 &": {StayedLocal: true, LeftProcesses: true},
			outside:       {},
		} {
			spec.Observed = &sandbox.Observations{}
			run(t, spec, line)
			if *spec.Observed != want {
				t.Errorf("%s: got %+v", line, *spec.Observed)
			}
		}
	})
}
