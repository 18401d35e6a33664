package services

import (
	"errors"
	"fmt"
	"strings"

	"hoist/runner/internal/module"
	"hoist/runner/internal/module/facts"
	"hoist/runner/internal/module/machine"
	"hoist/runner/internal/protocol/modspec"
)

type serviceParams struct {
	Name      string `arg:"name" doc:"The service."`
	State     string `arg:"state" choices:"reloaded,restarted,started,stopped" doc:"What the service should be doing. restarted and reloaded always act, and start a stopped service."`
	Enabled   *bool  `arg:"enabled" doc:"Whether the service starts at boot."`
	Use       string `arg:"use" default:"auto" doc:"The module that does the work: systemd, sysvinit or service. By default the host's init decides."`
	Sleep     int    `arg:"sleep" doc:"Seconds between the stop and the start of a restart. Not for systemd."`
	Pattern   string `arg:"pattern" doc:"Text in the command line of the running service, for a script that has no status. Not for systemd."`
	Runlevel  string `arg:"runlevel" default:"default" doc:"The OpenRC runlevel that enabled applies to."`
	Arguments string `arg:"arguments" alias:"args" doc:"More words for the init script. Not for systemd."`
}

type serviceResult struct {
	module.Result
	Name    string `out:"name"`
	Enabled *bool  `out:"enabled,omitempty"`
	State   string `out:"state,omitempty"`
}

func init() {
	machine.Define(modspec.Spec{
		Name: "service", Summary: "Starts, stops and enables a service under systemd, System V init or OpenRC.", Traits: modspec.OpenArgs | modspec.Probed,
		HandsTo: []string{"systemd_service", "sysvinit"},
		Notes:   "Any other parameter goes to `systemd_service` or `sysvinit`. OpenRC was not tried on a real system.",
	}, service)
}

func service(h *machine.Host, p *serviceParams) (any, error) {
	manager := strings.ToLower(p.Use[strings.LastIndexByte(p.Use, '.')+1:])
	if manager == "auto" {
		manager = facts.ServiceManager(h.Call)
	}
	if manager != "sysvinit" && h.RunsSystemd() {
		manager = "systemd"
	}
	switch manager {
	case "systemd", "systemd_service":
		unused := []string{"pattern", "runlevel", "sleep", "arguments", "args"}
		for _, parameter := range unused {
			if h.Args.Has(parameter) {
				h.Warnf("systemd has no use for the parameter '%s'.", parameter)
			}
		}
		return h.Dispatch("systemd_service", append(unused, "use")...)
	case "sysvinit":
		return h.Dispatch("sysvinit", "use", "runlevel")
	}
	return scriptedService(h, p)
}

func (p *serviceParams) validate(h *machine.Host) error {
	closed := *modspec.Lookup("service")
	closed.Traits &^= modspec.OpenArgs
	switch err := closed.CheckNames(h.Args); {
	case err != nil:
		return err
	case p.Name == "":
		return errors.New("missing required arguments: name")
	case p.State == "" && p.Enabled == nil:
		return errors.New("one of the following is required: state, enabled")
	case h.Has("initctl") && h.FS.Exists("/etc/init/"+p.Name+".conf"):
		return fmt.Errorf("%s is an Upstart job, which hoist cannot manage", p.Name)
	}
	return nil
}

func scriptedService(h *machine.Host, p *serviceParams) (*serviceResult, error) {
	if err := p.validate(h); err != nil {
		return nil, err
	}
	s, err := findScript(h, p.Name, p.State, p.Pattern, p.Arguments, p.Sleep)
	if err != nil {
		return nil, err
	}
	result := &serviceResult{Name: p.Name, Enabled: p.Enabled}
	if p.Enabled != nil {
		result.Changed, err = s.ensureEnabled(*p.Enabled, machine.Argv{}.If(s.isOpenRC(), p.Runlevel))
	}
	if err != nil || p.State == "" {
		return result, err
	}
	step, err := s.ensureState(p.State)
	result.State, result.Changed = finalState(p.State), result.Changed || step.Changed
	return result, err
}
