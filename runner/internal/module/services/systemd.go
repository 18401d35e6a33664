// Package services holds the modules that start, stop, enable and list services.
package services

import (
	"fmt"
	"strconv"
	"strings"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/host"
	"hoist/runner/internal/module"
	"hoist/runner/internal/module/machine"
	"hoist/runner/internal/protocol/modspec"
)

type systemdParams struct {
	Name         string `arg:"name" alias:"service,unit" doc:"The unit. With no suffix, a .service."`
	State        string `arg:"state" choices:"reloaded,restarted,started,stopped" doc:"What the unit should be doing. restarted and reloaded always act, and start a stopped unit."`
	Enabled      *bool  `arg:"enabled" doc:"Whether the unit starts at boot."`
	Masked       *bool  `arg:"masked" doc:"Whether the unit is barred from starting."`
	Force        bool   `arg:"force" null:"unset" doc:"Replace links that are in the way."`
	DaemonReload bool   `arg:"daemon_reload" alias:"daemon-reload" default:"false" doc:"First have systemd read its unit files again."`
	DaemonReexec bool   `arg:"daemon_reexec" alias:"daemon-reexec" default:"false" doc:"First have systemd execute itself again."`
	Scope        string `arg:"scope" default:"system" choices:"system,user,global" doc:"Whose units: the system's, this user's, or all users'."`
	NoBlock      bool   `arg:"no_block" default:"false" doc:"Queue the job without waiting for it."`
}

type systemdResult struct {
	module.Result
	Name    any        `out:"name"`
	Status  *value.Map `out:"status"`
	Enabled *bool      `out:"enabled,omitempty"`
	State   string     `out:"state,omitempty"`
}

func init() {
	needsName := []string{"name"}
	machine.Define(modspec.Spec{
		Name: "systemd_service", Aliases: []string{"systemd"}, Summary: "Starts, stops, enables and masks systemd units.",
		Rules: modspec.Rules{If: []modspec.RequiredIf{
			{Param: "state", Needs: needsName}, {Param: "enabled", Needs: needsName}, {Param: "masked", Needs: needsName},
		}},
	}, systemd)
}

// unit is one run of the systemd module.
type unit struct {
	*machine.Host
	*systemdParams
	result *systemdResult
	found  bool
}

func systemd(h *machine.Host, p *systemdParams) (*systemdResult, error) {
	if strings.ContainsAny(p.Name, "*?[") {
		return nil, fmt.Errorf("a unit's name cannot be a glob pattern: %s", p.Name)
	}
	u := &unit{Host: h, systemdParams: p, result: &systemdResult{Status: value.NewMap()}}
	steps := []func() error{u.reloadManager}
	if p.Name != "" || p.State != "" || p.Enabled != nil || p.Masked != nil {
		u.result.Name = p.Name
		steps = append(steps, u.inspect, u.ensureMasked, u.ensureEnabled, u.ensureState)
	}
	for _, step := range steps {
		if err := step(); err != nil {
			return u.result, err
		}
	}
	return u.result, nil
}

func (u *unit) systemctl(words ...string) (host.Output, error) {
	command := host.Command{Argv: machine.Argv{"systemctl"}.If(u.Scope != "system", "--"+u.Scope).
		If(u.NoBlock, "--no-block").If(u.Force, "--force").With(words...)}
	if u.Getenv("XDG_RUNTIME_DIR") == "" {
		// sudo starts no session, and the user's manager is found through this folder.
		command.Env = []string{"XDG_RUNTIME_DIR=/run/user/" + strconv.Itoa(u.Process.Geteuid())}
	}
	return u.Exec(command)
}

func (u *unit) onUnit(verb string, options ...string) (host.Output, error) {
	return u.systemctl(machine.Argv{verb}.With(options...).If(strings.HasPrefix(u.Name, "-"), "--").With(u.Name)...)
}

// act runs a verb that changes the unit. failure is the message's format, with the verb and the name.
func (u *unit) act(verb, failure string) error {
	if !u.Check {
		out, err := u.onUnit(verb)
		if err != nil {
			return err
		}
		if out.RC != 0 {
			return fmt.Errorf(failure+": %s", verb, u.Name, strings.TrimSpace(out.Stdout+out.Stderr))
		}
	}
	u.result.Changed = true
	return nil
}

// isOffline reports whether systemd is not meant to be running, as while an image is built.
func (u *unit) isOffline() bool {
	own, ownErr := u.FS.Stat("/")
	first, firstErr := u.FS.Stat("/proc/1/root/.")
	return u.Getenv("SYSTEMD_OFFLINE") == "1" || u.Getenv("debian_chroot") != "" ||
		ownErr == nil && firstErr == nil && !host.SameFile(own, first)
}

