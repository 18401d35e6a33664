package cli

import (
	"os"

	"github.com/spf13/cobra"

	"hoist/runner/internal/tool/demo"
)

func (a *app) demoCommand() *cobra.Command {
	options := demo.Options{Output: os.Stdout}
	command := &cobra.Command{
		Use:   "demo",
		Short: "Run the shipped Puppet playbook twice, on three throwaway hosts on loopback",
		Example: `  hoist demo
  hoist demo --keep`,
		RunE: func(c *cobra.Command, _ []string) error {
			options.Hoist = executable()
			options.Color = a.Config.ForceColor || !a.Config.NoColor && isTerminal(os.Stdout)
			return demo.Run(c.Context(), options)
		},
	}
	command.Flags().BoolVar(&options.Keep, "keep", false, "keep the temporary folder, to look at its inventory, repos and hosts")
	return command
}
