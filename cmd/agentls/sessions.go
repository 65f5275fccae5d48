package main

import (
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/agentls/agentls/internal/workspace"
)

func (a *app) sessionsCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "sessions", Short: "List this project's sessions, newest first", Args: cobra.NoArgs}
	asJSON := jsonFlag(cmd)
	cmd.RunE = a.withAgent(func(*cobra.Command, []string) error {
		statuses := a.agent.Sessions()
		if *asJSON {
			return printJSON(statuses)
		}
		for _, s := range statuses {
			pending := 0
			for _, h := range s.Hunks {
				if h.State == workspace.Pending {
					pending++
				}
			}
			printf("%s  %s  %-9s  %2d pending  %s\n", s.Session, s.Updated.Format(time.DateTime), s.State, pending, s.Title)
		}
		return nil
	})
	cmd.AddCommand(&cobra.Command{
		Use: "delete SESSION...", Short: "Delete sessions, with their proposals", Args: cobra.MinimumNArgs(1),
		RunE: a.withAgent(func(_ *cobra.Command, ids []string) error {
			for _, id := range ids {
				if err := a.agent.Delete(id); err != nil {
					return err
				}
			}
			return nil
		}),
	})
	return cmd
}

func (a *app) traceCommand() *cobra.Command {
	return &cobra.Command{
		Use: "trace SESSION", Short: "Show every request to the model and every reply, exactly as sent", Args: cobra.ExactArgs(1),
		RunE: a.withAgent(func(_ *cobra.Command, args []string) error { return a.agent.Trace(args[0], exactOut{}) }),
	}
}

// exactOut is standard output for text that must reach a pipe unchanged, and a terminal only as text.
type exactOut struct{}

func (exactOut) Write(data []byte) (int, error) {
	if !term.IsTerminal(int(os.Stdout.Fd())) {
		return os.Stdout.Write(data)
	}
	printf("%s", strings.ToValidUTF8(string(data), "\uFFFD"))
	return len(data), nil
}
