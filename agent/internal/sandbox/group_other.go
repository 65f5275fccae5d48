//go:build !linux

package sandbox

import (
	"errors"
	"os"
)

// A Group has nothing to do on this system, where all commands share the machine's loopback device.
type Group struct{}

// Close does nothing.
func (*Group) Close() {}

func (*Group) serves(Spec) bool { return false }

func (*Group) spawn(*request, []string, []*os.File) (*os.Process, error) {
	return nil, errors.ErrUnsupported
}
