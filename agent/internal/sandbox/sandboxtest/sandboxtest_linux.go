package sandboxtest

import (
	"bytes"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/agentls/agentls/agent/internal/sandbox"
)

// Main is a TestMain that lets the test binary stand in for other programs. With the arguments
// "dial NETWORK ADDRESS" it connects there, and with "serve-and-dial NETWORK ADDRESS" it listens there first.
// With "serve NETWORK ADDRESS" it listens, prints the address, and runs until it is killed.
// With "agentls ARGUMENTS" it calls agentls. Commands find the binary as $TESTS.
func Main(m *testing.M, agentls func(args []string) error) {
	binary, err := os.Executable()
	if err == nil {
		err = os.Setenv("TESTS", binary)
	}
	if err != nil {
		panic(err)
	}
	var role string
	if len(os.Args) > 1 {
		role = os.Args[1]
	}
	switch role {
	case "dial":
		err = dial(os.Args[2], os.Args[3])
	case "serve-and-dial":
		err = serveAndDial(os.Args[2], os.Args[3])
	case "serve":
		err = serve(os.Args[2], os.Args[3])
	case "agentls":
		err = agentls(os.Args[2:])
	default:
		os.Exit(m.Run())
	}
	if err != nil {
		fmt.Println(err)
		syscall.Exit(1)
	}
	syscall.Exit(0) // With the race detector, os.Exit would wait a second.
}

func dial(network, address string) error {
	conn, err := net.Dial(network, address)
	if err != nil {
		return err
	}
	return conn.Close()
}

func serve(network, address string) error {
	listener, err := net.Listen(network, address)
	if err != nil {
		return err
	}
	fmt.Println(listener.Addr())
	for {
		conn, err := listener.Accept()
		if err != nil {
			return err
		}
		conn.Close()
	}
}

func serveAndDial(network, address string) error {
	listener, err := net.Listen(network, address)
	if err != nil {
		return err
	}
	return dial(network, listener.Addr().String())
}

// Listen opens a socket outside the sandbox, and returns a command line that connects to it.
func Listen(t *testing.T, network, address string) (line string) {
	listener, err := net.Listen(network, address)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	if err := dial(network, listener.Addr().String()); err != nil {
		t.Fatal(err)
	}
	return fmt.Sprintf(`"$TESTS" dial %s '%s'`, network, listener.Addr())
}

// A Sleeper is a command line that outlasts the test, and whose processes can be told from all others.
type Sleeper string

func NewSleeper() Sleeper {
	return Sleeper(fmt.Sprintf("sleep 600.%d%d", os.Getpid(), time.Now().UnixNano()))
}

// Count returns the number of processes that run the line.
func (s Sleeper) Count() (n int) {
	want := bytes.ReplaceAll([]byte(s+" "), []byte(" "), []byte{0})
	names, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, name := range names {
		raw, _ := os.ReadFile(name) // The process may have ended.
		if bytes.Equal(raw, want) {
			n++
		}
	}
	return n
}

// Await waits until n processes run the line.
func (s Sleeper) Await(t *testing.T, n int) {
	t.Helper()
	deadline := time.Now().Add(2 * time.Minute)
	for s.Count() != n {
		if time.Now().After(deadline) {
			t.Fatalf("%d processes run %q, want %d", s.Count(), s, n)
		}
		time.Sleep(10 * time.Millisecond)
	}
}

// RerunUnprivileged runs the tests that match a pattern again as the user nobody, if they run as root now.
func RerunUnprivileged(t *testing.T, pattern string) {
	if os.Geteuid() != 0 {
		t.Skip("the other tests already run as an unprivileged user")
	}
	rerun(t, pattern, &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 65534, Gid: 65534}})
}

// InOwnNamespaces calls test in a new process, which is root in namespaces of its own
// and so can change its mounts and its network. It must be all that a top-level test does.
func InOwnNamespaces(t *testing.T, test func(*testing.T)) {
	pattern := "^" + t.Name() + "$"
	if os.Getenv(rerunVariable) == pattern {
		test(t)
		return
	}
	Need(t, sandbox.Namespaces)
	rerun(t, pattern, &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS | syscall.CLONE_NEWNET,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}},
	})
}

// rerunVariable holds the pattern in a process that rerun started.
const rerunVariable = "RERUN"

// rerun runs the matching tests in a copy of the test binary that any user can reach.
func rerun(t *testing.T, pattern string, attributes *syscall.SysProcAttr) {
	dir, err := os.MkdirTemp("", "tests")
	if err != nil {
		t.Fatal(err)
	}
	defer os.RemoveAll(dir)
	binary := filepath.Join(dir, "tests")
	raw, err := os.ReadFile("/proc/self/exe")
	if err := errors.Join(err, os.Chmod(dir, 0o755), os.WriteFile(binary, raw, 0o755)); err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command(binary, "-test.run", pattern, "-test.v")
	cmd.Dir, cmd.SysProcAttr = dir, attributes
	cmd.Env = append(os.Environ(), rerunVariable+"="+pattern, "GOCOVERDIR=")
	out, err := cmd.CombinedOutput()
	t.Logf("%s", out)
	if err != nil || !bytes.Contains(out, []byte("--- PASS")) {
		t.Fatal(err)
	}
}
