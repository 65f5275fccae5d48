// Agentls is a coding agent that is a language server.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/agentls/agentls/internal/config"
	"github.com/agentls/agentls/internal/display"
)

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
	status := execute(ctx, os.Args[1:], os.Stderr)
	stop()
	os.Exit(status)
}

// execute runs a command line, says what went wrong, and gives the exit status.
func execute(ctx context.Context, args []string, stderr io.Writer) int {
	app := &app{}
	root := app.rootCommand()
	root.SetArgs(args)
	cmd, err := root.ExecuteContextC(ctx)
	app.close()
	status := exitStatus(ctx, err, app.understood)
	if err != nil && status != exitInterrupted {
		fmt.Fprintln(stderr, "agentls:", display.Text(strings.TrimSpace(err.Error())))
	}
	if err != nil && !app.understood && cmd != root {
		fmt.Fprintln(stderr, "Usage:", cmd.UseLine())
	}
	return status
}

func exitStatus(ctx context.Context, err error, understood bool) int {
	_, badSettings := errors.AsType[*config.Error](err)
	_, badUsage := errors.AsType[usageError](err)
	switch {
	case err == nil:
		return 0
	case ctx.Err() != nil:
		return exitInterrupted
	case badSettings || badUsage || !understood:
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
	_ = root.MarkPersistentFlagDirname("directory")
	root.Flags().Bool("version", false, "print the version") // Cobra's own would take -v.
	root.SetVersionTemplate("agentls {{.Version}}\n")
	root.AddCommand(
		a.serveCommand(), a.runCommand(), a.indexCommand(), a.queryCommand(), a.mcpCommand(), a.routeCommand(),
		a.toolsCommand(), a.doctorCommand(),
	)
	for _, cmd := range root.Commands() {
		addSettingFlags(cmd)
	}
	root.AddCommand(
		a.sessionsCommand(), a.traceCommand(), a.trustCommand(), a.approvalsCommand(), cleanCommand(), providersCommand(), versionCommand(),
	)
	return root
}
