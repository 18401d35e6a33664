package cli

import (
	"context"

	"github.com/spf13/cobra"

	"hoist/runner"
)

func (a *app) playbookCommand() *cobra.Command {
	var f playFlags
	command := &cobra.Command{
		Use:   "playbook PLAYBOOK...",
		Short: "Run playbooks",
		Example: `  hoist playbook -i inventory site.yml
  hoist playbook site.yml --limit 'web:!canary' --tags config --check --diff
  hoist playbook site.yml -f 200 -e version=1.4 --vault-id prod@prompt
  hoist playbook site.yml --expect reviewed.json`,
		Args: required("PLAYBOOK..."),
	}
	a.callRunner(command, &f.runFlags, func(ctx context.Context, options runner.Options, args []string) error {
		options.Playbooks = args
		return a.runOrList(ctx, &f, options)
	})
	f.add(command)
	f.addWatching(command)
	f.addRetry(command)
	command.Flags().Var((*fileName)(&f.options.ExpectFile), "expect", "apply only what hoist preview --save has kept in this `FILE`; a host that differs fails")
	own(command.Flags(), "expect")
	return command
}
