package cli

import (
	"github.com/spf13/cobra"

	"hoist/runner/internal/protocol/modspec"
	"hoist/runner/internal/tool/moddoc"
)

func (a *app) docCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "doc [MODULE]",
		Short: "List the native modules, or describe one",
		Example: `  hoist doc
  hoist doc ansible.builtin.user`,
		Args:      cobra.MaximumNArgs(1),
		ValidArgs: modspec.Names(),
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return a.print("%s", moddoc.Index())
			}
			page, err := moddoc.Page(args[0])
			if err != nil {
				return err
			}
			return a.print("%s", page)
		},
	}
}
