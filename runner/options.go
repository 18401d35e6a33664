package runner

import (
	"io"
	"time"
)

// Options say what to run. Each means what its flag means to `hoist playbook`, and one that is zero is left to
// ansible.cfg and the ANSIBLE_* variables. Relative paths start at the process's working folder.
type Options struct {
	// Playbooks must name one file at least, unless Role or AdHoc is given in their place.
	Playbooks []string
	Role      *Role
	AdHoc     *AdHoc
	// PlaybookDir is the folder in which a Role or an AdHoc task finds what would lie beside a playbook.
	PlaybookDir string

	// Inventory holds files, folders, scripts or lists such as "a,b".
	Inventory []string
	Limit     string
	// ConfigFile is read instead of the ansible.cfg that would be found.
	ConfigFile string
	// ModulePath holds folders, or lists of them separated by colons. A later entry is searched first.
	ModulePath []string
	FlushCache bool

	// ExtraVars beat all other variables but those of ExtraVarsText. A value is anything that encoding/json can write.
	// Unlike that of -e, its text is data, and is never rendered as a template.
	ExtraVars map[string]any
	// ExtraVarsText holds what -e takes: key=value words, JSON, YAML or @file. A later entry beats an earlier one.
	// Its templates are rendered, and can run commands, so it must be as trusted as a playbook.
	ExtraVarsText []string
	// VaultIDs are each [label@]file, where the file holds a password or is a script that prints one.
	VaultIDs           []string
	VaultPasswordFiles []string

	Tags, SkipTags []string
	Check, Diff    bool
	Forks          int
	// RetryFailed runs only the hosts that the last run of these playbooks on this inventory did not finish.
	RetryFailed   bool
	StartAtTask   string
	ForceHandlers bool
	// SaveFile gets what [Preview] foresees, for ExpectFile. An older file stays unless the preview comes to its end.
	SaveFile string
	// ExpectFile holds [Run] to a preview that was saved: a host that differs from it fails.
	ExpectFile string
	// NoHoist keeps every task in its place, instead of moving setup tasks to the pre-phase.
	NoHoist bool
	// HostTimeout fails a host that takes longer over a play.
	HostTimeout time.Duration
	// LockFile is locked for the pre-phase, instead of the project's folder. LockTimeout bounds the wait for a lock.
	LockFile    string
	LockTimeout time.Duration

	User, PrivateKeyFile, Password string
	Become                         bool
	BecomeUser, BecomePassword     string
	Connection, BecomeMethod       string
	SSHCommonArgs, SSHExtraArgs    string
	// TimeoutSeconds bounds the wait for a connection.
	TimeoutSeconds int
	// PasswordFile and BecomePasswordFile each hold a password that is not given, or are a script that prints it.
	PasswordFile, BecomePasswordFile string

	// Output gets what the command would print on both its streams. Nothing is printed if it is nil.
	Output io.Writer
	// Terminal takes the place of Output, unless it is nil.
	Terminal *Terminal
	// Verbosity counts -v, and is added to the configuration's.
	Verbosity int
	// JUnitFile gets a report of the run.
	JUnitFile string
	// HTMLFile gets the report of [Preview] as one page. FailOnChange has Preview fail if it foresees a change.
	HTMLFile     string
	FailOnChange bool
	// OnEvent is called for each event, one at a time and never after Run returns. The run waits for it.
	OnEvent func(Event)
	// Stream asks for [Line] events.
	Stream bool
}

// Terminal gives a call the process's own streams and terminal, to use as the command does. The call then shows what it is
// waiting for, prints the error that ends it, and asks for the passwords that ansible.cfg says to ask for.
// Only one call at a time may have it.
type Terminal struct {
	// Each of these asks for a password, whatever ansible.cfg says.
	AskPassword, AskBecomePassword, AskVaultPassword bool
	// Step asks before each task.
	Step bool
	// KeepStdout leaves stdout to the caller of [Preview]: no report is printed, and all else goes to stderr.
	KeepStdout bool
}

// Role is one role to run with no playbook, as by `hoist role`.
type Role struct {
	// Name may be a path. Hosts is a pattern.
	Name, Hosts string
	// TasksFrom is the file in the role's tasks to start from, instead of main.
	TasksFrom string
	Strategy  string
}

// AdHoc is one task to run with no playbook, as by `hoist adhoc`. It cannot be retried.
type AdHoc struct {
	// Hosts is a pattern.
	Hosts  string
	Module string
	// Args are key=value words, JSON or a command line. Their templates are rendered, so they must be as trusted as a playbook.
	Args string
	// TimeoutSeconds fails the task after so long.
	TimeoutSeconds int
	// AsyncSeconds makes the task an async job that may take so long. It is looked at every PollSeconds:
	// 0 does not wait, and nil is left to the configuration.
	AsyncSeconds int
	PollSeconds  *int
	// OneLine prints each result on one line.
	OneLine bool
	// TreeDir gets a file with each host's result, which is not masked.
	TreeDir string
}
