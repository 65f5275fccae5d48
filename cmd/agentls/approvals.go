package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
)

func (a *app) approvalsCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "approvals", Short: "List what you have allowed for good in this project", Args: cobra.NoArgs}
	asJSON := jsonFlag(cmd)
	cmd.RunE = a.withAgent(func(*cobra.Command, []string) error {
		approvals, damage := a.agent.Approvals()
		if *asJSON {
			return errors.Join(printJSON(approvals), damage)
		}
		for _, approval := range approvals {
			printf("%s\n", approval)
		}
		if len(approvals) == 0 && damage == nil {
			fmt.Fprintln(os.Stderr, "No approval is stored for this project.")
		}
		return damage
	})
	revoke := &cobra.Command{
		Use: "revoke RULE", Short: `Take back an approval, such as "go test" or "tests", or "all"`, Args: cobra.MinimumNArgs(1),
		RunE: a.withAgent(func(_ *cobra.Command, words []string) error {
			news, err := a.agent.Revoke(strings.Join(words, " "))
			if err == nil {
				printf("%s\n", news)
			}
			return err
		}),
	}
	revoke.Flags().SetInterspersed(false) // A rule may hold a flag, as "python -m pytest" does.
	cmd.AddCommand(revoke)
	return cmd
}
