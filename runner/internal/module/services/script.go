package services

import (
	"fmt"
	"time"

	"hoist/runner/internal/base/shell"
	"hoist/runner/internal/host"
	"hoist/runner/internal/module/machine"
)

// script is a service under System V init or OpenRC.
type script struct {
	*machine.Host
	unit  host.Unit
	pause time.Duration
}

func findScript(h *machine.Host, name, state, pattern, arguments string, pauseSeconds int) (*script, error) {
	if err := machine.CheckName("name", name); err != nil {
		return nil, err
	}
	unit := host.Unit{Manager: host.SysV, Name: name, Pattern: pattern, Wanted: state}
	if !h.Units.HasScript(h.Call, unit) {
		return nil, notFound(name)
	}
	words, err := shell.Split(arguments)
	if err != nil {
		return nil, fmt.Errorf("cannot read 'arguments': %w", err)
	}
	unit.Arguments = words
	if h.Has("rc-service") {
		unit.Manager = host.OpenRC
	}
	if h.Previewing() {
		pauseSeconds = 0
	}
	return &script{Host: h, unit: unit, pause: time.Duration(pauseSeconds) * time.Second}, nil
}

func (s *script) isOpenRC() bool { return s.unit.Manager == host.OpenRC }

// run has the script carry out a verb.
func (s *script) run(verb string) (host.Output, error) {
	return s.Units.Act(s.Call, host.UnitAction{Unit: s.unit, Verb: verb}, s.unit.Command(s.Call, verb))
}

// forgetCrash is for OpenRC, which will not start a service that it holds to have crashed.
func (s *script) forgetCrash() {
	own := s.unit
	own.Pattern = ""
	if status, _ := s.Units.ScriptStatus(s.Call, own); status.Crashed {
		_, _ = s.run("zap") // the start that follows says what is wrong
	}
}

// control runs a verb. A restart is a stop and a start, as not every script knows the word.
func (s *script) control(verb string) (host.Output, error) {
	if s.Check {
		return host.Output{}, nil
	}
	switch {
	case verb == "restart" && !s.isOpenRC():
		if _, err := s.run("stop"); err != nil {
			s.Warnf("%s did not stop cleanly before its restart: %v", s.unit.Name, err)
		}
		if err := host.Sleep(s.Ctx, s.pause); err != nil {
			return host.Output{}, err
		}
		verb = "start"
	case verb == "start" && s.isOpenRC():
		s.forgetCrash()
	}
	out, err := s.run(verb)
	if err != nil {
		err = fmt.Errorf("Failed to %s service: %s: %w", verb, s.unit.Name, err)
	}
	return out, err
}
