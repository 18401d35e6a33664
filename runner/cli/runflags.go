package cli

import (
	"github.com/spf13/cobra"

	"hoist/runner"
	"hoist/runner/internal/base/lock"
	"hoist/runner/internal/run/invocation"
)

// runFlags are the flags of every command that runs tasks. Most are parsed straight into options.
type runFlags struct {
	options           runner.Options
	terminal          runner.Terminal
	sources           invocation.Sources
	sftpArgs, scpArgs string
	listHosts         bool
}

func (f *runFlags) runnerOptions(verbosity int) runner.Options {
	o, s, terminal := f.options, f.sources, f.terminal
	o.Inventory, o.Limit, o.ExtraVarsText, o.FlushCache = s.Inventory, s.Limit, s.ExtraVars, s.FlushCache
	o.VaultIDs, o.VaultPasswordFiles, terminal.AskVaultPassword = s.Vault.IDs, s.Vault.PasswordFiles, s.Vault.Ask
	o.Terminal, o.Verbosity = &terminal, verbosity
	return o
}

func (f *runFlags) add(command *cobra.Command) {
	addProjectFlags(command, &f.sources)
	f.addLogin(command)
	f.options.LockTimeout = lock.DefaultTimeout
	flags := command.Flags()
	flags.BoolVar(&f.listHosts, "list-hosts", false, "list the hosts that match, and run nothing")
	flags.BoolVarP(&f.options.Check, "check", "C", false, "change nothing; report what would change")
	flags.BoolVarP(&f.options.Diff, "diff", "D", false, "show how files change")
	flags.VarP((*positive)(&f.options.Forks), "forks", "f", "work on `N` hosts at a time (5 unless configured)")
	flags.StringArrayVarP(&f.options.ModulePath, "module-path", "M", nil, "`FOLDERS` to search first for modules, separated by colons")
	flags.Var((*duration)(&f.options.HostTimeout), "host-timeout", "fail a host that takes longer than this `TIME` over a play")
	flags.StringVar(&f.options.LockFile, "lock-file", "", "lock this `PATH` for the pre-phase, instead of the project's folder")
	flags.Var((*duration)(&f.options.LockTimeout), "lock-timeout", "give up after waiting this `TIME` for a lock")
	own(flags, "host-timeout", "lock-file", "lock-timeout")
}

// addLogin adds the flags that say how to reach hosts, and whom to become there.
func (f *runFlags) addLogin(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVarP(&f.options.User, "user", "u", "", "log in as this `USER`")
	flags.StringVarP(&f.options.Connection, "connection", "c", "", "the `TYPE` of connection: ssh or local")
	flags.StringVar(&f.options.PrivateKeyFile, "private-key", "", "log in with the key in this `FILE`")
	flags.IntVarP(&f.options.TimeoutSeconds, "timeout", "T", 0, "wait this many `SECONDS` for a connection (10 unless configured)")
	flags.StringVar(&f.options.SSHCommonArgs, "ssh-common-args", "", "ssh `OPTIONS` for every connection, such as -o ProxyJump=bastion")
	flags.StringVar(&f.options.SSHExtraArgs, "ssh-extra-args", "", "more ssh `OPTIONS`")
	flags.StringVar(&f.sftpArgs, "sftp-extra-args", "", "sftp `OPTIONS`, which hoist refuses because it does not run sftp")
	flags.StringVar(&f.scpArgs, "scp-extra-args", "", "scp `OPTIONS`, which hoist refuses because it does not run scp")
	flags.BoolVarP(&f.terminal.AskPassword, "ask-pass", "k", false, "ask for the login password")
	flags.StringVar(&f.options.PasswordFile, "connection-password-file", "", "a `FILE` that holds the login password, or a script that prints it")
	flags.BoolVarP(&f.options.Become, "become", "b", false, "run tasks as another user")
	flags.StringVar(&f.options.BecomeMethod, "become-method", "", "the `METHOD` of becoming: sudo or su")
	flags.StringVar(&f.options.BecomeUser, "become-user", "", "the `USER` to become (root unless configured)")
	flags.BoolVarP(&f.terminal.AskBecomePassword, "ask-become-pass", "K", false, "ask for the become password")
	flags.StringVar(&f.options.BecomePasswordFile, "become-password-file", "", "a `FILE` that holds the become password, or a script that prints it")
	alias(flags, "private-key", "key-file")
	alias(flags, "connection-password-file", "conn-pass-file")
	alias(flags, "become-password-file", "become-pass-file")
	command.MarkFlagsMutuallyExclusive("ask-pass", "connection-password-file")
	command.MarkFlagsMutuallyExclusive("ask-become-pass", "become-password-file")
}

// playFlags are the flags of the commands that run whole plays.
type playFlags struct {
	runFlags
	syntaxCheck, listTasks, listTags bool
}

// addWatching adds the flags that say what is shown of a run.
func (f *runFlags) addWatching(command *cobra.Command) {
	flags := command.Flags()
	flags.BoolVar(&f.options.Stream, "stream", false, "print the lines of commands and of Puppet as they come, each with its host")
	flags.StringVar(&f.options.JUnitFile, "junit", "", "write a JUnit report to this `FILE`")
	own(flags, "stream", "junit")
}

func (f *playFlags) addRetry(command *cobra.Command) {
	command.Flags().BoolVar(&f.options.RetryFailed, "retry-failed", false, "run only the hosts that the last run did not finish, and the handlers that they owe")
	own(command.Flags(), "retry-failed")
}

func (f *playFlags) add(command *cobra.Command) {
	f.runFlags.add(command)
	flags := command.Flags()
	flags.VarP((*commaList)(&f.options.Tags), "tags", "t", "run only the tasks with these `TAGS`")
	flags.Var((*commaList)(&f.options.SkipTags), "skip-tags", "leave out the tasks with these `TAGS`")
	flags.BoolVar(&f.options.ForceHandlers, "force-handlers", false, "run notified handlers even on hosts that failed")
	flags.BoolVar(&f.terminal.Step, "step", false, "ask before each task")
	flags.StringVar(&f.options.StartAtTask, "start-at-task", "", "start at the first task with this `NAME`")
	flags.BoolVar(&f.syntaxCheck, "syntax-check", false, "load the playbook, and run nothing")
	flags.BoolVar(&f.listTasks, "list-tasks", false, "list the tasks that would run, and run nothing")
	flags.BoolVar(&f.listTags, "list-tags", false, "list the tags, and run nothing")
	flags.BoolVar(&f.options.NoHoist, "no-hoist", false, "keep every task in its place, instead of moving setup tasks to the pre-phase")
	own(flags, "no-hoist")
}
