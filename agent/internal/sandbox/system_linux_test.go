package sandbox_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/agentls/agentls/agent/internal/sandbox"
	"github.com/agentls/agentls/agent/internal/sandbox/sandboxtest"
)

// As agentls, the test binary starts a line, forgets the process, and runs until its input ends.
// A second argument puts the process in a group.
func TestMain(m *testing.M) {
	sandboxtest.Main(m, func(args []string) error {
		spec := sandbox.Spec{Kind: sandbox.Choose().Kind, Line: args[0], Dir: "/", Env: sandbox.Environment(nil)}
		if len(args) > 1 {
			spec.Group, spec.Linger = &sandbox.Group{}, true
		}
		if _, err := sandbox.Start(context.Background(), spec); err != nil {
			return err
		}
		_, err := io.Copy(io.Discard, os.Stdin)
		return err
	})
}

func wantSuccess(t *testing.T, spec sandbox.Spec, line string) {
	t.Helper()
	output, exit := run(t, spec, line)
	if exit != 0 {
		t.Errorf("%s: exit %d\n%s", line, exit, output)
	}
}

func TestAsAnUnprivilegedUser(t *testing.T) { sandboxtest.RerunUnprivileged(t, "Guard") }

func TestGuardOnFiles(t *testing.T) {
	sandboxtest.EachConfining(t, func(t *testing.T) {
		spec, outside := newSpec(t, ""), tempDir(t)
		open, hidden := filepath.Join(outside, "open"), filepath.Join(outside, "hidden")
		must(t, errors.Join(os.WriteFile(open, []byte("open\n"), 0o600), os.WriteFile(hidden, []byte("hidden\n"), 0o600)))
		spec.Hidden = []string{hidden}
		line := fmt.Sprintf("exec 2>/dev/null; echo x >%[1]q; rm %[1]q; echo own >own; cat %[1]q %[2]q own", open, hidden)
		wantOutput(t, spec, line, "open\nown\n")
	})
}

// A command that held one of the launcher's pipes could keep the lifeline open.
func TestGuardOnDescriptors(t *testing.T) {
	sandboxtest.Each(t, func(t *testing.T) {
		spec := newSpec(t, "")
		spec.OpenStdin, spec.Stderr = true, io.Discard
		wantOutput(t, spec, "for n in 0 1 2 3 4 5 6 7 8 9; do test -p /dev/fd/$n && echo $n; done", "0\n1\n2\n")
	})
}

func TestGuardOnTheNetwork(t *testing.T) {
	sandboxtest.EachConfining(t, func(t *testing.T) {
		for _, limit := range []int{sandbox.SocketsABI, sandbox.TCPABI - 1} { // Older kernels depend on mounts and seccomp alone.
			sandbox.LimitLandlockABI(t, limit)
			abi := min(sandbox.LandlockABI(), limit)
			spec, outside := newSpec(t, ""), tempDir(t)
			tcp := sandboxtest.Listen(t, "tcp", "127.0.0.1:0")
			socket := sandboxtest.Listen(t, "unix", outside+"/socket")
			abstract := sandboxtest.Listen(t, "unix", "@"+outside)
			const refused = " | grep -E 'refused|not permitted|denied'"
			for _, line := range []string{tcp, socket, abstract} {
				wantSuccess(t, spec, line+refused)
			}
			ownNetwork := spec.Kind == sandbox.Namespaces
			if ownNetwork || abi >= sandbox.TCPABI {
				wantSuccess(t, spec, `"$TESTS" serve-and-dial tcp 127.0.0.1:0 && "$TESTS" serve-and-dial tcp :0`)
			}
			if ownNetwork || abi >= sandbox.SocketsABI {
				wantSuccess(t, spec, `"$TESTS" serve-and-dial unix own`)
			}
			if !ownNetwork {
				wantSuccess(t, spec, strings.Replace(tcp, " tcp ", " udp ", 1)+refused)
			}
			spec.Network = true
			wantSuccess(t, spec, tcp)
			wantSuccess(t, spec, socket+refused)
		}
	})
}

// stubbornTree is a line that ignores SIGTERM and starts four sleepers: one in the background, one in a pipe,
// and two in a session of their own. It then waits for a line of input, or for ever if it has no input.
func stubbornTree(sleep sandboxtest.Sleeper) string {
	return fmt.Sprintf("trap '' TERM; %[1]s & %[1]s | cat & (setsid sh -c '%[1]s & %[1]s' &); read -r line || wait", sleep)
}

