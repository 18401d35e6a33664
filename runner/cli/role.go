package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/value"
)

type roleFlags struct {
	playFlags
	tasksFrom, strategy, playbookDir string
}

func (a *app) roleCommand() *cobra.Command {
	var f roleFlags
	command := &cobra.Command{
		Use:   "role ROLE PATTERN",
		Short: "Run one role, by name or path, with no playbook",
		Example: `  hoist role webserver web --check --diff
  hoist role ./roles/postgres db1 --tasks-from backup -e keep=7
  hoist role puppet-run 'puppet:!disabled' --strategy free -f 200`,
		Args: required("ROLE", "PATTERN"),
		RunE: func(c *cobra.Command, args []string) error {
			f.recorded.Title = strings.TrimSuffix("role "+args[0]+" "+args[1]+" --tasks-from "+f.tasksFrom, " --tasks-from ")
			return a.runPlays(c.Context(), &f.playFlags, job{play: f.play(args[0], args[1]), dir: playbookDir(f.playbookDir, a.config)})
		},
	}
	f.add(command)
	f.addWatching(command)
	f.addRetry(command)
	command.Flags().StringVar(&f.tasksFrom, "tasks-from", "", "start from this `FILE` in the role's tasks, instead of main")
	command.Flags().StringVar(&f.strategy, "strategy", "", "the play's `STRATEGY`: linear, free or host_pinned")
	addPlaybookDirFlag(command, &f.playbookDir)
	own(command.Flags(), "tasks-from", "strategy", "playbook-dir")
	return command
}

func (f *roleFlags) play(role, pattern string) *value.Map {
	play := value.NewMap("name", role, "hosts", value.Trust(pattern, diag.Pos{}))
	if f.strategy != "" {
		play.Set("strategy", f.strategy)
	}
	if f.tasksFrom == "" {
		play.Set("roles", value.NewList(role))
	} else {
		play.Set("tasks", value.NewList(value.NewMap("import_role", value.NewMap("name", role, "tasks_from", f.tasksFrom))))
	}
	return play
}
