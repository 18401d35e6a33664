package driver

import (
	"strings"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/project/vars"
	"hoist/runner/internal/protocol/modspec"
	"hoist/runner/internal/run/schedule"
	"hoist/runner/internal/run/task"
)

type metaAction struct {
	scheduled schedule.MetaAction
	// In lock step, the first host alone decides an action that is not perHost.
	perHost, ignoresWhen bool
	// acts marks one that runs a program or ends a connection.
	acts bool
	// done and skipped are the phrases of -vv, which scripts match.
	done, skipped string
}

var metaActions = map[string]metaAction{
	"noop":              {perHost: true, ignoresWhen: true, done: "noop"},
	"refresh_inventory": {ignoresWhen: true, acts: true, done: "inventory successfully refreshed"},
	"reset_connection":  {perHost: true, ignoresWhen: true, acts: true, done: "reset connection"},
	"clear_facts":       {done: "facts cleared", skipped: ", not clearing facts and fact cache for HOST"},
	"clear_host_errors": {scheduled: schedule.ClearErrors, done: "cleared host errors", skipped: ", not clearing host error state for HOST"},
	"end_batch":         {scheduled: schedule.EndBatch, done: "ending batch", skipped: ", continuing current batch"},
	"end_play":          {scheduled: schedule.EndPlay, done: "ending play", skipped: ", continuing play"},
	"end_host":          {scheduled: schedule.EndHost, perHost: true, done: "ending play for HOST", skipped: ", continuing execution for HOST"},
	"end_role":          {scheduled: schedule.EndRole, perHost: true, done: "ending role for HOST", skipped: ", continuing role for HOST"},
	"flush_handlers": {
		scheduled: schedule.FlushHandlers, perHost: true, done: "triggered running handlers for HOST", skipped: ", not running handlers for HOST",
	},
}

// runMeta returns nil if a fault has ended the run.
func (r *batchRun) runMeta(c schedule.RunMeta) schedule.Completion {
	host, t := r.Hosts[c.Host], r.program.task(c.Task)
	announced := r.banners.announce(host, t, c.Banner)
	if r.Preview != nil && r.unknownMeta(task.Job{Play: r.playVars, Host: host, Task: t, Announced: announced}) {
		return schedule.MetaRan{Host: c.Host}
	}
	name, holds, err := readMeta(r.playVars, host, t, r.Events)
	if err != nil {
		r.abort(diag.At(t.Pos, err))
		return nil
	}
	action := metaActions[name]
	if !holds {
		reason := name + " conditional evaluated to False" + strings.ReplaceAll(action.skipped, "HOST", host.Name)
		r.Events.Emit(&event.Result{
			Host: host.Name, Task: announced, Status: event.Skipped, Data: value.NewMap("msg", name, "skipped", true, "skip_reason", reason),
		})
		r.Events.Emit(&event.Message{Text: "META: " + reason, Verbosity: 2})
		return schedule.MetaRan{Host: c.Host, ForAll: !action.perHost}
	}
	r.Events.Emit(&event.Message{Text: "META: " + strings.ReplaceAll(action.done, "HOST", host.Name), Verbosity: 2})
	if action.scheduled == schedule.FlushHandlers && c.InHandler {
		r.abort(diag.Errorf(t.Pos, "flush_handlers cannot be used as a handler"))
		return nil
	}
	r.abort(diag.At(t.Pos, r.doMeta(host, t, name)))
	if action.acts {
		r.Ahead.Drop()
	}
	return schedule.MetaRan{Host: c.Host, Action: action.scheduled, ForAll: !action.perHost}
}

func readMeta(playVars *vars.Play, host *vars.Host, t *playbook.Task, events event.Sink) (name string, holds bool, err error) {
	scope, err := playVars.TaskScope(host, t)
	if err != nil {
		return "", false, err
	}
	templar := scope.Templar()
	rendered, err := templar.Resolve(t.Args.At(modspec.RawParams))
	if err != nil {
		return "", false, err
	}
	name = value.Str(rendered)
	if err := t.CheckMeta(name); err != nil {
		return "", false, err
	}
	if metaActions[name].ignoresWhen {
		if t.When != nil {
			events.Emit(&event.Warning{Pos: t.Pos, Text: name + " task does not support when conditional"})
		}
		return name, true, nil
	}
	failing, err := task.FirstFalse(templar, t.When)
	return name, failing == nil, err
}

// doMeta does the part of an action that is not the scheduler's.
func (r *batchRun) doMeta(host *vars.Host, t *playbook.Task, name string) (err error) {
	switch name {
	case "clear_facts":
		for _, name := range r.Names {
			r.Vars.Host(name).ClearFacts()
		}
	case "clear_host_errors":
		for _, name := range r.Names {
			r.Tally.Forgive(name)
		}
	case "refresh_inventory":
		r.doubtInventory()
		err = r.Vars.Inventory.Refresh()
		r.Vars.InventoryChanged()
	case "reset_connection":
		err = r.ResetConnection(r.ctx, task.Job{Play: r.playVars, Host: host, Task: t})
	}
	return err
}
