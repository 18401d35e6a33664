package services

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/host"
	"hoist/runner/internal/module/machine/machinetest"
)

// memoryUnits is one unit, whose state follows what each action says. It runs no command.
type memoryUnits struct {
	running, enabled, masked bool
	last                     host.UnitAction
}

func (m *memoryUnits) Properties(*host.Call, host.Unit) (host.UnitProperties, error) {
	return host.UnitProperties{Values: map[string]string{"LoadState": "loaded", "ActiveState": either(m.running, "active", "inactive")}}, nil
}

func (m *memoryUnits) FileState(*host.Call, host.Unit) (string, error) {
	return either(m.masked, "masked", either(m.enabled, "enabled", "disabled")), nil
}

func (m *memoryUnits) IsEnabled(*host.Call, host.Unit, string) (bool, error) { return m.enabled, nil }

func (m *memoryUnits) HasScript(*host.Call, host.Unit) bool { return true }

func (m *memoryUnits) ScriptStatus(*host.Call, host.Unit) (host.ScriptStatus, error) {
	return host.ScriptStatus{Running: m.running}, nil
}

func (m *memoryUnits) List(*host.Call) map[string]*host.Service {
	return map[string]*host.Service{"web": {Name: "web", State: either(m.running, "running", "stopped")}}
}

func (m *memoryUnits) Act(_ *host.Call, action host.UnitAction, _ host.Command) (host.Output, error) {
	m.last = action
	switch action.Verb {
	case "start", "stop":
		m.running = action.Verb == "start"
	case "enable", "disable":
		m.enabled = action.Verb == "enable"
	case "mask", "unmask":
		m.masked = action.Verb == "mask"
	}
	return host.Output{}, nil
}

func TestLaterTasksSeeTheUnitsOfAnotherHost(t *testing.T) {
	s := machinetest.New(t, machinetest.Files{"bin/systemctl": "", "bin/update-rc.d": "", "etc/init.d/web": ""})
	units := &memoryUnits{}
	s.Units = units
	for _, module := range []string{"systemd_service", "sysvinit"} {
		for _, task := range []args{{"name": "web", "state": "started", "enabled": true}, {"name": "web", "state": "stopped", "enabled": false}} {
			s.Changes(module, task)
			s.OK(module, task)
			assert.Contains(t, value.Repr(s.OK("service_facts", nil)), either(task["state"] == "started", "running", "stopped"))
		}
	}
	s.Changes("systemd_service", args{"name": "web", "masked": true})
	s.OK("systemd_service", args{"name": "web", "masked": true})
	s.Changes("sysvinit", args{"name": "web", "enabled": true, "runlevels": 2})
	assert.Equal(t, []string{"2"}, units.last.Levels)
	assert.Equal(t, "web", units.last.Unit.Name)
	assert.Empty(t, s.Calls())
}
