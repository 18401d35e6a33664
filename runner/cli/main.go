// Package cli is hoist's command line, which also answers to the names of Ansible's commands.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"hoist/runner/internal/base/diag"
)

const exitBadCommandLine = 2

// exitStatus ends a command that has already said what went wrong.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// Main runs the command that the process's arguments name, and returns its exit status.
func Main() int {
	// A reader that goes away must not end a run half done. Notify, unlike Ignore, is not inherited by children.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	ctx, stop := untilSignal()
	defer stop()

	// A run keeps little and renders much, so collecting half as often is cheap in memory.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(200)
	}

	a := &app{}
	root := a.rootCommand(filepath.Base(os.Args[0]))
	command, err := execute(ctx, root, os.Args[1:])
	if err != nil && !a.started {
		_, _ = fmt.Fprintf(os.Stderr, "usage: %s\n%s: error: %s\nRun '%[2]s --help' for the options.\n", command.UseLine(), command.CommandPath(), strings.TrimSpace(err.Error()))
		return exitBadCommandLine
	}
	status, reported := errors.AsType[exitStatus](err)
	if reported {
		err = nil
	}
	code, _ := a.Finish(ctx, int(status), err)
	return code
}

func execute(ctx context.Context, root *cobra.Command, args []string) (*cobra.Command, error) {
	if command, _, err := root.Find(args); err == nil {
		args, err = expandFlags(command, args)
		if err != nil {
			return command, err
		}
	}
	root.SetArgs(append([]string{}, args...))
	return root.ExecuteContextC(ctx)
}

// ansibleCommands maps the names of Ansible's commands to hoist's.
var ansibleCommands = map[string]string{
	"ansible":           "adhoc",
	"ansible-config":    "config",
	"ansible-galaxy":    "galaxy",
	"ansible-inventory": "inventory",
	"ansible-playbook":  "playbook",
	"ansible-vault":     "vault",
}

func (a *app) commands() []*cobra.Command {
	return []*cobra.Command{
		a.playbookCommand(), a.previewCommand(), a.planCommand(), a.checkCommand(), a.varsCommand(),
		a.roleCommand(), a.adhocCommand(), a.inventoryCommand(), a.vaultCommand(),
		a.galaxyCommand(), a.configCommand(), a.verifyCommand(), a.runsCommand(), a.reportCommand(),
		a.docCommand(), a.linkCommand(), a.demoCommand(), manualCommand(),
	}
}

// rootCommand returns hoist, or the one command that the program's name stands for.
func (a *app) rootCommand(program string) *cobra.Command {
	root := &cobra.Command{
		Use:   "hoist",
		Short: "Run Ansible playbooks, roles and inventories from one binary",
		Example: `  hoist playbook -i inventory site.yml
  hoist role webserver 'web:!canary' --check --diff
  hoist adhoc all -m ping`,
	}
	commands := a.commands()
	for _, command := range commands {
		if name := command.Name(); name == ansibleCommands[program] {
			root, commands = command, nil
			root.Use = program + strings.TrimPrefix(root.Use, name)
			root.CompletionOptions.DisableDefaultCmd = true
		}
	}
	root.AddCommand(commands...)
	root.SilenceErrors, root.SilenceUsage = true, true
	root.PersistentFlags().CountVarP(&a.Verbosity, "verbose", "v", "say more; repeat for still more (-vvv)")
	a.prepare(root)
	return root
}

// prepare gives each command --version, and has the configuration loaded once its command line is known to be good.
func (a *app) prepare(command *cobra.Command) {
	showVersion := command.Flags().Bool("version", false, "show the version and exit")
	checkArgs, work := command.Args, command.RunE
	command.Args = func(c *cobra.Command, args []string) error {
		switch {
		case *showVersion:
			return nil
		case work == nil:
			return missingSubcommand(c, args)
		case checkArgs == nil:
			return cobra.NoArgs(c, args)
		}
		return checkArgs(c, args)
	}
	command.RunE = func(c *cobra.Command, args []string) error {
		a.started = true
		if *showVersion {
			return a.printVersion(c.Root().Name())
		}
		if c.Annotations[callsRunnerAnnotation] == "" {
			if err := a.LoadConfig(""); err != nil {
				return err
			}
		}
		return work(c, args)
	}
	for _, child := range command.Commands() {
		a.prepare(child)
	}
}

func missingSubcommand(command *cobra.Command, args []string) error {
	var names []string
	for _, child := range command.Commands() {
		if child.IsAvailableCommand() {
			names = append(names, child.Name())
		}
	}
	if len(args) == 0 {
		return fmt.Errorf("name one of these commands: %s", strings.Join(names, ", "))
	}
	return fmt.Errorf("unknown command '%s' (choose from %s). %s", args[0], strings.Join(names, ", "), diag.Suggest(args[0], names))
}
