// Package accounttools does to a host's files what useradd, groupadd and their kin would, for the shadow of a preview.
//
// It follows shadow-utils as Debian and its derivatives build them. With other tools, or settings that it does not follow,
// it does the nearest thing and says that the result is assumed.
package accounttools

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"hoist/runner/internal/base/shell"
	"hoist/runner/internal/host"
	"hoist/runner/internal/protocol/wire"
)

// The statuses of the tools.
const (
	statusCannotUpdate      = 1
	statusUsage             = 2
	statusBadArgument       = 3
	statusIDInUse           = 4
	statusNotFound          = 6
	statusInUse             = 8
	statusCannotUpdateGroup = 10
	statusHomeFailed        = 12
	statusNoSubordinates    = 16
)

// Job is a change to one account, and the commands that a real host would run for it.
type Job struct {
	host.AccountChange
	Commands []host.Command
	// Real is the machine's own file system, whose /proc tells who has processes.
	Real host.FS
	// LoginUser is the user whose login the request came by.
	LoginUser string
	// Quietly does the work that the returned changes stand for.
	Quietly func(work func() error) error
}

// tool is one Job under way.
type tool struct {
	Job
	c *host.Call
	*databases
	// logins is login.defs.
	logins settings
	// discarded are the user's files that go with the account.
	discarded []string
}

// Run carries out the job on the call's files. It returns what has changed, even if it fails: so may the tools, halfway.
// A failure of theirs is a *host.CommandError.
func (j Job) Run(c *host.Call) ([]wire.Change, error) {
	if len(j.Commands) == 0 {
		return nil, nil
	}
	t := &tool{Job: j, c: c}
	if err := t.prepare(); err != nil {
		return nil, err
	}
	before := t.states()
	err := j.Quietly(t.change)
	for _, path := range t.discarded {
		err = errors.Join(err, c.FS.RemoveAll(path))
	}
	return t.changesSince(before), err
}

func (t *tool) prepare() (err error) {
	for _, command := range t.Commands {
		if err := t.checkProgram(command.Argv[0]); err != nil {
			return err
		}
	}
	if t.c.Process.Geteuid() != 0 {
		return t.notRoot()
	}
	t.logins, err = readLoginDefs(t.c.FS)
	if err != nil {
		return err
	}
	t.databases, err = readDatabases(t.c.FS)
	if err != nil {
		return err
	}
	t.checkHost()
	return nil
}

func (t *tool) change() error {
	if t.Database == host.Group {
		return t.changeGroup()
	}
	switch t.Action {
	case host.AddAccount:
		return t.addUser()
	case host.RemoveAccount:
		return t.removeUser()
	}
	return t.modifyUser()
}

func (t *tool) program() string { return t.Commands[0].Argv[0] }

func (t *tool) usesBusyBox() bool {
	return slices.Contains([]string{"adduser", "deluser", "addgroup", "delgroup", "passwd"}, t.program())
}

// assume says that the tool may do otherwise than is foreseen. The words follow "runs useradd".
func (t *tool) assume(words string) { t.c.Assume("runs " + t.program() + " " + words) }

// fail returns the failure of the first command.
func (t *tool) fail(status int, format string, args ...any) error {
	return t.failIn(t.Commands[0], status, fmt.Sprintf(format, args...))
}

func (t *tool) failIn(command host.Command, status int, message string) error {
	// The words differ between versions of the tools, and may hold the number of a process.
	t.c.Varies("msg", "stderr", "stderr_lines")
	said := command.Argv[0] + ": " + message + "\n"
	return &host.CommandError{Line: shell.Join(command.Argv), Output: host.Output{RC: status, Stderr: said}}
}

func (t *tool) notRoot() error {
	t.c.Varies("rc") // a tool may first find fault with its arguments
	return t.cannotUpdate("Permission denied.")
}

func (t *tool) cannotUpdate(reason string) error {
	if t.Database == host.Group {
		return t.fail(statusCannotUpdateGroup, "%s", reason)
	}
	return t.fail(statusCannotUpdate, "%s", reason)
}

// commit writes the databases that have changed.
func (t *tool) commit() error {
	err := t.save(t.c.FS)
	if err == nil || host.IsUnforeseen(err) {
		return err
	}
	return t.cannotUpdate(err.Error())
}

// validName reports whether the tools take the new account's name. Their versions disagree on the unusual ones.
func (t *tool) validName() bool {
	const (
		longest = 32
		letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"
	)
	if strings.ContainsAny(t.Name, " \t\r\n\v\f,:") || strings.ContainsAny(t.Name[:1], "-+~") {
		t.c.Varies("rc")
		return false
	}
	usual := strings.ContainsAny(t.Name, letters) && strings.Trim(strings.TrimSuffix(t.Name, "$"), letters+"0123456789.-") == ""
	if !usual || len(t.Name) > longest && t.Database == host.Passwd {
		t.assume("with a name that only some of its versions take")
	}
	return len(t.Name) <= longest
}
