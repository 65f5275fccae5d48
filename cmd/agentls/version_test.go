package main

import (
	"runtime/debug"
	"testing"
)

func TestTheVersionNamesTheCommitOnce(t *testing.T) {
	settings := []debug.BuildSetting{{Key: "vcs", Value: "git"}, {Key: "vcs.revision", Value: "0123456789abcdef0123"}}
	for recorded, want := range map[string]string{
		"v1.2.0":                             "v1.2.0 (0123456789ab)",
		"v0.0.0-20260101000000-0123456789ab": "v0.0.0-20260101000000-0123456789ab",
	} {
		if got := recordedVersion(&debug.BuildInfo{Main: debug.Module{Version: recorded}, Settings: settings}); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
