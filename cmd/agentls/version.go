package main

import (
	"fmt"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"
)

// version is set by the Makefile, since Go records no commit in a linked work tree.
var version string

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return recordedVersion(info)
	}
	return version
}

// recordedVersion adds the commit to a tagged version. An untagged one ends with it already.
func recordedVersion(info *debug.BuildInfo) string {
	for _, setting := range info.Settings {
		if commit := fmt.Sprintf("%.12s", setting.Value); setting.Key == "vcs.revision" && !strings.Contains(info.Main.Version, commit) {
			return info.Main.Version + " (" + commit + ")"
		}
	}
	return info.Main.Version
}

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use: "version", Short: "Print the version and the commit", Args: cobra.NoArgs,
		Run: func(*cobra.Command, []string) { fmt.Println("agentls", buildVersion()) },
	}
}