func (u *unit) reloadManager() error {
	if u.Check {
		return nil
	}
	for _, verb := range (machine.Argv{}).If(u.DaemonReload, "daemon-reload").If(u.DaemonReexec, "daemon-reexec") {
		out, err := u.systemctl(verb)
		switch {
		case err != nil:
			return err
		case out.RC != 0 && u.isOffline():
			u.Warnf("%s failed, which is expected where systemd is offline: %s", verb, out.Stderr)
		case out.RC != 0:
			return fmt.Errorf("failure %d during %s: %s", out.RC, verb, out.Stderr)
		}
	}
	return nil
}

func (u *unit) inspect() error {
	if u.Name == "" {
		return machine.CheckName("name", u.Name)
	}
	out, err := u.onUnit("show")
	if err != nil {
		return err
	}
	status := parseProperties(out.Stdout)
	u.result.Status = status
	switch load := status.At("LoadState"); {
	case load == nil:
		err = u.inspectFiles(out)
	case load != "not-found" && load != "masked" && status.Has("LoadError"):
		err = fmt.Errorf("Error loading unit file '%s': %s", u.Name, status.At("LoadError"))
	default:
		u.found = load != "not-found"
	}
	if !u.found && u.FS.Exists(scriptPath(u.Name)) {
		u.found = true
		u.Warnf("%s is an init script that systemd has not loaded.", u.Name)
	}
	return err
}

// inspectFiles looks for a unit that no running manager can describe: a template, or any in a chroot or the global scope.
func (u *unit) inspectFiles(show host.Output) error {
	out, err := u.onUnit("is-enabled")
	state := strings.TrimSpace(out.Stdout)
	if u.found = state != "" && state != "not-found"; u.found || err != nil || u.Scope == "global" || u.isOffline() {
		return err
	}
	if show.RC != 0 && strings.Contains(show.Stderr, "bus") {
		return &host.CommandError{Line: "systemctl show " + u.Name, Output: show}
	}
	return nil
}

// parseProperties reads `systemctl show`. Only a command, which is in braces, can span lines.
func parseProperties(text string) *value.Map {
	properties := map[string]string{}
	open := ""
	for _, line := range machine.Lines(text) {
		key, content, isProperty := strings.Cut(line, "=")
		switch {
		case open != "":
			key = open
			properties[key] += "\n" + line
		case isProperty:
			properties[key] = strings.TrimSpace(content)
		}
		open = ""
		if content = properties[key]; strings.HasPrefix(key, "Exec") && strings.HasPrefix(content, "{") && !strings.HasSuffix(content, "}") {
			open = key
		}
	}
	status, _ := value.From(properties).(*value.Map)
	return status
}

func (u *unit) ensureMasked() error {
	if u.Masked == nil {
		return nil
	}
	out, err := u.onUnit("is-enabled")
	if err != nil || (strings.TrimSpace(out.Stdout) == "masked") == *u.Masked {
		return err
	}
	return u.act(either(*u.Masked, "mask", "unmask"), "Failed to %s the service (%s)")
}

func (u *unit) ensureEnabled() error {
	if u.Enabled == nil {
		return nil
	}
	if !u.found {
		return notFound(u.Name)
	}
	out, err := u.onUnit("is-enabled", "--full")
	if err != nil {
		return err
	}
	// An alias or an indirect unit has no state of its own: it is enabled if links are listed after the word.
	state, links, _ := strings.Cut(strings.TrimSpace(out.Stdout), "\n")
	enabled := out.RC == 0 && state != "enabled-runtime" && (links != "" || state != "indirect" && state != "alias") ||
		out.RC == 1 && state == "" && u.Scope == "system" && hasLink(u.Host, "S", "?", u.Name)
	if u.result.Enabled = u.Enabled; enabled == *u.Enabled {
		return nil
	}
	return u.act(either(*u.Enabled, "enable", "disable"), "Unable to %s service %s")
}

func (u *unit) ensureState() error {
	if u.State == "" {
		return nil
	}
	if !u.found {
		return notFound(u.Name)
	}
	u.result.State = finalState(u.State)
	active := u.result.Status.At("ActiveState")
	switch {
	case active == nil && u.isOffline():
		u.Warnf("systemd is offline, so %s was not %s.", u.Name, u.State)
		return nil
	case active == nil:
		return fmt.Errorf("Service is in unknown state: systemd does not describe %s", u.Name)
	}
	running := active == "active" || active == "activating" || active == "reloading" || active == "deactivating" && u.State == "stopped"
	if verb := verbFor(u.State, running); verb != "" {
		return u.act(verb, "Unable to %s service %s")
	}
	return nil
}
