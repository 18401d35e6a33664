package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"hoist/runner"
	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/run/invocation"
)

// callsRunnerAnnotation marks the commands for which package runner loads the configuration.
const callsRunnerAnnotation = "calls runner"

// callRunner has a command do its work with the options that its flags spell.
func (a *app) callRunner(command *cobra.Command, f *runFlags, work func(ctx context.Context, options runner.Options, args []string) error) {
	command.Annotations = map[string]string{callsRunnerAnnotation: "true"}
	command.RunE = func(c *cobra.Command, args []string) error {
		if f.sftpArgs != "" || f.scpArgs != "" {
			return a.refuseTransferArgs()
		}
		return work(c.Context(), f.runnerOptions(a.Verbosity), args)
	}
}

func (a *app) refuseTransferArgs() error {
	// The configuration says how an error looks, and its own faults come first.
	if err := a.LoadConfig(""); err != nil {
		return err
	}
	return diag.Usagef("hoist cannot honour --sftp-extra-args or --scp-extra-args: files travel over the task's own connection").
		WithHint("Give options for that connection with --ssh-common-args.")
}

// runOrList runs plays, unless a flag asks to describe them.
func (a *app) runOrList(ctx context.Context, f *playFlags, options runner.Options) error {
	if f.syntaxCheck || f.listTasks || f.listTags || f.listHosts {
		return a.list(ctx, f, options)
	}
	return run(ctx, options)
}

func run(ctx context.Context, options runner.Options) error {
	summary, err := runner.Run(ctx, options)
	if err != nil {
		return exitStatus(summary.ExitCode)
	}
	return nil
}

// statusOf takes an error of runner.List, Plan or Check, which have printed it.
func statusOf(err error) exitStatus {
	if fault, ok := errors.AsType[*runner.Error](err); ok {
		return exitStatus(fault.ExitCode)
	}
	return invocation.ExitInterrupted
}
