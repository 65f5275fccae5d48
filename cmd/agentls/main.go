// Agentls is a coding agent that is a language server.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/agentls/agentls/internal/config"
	"github.com/agentls/agentls/internal/display"
)

// version is set by the Makefile.
var version string

// The exit statuses, beside 0.
const (
	exitFailed      = 1
	exitUsage       = 2
	exitInterrupted = 130
)

// usageError is a fault in how agentls was called.
type usageError struct{ error }

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	app := &app{}
	root := app.rootCommand()
	err := root.ExecuteContext(ctx)
	app.close()
	status := exitStatus(ctx, err, app.started)
	stop()
	if err != nil && status != exitInterrupted {
		fmt.Fprintln(os.Stderr, "agentls:", display.Text(err.Error()))
	}
	os.Exit(status)
}

func exitStatus(ctx context.Context, err error, started bool) int {
	_, badSettings := errors.AsType[*config.Error](err)
	_, badUsage := errors.AsType[usageError](err)
	switch {
	case err == nil:
		return 0
	case ctx.Err() != nil:
		return exitInterrupted
	case badSettings || badUsage || !started:
		return exitUsage
	}
	return exitFailed
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "agentls",
		Short: "A coding agent that is a language server",
		Long: "agentls is a coding agent that is a language server.\n" +
			"Keep typing while it edits and tests; nothing reaches your files until you accept it.",
		Version: buildVersion(), SilenceUsage: true, SilenceErrors: true,
		PersistentPreRunE: a.begin,
	}
	root.PersistentFlags().StringVarP(&a.root, "directory", "C", "", "the project's root (default: the enclosing git work tree, else the current folder)")
	addSettingFlags(root.PersistentFlags())
	root.AddCommand(
		a.serveCommand(), a.runCommand(), a.indexCommand(), a.queryCommand(), a.mcpCommand(), a.routeCommand(),
		a.sessionsCommand(), a.traceCommand(), a.trustCommand(), cleanCommand(),
		a.toolsCommand(), providersCommand(), a.doctorCommand(), versionCommand(),
	)
	return root
}

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return info.Main.Version
	}
	return version
}

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use: "version", Short: "Print the version", Args: cobra.NoArgs,
		Run: func(*cobra.Command, []string) { fmt.Println("agentls", buildVersion()) },
	}
}
