package services

import (
	"fmt"
	"strings"

	"hoist/runner/internal/host"
	"hoist/runner/internal/module/machine"
)

// ensureEnabled works on the given runlevels, or the usual ones.
func (s *script) ensureEnabled(enable bool, levels []string) (changed bool, err error) {
	if s.isOpenRC() {
		return s.ensureInRunlevels(enable, levels)
	}
	asked := levels
	if len(levels) == 0 {
		asked = []string{"?"}
	}
	for _, level := range asked {
		enabled, err := s.Units.IsEnabled(s.Call, s.unit, level)
		if err != nil {
			return false, err
		}
		if enabled != enable {
			err := s.setLinks(enable, levels)
			return err == nil, err
		}
	}
	return false, nil
}

func (s *script) setLinks(enable bool, levels []string) error {
	name, verb := s.unit.Name, either(enable, "enable", "disable")
	switch s.FirstOf("update-rc.d", "chkconfig", "insserv") {
	case "update-rc.d":
		if !s.unit.HasLink(s.Call, "[SK]", "?") {
			if err := s.apply("defaults", nil, machine.Argv{"update-rc.d", name, "defaults"}); err != nil {
				return err
			}
		}
		return s.apply(verb, levels, machine.Argv{"update-rc.d", name, verb}.With(levels...))
	case "chkconfig":
		return s.apply(verb, levels, machine.Argv{"chkconfig"}.Option("--level", strings.Join(levels, "")).With(name, either(enable, "on", "off")))
	case "insserv":
		return s.apply(verb, levels, machine.Argv{"insserv"}.If(!enable, "-r").With(name+either(len(levels) > 0, ",start="+strings.Join(levels, ","), "")))
	}
	return fmt.Errorf("cannot change whether %s starts at boot: update-rc.d, chkconfig and insserv are all missing", name)
}

func (s *script) ensureInRunlevels(enable bool, levels []string) (changed bool, err error) {
	if len(levels) == 0 {
		levels = []string{"default"}
	}
	for _, level := range levels {
		enabled, err := s.Units.IsEnabled(s.Call, s.unit, level)
		if err != nil {
			return changed, err
		}
		if enabled == enable {
			continue
		}
		argv := machine.Argv{"rc-update", either(enable, "add", "delete"), s.unit.Name, level}
		if err := s.apply(either(enable, "enable", "disable"), []string{level}, argv); err != nil {
			return changed, err
		}
		changed = true
	}
	return changed, nil
}

// apply has a program carry out a verb in some runlevels, unless in check mode.
func (s *script) apply(verb string, levels []string, argv machine.Argv) error {
	if s.Check {
		return nil
	}
	_, err := s.Units.Act(s.Call, host.UnitAction{Unit: s.unit, Verb: verb, Levels: levels}, host.Command{Argv: argv})
	return err
}
