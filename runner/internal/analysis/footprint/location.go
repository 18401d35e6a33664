package footprint

import (
	"cmp"
	"slices"

	"hoist/runner/internal/base/fqcn"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/project/vars"
)

// Location is where a task's work happens.
type Location int

// The locations. Unsure also stands for hosts that differ.
const (
	OnHosts Location = iota
	OnController
	Unsure
)

// locationKey is all in a play that can change a host's connection.
type locationKey struct{ delegate, variable, keyword string }

// IsControllerAlone reports whether the batch's one host is the controller.
func (b *Batch) IsControllerAlone() bool {
	return len(b.Hosts) == 1 && b.locate(b.Play.Context, b.Hosts, "") == OnController
}

// LocationOf says where a task runs, as far as its text shows.
func (b *Batch) LocationOf(task *playbook.Task) Location {
	switch delegate := task.Setting(playbook.DelegateTo).(type) {
	case nil:
		return b.locate(task.Context, b.Hosts, "")
	case string:
		return b.locateDelegate(task, delegate)
	}
	return Unsure
}

// resolveLocation is LocationOf, and renders a delegate that none of the steps can change.
func (b *Batch) resolveLocation(task *playbook.Task) Location {
	delegate := task.Setting(playbook.DelegateTo)
	if delegate == nil {
		return b.LocationOf(task)
	}
	last := Step{Task: task, Index: len(b.steps), batch: b}
	name, doubt := last.Known(delegate)
	if doubt != "" {
		return Unsure
	}
	return b.locateDelegate(task, value.Str(name))
}

func (b *Batch) locateDelegate(task *playbook.Task, name string) Location {
	return b.locate(task.Context, []*vars.Host{b.Vars.Host(name)}, name)
}

// locate asks each host for its connection, once for each way that the play sets one.
func (b *Batch) locate(c *playbook.Context, hosts []*vars.Host, delegate string) Location {
	if len(b.Hosts) == 0 { // loading the play's variables may warn, which a play that does not run must not
		return locateConnection(cmp.Or[any](c.Setting(playbook.Connection), b.Connection))
	}
	var fromPlay any
	if scope, err := b.Play.Scope(nil, c); err == nil {
		fromPlay, _ = scope.Defined("ansible_connection")
	}
	key := locationKey{delegate, value.Str(fromPlay), value.Str(c.Setting(playbook.Connection))}
	if found, ok := b.locations[key]; ok {
		return found
	}
	found := b.locateHost(hosts[0], c)
	if slices.ContainsFunc(hosts[1:], func(host *vars.Host) bool { return b.locateHost(host, c) != found }) {
		found = Unsure
	}
	if b.locations == nil {
		b.locations = map[locationKey]Location{}
	}
	b.locations[key] = found
	return found
}

func (b *Batch) locateHost(host *vars.Host, c *playbook.Context) Location {
	scope, err := b.Play.Scope(host, c)
	if err != nil {
		return Unsure
	}
	connection, ok := scope.Defined("ansible_connection")
	if !ok {
		connection = c.Setting(playbook.Connection)
	}
	if connection == nil {
		connection = b.Connection
	}
	if _, plain := connection.(string); !plain {
		if slices.ContainsFunc(scope.Templar().Trace(connection).Lookups, func(name string) bool { return name != "env" }) {
			return Unsure
		}
		connection, err = scope.Templar().Resolve(connection)
		if err != nil {
			return Unsure
		}
	}
	return locateConnection(connection)
}

func locateConnection(connection any) Location {
	if fqcn.Short(value.Str(connection)) == "local" {
		return OnController
	}
	return OnHosts
}
