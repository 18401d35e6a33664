package cli

import (
	"context"

	"github.com/spf13/cobra"

	"hoist/runner"
)

func (a *app) roleCommand() *cobra.Command {
	var f playFlags
	var role runner.Role
	command := &cobra.Command{
		Use:   "role ROLE PATTERN",
		Short: "Run one role, by name or path, with no playbook",
		Example: `  hoist role webserver web --check --diff
  hoist role ./roles/postgres db1 --tasks-from backup -e keep=7
  hoist role puppet-run 'puppet:!disabled' --strategy free -f 200`,
		Args: required("ROLE", "PATTERN"),
	}
	a.callRunner(command, &f.runFlags, func(ctx context.Context, options runner.Options, args []string) error {
		role.Name, role.Hosts = args[0], args[1]
		options.Role = &role
		return a.runOrList(ctx, &f, options)
	})
	f.add(command)
	f.addWatching(command)
	f.addRetry(command)
	command.Flags().StringVar(&role.TasksFrom, "tasks-from", "", "start from this `FILE` in the role's tasks, instead of main")
	command.Flags().StringVar(&role.Strategy, "strategy", "", "the play's `STRATEGY`: linear, free or host_pinned")
	addPlaybookDirFlag(command, &f.options.PlaybookDir)
	own(command.Flags(), "tasks-from", "strategy", "playbook-dir")
	return command
}
