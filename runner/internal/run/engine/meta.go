package engine

import (
	"slices"
	"strings"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/protocol/modspec"
	runtask "hoist/runner/internal/run/task"
)

// Under linear, the first host alone decides the meta actions that are not among these.
var perHostMeta = []string{"noop", "reset_connection", "end_host", "flush_handlers", "end_role"}

// metaWords are the phrases of -vv, which scripts match.
var metaWords = map[string]struct{ done, skipped string }{
	"noop":              {done: "noop"},
	"refresh_inventory": {done: "inventory successfully refreshed"},
	"reset_connection":  {done: "reset connection"},
	"flush_handlers":    {"triggered running handlers for HOST", ", not running handlers for HOST"},
	"clear_facts":       {"facts cleared", ", not clearing facts and fact cache for HOST"},
	"clear_host_errors": {"cleared host errors", ", not clearing host error state for HOST"},
	"end_batch":         {"ending batch", ", continuing current batch"},
	"end_play":          {"ending play", ", continuing play"},
	"end_host":          {"ending play for HOST", ", continuing execution for HOST"},
	"end_role":          {"ending role for HOST", ", continuing role for HOST"},
}

func (b *batch) runMetaStep(group []*cursor) {
	task := group[0].task
	for i, c := range group {
		if b.halted() || c.task != task {
			return
		}
		if action := b.runMeta(c, false); !slices.Contains(perHostMeta, action) {
			for _, other := range group[i+1:] {
				b.advance(other)
			}
			return
		}
	}
}

// runMeta carries out a host's meta task, moves the host on, and returns the action's name.
func (b *batch) runMeta(c *cursor, interleaved bool) string {
	task := c.task
	if task.Implicit {
		b.flush(c)
		return task.MetaAction()
	}
	announced := b.announce(c, task, interleaved)
	name, holds, err := b.readMeta(c)
	switch {
	case err != nil:
		b.abort(diag.At(task.Pos, err))
	case !holds:
		reason := name + " conditional evaluated to False" + strings.ReplaceAll(metaWords[name].skipped, "HOST", c.host.Name)
		b.Events.Emit(&event.Result{
			Host: c.host.Name, Task: announced, Status: event.Skipped, Data: value.NewMap("msg", name, "skipped", true, "skip_reason", reason),
		})
		b.Events.Emit(&event.Message{Text: "META: " + reason, Verbosity: 2})
		b.advance(c)
	default:
		b.Events.Emit(&event.Message{Text: "META: " + strings.ReplaceAll(metaWords[name].done, "HOST", c.host.Name), Verbosity: 2})
		b.abort(diag.At(task.Pos, b.doMeta(c, name)))
	}
	return name
}

func (b *batch) readMeta(c *cursor) (name string, holds bool, err error) {
	task := c.task
	scope, err := b.play.TaskScope(c.host, task)
	if err != nil {
		return "", false, err
	}
	templar := scope.Templar()
	rendered, err := templar.Resolve(task.Args.At(modspec.RawParams))
	if name = value.Str(rendered); err == nil {
		err = task.CheckMeta(name)
	}
	if err != nil {
		return name, false, err
	}
	if name == "noop" || name == "refresh_inventory" || name == "reset_connection" {
		if task.When != nil {
			b.Events.Emit(&event.Warning{Pos: task.Pos, Text: name + " task does not support when conditional"})
		}
		return name, true, nil
	}
	failing, err := runtask.FirstFalse(templar, task.When)
	return name, failing == nil, err
}

func (b *batch) doMeta(c *cursor, name string) (err error) {
	switch name {
	case "flush_handlers":
		if c.flushing() {
			return diag.Errorf(c.task.Pos, "flush_handlers cannot be used as a handler")
		}
		b.flush(c)
		return nil
	case "end_host":
		b.end(c)
	case "end_batch", "end_play":
		b.endsPlay = b.endsPlay || name == "end_play"
		b.endAll(c)
	case "end_role":
		b.endRole(c)
		return nil
	case "clear_facts":
		for _, host := range b.hosts {
			b.Vars.Host(host).ClearFacts()
		}
	case "clear_host_errors":
		b.clearErrors(c)
	case "refresh_inventory":
		err = b.Vars.Inventory.Refresh()
		b.Vars.InventoryChanged()
	case "reset_connection":
		err = b.tasks.ResetConnection(b.ctx, runtask.Job{Play: b.play, Host: c.host, Task: c.task})
	}
	b.advance(c)
	return err
}

// endRole leaves the frames up to and including that of the task's role.
func (b *batch) endRole(c *cursor) {
	role := c.task.Role
	for len(c.frames) > 1 && (c.top().block == nil || c.top().block.Role != role) {
		if left := c.pop(); left.failing {
			c.unwind() // ending the role does not undo a failure
			b.seek(c)
			return
		}
	}
	c.leave()
	b.seek(c)
}

// clearErrors lets the batch's failed and lost hosts take part in later plays.
func (b *batch) clearErrors(by *cursor) {
	for _, host := range b.hosts {
		delete(b.failed, host)
		delete(b.unreachable, host)
	}
	b.limits = newFailureLimits()
	by.halts = slices.DeleteFunc(by.halts, func(h *halt) bool { return h.reason != "" && h.catch == noCatch })
	for _, c := range b.cursors {
		// It was stopped short of this task, where linear would have let it go on, so the rest of the play is still missing there.
		if c.stopped != "" && c.task == nil && b.setup.strategy != linear {
			continue
		}
		c.failed, c.lost, c.stopped = false, false, ""
		for i := range c.frames {
			c.frames[i].failing, c.frames[i].pastRescue = false, false
		}
	}
}
