package main

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/agentls/agentls/lsp"
)

func (a *app) serveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "serve", Short: "Run the language server on standard input and output", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			options := lsp.Options{Settings: a.flags, Version: buildVersion()}
			if a.rootSet {
				options.Root = a.root
			}
			protocolOut := os.Stdout
			os.Stdout = os.Stderr // Whatever else is printed must not reach the editor.
			return lsp.Serve(cmd.Context(), os.Stdin, protocolOut, options)
		},
	}
	cmd.Flags().Bool("stdio", true, "accepted because some editors pass it")
	return cmd
}
