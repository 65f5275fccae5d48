package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/agentls/agentls/agent"
	"github.com/agentls/agentls/internal/config"
	"github.com/agentls/agentls/internal/model"
)

type routing struct {
	By    string `json:"by"`
	Route string `json:"route"`
}

func (a *app) routeCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "route PROMPT", Short: "Show whether a prompt counts as chat, code or plan", Args: cobra.MinimumNArgs(1)}
	asJSON := jsonFlag(cmd)
	cmd.RunE = a.withAgent(func(cmd *cobra.Command, args []string) error {
		route, by, err := a.agent.Route(cmd.Context(), strings.Join(args, " "))
		switch {
		case err != nil:
			return err
		case *asJSON:
			return printJSON(routing{By: by, Route: route})
		}
		printf("%s (by %s)\n", route, by)
		return nil
	})
	return cmd
}

func (a *app) toolsCommand() *cobra.Command {
	return &cobra.Command{
		Use: "tools", Short: "List the model's tools, each with an example call", Args: cobra.NoArgs,
		RunE: a.withAgent(func(cmd *cobra.Command, _ []string) error {
			tools, err := a.agent.Tools(cmd.Context())
			for _, tool := range tools {
				if tool.Off != "" {
					tool.Off = " (off: " + tool.Off + ")"
				}
				printf("%s%s\n    %s\n    %s %s\n", tool.Name, tool.Off, tool.Description, tool.Name, tool.Example)
			}
			return err
		}),
	}
}

func providersCommand() *cobra.Command {
	return &cobra.Command{
		Use: "providers", Short: "List the providers, with their addresses and key variables", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
			fmt.Fprintln(table, "PROVIDER\tADDRESS\tKEY")
			for _, preset := range model.Presets() {
				fmt.Fprintf(table, "%s\t%s\t%s\n", preset.Name, cmp.Or(preset.BaseURL, "-"), cmp.Or(preset.KeyVariable, "-"))
			}
			return table.Flush()
		},
	}
}

func (a *app) doctorCommand() *cobra.Command {
	return &cobra.Command{
		Use: "doctor", Short: "Try everything from the settings to a real tool call, and say what to mend", Args: cobra.NoArgs,
		RunE: a.withAgent(func(cmd *cobra.Command, _ []string) (err error) {
			a.agent.Doctor(cmd.Context(), func(subject, finding string, ok bool) {
				mark := "ok  "
				if !ok {
					mark, err = "MEND", errors.New("something needs mending")
				}
				printf("%s %s: %s\n", mark, subject, finding)
			})
			return err
		}),
	}
}

func (a *app) trustCommand() *cobra.Command {
	return &cobra.Command{
		Use: "trust", Short: "Trust this project's .agentls.toml and .mcp.json as they are now", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			if err := config.Trust(a.root); err != nil {
				return err
			}
			printf("Trusted the settings in %s, until they change.\n", a.root)
			return nil
		},
	}
}

func cleanCommand() *cobra.Command {
	return &cobra.Command{
		Use: "clean", Short: "Free the indexes and mirrors of all projects; sessions, memory and models stay", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return agent.Clean() },
	}
}
