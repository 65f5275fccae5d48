package main

import (
	"github.com/spf13/cobra"

	"github.com/agentls/agentls/index"
)

func (a *app) indexCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "index", Short: "Build or refresh the index", Args: cobra.NoArgs}
	asJSON := jsonFlag(cmd)
	cmd.RunE = a.withAgent(func(cmd *cobra.Command, _ []string) error {
		x, err := a.agent.Index()
		if err != nil {
			return err
		}
		stats, err := x.Refresh(cmd.Context())
		switch {
		case err != nil:
			return err
		case *asJSON:
			return printJSON(stats)
		}
		printf("%d files, %d parsed now, %d symbols\n", stats.Files, stats.Parsed, stats.Symbols)
		return nil
	})
	return cmd
}

func (a *app) queryCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "query KIND TARGET", Short: "Ask the index", Args: cobra.ExactArgs(2)}
	asJSON, limit := jsonFlag(cmd), cmd.Flags().Int("limit", 0, "the most hits to give (default: all, or 20 for search)")
	cmd.RunE = a.withAgent(func(cmd *cobra.Command, args []string) error {
		x, err := a.agent.Index()
		if err != nil {
			return err
		}
		hits, err := x.Query(cmd.Context(), index.Query{Kind: args[0], Target: args[1], Limit: *limit})
		switch {
		case err != nil:
			return usageError{err}
		case *asJSON:
			return printJSON(hits)
		}
		for _, hit := range hits {
			printf("%s:%d: %s\n", hit.Path, hit.Line, hit.Text)
		}
		return nil
	})
	return cmd
}
