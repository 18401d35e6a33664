package cli

import (
	"context"

	"github.com/spf13/cobra"

	"hoist/runner"
)

func (a *app) adhocCommand() *cobra.Command {
	var f runFlags
	var task runner.AdHoc
	var poll int
	command := &cobra.Command{
		Use:   "adhoc PATTERN",
		Short: "Run one module on the hosts that match a pattern",
		Example: `  hoist adhoc all -m ping
  hoist adhoc web -a uptime -f 100
  hoist adhoc db -b -m service -a 'name=postgresql state=restarted'`,
		Args: required("PATTERN"),
	}
	a.callRunner(command, &f, func(ctx context.Context, options runner.Options, args []string) error {
		task.Hosts = args[0]
		if command.Flags().Changed("poll") {
			task.PollSeconds = &poll
		}
		options.AdHoc = &task
		if f.listHosts {
			return a.listAdHocHosts(ctx, options)
		}
		return run(ctx, options)
	})
	f.add(command)
	f.addWatching(command)
	flags := command.Flags()
	flags.StringVarP(&task.Module, "module-name", "m", "", "the `MODULE` to run (command unless configured)")
	flags.StringVarP(&task.Args, "args", "a", "", "the module's `ARGUMENTS`: key=value words, JSON, or a command line")
	flags.BoolVarP(&task.OneLine, "one-line", "o", false, "print each result on one line")
	flags.StringVarP(&task.TreeDir, "tree", "t", "", "also write each host's result to a file in this `FOLDER`")
	flags.IntVarP(&task.AsyncSeconds, "background", "B", 0, "run as an async job that may take this many `SECONDS`")
	flags.IntVarP(&poll, "poll", "P", 0, "with -B, look at the job every so many `SECONDS`; 0 does not wait (15 unless configured)")
	flags.IntVar(&task.TimeoutSeconds, "task-timeout", 0, "fail the task after this many `SECONDS`")
	addPlaybookDirFlag(command, &f.options.PlaybookDir)
	return command
}

func (a *app) listAdHocHosts(ctx context.Context, options runner.Options) error {
	books, err := runner.List(ctx, options)
	if err != nil {
		return statusOf(err)
	}
	hosts := books[0].Plays[0].Hosts
	return a.print("  hosts (%d):\n%s", len(hosts), indented("    ", hosts))
}
