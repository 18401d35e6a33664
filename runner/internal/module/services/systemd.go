// Package services holds the modules that start, stop, enable and list services.
package services

import (
	"errors"
	"fmt"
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
		Traits: modspec.Probed,
	}, systemd)
}

// unit is one run of the systemd module.
type unit struct {
	*machine.Host
	*systemdParams
	target host.Unit
	result *systemdResult
	found  bool
}

func systemd(h *machine.Host, p *systemdParams) (*systemdResult, error) {
	if strings.ContainsAny(p.Name, "*?[") {
		return nil, fmt.Errorf("a unit's name cannot be a glob pattern: %s", p.Name)
	}
	u := &unit{Host: h, systemdParams: p, result: &systemdResult{Status: value.NewMap()}}
	options := machine.Argv{}.If(p.NoBlock, "--no-block").If(p.Force, "--force")
	u.target = host.Unit{Manager: host.Systemd, Name: p.Name, Scope: p.Scope, Arguments: options, Wanted: p.State}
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

// run has systemctl carry out a verb. A failure comes back as an output with a status other than 0.
func (u *unit) run(target host.Unit, verb string) (host.Output, error) {
	out, err := u.Units.Act(u.Call, host.UnitAction{Unit: target, Verb: verb}, target.Command(u.Call, verb))
	if _, failed := errors.AsType[*host.CommandError](err); failed {
		return out, nil
	}
	return out, err
}

// act runs a verb that changes the unit. failure is the message's format, with the verb and the name.
func (u *unit) act(verb, failure string) error {
	if !u.Check {
		out, err := u.run(u.target, verb)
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
	manager := u.target
	manager.Name = ""
	for _, verb := range (machine.Argv{}).If(u.DaemonReload, "daemon-reload").If(u.DaemonReexec, "daemon-reexec") {
		out, err := u.run(manager, verb)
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
	properties, err := u.Units.Properties(u.Call, u.target)
	if err != nil {
		return err
	}
	status, _ := value.From(properties.Values).(*value.Map)
	u.result.Status = status
	switch load := status.At("LoadState"); {
	case load == nil:
		err = u.inspectFiles(properties.BusError)
	case load != "not-found" && load != "masked" && status.Has("LoadError"):
		err = fmt.Errorf("Error loading unit file '%s': %s", u.Name, status.At("LoadError"))
	default:
		u.found = load != "not-found"
	}
	if !u.found && u.FS.Exists(u.target.ScriptPath()) {
		u.found = true
		u.Warnf("%s is an init script that systemd has not loaded.", u.Name)
	}
	return err
}

// inspectFiles looks for a unit that no running manager can describe: a template, or any in a chroot or the global scope.
func (u *unit) inspectFiles(busError error) error {
	state, err := u.Units.FileState(u.Call, u.target)
	u.found = state != "" && state != "not-found"
	if u.found || err != nil || u.Scope == "global" || u.isOffline() {
		return err
	}
	return busError
}

func (u *unit) ensureMasked() error {
	if u.Masked == nil {
		return nil
	}
	state, err := u.Units.FileState(u.Call, u.target)
	if err != nil || (state == "masked") == *u.Masked {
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
	enabled, err := u.Units.IsEnabled(u.Call, u.target, "")
	if err != nil {
		return err
	}
	u.result.Enabled = u.Enabled
	if enabled == *u.Enabled {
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
