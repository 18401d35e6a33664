package services

import (
	"hoist/runner/internal/module"
	"hoist/runner/internal/module/machine"
	"hoist/runner/internal/protocol/modspec"
)

type sysvinitParams struct {
	Name      string   `arg:"name,required" alias:"service" doc:"The script's name in /etc/init.d."`
	State     string   `arg:"state" choices:"started,stopped,restarted,reloaded" doc:"What the service should be doing. restarted and reloaded always act."`
	Enabled   *bool    `arg:"enabled" doc:"Whether the service starts at boot."`
	Runlevels []string `arg:"runlevels" doc:"The runlevels that enabled applies to. By default, the script's own."`
	Sleep     int      `arg:"sleep" default:"1" doc:"Seconds between the stop and the start of a restart."`
	Pattern   string   `arg:"pattern" doc:"Text in the command line of the running service, for a script that has no status."`
	Arguments string   `arg:"arguments" alias:"args" doc:"More words for the script."`
	Daemonize bool     `arg:"daemonize" default:"false" doc:"Run the script in a session of its own, as hoist always does."`
}

type sysvinitResult struct {
	module.Result
	Name   string                `out:"name"`
	Status map[string]scriptStep `out:"status"`
}

type scriptStep struct {
	Changed   bool     `out:"changed"`
	RC        *int     `out:"rc"`
	Stdout    *string  `out:"stdout"`
	Stderr    *string  `out:"stderr"`
	Runlevels []string `out:"runlevels,omitempty"`
}

func init() {
	machine.Define(modspec.Spec{
		Name: "sysvinit", Summary: "Starts, stops and enables services that have an init script.",
		Notes: "chkconfig and insserv were not tried on a real system.", Rules: modspec.Rules{OneOf: [][]string{{"state", "enabled"}}},
	}, sysvinit)
}

func sysvinit(h *machine.Host, p *sysvinitParams) (*sysvinitResult, error) {
	s, err := findScript(h, p.Name, p.State, p.Pattern, p.Arguments, p.Sleep)
	if err != nil {
		return nil, err
	}
	result := &sysvinitResult{Name: p.Name}
	if p.Enabled != nil {
		result.Changed, err = s.ensureEnabled(*p.Enabled, p.Runlevels)
		if err != nil {
			return result, err
		}
	}
	result.Status = map[string]scriptStep{"enabled": {Changed: result.Changed, Runlevels: p.Runlevels}}
	if p.State == "" {
		return result, nil
	}
	step, err := s.ensureState(p.State)
	result.Status[p.State], result.Changed = step, result.Changed || step.Changed
	return result, err
}

func (s *script) ensureState(state string) (scriptStep, error) {
	status, err := s.Units.ScriptStatus(s.Call, s.unit)
	// A restart stops even a service that seems down, because a script's status is not always right.
	verb := either(state == "restarted", "restart", verbFor(state, status.Running))
	if err != nil || verb == "" {
		return scriptStep{}, err
	}
	out, err := s.control(verb)
	if err != nil || s.Check {
		return scriptStep{Changed: err == nil}, err
	}
	s.Varies("status."+state+".stdout", "status."+state+".stderr")
	return scriptStep{Changed: true, RC: &out.RC, Stdout: &out.Stdout, Stderr: &out.Stderr}, nil
}