func TestGuardOnLeftoverProcesses(t *testing.T) {
	sandboxtest.Each(t, func(t *testing.T) {
		for name, end := range map[string]func(*sandbox.Process){
			"the shell exits": func(p *sandbox.Process) {
				fmt.Fprintln(p.Stdin)
				wantEnd(t, p, 0, nil)
			},
			"it is stopped": (*sandbox.Process).Stop,
			"the launcher is terminated": func(p *sandbox.Process) {
				must(t, unix.Kill(sandbox.Launcher(t), unix.SIGTERM))
				wantEnd(t, p, 128+int(unix.SIGKILL), nil)
			},
		} {
			sleep := sandboxtest.NewSleeper()
			spec := newSpec(t, stubbornTree(sleep))
			spec.OpenStdin = true
			process := start(t, spec)
			sleep.Await(t, 4)
			end(process)
			if left := sleep.Count(); left != 0 {
				t.Errorf("%d processes are left after %s", left, name)
			}
		}
	})
}

func TestGuardOnOutlivingAgentls(t *testing.T) {
	sandboxtest.Each(t, func(t *testing.T) {
		for _, killed := range []bool{true, false} {
			sleep := sandboxtest.NewSleeper()
			agentls := exec.CommandContext(t.Context(), os.Getenv("TESTS"), "agentls", stubbornTree(sleep))
			input, err := agentls.StdinPipe()
			must(t, errors.Join(err, agentls.Start()))
			sleep.Await(t, 4)
			if killed {
				must(t, agentls.Process.Kill())
			}
			input.Close()
			_ = agentls.Wait()
			sleep.Await(t, 0)
		}
	})
}

func TestARefusedOverlayFailsTheStart(t *testing.T) {
	sandboxtest.Need(t, sandbox.Namespaces)
	spec := newSpec(t, "true")
	spec.Overlays = []sandbox.Overlay{{Lower: filepath.Join(spec.Dir, "missing"), Upper: spec.Dir, Work: tempDir(t)}}
	if _, err := sandbox.Start(t.Context(), spec); !errors.Is(err, sandbox.ErrOverlayRefused) {
		t.Errorf("got %v", err)
	}
}

func TestLandlockBarsOtherHosts(t *testing.T) {
	sandboxtest.InOwnNamespaces(t, func(t *testing.T) {
		sandboxtest.Need(t, sandbox.Landlock)
		// The test has a network of its own, and this address stands for another machine.
		const other = "192.0.2.1"
		socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
		must(t, errors.Join(err, sandbox.EnableLoopback()))
		defer unix.Close(socket)
		request, err := unix.NewIfreq("lo:1")
		must(t, errors.Join(err, request.SetInet4Addr(net.ParseIP(other).To4()), unix.IoctlIfreq(socket, unix.SIOCSIFADDR, request)))
		spec, line := newSpec(t, ""), sandboxtest.Listen(t, "tcp", other+":0")
		wantSuccess(t, spec, line+" | grep -E 'not permitted|denied'")
		for _, spec.Kind = range []sandbox.Kind{sandbox.Namespaces, sandbox.Landlock} {
			for _, attempt := range []string{line, strings.Replace(line, " tcp ", " udp ", 1)} {
				spec.Observed = &sandbox.Observations{}
				_, exit := run(t, spec, attempt)
				if exit == 0 || spec.Observed.StayedLocal {
					t.Errorf("%s under %s: exit %d, %+v", attempt, spec.Kind, exit, *spec.Observed)
				}
			}
		}
		spec.Network = true
		wantSuccess(t, spec, line)
	})
}

func TestRefusedNamespacesLeadToLandlock(t *testing.T) {
	sandboxtest.InOwnNamespaces(t, func(t *testing.T) {
		must(t, os.WriteFile("/proc/sys/user/max_user_namespaces", []byte("0"), 0)) // The limit of the test's own namespace.
		want := sandbox.Landlock
		if sandbox.LandlockABI() == 0 {
			want = sandbox.None
		}
		if got := sandbox.Choose(); got.Kind != want || !strings.HasPrefix(got.String(), string(want)+" (no namespaces: ") {
			t.Errorf("chose %s", got)
		}
		wantSuccess(t, newSpec(t, ""), "true")
	})
}
