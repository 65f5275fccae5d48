// Package sandbox starts shell commands and limits what they can reach: files, the network and other processes.
//
// The caller describes a command and its access in a [Spec]. [Start] gives a process that runs until it exits or is
// stopped, and [Run] waits for one. Either way the command runs under a launcher (see launcher.go), which makes
// sure that none of its processes outlives it or agentls.
package sandbox

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"
)

// A Kind is a mechanism of confinement.
type Kind string

const (
	Namespaces Kind = "namespaces" // Linux: private mounts, processes and network
	Landlock   Kind = "landlock"   // Linux: access rules, and seccomp for sockets
	Seatbelt   Kind = "seatbelt"   // macOS: access rules
	Job        Kind = "job"        // Windows: a job object, which only ends processes
	None       Kind = "none"
)

// Confines reports whether the kind restricts access to files and the network.
func (k Kind) Confines() bool { return k == Namespaces || k == Landlock || k == Seatbelt }

// A Choice is the kind of sandbox that works best on this machine.
type Choice struct {
	Kind     Kind
	Weakness string // why no stronger kind is used; empty for the strongest
}

// String names the kind and its weakness for the user.
func (c Choice) String() string {
	if c.Weakness == "" {
		return string(c.Kind)
	}
	return fmt.Sprintf("%s (%s)", c.Kind, c.Weakness)
}

// Choose returns the strongest kind that passes a trial launch. Each kind is tried once in a process.
func Choose() Choice { return choose() }

// A Spec describes a command and what it may reach.
type Spec struct {
	Kind Kind     // required; see Choose
	Line string   // for bash, or else sh, or cmd.exe on Windows
	Dir  string   // the working directory, as the command sees it
	Env  []string // the whole environment: nothing is inherited. See Environment.
	Access

	// Output receives the standard output as it comes, and the standard error too unless Stderr is set.
	// Nil discards it. If a write fails, the process is stopped and Wait returns the error.
	Output io.Writer
	// Stderr, if set, receives the standard error in the same way. Its writes may overlap those to Output.
	Stderr io.Writer
	// OpenStdin connects the standard input to Process.Stdin. Without it, the input is empty.
	OpenStdin bool
	// GracePeriod is the time between SIGTERM and SIGKILL when the command is stopped. Zero means half a second.
	GracePeriod time.Duration
	// Linger keeps the command alive after its shell has exited, for as long as any of its processes runs.
	// Only Linux can tell that.
	Linger bool
	// Group, if set, lets the command reach the servers of the group's other commands.
	Group *Group
	// Observed, if set, is filled in before Wait returns.
	Observed *Observations
}

// Observations are what the launcher has seen a command do. Where it cannot tell, they are false.
type Observations struct {
	LeftProcesses bool // some were still running when the shell exited, and were killed
	StayedLocal   bool // the network was off, and none of its connections failed
}

// Access says what a confined command may reach. The zero value lets it read all that the user can, and neither
// write nor use the network. Paths are absolute, with links resolved.
type Access struct {
	Network bool
	Hidden  []string // cannot be read

	// Landlock and Seatbelt can only allow or deny a path. These two apply even under a hidden path.
	Readable []string
	Writable []string

	// Namespaces mount the overlays, then the binds in order, and then cover the hidden paths.
	Overlays []Overlay
	Binds    []Bind
}

// An Overlay is an overlayfs mount at Upper's path. It shows Lower beneath Upper, and writes go to Upper.
type Overlay struct {
	Lower, Upper string
	Work         string // overlayfs's scratch folder, on Upper's file system; it must not be left from an earlier mount
	IfRefused    Fallback
}

// A Fallback says what happens when the kernel refuses an overlay.
type Fallback int

const (
	FailToStart       Fallback = iota // Start returns ErrOverlayRefused
	ShowUpperOnly                     // the command sees nothing of Lower
	ShowLowerReadOnly                 // the command sees Lower at Upper's path, and cannot write there
)

// ErrOverlayRefused is the error of Start when the kernel refuses an overlay that has no fallback.
var ErrOverlayRefused = errors.New("overlayfs refused a folder")

// A Bind shows the file or folder From at the path To.
type Bind struct {
	From, To string
	Writable bool
}

// MaxLine is the longest command line in bytes. It is a little under what Linux allows for one argument.
const MaxLine = 120_000

// CheckLine returns the error that Start would give for a line, so that the user need not be asked to approve it.
func CheckLine(line string) error {
	if len(line) > MaxLine {
		return fmt.Errorf("the command is longer than the limit of %d kB; put it in a script", MaxLine/1000)
	}
	if strings.ContainsRune(line, 0) {
		return errors.New("the command holds a NUL character")
	}
	return nil
}

// check refuses a kind of another system, under which the command would not be confined as the caller expects.
func (s Spec) check() error {
	if !slices.Contains(systemKinds, s.Kind) {
		return fmt.Errorf("this system has no sandbox named %q", s.Kind)
	}
	return CheckLine(s.Line)
}
