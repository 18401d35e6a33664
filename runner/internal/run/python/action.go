package python

import (
	"cmp"
	"strings"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/conn"
	"hoist/runner/internal/project/inventory"
	"hoist/runner/internal/protocol/wire"
	"hoist/runner/internal/run/action"
	"hoist/runner/internal/run/python/catalog"
	"hoist/runner/internal/run/python/helper"
)

// runAction runs an action plugin in the helper, and does for it what it asks of the host.
func (r *Runtime) runAction(c *action.Context, plugin catalog.Plugin) (*action.Outcome, error) {
	session, err := c.Session()
	if err != nil {
		return nil, err
	}
	run := &pluginRun{Context: c, runtime: r}
	defer run.cleanUp()
	call := r.scopedCall(c.Templar, "actions.run", "name", plugin.Name, "task", describeTask(c, plugin), "login", describeLogin(c, session.Endpoint()))
	// An action may wait on purpose, so only the task's timeout bounds it.
	call.Patience = 0
	render := call.Serve
	call.Serve = func(request string, args *value.Map) (any, error) {
		if request == "render" {
			return render(request, args)
		}
		return run.serve(request, args)
	}
	if c.NoLog {
		sendOutput(&call, event.Discard)
	}
	result, err := r.call(c.Ctx, subject{catalog.Action, plugin.Name, plugin.Path}, call)
	data, _ := result.(*value.Map)
	if run.lost != nil && (err != nil || wire.NewReply(data).Err() != nil) {
		return nil, run.lost
	} else if err != nil {
		return nil, err
	}
	return outcomeOf(c, data), nil
}

func describeTask(c *action.Context, plugin catalog.Plugin) *value.Map {
	environment := value.NewMap()
	for _, pair := range c.Env {
		name, text, _ := strings.Cut(pair, "=")
		environment.Set(name, text)
	}
	var args, delegate any = c.Args, nil
	if !c.Templar.Tainted() {
		args = helper.Trusted{Value: args}
	}
	if c.Delegate != "" {
		delegate = c.Delegate
	}
	name, _ := c.Templar.With(nil).Resolve(c.Task.Name)
	poll, err := c.Templar.With(nil).Resolve(c.Task.Poll)
	if poll == nil || err != nil {
		poll = c.Config.PollInterval
	}
	described := value.NewMap(
		"resolved", c.Module, "path", diag.Pos{File: c.Pos.File, Line: c.Pos.Line}.String(), "role", "", "search_path", value.Strings(c.SearchPath),
		"keywords", value.NewMap(
			"name", cmp.Or(name, any("")), "action", calledAs(c, plugin.Name), "args", args, "check_mode", c.Check, "diff", c.Diff,
			"no_log", c.NoLog, "async_val", c.Async, "poll", poll, "environment", value.NewList(environment), "delegate_to", delegate,
			"tags", value.Strings(c.Task.Tags), "collections", value.Strings(c.Task.Collections),
		),
	)
	if role := c.Task.Role; role != nil {
		described.Update(value.NewMap("role", role.Name, "role_path", role.Path))
	}
	return described
}

// describeLogin gives the fields of Ansible's PlayContext.
func describeLogin(c *action.Context, at conn.Endpoint) *value.Map {
	orNone := func(v any) any {
		if value.Truthy(v) {
			return v
		}
		return nil
	}
	return value.NewMap(
		"connection", at.Connection, "remote_addr", cmp.Or(at.Address, c.WorkingHost()), "remote_user", orNone(at.User), "port", orNone(at.Port),
		"become", at.BecomeUser != "", "become_user", orNone(at.BecomeUser), "check_mode", c.Check, "diff", c.Diff, "no_log", c.NoLog,
		"timeout", c.Config.Timeout, "executable", c.Config.Executable,
	)
}

// outcomeOf reads the keys with which an action plugin steers Ansible.
func outcomeOf(c *action.Context, data *value.Map) *action.Outcome {
	outcome := &action.Outcome{Secret: value.Truthy(data.At("_ansible_no_log"))}
	if value.Truthy(data.At("_ansible_verbose_always")) {
		outcome.Style = event.Verbose
	} else if value.Truthy(data.At("_ansible_verbose_override")) {
		outcome.Style = event.Quiet
	}
	dropInternalKeys(data)
	add := func(effect action.Effect) { outcome.Effects = append(outcome.Effects, effect) }
	if host, ok := data.At("add_host").(*value.Map); ok {
		name, _ := inventory.ParseAddress(value.Str(host.At("host_name")))
		vars, _ := host.At("host_vars").(*value.Map)
		added := action.AddHost{Name: name, Groups: value.Strs(host.At("groups")), Vars: vars}
		data.Set("changed", added.Changes(c))
		add(added)
	}
	if group, ok := data.At("add_group").(string); ok {
		joined := action.JoinGroup{Group: group, Parents: value.Strs(data.At("parent_groups"))}
		data.Set("changed", joined.Changes(c))
		add(joined)
	}
	if stats, ok := data.At("ansible_stats").(*value.Map); ok {
		figures, _ := stats.At("data").(*value.Map)
		add(action.SetStats{Data: figures, PerHost: stats.At("per_host") != false, Aggregate: stats.At("aggregate") != false})
	}
	if facts, ok := data.At("ansible_facts").(*value.Map); ok && outcome.Effects != nil {
		add(action.AddFacts{Facts: facts})
	}
	outcome.Reply = wire.NewReply(data)
	return outcome
}

func dropInternalKeys(m *value.Map) {
	for _, key := range m.Keys() {
		if strings.HasPrefix(key, "_ansible_") {
			m.Delete(key)
		}
	}
}

// HasAction implements playbook.ForeignModule.
func (m *Module) HasAction() bool { return m.action.Path != "" }
