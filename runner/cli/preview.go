package cli

import (
	"context"

	"github.com/spf13/cobra"

	"hoist/runner"
)

// previewFlags are those of hoist playbook, and the preview's own.
type previewFlags struct {
	playFlags
	asJSON bool
}

func (a *app) previewCommand() *cobra.Command {
	var f previewFlags
	command := &cobra.Command{
		Use:   "preview PLAYBOOK...",
		Short: "Show what playbooks would do, and change nothing",
		Example: `  hoist preview -i inventory site.yml
  hoist preview site.yml --limit web --html preview.html
  hoist preview site.yml --json --fail-on-change`,
		Args: required("PLAYBOOK..."),
	}
	a.callRunner(command, &f.runFlags, func(ctx context.Context, options runner.Options, args []string) error {
		options.Playbooks = args
		return a.preview(ctx, &f, options)
	})
	f.add(command)
	f.addWatching(command)
	f.addRetry(command)
	flags := command.Flags()
	flags.BoolVar(&f.asJSON, "json", false, "print the report as JSON, and nothing else on stdout")
	own(flags, "json")
	return command
}

func (a *app) preview(ctx context.Context, f *previewFlags, options runner.Options) error {
	if f.syntaxCheck || f.listTasks || f.listTags || f.listHosts {
		return a.list(ctx, &f.playFlags, options)
	}
	options.Terminal.KeepStdout = f.asJSON
	report, err := runner.Preview(ctx, options)
	if f.asJSON {
		if err := a.printJSON(report); err != nil {
			return err
		}
	}
	if err != nil {
		return exitStatus(report.ExitCode)
	}
	return nil
}
