package prephase

import (
	"slices"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/conn"
	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/project/vars"
)

// site is where a task's work happens.
type site int

const (
	onHosts site = iota
	onController
	inDoubt
)

func (p *planner) onControllerAlone() bool {
	return len(p.Hosts) == 1 && p.siteAt(p.Play.Context, p.Hosts, "") == onController
}

func (p *planner) siteOf(task *playbook.Task) site {
	delegate := task.Setting(playbook.DelegateTo)
	if delegate == nil {
		return p.siteAt(task.Context, p.Hosts, "")
	}
	name, why := p.known(&step{Decision: Decision{Task: task}, index: len(p.steps)}, delegate)
	if why != "" {
		return inDoubt
	}
	return p.siteAt(task.Context, []*vars.Host{p.Vars.Host(value.Str(name))}, value.Str(name))
}

// siteAt asks each host for its connection, once for each way that the play sets one.
func (p *planner) siteAt(c *playbook.Context, hosts []*vars.Host, delegate string) site {
	var fromPlay any
	if scope, err := p.Play.Scope(nil, c); err == nil {
		fromPlay, _ = scope.Defined("ansible_connection")
	}
	key := delegate + " " + value.Str(fromPlay) + " " + value.Str(c.Setting(playbook.Connection))
	found, ok := p.sites[key]
	if ok {
		return found
	}
	for i, host := range hosts {
		if own := p.connectionSite(host, c); i == 0 {
			found = own
		} else if own != found {
			found = inDoubt
			break
		}
	}
	p.sites[key] = found
	return found
}

func (p *planner) connectionSite(host *vars.Host, c *playbook.Context) site {
	scope, err := p.Play.Scope(host, c)
	if err != nil {
		return inDoubt
	}
	connection, ok := scope.Defined("ansible_connection")
	if !ok {
		connection = c.Setting(playbook.Connection)
	}
	if connection == nil {
		connection = p.Connection
	}
	if _, plain := connection.(string); !plain {
		if slices.ContainsFunc(scope.Templar().Trace(connection).Lookups, func(name string) bool { return name != "env" }) {
			return inDoubt
		}
		if connection, err = scope.Templar().Resolve(connection); err != nil {
			return inDoubt
		}
	}
	if conn.IsLocal(value.Str(connection)) {
		return onController
	}
	return onHosts
}
