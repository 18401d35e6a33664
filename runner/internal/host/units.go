package host

import (
	"slices"
	"strconv"
	"strings"
)

// Units is the host's services: systemd's units, and init scripts. Modules learn their state and change it in no other way.
type Units interface {
	// Properties returns what systemd says of a unit.
	Properties(c *Call, unit Unit) (UnitProperties, error)
	// FileState returns systemd's word for a unit's file, such as enabled, static or masked. It is empty or not-found
	// if there is none, and needs no running manager.
	FileState(c *Call, unit Unit) (string, error)
	// IsEnabled reports whether a unit starts at boot. A script has a runlevel, or under System V "?" for any.
	IsEnabled(c *Call, unit Unit, level string) (bool, error)
	// HasScript reports whether there is an init script of the unit's name.
	HasScript(c *Call, script Unit) bool
	// ScriptStatus says whether the service of an init script runs.
	ScriptStatus(c *Call, script Unit) (ScriptStatus, error)
	// List returns the system's services by name. A source that fails costs its own services, and a warning.
	List(c *Call) map[string]*Service
	// Act carries out an action by running the command, as Call.Must does. It is not called in check mode.
	Act(c *Call, action UnitAction, command Command) (Output, error)
}

// UnitManager is what runs a unit.
type UnitManager int

// The managers. The units of all but Systemd are init scripts.
const (
	Systemd UnitManager = iota
	SysV
	OpenRC
)

// Unit names a unit or an init script, and says how to address it.
type Unit struct {
	Manager UnitManager
	Name    string
	// Scope, for Systemd, is system, user or global.
	Scope string
	// Arguments are systemctl's options, or what follows a script's verb.
	Arguments []string
	// Pattern, for a script that has no status, is text in the command line of the running service.
	Pattern string
	// Wanted is the task's `state`, if it has one. It tells a preview which answers the result depends on.
	Wanted string
}

// UnitAction is what a command is meant to do.
type UnitAction struct {
	Unit Unit
	// Verb is start, stop, restart, reload, enable, disable, mask or unmask. The rest only prepare for those:
	// daemon-reload and daemon-reexec, whose unit has no name; zap, by which OpenRC forgets a crash; and
	// defaults, which gives a script its first links just before it is enabled or disabled.
	Verb string
	// Levels are the runlevels in which a script is enabled or disabled. None stands for the script's own.
	Levels []string
}

// UnitProperties are those of `systemctl show`.
type UnitProperties struct {
	// Values has no LoadState if no running manager can describe the unit.
	Values map[string]string
	// BusError is set if that is because the manager could not be reached.
	BusError error
}

// ScriptStatus is the state of an init script's service.
type ScriptStatus struct {
	Running bool
	// Crashed is OpenRC's word. A look for a Pattern does not find it.
	Crashed bool
}

// Service is a line of Units.List, in the words of service_facts.
type Service struct {
	Name, State, Status string
	Runlevels           []string
	Source              string
}

// Command returns what asks or tells a unit something. The options follow systemctl's verb.
func (u Unit) Command(c *Call, verb string, options ...string) Command {
	if u.Manager != Systemd {
		return u.scriptCommand(c, verb)
	}
	argv := []string{"systemctl"}
	if u.Scope != "system" {
		argv = append(argv, "--"+u.Scope)
	}
	argv = slices.Concat(argv, u.Arguments, []string{verb}, options)
	if strings.HasPrefix(u.Name, "-") {
		argv = append(argv, "--")
	}
	if u.Name != "" {
		argv = append(argv, u.Name)
	}
	command := Command{Argv: argv}
	if c.Getenv("XDG_RUNTIME_DIR") == "" {
		// sudo starts no session, and the user's manager is found through this folder.
		command.Env = []string{"XDG_RUNTIME_DIR=/run/user/" + strconv.Itoa(c.Process.Geteuid())}
	}
	return command
}

// scriptCommand prefers the wrappers, which keep the task's environment away from the daemon.
func (u Unit) scriptCommand(c *Call, verb string) Command {
	argv := []string{u.ScriptPath()}
	if wrapper := c.FirstOf("rc-service", "service"); wrapper != "" && argv[0] != u.Name {
		argv = []string{wrapper, u.Name}
	}
	return Command{Argv: slices.Concat(argv, []string{verb}, u.Arguments), Dir: "/"}
}

// ScriptPath is where an init script of the unit's name would be.
func (u Unit) ScriptPath() string {
	if strings.HasPrefix(u.Name, "/") {
		return u.Name
	}
	return "/etc/init.d/" + u.Name
}

// HasLink reports whether a runlevel of System V starts (S) or kills (K) a script. Both kind and level are glob patterns.
func (u Unit) HasLink(c *Call, kind, level string) bool {
	return slices.ContainsFunc([]string{"/etc", "/etc/init.d"}, func(folder string) bool {
		links, _ := c.FS.Glob(folder + "/rc" + level + ".d/" + kind + "??" + u.Name)
		return len(links) > 0
	})
}
