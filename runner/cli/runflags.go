package cli

import (
	"github.com/spf13/cobra"

	"hoist/runner/internal/base/lock"
	"hoist/runner/internal/project"
	"hoist/runner/internal/run/launch"
)

// runFlags are the flags of every command that runs tasks.
type runFlags struct {
	project     project.Options
	login       loginFlags
	listHosts   bool
	check, diff bool
	forks       positive
	modulePath  []string
	hostTimeout duration
	lockFile    string
	lockTimeout duration
}

func (f *runFlags) add(command *cobra.Command) {
	addProjectFlags(command, &f.project)
	f.login.add(command)
	f.lockTimeout = duration(lock.DefaultTimeout)
	flags := command.Flags()
	flags.BoolVar(&f.listHosts, "list-hosts", false, "list the hosts that match, and run nothing")
	flags.BoolVarP(&f.check, "check", "C", false, "change nothing; report what would change")
	flags.BoolVarP(&f.diff, "diff", "D", false, "show how files change")
	flags.VarP(&f.forks, "forks", "f", "work on `N` hosts at a time (5 unless configured)")
	flags.StringArrayVarP(&f.modulePath, "module-path", "M", nil, "`FOLDERS` to search first for modules, separated by colons")
	flags.Var(&f.hostTimeout, "host-timeout", "fail a host that takes longer than this `TIME` over a play")
	flags.StringVar(&f.lockFile, "lock-file", "", "lock this `PATH` for the pre-phase, instead of the project's folder")
	flags.Var(&f.lockTimeout, "lock-timeout", "give up after waiting this `TIME` for a lock")
	own(flags, "host-timeout", "lock-file", "lock-timeout")
}

// loginFlags say how to reach hosts, and whom to become there.
type loginFlags struct {
	user, connection, privateKey string
	timeout                      int
	commonArgs, sshArgs          string
	sftpArgs, scpArgs            string
	askPassword                  bool
	passwordFile                 string

	become                   bool
	becomeMethod, becomeUser string
	askBecomePassword        bool
	becomePasswordFile       string
}

func (f *loginFlags) add(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVarP(&f.user, "user", "u", "", "log in as this `USER`")
	flags.StringVarP(&f.connection, "connection", "c", "", "the `TYPE` of connection: ssh or local")
	flags.StringVar(&f.privateKey, "private-key", "", "log in with the key in this `FILE`")
	flags.IntVarP(&f.timeout, "timeout", "T", 0, "wait this many `SECONDS` for a connection (10 unless configured)")
	flags.StringVar(&f.commonArgs, "ssh-common-args", "", "ssh `OPTIONS` for every connection, such as -o ProxyJump=bastion")
	flags.StringVar(&f.sshArgs, "ssh-extra-args", "", "more ssh `OPTIONS`")
	flags.StringVar(&f.sftpArgs, "sftp-extra-args", "", "sftp `OPTIONS`, which hoist refuses because it does not run sftp")
	flags.StringVar(&f.scpArgs, "scp-extra-args", "", "scp `OPTIONS`, which hoist refuses because it does not run scp")
	flags.BoolVarP(&f.askPassword, "ask-pass", "k", false, "ask for the login password")
	flags.StringVar(&f.passwordFile, "connection-password-file", "", "a `FILE` that holds the login password, or a script that prints it")
	flags.BoolVarP(&f.become, "become", "b", false, "run tasks as another user")
	flags.StringVar(&f.becomeMethod, "become-method", "", "the `METHOD` of becoming: sudo or su")
	flags.StringVar(&f.becomeUser, "become-user", "", "the `USER` to become (root unless configured)")
	flags.BoolVarP(&f.askBecomePassword, "ask-become-pass", "K", false, "ask for the become password")
	flags.StringVar(&f.becomePasswordFile, "become-password-file", "", "a `FILE` that holds the become password, or a script that prints it")
	alias(flags, "private-key", "key-file")
	alias(flags, "connection-password-file", "conn-pass-file")
	alias(flags, "become-password-file", "become-pass-file")
	command.MarkFlagsMutuallyExclusive("ask-pass", "connection-password-file")
	command.MarkFlagsMutuallyExclusive("ask-become-pass", "become-password-file")
}

// playFlags are the flags of the commands that run whole plays.
type playFlags struct {
	runFlags
	tags, skipTags                   commaList
	forceHandlers, step, noHoist     bool
	startAtTask                      string
	syntaxCheck, listTasks, listTags bool
	// silent is set by the commands that read plays and run none.
	silent bool

	stream   bool
	junit    string
	recorded launch.Recorded
}

// addWatching adds the flags that say what is shown of a run.
func (f *playFlags) addWatching(command *cobra.Command) {
	flags := command.Flags()
	flags.BoolVar(&f.stream, "stream", false, "print the lines of commands and of Puppet as they come, each with its host")
	flags.StringVar(&f.junit, "junit", "", "write a JUnit report to this `FILE`")
	own(flags, "stream", "junit")
}

func (f *playFlags) addRetry(command *cobra.Command) {
	command.Flags().BoolVar(&f.recorded.RetryFailed, "retry-failed", false, "run only the hosts that the last run did not finish, and the handlers that they owe")
	own(command.Flags(), "retry-failed")
}

func (f *playFlags) add(command *cobra.Command) {
	f.runFlags.add(command)
	flags := command.Flags()
	flags.VarP(&f.tags, "tags", "t", "run only the tasks with these `TAGS`")
	flags.Var(&f.skipTags, "skip-tags", "leave out the tasks with these `TAGS`")
	flags.BoolVar(&f.forceHandlers, "force-handlers", false, "run notified handlers even on hosts that failed")
	flags.BoolVar(&f.step, "step", false, "ask before each task")
	flags.StringVar(&f.startAtTask, "start-at-task", "", "start at the first task with this `NAME`")
	flags.BoolVar(&f.syntaxCheck, "syntax-check", false, "load the playbook, and run nothing")
	flags.BoolVar(&f.listTasks, "list-tasks", false, "list the tasks that would run, and run nothing")
	flags.BoolVar(&f.listTags, "list-tags", false, "list the tags, and run nothing")
	flags.BoolVar(&f.noHoist, "no-hoist", false, "keep every task in its place, instead of moving setup tasks to the pre-phase")
	own(flags, "no-hoist")
}

// onlyLists reports whether a flag asks to describe the plays instead of running them.
func (f *playFlags) onlyLists() bool {
	return f.silent || f.syntaxCheck || f.listTasks || f.listTags || f.listHosts
}
