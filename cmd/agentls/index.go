package main

import (
	"fmt"
	"strings"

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
		if len(stats.Skipped) > 0 {
			printf("%d skipped, which \"agentls doctor\" lists\n", len(stats.Skipped))
		}
		return nil
	})
	return cmd
}

const queryHelp = `Ask the index. A SYMBOL is Name, Type.Name, PATH:LINE or PATH:LINE:COLUMN.

  definition SYMBOL        where it is declared
  references SYMBOL        the lines that use it
  callers SYMBOL           the functions that call it
  callees SYMBOL           what it calls
  uses SYMBOL              all that it refers to
  implementations SYMBOL   the types or methods that implement or extend it
  impact SYMBOL|FILE       what depends on it, however remotely
  outline FILE             its symbols
  imports FILE             the files that it imports
  importers FILE           the files that import it
  search WORDS             the code that best matches
  grep REGEXP              the lines that match
  map FILE|WORDS           the most relevant signatures`

func (a *app) queryCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "query KIND TARGET", Short: "Ask the index", Args: cobra.ExactArgs(2), Long: queryHelp, ValidArgsFunction: completeQuery}
	asJSON, limit := jsonFlag(cmd), cmd.Flags().Int("limit", 0, "the most hits to give (default: all, or 20 for search)")
	under := cmd.Flags().String("under", "", "give only the hits in this file or folder")
	cmd.RunE = a.withAgent(func(cmd *cobra.Command, args []string) error {
		x, err := a.agent.Index()
		if err != nil {
			return err
		}
		kind := strings.ToLower(args[0])
		hits, err := x.Query(cmd.Context(), index.Query{Kind: kind, Target: args[1], Limit: *limit, Under: *under})
		switch {
		case err != nil:
			return usageError{err}
		case *asJSON:
			return printJSON(hits)
		}
		printf("%s", hitLines(kind, hits))
		return nil
	})
	return cmd
}

// completeQuery offers the kinds that the help lists, and then files.
func completeQuery(_ *cobra.Command, args []string, _ string) (kinds []string, _ cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveDefault
	}
	for line := range strings.Lines(queryHelp) {
		if strings.HasPrefix(line, " ") {
			kinds = append(kinds, strings.Fields(line)[0])
		}
	}
	return kinds, cobra.ShellCompDirectiveNoFileComp
}

// hitLines gives a line for each hit, which starts as grep's do.
func hitLines(kind string, hits []index.Hit) string {
	var out strings.Builder
	for _, hit := range hits {
		fmt.Fprintf(&out, "%s:%d:", hit.Path, hit.Line)
		if kind == "grep" && hit.Kind != "file" {
			fmt.Fprintf(&out, " (in %s)", hit.Name)
		}
		if hit.Test {
			out.WriteString(" (test)")
		}
		if !hit.Certain {
			out.WriteString(" (uncertain)")
		}
		out.WriteString(strings.TrimRight(" "+hit.Text, " ") + "\n")
	}
	return out.String()
}
