package sandbox

import (
	"os"
	"testing"
)

const (
	TCPABI     = tcpABI
	SocketsABI = socketsABI
)

var (
	LandlockABI    = landlockABI
	EnableLoopback = enableLoopback
)

// LimitLandlockABI makes launchers act as on an older kernel for the rest of a test.
func LimitLandlockABI(t *testing.T, abi int) {
	old := maxLandlockABI
	maxLandlockABI = abi
	t.Cleanup(func() { maxLandlockABI = old })
}

// Launcher returns the id of the launcher process, which must be the only child of this one.
func Launcher(t *testing.T) int {
	children := childProcesses(os.Getpid())
	if len(children) != 1 {
		t.Fatalf("the children are %v, want one launcher", children)
	}
	return children[0]
}
